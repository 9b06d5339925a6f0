"""`erase` blanks a person in other people's rows. Where the database forbids that NULL, `load` leaves the row out."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from functools import partial

from pyspark.sql import DataFrame

from deidsql.compiler.copies import Link, links
from deidsql.compiler.plan import CompiledModel
from deidsql.databases.loading.fill import Fill
from deidsql.deliver.load_rows import through_spark
from deidsql.engine.columns import any_of, named
from deidsql.errors import DeidsqlError
from deidsql.results import Listener, count
from deidsql.runtime.inputs import Inputs
from deidsql.sources.erased_children import Removal, columns_to_blank, references_of


def fitted(inputs: Inputs, listener: Listener, fills: Sequence[Fill], required: Mapping[str, set[str]]) -> list[Fill]:
    """Without those rows, and without the rows that need them. `required` are each model's NOT NULL columns."""

    def to_blank(link: Link) -> list[str]:
        return [name for name in columns_to_blank(link) if name not in required[link.child]]

    if not inputs.erasures.digests:
        return list(fills)
    blanked = {name: _blanked(inputs, inputs.plan.models[name], columns) for name, columns in required.items()}
    unfit = {name: any_of(named(one).isNull() for one in columns) for name, columns in blanked.items() if columns}
    between = [link for link in links(inputs.plan) if link.child in required]
    removal = Removal(between, to_blank, lambda name: inputs.relation(name).rows, inputs.scratch.cached)
    gone = removal.gone({name: removal.whole(name).where(test) for name, test in unfit.items()})

    def fit(one: Fill) -> Fill:
        if one.model not in gone and not any(link.child == one.model and link.parent in gone for link in between):
            return one
        rows = removal.whole(one.model)
        rows = removal.without(one.model, rows.where(~unfit[one.model]) if one.model in unfit else rows, gone)
        if left_out := one.rows - rows.count():
            listener.note(f"Left out {count(left_out, 'row')} of {one.table}, which cannot be without what was erased.")
        return replace(one, rows=one.rows - left_out, read=partial(through_spark, rows))

    return list(map(fit, fills))


def _blanked(inputs: Inputs, model: CompiledModel, required: Set[str]) -> list[str]:
    """Those of the columns in which an erasure has put NULLs. The source tells how many it accounts for."""
    found = []
    for column in (column for column in model.columns if column.name in required):
        origins = {(one.source, one.column) for one in column.origins}
        origins = {origin for origin in origins if _may_be_blanked(inputs, *origin)}
        if not origins or not (nulls := _nulls(inputs.relation(model.name).rows, column.name)):
            continue
        if nulls > sum(_erased_from(inputs, *origin) for origin in origins):
            raise DeidsqlError(
                f"`{model.name}.{column.name}` has NULLs that no erasure explains, and its column is NOT NULL",
                "give them a value in the model",
                "if the source has lost rows since the table was built, build it again: deidsql run",
            )
        found.append(column.name)
    return found


def _may_be_blanked(inputs: Inputs, source: str, column: str) -> bool:
    table = inputs.plan.project.sources[source]
    mentions = [one.name for one in inputs.erasures.columns(table)[1] if not one.path[1:]]
    return column in mentions or any(column in columns_to_blank(link) for link in references_of(table))


def _erased_from(inputs: Inputs, source: str, column: str) -> int:
    landed = inputs.whole(inputs.plan.project.sources[source]).frame
    return _nulls(inputs.relation(source).rows, column) - _nulls(landed, column)


def _nulls(rows: DataFrame, column: str) -> int:
    return rows.where(named(column).isNull()).count()
