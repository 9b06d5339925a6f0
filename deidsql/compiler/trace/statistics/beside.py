"""The totals that other SELECTs give of a GROUP BY's rows, in its own model or in another of the release."""

from collections.abc import Iterator, Sequence
from itertools import permutations, product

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
    for level, figure in product(totals.finest, ours.sums):
        own = {one: ours for one in totals.chain if one < level}
        given = {
            total: other
            for other in same_rows
            for their_level in levels_of(other.grouping, nodes)
            if figure in other.sums and (total := _shared(level, ours, their_level, other)) != level
        } | own
        for one, other in permutations(given, 2):
            if one not in own and not (other in own and one < other):
                places = dict.fromkeys(str(given[total].grouping.place) for total in (one, other))
                kind = "ROLLUP" if one < other or other < one else "CUBE"
                raise DeidsqlError(
                    f"with the totals of {' and '.join(places)}, a reader could work out a group that is left out here",
                    f"count these groups and their totals in one GROUP BY {kind}, and let the others select from it",
                    "or sum this model's stored rows up, in place of counting the source again",
                    place=ours.grouping.place,
                )
