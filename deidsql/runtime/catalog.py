"""Name published tables in the session's catalog, for the `schema` setting."""

from urllib.parse import unquote

from deidsql.errors import DeidsqlError
from deidsql.project.nesting import quote
from deidsql.runtime.workspace import Workspace
from deidsql.transforms.sql import literal


def name_in_catalog(workspace: Workspace, model: str) -> None:
    if workspace.settings.schema is None:
        return
    spark, place = workspace.spark, workspace.place_of(model)
    schema = ".".join(map(quote, workspace.settings.schema.split(".")))
    workspace.once("schema", lambda: spark.sql(f"CREATE SCHEMA IF NOT EXISTS {schema}"))
    name = f"{schema}.{quote(model)}"
    if not spark.catalog.tableExists(name):
        spark.sql(f"CREATE TABLE {name} USING delta LOCATION {literal(place.uri)}")
        return
    facts = {row[0]: row[1] for row in spark.sql(f"DESCRIBE TABLE EXTENDED {name}").collect()}
    if _plain(facts.get("Location", "")) != _plain(place.uri):
        raise DeidsqlError(
            f"the table is published, but {workspace.settings.schema}.{model} already names another in the catalog",
            "drop that one, or choose another `schema`",
        )
    spark.catalog.refreshTable(name)


def _plain(uri: str) -> list[str]:
    return [part for part in unquote(uri).split("/") if part]
