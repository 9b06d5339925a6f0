"""The totals that other SELECTs give of a GROUP BY's rows, in its own model or in another of the release."""

from collections.abc import Iterator, Sequence, Set
from itertools import combinations, product

from deidsql.compiler.trace import tree
from deidsql.compiler.trace.draft import Draft
from deidsql.compiler.trace.statistics.over_inputs import over_rows
from deidsql.compiler.trace.statistics.summaries import Summary
from deidsql.compiler.trace.statistics.totals import Level, Line, Totals, levels_of
from deidsql.errors import DeidsqlError


def with_totals_beside(totals: Totals, ours: Summary, release: Sequence[Summary], draft: Draft) -> Totals:
    others = [one for one in release if one.grouping is not ours.grouping and one.sources & ours.sources]
    _refuse_combined(totals, ours, others, draft.tree)
    lines = [*totals.lines, *(line for other in others for line in _lines(totals.chain, ours, other, draft))]
    return totals._replace(lines=sorted(dict.fromkeys(lines), key=lambda line: (len(line.level), -len(line.total))))


def _shared(level: Level, ours: Summary, their_level: Level, other: Summary) -> Level:
    return Level(key for key in level if ours.meanings[key] in map(other.meanings.get, their_level))


def _lines(levels: Sequence[Level], ours: Summary, other: Summary, draft: Draft) -> Iterator[Line]:
    for level, their_level in product(levels, levels_of(other.grouping, draft.tree)):
        if (total := _shared(level, ours, their_level, other)) == level:
            continue
        # Only the data shows whether our rows lie within theirs, as cities do in states and days in months.
        # Their keys are computed on our rows for that, unless one may be safe only behind a filter that we lack.
        own = [ours.meanings[key] for key in level]
        apart = [sql for key, sql in other.keys.items() if key in their_level and other.meanings[key] not in own]
        computed = (over_rows(sql, ours.grouping.relation.rows, draft) for sql in apart)
        keys = list(filter(None, computed)) if other.filters <= ours.filters else []
        together = [draft.tree.add(tree.Call("struct", tuple(keys)))] if keys[1:] else []
        yield from (Line(level, total | {key}) for key in [*together, *keys])
        yield Line(level, total)


def _refuse_combined(totals: Totals, ours: Summary, others: Sequence[Summary], nodes: tree.Tree) -> None:
    """Each SELECT chooses by itself what to hide. That is enough against one total from elsewhere, but not against two:
    a row that is left out to cover a small one under the first can be worked out from the second.
    """
    same_rows = [one for one in others if (one.tables, one.filters) == (ours.tables, ours.filters)]
    for level in totals.finest:
        own = {one for one in totals.chain if one < level}
        given = [
            (total, other)
            for other in same_rows
            for their_level in levels_of(other.grouping, nodes)
            if (total := _shared(level, ours, their_level, other)) != level and total not in own
        ]
        if any(_combine({total for total, other in given if figure in other.sums}, own) for figure in ours.sums):
            raise _refusal(ours, [(total, other) for total, other in given if other.sums & ours.sums], own)


def _combine(theirs: Set[Level], own: Set[Level]) -> bool:
    """A total above all of a ROLLUP's own tells nothing new of its rows."""
    return len(theirs) > 1 or any(not one < other for one, other in product(theirs, own))


def _refusal(ours: Summary, given: Sequence[tuple[Level, Summary]], own: Set[Level]) -> DeidsqlError:
    """A grand total is not named: it can stay as it is, once it is the only one from elsewhere."""
    places = ", ".join(dict.fromkeys(str(other.grouping.place) for total, other in given if total))
    levels = own | {total for total, _ in given}
    if all(a < b or b < a for a, b in combinations(levels, 2)):
        keys = [column for column in ours.grouping.relation.columns if column.value.sql in ours.keys]
        keys.sort(key=lambda column: sum(column.value.sql not in level for level in levels))
        fix = f"count those totals here too: GROUP BY ROLLUP ({', '.join(column.name for column in keys) or '…'})"
    else:
        fix = "count once, with GROUP BY CUBE over the keys of all of these, and let the others select from that model"
    return DeidsqlError(
        f"with the totals of {places}, a reader could work out a group that is left out here",
        fix,
        "or let those sum this model's rows up, which leaves its small groups out of their totals",
        place=ours.grouping.place,
    )
