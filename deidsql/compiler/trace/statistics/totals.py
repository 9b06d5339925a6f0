"""The totals that a reader has beside a GROUP BY's rows. One suppressed row would be its total less the others."""

from collections.abc import Iterable, Sequence
from itertools import combinations, permutations, product
from typing import NamedTuple

from deidsql.compiler.trace import tree
from deidsql.compiler.trace.draft import Grouping
from deidsql.errors import DeidsqlError

MAX_LEVELS = 64
Level = frozenset[tree.Ref]  # the keys of one grouping set


class Line(NamedTuple):
    """The rows that add up to one total, such as a state's cities. Those suppressed must together cover k people."""

    level: Level
    total: Level


class Totals(NamedTuple):
    finest: list[Level]
    chain: list[Level]  # those, and the totals that its lines lead to
    lines: list[Line]  # from the grand total down
    # A CUBE's totals in the other direction. Each is stored only if all its rows are, or the two could be combined.
    margins: list[Line]
    # Sets such as (city) and (state), where only the data shows whether the rows of one add up to those of the other.
    nested: list[Line]


def totals_of(grouping: Grouping, nodes: tree.Tree) -> Totals:
    """Those that it gives itself."""
    levels = levels_of(grouping, nodes)
    finest = [level for level in levels if not any(level < other for other in levels)]
    shared = {a & b for a, b in combinations(finest, 2)}
    if len(shared) > 1:
        raise DeidsqlError(
            "these GROUPING SETS overlap in several ways, so their totals could give a suppressed group away",
            "add the set of all their keys, or write CUBE",
            place=grouping.place,
        )
    core, lines, chain = next(iter(shared), Level()), [], list(finest)
    for level in chain:
        if coarser := [other for other in [*levels, *shared] if other < level]:
            lines.append(Line(level, max(coarser, key=lambda other: (core <= other, len(other)))))
            chain += [lines[-1].total] * (lines[-1].total not in chain)
    margins = [Line(next(one for one in finest if level < one), level) for level in levels if level not in chain]
    return Totals(finest, chain, lines, margins, [Line(*pair) for pair in permutations(finest, 2)])


def levels_of(grouping: Grouping, nodes: tree.Tree) -> list[Level]:
    """Its grouping sets. A plain GROUP BY has one."""

    def within_limit(levels: Iterable[Level]) -> list[Level]:
        found: dict[Level, None] = {}
        for level in levels:
            found[level] = None
            if len(found) > MAX_LEVELS:
                problem = f"an aggregate model takes at most {MAX_LEVELS} grouping sets"
                raise DeidsqlError(problem, "name those that you need in GROUPING SETS", place=grouping.place)
        return list(found)

    def expand(kind: str, items: Sequence[tree.Ref]) -> list[Level]:
        parts = [
            expand(*call(item)) if item not in grouping.keys else [Level([grouping.keys[item].sql])] for item in items
        ]
        if kind == "GROUPING SETS":
            return within_limit(level for part in parts for level in part)
        if kind == "ROLLUP":
            return within_limit(Level().union(*(p[0] for p in parts[:end])) for end in range(len(parts), -1, -1))
        levels = [Level()]
        for part in parts:
            levels = within_limit(a | b for a, b in product(levels, [*part, Level()] if kind == "CUBE" else part))
        return levels

    def call(ref: tree.Ref) -> tuple[str, Sequence[tree.Ref]]:
        node = nodes.nodes[ref]
        assert isinstance(node, tree.Call)
        return node

    select = nodes.nodes[grouping.relation.sql]
    assert isinstance(select, tree.Select)
    group = next((node for ref in select.clauses if isinstance(node := nodes.nodes[ref], tree.GroupBy)), None)
    if group is None or grouping.relation.keys is not None:
        return [Level(grouping.relation.keys or ())]
    if not group.groupings:
        return expand("", group.keys)
    suffix = nodes.nodes[group.groupings[0]]
    return (
        expand(suffix.text.removeprefix("WITH "), group.keys)
        if isinstance(suffix, tree.Word)
        else expand("", group.groupings)
    )
