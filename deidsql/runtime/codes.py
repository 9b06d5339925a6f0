"""What a stored column holds for given raw values, without running its model."""

from collections.abc import Callable

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from deidsql.compiler.plan import Column as Output
from deidsql.keys.key import Key
from deidsql.runtime.functions import built_in
from deidsql.runtime.tables import Table
from deidsql.runtime.vault import VAULT, space_of
from deidsql.runtime.workspace import Workspace


def is_vaulted(column: Output) -> bool:
    return column.macro == "tokenize" or (column.macro == "fake" and bool(column.params.get("unique")))


def vault_space(column: Output) -> str:
    return space_of(
        {name: column.params[name] for name in ("provider", "locale", "args")} if column.macro == "fake" else None
    )


def pseudonymizer(workspace: Workspace, column: Output, key: Key | None = None) -> Callable[[Column], Column]:
    """For a column made by `pseudonymize` of one value. Under the project's key, unless another is given."""
    if column.params.get("keep_type"):
        return built_in(workspace, "permute_integer", key)
    class_ = column.params.get("kind") or column.class_
    return built_in(workspace, "pseudonymize", key, classes=[class_], length=column.params.get("length", 32))


def vault_rows(workspace: Workspace, class_: str | None, values: DataFrame) -> DataFrame | None:
    """The vault's rows for a frame with the column `value`. None if there is no vault."""
    vault = Table(workspace.spark, workspace.private / VAULT)
    if not vault.exists():
        return None
    digests = values.select(built_in(workspace, "vault_digest", class_=class_)(F.col("value")).alias("digest"))
    return vault.read().join(digests, "digest", "left_semi")
