"""A store of folders: Delta tables, Parquet for other rows, and small files."""

import uuid
from collections.abc import Sequence
from urllib.parse import unquote

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import StructType

from deidsql.engine.failures import explain
from deidsql.engine.session import cores, is_local
from deidsql.errors import DeidsqlError, StartError
from deidsql.macros.sql import literal
from deidsql.project.nesting import quote
from deidsql.storage.by_path.delta import DeltaTable
from deidsql.storage.by_path.draft import FolderDraft
from deidsql.storage.by_path.files import HadoopLocation, LocalLocation, keep_to_owner, location, move
from deidsql.storage.location import Location
from deidsql.storage.store import Store
from deidsql.storage.table import Draft, Table

# These take longer to write than they save in the few reads that follow.
_SHORT_LIVED = {"parquet.enable.dictionary": "false", "parquet.column.statistics.enabled": "false"}


class FolderStore(Store):
    def locate(self, path: str) -> LocalLocation | HadoopLocation:
        return location(path, lambda: self.engine.spark)

    def table_at(self, place: Location) -> Table:
        return DeltaTable(lambda: self.engine.spark, place)

    def write_rows(self, place: Location, rows: DataFrame, short_lived: bool = False) -> None:
        rows.write.options(**_SHORT_LIVED if short_lived else {}).parquet(place.uri)

    def read_rows(self, places: Sequence[Location], schema: StructType | str) -> DataFrame:
        return self.engine.spark.read.schema(schema).parquet(*(place.uri for place in places))

    def draft(self, model: str) -> Draft | None:
        table, place = self.table(model), self.staging(model) / uuid.uuid4().hex
        is_here = is_local(self.engine.spark) and all(isinstance(one, LocalLocation) for one in (table.location, place))
        return FolderDraft(table, self.table_at(place)) if is_here else None

    def move(self, source: str, target: str) -> None:
        move(self.locate(source), self.locate(target))

    def name_in_catalog(self, table: Table) -> None:
        if (schema := self._settings.schema) is None:
            return
        spark, place = self.engine.spark, table.location
        self.engine.once("schema", lambda: spark.sql(f"CREATE SCHEMA IF NOT EXISTS {_quoted(schema)}"))
        name = f"{_quoted(schema)}.{quote(place.name)}"
        if not spark.catalog.tableExists(name):
            spark.sql(f"CREATE TABLE {name} USING delta LOCATION {literal(place.uri)}")
        elif _lies_at(spark, name, place):
            spark.catalog.refreshTable(name)
        else:
            raise DeidsqlError(
                f"the table is published, but {schema}.{place.name} already names another in the catalog",
                "drop that one, or choose another `schema`",
            )

    def drop_from_catalog(self, table: Table) -> None:
        spark, schema = self.engine.spark, self._settings.schema
        name = f"{_quoted(schema)}.{quote(table.location.name)}" if schema else None
        if name and spark.catalog.tableExists(name) and _lies_at(spark, name, table.location):
            spark.sql(f"DROP TABLE {name}")

    def check_reach(self) -> None:
        probe = f"probe-{self.run_id}"
        _check_reach(self.engine.spark, "private", self.staging(probe))
        _check_reach(self.engine.spark, "warehouse", self.warehouse / "_marks" / "probes" / probe)

    def _prepare_private(self) -> None:
        private = self.private
        is_new = not private.exists()
        keep_to_owner(private)
        if isinstance(private, LocalLocation) and is_new:
            (private / ".gitignore").write("*\n")


def _check_reach(spark: SparkSession, setting: str, probe: Location) -> None:
    """Each task writes a file, which all must then see. A folder on each machine's own disk would lose rows."""
    tasks = 2 * cores(spark)
    try:
        spark.range(0, tasks, 1, tasks).write.parquet(probe.uri)
        seen_here = sum(file.name.endswith(".parquet") for file in probe.children())
        cause = "" if seen_here == tasks == spark.read.parquet(probe.uri).count() else "they do not see the same files"
    except Exception as error:
        cause = explain(error).message
    finally:
        probe.delete()
    if cause:
        raise StartError(
            f"the executors cannot use `{setting}`: {cause}",
            "give a URI or a shared folder that all machines can write",
        )


def _quoted(schema: str) -> str:
    return ".".join(map(quote, schema.split(".")))


def _lies_at(spark: SparkSession, name: str, place: Location) -> bool:
    facts = {row[0]: row[1] for row in spark.sql(f"DESCRIBE TABLE EXTENDED {name}").collect()}
    return _plain(facts.get("Location", "")) == _plain(place.uri)


def _plain(uri: str) -> list[str]:
    return [part for part in unquote(uri).split("/") if part]
