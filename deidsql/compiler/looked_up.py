"""A town that is looked up by a ZIP code, or a month by a birth date, tells of the person as that column does."""

from dataclasses import replace

from deidsql.compiler.columns import is_quasi
from deidsql.compiler.draft import Output
from deidsql.compiler.scope import Scope
from deidsql.compiler.subjects import in_reach
from deidsql.compiler.ties import in_order, table_of
from deidsql.errors import Place
from deidsql.transforms.values import Role, Step, Trace

# Stands where a macro would: the column is no longer raw, but a part of it shows.
_LOOKUP = Step("lookup", {}, Place(""))


def mark_looked_up(columns: tuple[Output, ...], scope: Scope) -> tuple[Output, ...]:
    """The columns of a public table take the quasi-identifiers and dates by which its rows were joined as conditions,
    so that k-anonymity and Safe Harbor see them."""
    if not (keys := _keys(scope)):
        return columns

    def mark(traces: tuple[Trace, ...]) -> list[Trace]:
        return [*traces, *(key for trace in traces for key in keys.get(_table(trace), ()))]

    return tuple(replace(column, value=column.value.map(mark)) for column in columns)


def _table(trace: Trace) -> object:
    """The table of FROM that it comes from, if that is about no person."""
    public = trace.role is Role.OWN and trace.class_ == "public" and not trace.has_subject
    return (table_of(trace.cell), trace.source) if public else None


def _keys(scope: Scope) -> dict[object, list[Trace]]:
    equal, keys = scope.draft.ties.equal, dict[object, list[Trace]]()
    joined = [t for field in scope.from_.fields for t in field.value.traces if t.cell in equal] if equal else []
    tables = [inner.from_ for inner in (scope, scope.outer) if inner and joined]
    aliases = {field.alias for table in tables for field in table.fields}
    rows = [row for table in tables for row in table.rows]

    def of_these_people(key: Trace) -> bool:
        """A table that only filters, as under IN, or a list of distinct values puts nobody into these rows."""
        return table_of(key.cell) in aliases and (not key.has_subject or in_reach(rows, key.source) is not None)

    for trace in filter(_table, joined):
        for other in in_order(equal[trace.cell]):
            personal = other.role is Role.OWN and (is_quasi(other) or (other.class_ == "date" and not other.hidden))
            if personal and other.source != trace.source and of_these_people(other):
                key = other._replace(steps=other.steps or (_LOOKUP,), role=Role.CONDITION, cell=None)
                keys.setdefault(_table(trace), []).append(key)
    return keys
