"""Write a model's rows under `private`, so that what is tested is what is published, and each UDF runs once."""

import secrets
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from pyspark.sql import Column, DataFrame, Observation
from pyspark.sql import functions as F
from pyspark.sql.types import NullType

from deidsql.compiler.plan import Column as Output
from deidsql.compiler.plan import CompiledModel, Plan
from deidsql.engine.columns import named
from deidsql.engine.jvm import with_metrics
from deidsql.macros.protection import Leaves
from deidsql.results import LANGUAGE, Record, count
from deidsql.storage.store import Store
from deidsql.storage.table import Draft

_TALLIES = "deidsql_tallies"


class Drafting(NamedTuple):
    """How rows are staged in the form in which they will be published."""

    draft: Draft
    laid_out: Callable[[DataFrame], tuple[DataFrame, Mapping[str, str]]]  # the rows, and the table's properties


def stage(
    plan: Plan, store: Store, model: CompiledModel, rows: DataFrame, record: Record, drafting: Drafting | None = None
) -> DataFrame:
    """The rows as they are staged. Their number, and what the macros changed and found, go in the record."""
    protected = [column for column in model.columns if column.protection.leaves < Leaves.ALL]
    changes = (
        F.count_if(named(column.changed)) if column.changed else F.count(named(column.name)) for column in protected
    )
    picky = _may_be_nulled(model, plan.models)
    # Each count on its own: Spark 3.5 cannot hand an observed array to Python.
    wanted = {f"n{at}": one for at, one in enumerate([F.count("*"), *changes, *map(_null_count, picky)])}
    tallies = [one.alias(name) for name, one in wanted.items()]
    rows, flags = _storable(model, rows), [column.changed for column in protected if column.changed]
    if drafting:
        rows, properties = drafting.laid_out(rows.observe(_TALLIES, *tallies))
        rows, metrics = with_metrics(rows, _TALLIES)
        staged, observed = drafting.draft.write(rows, properties, record.id), metrics()
    elif store.in_catalog:
        # Not every Spark tells what it observed while it wrote a table.
        staged = store.park(model.name, rows)
        staged, observed = staged.drop(*flags), staged.agg(*tallies).collect()[0].asDict()
    else:
        observation = Observation()
        staged = store.park(model.name, rows.observe(observation, *tallies).drop(*flags))
        observed = observation.get
    record.rows_written, *counts = (observed[name] for name in wanted)
    record.values_changed = {column.name: number for column, number in zip(protected, counts, strict=False)}
    record.notes += _null_notes(picky, counts[len(protected) :])

    found = sorted({column.found for column in model.columns if column.found})
    if found and record.rows_written:
        maps = staged.select(F.explode(F.array(*map(named, found))).alias("found"))
        totals = dict(map(tuple, maps.select(F.explode("found")).groupBy("key").sum("value").collect()))
        record.entities = {key: number for key, number in totals.items() if not key.startswith(LANGUAGE)}
        record.counts |= {key: number for key, number in totals.items() if key.startswith(LANGUAGE) and key != LANGUAGE}
    return staged.drop(*found)


def _storable(model: CompiledModel, rows: DataFrame) -> DataFrame:
    changes = {one.name: named(one.name).cast("string") for one in rows.schema if isinstance(one.dataType, NullType)}
    # k needs only to tell subjects apart. The salt is never kept, so files left by a killed run give nothing away.
    salt = F.lit(secrets.token_hex(16))

    def disguised(subject: Column) -> Column:
        return F.when(subject.isNotNull(), F.xxhash64(salt, subject))

    for subjects in model.subjects:
        name = str(subjects.column)
        if subjects.kind in ("hidden", "set"):
            changes[name] = disguised(F.col(name)) if subjects.kind == "hidden" else F.transform(name, disguised)
    return rows.withColumns(changes) if changes else rows


def _may_be_nulled(model: CompiledModel, models: Mapping[str, CompiledModel]) -> list[Output]:
    """Where a stored model upstream applied the macro, it has told of its NULLs already."""
    parents = [models[name] for name in (model.query.models if model.query else ()) if name != model.name]
    stored = {(f"{parent.name}.{column.name}", column.macro) for parent in parents for column in parent.columns}
    return [
        column
        for column in model.columns
        if column.protection.null_for
        if not any((step, column.macro) in stored for origin in column.origins for step in origin.path)
    ]


def _null_count(column: Output) -> Column:
    return F.count_if(named(column.name).isNull() & (named(column.changed) if column.changed else F.lit(True)))


def _null_notes(columns: Sequence[Output], counts: Sequence[int]) -> list[str]:
    """After GROUP BY or UNION a row no longer shows its input, which may have been NULL too."""
    return [
        f"`{column.macro}` turned {count(number, 'value')} of `{column.name}` into NULL: {what}"
        if column.changed
        else f"`{column.name}` is NULL in {count(number, 'row')}: the input of `{column.macro}` was NULL, or {what}"
        for column, number in zip(columns, counts, strict=True)
        if number and (what := column.protection.null_for)
    ]
