"""A table under `private` from the old key's pseudonyms to the new key's."""

from collections.abc import Sequence

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from deidsql.compiler.plan import Column
from deidsql.keys.key import Key
from deidsql.runtime import rules
from deidsql.runtime.codes import pseudonymizer
from deidsql.runtime.fields import field_of, named, union_of
from deidsql.runtime.inputs import Inputs
from deidsql.runtime.results import count
from deidsql.runtime.staging import park
from deidsql.runtime.tables import Table

CROSSWALK = "crosswalk"
_KEYS = ("old_key_id", "new_key_id", "old")


def pairs_for(inputs: Inputs, names: Sequence[str]) -> DataFrame | None:
    """For the pseudonyms that these tables hold now, recomputed from their source columns."""
    workspace, parts = inputs.workspace, []
    old_keys = {key.id: key for key in workspace.previous_keys}
    for name in names:
        table = workspace.table(name)
        if not (key := old_keys.get(table.properties().get(rules.KEY_ID, ""))):
            continue
        stored = {column.lower() for column in table.read().columns}
        for column in workspace.plan.models[name].columns:
            if column.macro == "pseudonymize" and column.name.lower() in stored:
                held = table.read().select(named(column.name).cast("string").alias("old")).dropna().distinct()
                pairs = inputs.scratch.cached(held.join(_pairs(inputs, column, key), "old", "left"))
                if unmatched := pairs.where("new is null").count():
                    workspace.listener.note(
                        f"The crosswalk lacks {count(unmatched, 'pseudonym')} of {name}.{column.name}: "
                        "they are of a list or an expression, or no longer in the source."
                    )
                parts.append(pairs.dropna().select(F.lit(key.id), F.lit(workspace.key.id), "old", "new"))
    return park(workspace, CROSSWALK, union_of(parts).toDF(*_KEYS, "new").distinct()) if parts else None


def save(inputs: Inputs, pairs: DataFrame) -> None:
    table = Table(inputs.workspace.spark, inputs.workspace.private / CROSSWALK)
    table.insert_new(pairs, _KEYS) if table.exists() else table.create(pairs, {})
    inputs.workspace.listener.note(f"The crosswalk is the Delta table {table.location.path}.")


def _pairs(inputs: Inputs, column: Column, old_key: Key) -> DataFrame:
    workspace = inputs.workspace
    parts = [workspace.spark.sql("select '' where false")]
    for source, name in {(origin.source, origin.column) for origin in column.origins}:
        table = workspace.project.sources[source]
        value, rows = field_of(table.column(name)), inputs.whole(table).frame
        parts.append(rows.select(value.cast("string")))
    value = F.col("value")
    old, new = pseudonymizer(workspace, column, old_key), pseudonymizer(workspace, column)
    values = union_of(parts).toDF("value").distinct()
    return inputs.scratch.cached(values.select(old(value).alias("old"), new(value).alias("new")).distinct())
