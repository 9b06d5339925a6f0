"""`erase` blanks a person in other people's rows. Where the database forbids that NULL, `load` leaves the row out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from deidsql.compiler.copies import Link, links
from deidsql.databases.loading.fill import Fill
from deidsql.deliver.load_rows import through_spark
from deidsql.engine.columns import any_of, named
from deidsql.results import Listener, count
from deidsql.runtime.inputs import Inputs
from deidsql.sources.erased_children import Removal, columns_to_blank, references_of


def fitted(inputs: Inputs, listener: Listener, fills: Sequence[Fill], required: Mapping[str, set[str]]) -> list[Fill]:
    """Without those rows, and without the rows that need them. `required` are each model's NOT NULL columns."""

    def to_blank(link: Link) -> list[str]:
        return [name for name in columns_to_blank(link) if name not in required[link.child]]

    blanked, unfit = _blanked(inputs), {}
    for name, columns in required.items():
        made = [column for column in inputs.plan.models[name].columns if column.name in columns]
        if names := [one.name for one in made if any((o.source, o.column) in blanked for o in one.origins)]:
            unfit[name] = any_of(named(one).isNull() for one in names)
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


def _blanked(inputs: Inputs) -> set[tuple[str, str]]:
    """The source columns in which an erasure may have put a NULL."""
    if not inputs.erasures.digests:
        return set()
    tables = inputs.plan.project.sources.values()
    mentions = {(table.id, column.name) for table in tables for column in inputs.erasures.columns(table)[1]}
    references = (link for table in tables for link in references_of(table))
    return mentions | {(link.child, name) for link in references for name in columns_to_blank(link)}
