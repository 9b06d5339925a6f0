"""A town that is looked up by a ZIP code, or a month by a birth date, tells of the person as that column does."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations, product

from deidsql.compiler.trace.columns import is_quasi
from deidsql.compiler.trace.conditions import OPPOSITE
from deidsql.compiler.trace.draft import Output
from deidsql.compiler.trace.equalities import table_of
from deidsql.compiler.trace.scope import Scope
from deidsql.compiler.trace.subjects import in_reach
from deidsql.macros.values import LOOKUP, Condition, Role, Trace


def with_lookup_keys(columns: tuple[Output, ...], conditions: Sequence[Condition], scope: Scope) -> tuple[Output, ...]:
    """The columns of a public table take the quasi-identifiers and dates by which its rows were joined as conditions,
    so that k-anonymity and Safe Harbor see them."""
    found: dict[tuple[object, str], list[Trace]] = {}
    for table, relation, key in _matches(conditions, scope):
        key = key._replace(steps=key.steps or (LOOKUP,), role=Role.CONDITION, cell=None)
        found.setdefault((table, relation), []).append(key)

    sides = [pair for one in conditions if one.relation == "=" for pair in permutations([one.left, one.right])]
    pairs = ((_table(a), _table(b)) for left, right in sides for a, b in product(left, right))
    chained = [pair for pair in dict.fromkeys(pairs) if all(pair)] if found else []

    def keys(table: object) -> list[Trace]:
        """Also those of the tables by whose columns it was looked up in turn, as a county is by a ZIP code's town."""
        tables, own = [table], list[Trace]()
        for one in tables:
            equal, below, above = (found.get((one, relation), []) for relation in "=<>")
            own += equal + below + above if below and above else equal
            tables += [other for joined, other in chained if joined == one and other not in tables]
        return own

    def with_keys(traces: tuple[Trace, ...]) -> list[Trace]:
        return [*traces, *(key for trace in traces for key in keys(_table(trace)))]

    return tuple(replace(column, value=column.value.map(with_keys)) for column in columns) if found else columns


def _table(trace: Trace) -> object:
    """The table of FROM that the column comes from, if that is a look-up table and holds no people."""
    if trace.pooled and trace.role is Role.OWN:
        return table_of(trace.cell), ""  # like the counts beside it, which have no source
    public = trace.role is Role.OWN and trace.class_ == "public" and not trace.has_subject
    return (table_of(trace.cell), trace.source) if public else None


def _matches(conditions: Sequence[Condition], scope: Scope) -> Iterator[tuple[object, str, Trace]]:
    for relation, left, right, _ in conditions:
        mirrored = OPPOSITE[relation] if relation in ("<", ">") else relation
        for way, targets, keys in ((relation, left, right), (mirrored, right, left)):
            for target in filter(_table, targets):
                others = (key for key in keys if key.source != target.source or target.pooled)
                yield from ((_table(target), way, key) for key in others if _describes_these_people(key, scope))


def _describes_these_people(key: Trace, scope: Scope) -> bool:
    """Whether the key describes the people of these rows. It does not if its table is only read by IN or EXISTS."""
    is_own = key.role is Role.OWN or LOOKUP in key.steps  # an earlier SELECT may have looked it up
    if not is_own or not (is_quasi(key) or (key.class_ == "date" and not key.hidden)):
        return False
    tables = [inner.from_ for inner in (scope, scope.outer) if inner]
    joined = any(field.alias == table_of(key.cell) for table in tables for field in table.fields)
    return joined and (not key.has_subject or any(in_reach(table.rows, key.source) for table in tables))
