"""Gives each group of people its own levels, as fine as it can be, and drops nobody.

It takes the cheapest levels first and lets everyone settle who finds a full group there. Those who are left over
borrow people whom their own groups can spare. Where the problem is plain and small enough, `prices` then does better.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from deidsql.coarsening.prices import regroup
from deidsql.coarsening.problem import Flags, Floats, Ints, Levels, Problem, before, numbered

_WORK = 300_000_000  # records times nodes
_MOST_NODES = 10_000
_MOST_PIECES = 400_000
_MOST_PRICED = 700_000  # people times k


@dataclass(frozen=True)
class Choice:
    """A unit's people may get different levels. Its pieces are in a row, and take its people in that order."""

    unit: Ints
    people: Ints
    levels: Levels  # [piece, column]
    dropped: Flags

    def losses(self, problem: Problem) -> Floats:
        """Of each column, for all the people."""
        levels, people = np.where(self.dropped[:, None], problem.top, self.levels), np.maximum(self.people, 1)
        return np.array([table[levels[:, at], self.unit] @ people for at, table in enumerate(problem.losses)])


def choose_locally(whole: Problem, quickly: bool = False) -> Choice:
    k = int(whole.k.max(initial=1))
    singles = np.where(whole.people < 3 * k, whole.people, 2 * k)
    plain = whole.records_of.max(initial=0) == 1 and not whole.demands
    priced = plain and not quickly and singles.sum() * k <= _MOST_PRICED
    origin, problem = _in_pieces(whole, *(_singles(whole.people, singles) if priced else _doubling(whole, k)))
    shares, records = problem.shares(), np.arange(len(problem.unit))
    # A group that fails with `*` in every column is past help. Its people show nothing, and the tests will say so.
    hopeless = problem.lacking(records, numbered(problem.keys(problem.top)), shares) > 0
    free = np.bincount(problem.unit[hopeless], minlength=len(origin)) == 0
    problem = problem.only(records[~hopeless])
    top = np.tile(problem.top, (len(origin), 1))
    nodes = problem.nodes(int(np.clip(_WORK // max(len(records), 1), 200, _MOST_NODES)))

    def completed(levels: Levels, waiting: Flags) -> Levels:
        """The levels, after each unit that is waiting has been given a group."""
        levels = np.where(waiting[:, None], top, levels)
        for lend in (False, True):
            _settle(problem, nodes, levels, waiting, _spare(problem, levels, waiting) & lend, shares)
        return _polished(problem, _mended(problem, top, levels, shares), free, shares)

    levels = completed(top, free.copy())
    if priced and free.any():
        regrouped = completed(*regroup(problem, nodes, levels))
        levels = min(levels, regrouped, key=lambda levels: problem.loss(levels) @ problem.weights)
    return Choice(origin, problem.people, levels, np.zeros(len(origin), bool))


def _singles(people: Ints, singles: Ints) -> tuple[Ints, Ints]:
    """The unit and the size of each piece, where that many people of each unit go by themselves."""
    rest = np.flatnonzero((people > singles) | (people == 0))
    origin = np.concatenate([np.arange(len(people)).repeat(singles), rest])
    return origin, np.concatenate([np.ones(singles.sum(), np.int64), (people - singles)[rest]])


def _doubling(problem: Problem, k: int) -> tuple[Ints, Ints]:
    """Like `_singles`, but cuts pieces of 1, 1, 2, 4… people off each unit."""
    left = problem.people.copy()
    units, sizes, size = list[Ints](), [], 1
    while size < 2 * k and sum(problem.records_of[cut].sum() for cut in units) < _MOST_PIECES:
        # Among very many units, only the large ones are worth cutting.
        units.append(np.flatnonzero(left > size + k * (len(left) > _MOST_PIECES / 4)))
        sizes.append(np.full(len(units[-1]), size))
        left[units[-1]] -= size
        size = 2 ** (len(units) - 1)
    return np.concatenate([*units, np.arange(len(left))]), np.concatenate([*sizes, left])


def _in_pieces(problem: Problem, origin: Ints, people: Ints) -> tuple[Ints, Problem]:
    """Makes each piece a unit, so that a thousand people who are alike need not all move for one who is not."""
    order = np.argsort(origin, kind="stable")
    origin, counts = origin[order], problem.records_of[origin[order]]
    unit = np.arange(len(origin)).repeat(counts)
    first = (problem.records_of.cumsum() - problem.records_of)[origin]
    records = np.arange(len(unit)) + (first - (counts.cumsum() - counts))[unit]
    return origin, problem.only(records, unit, people[order])


def _spare(problem: Problem, levels: Levels, waiting: Flags) -> Flags:
    """Units that could all leave at once, and their groups would still have k. None where l or t must hold too."""
    records = np.flatnonzero(~waiting[problem.unit])
    groups, units = numbered(problem.keys(levels, records)), problem.unit[records]
    people = problem.people[units] * problem.firsts(records, groups)
    spare = ~waiting & (problem.people > 0) & (problem.records_of > 0) & (not problem.demands)
    spare[units[(before(groups, people, -people) < problem.k[records]) & (people > 0)]] = False
    return spare


def _settle(
    problem: Problem, nodes: Levels, levels: Levels, waiting: Flags, spare: Flags, shares: list[Floats]
) -> None:
    """Gives `levels` to all who find a group, and takes them out of `waiting`."""
    paid, active = problem.loss(levels), np.flatnonzero((waiting | spare)[problem.unit])
    for node in nodes:
        if not waiting.any():
            return
        records, groups = _gathered(problem, node, active, waiting, paid)
        units = problem.unit[records[problem.peel(records, groups, shares)]] if len(records) else records
        if waiting[units].any():
            levels[units], waiting[units], spare[units] = node, False, False
            active = active[(waiting | spare)[problem.unit[active]]]


def _gathered(problem: Problem, node: Levels, records: Ints, waiting: Flags, paid: Floats) -> tuple[Ints, Ints]:
    """The records of those who wait, and of the spare units that would fill their groups, with their groups."""
    groups, units = numbered(problem.keys(node, records)), problem.unit[records]
    waits, people = waiting[units], problem.people[units]
    possible = (np.bincount(groups, waits) > 0)[groups] & (np.bincount(groups, people)[groups] >= problem.k[records])
    stuck = units[~possible]
    records, groups, units, waits = records[possible], groups[possible], units[possible], waits[possible]
    if not len(records):
        return records, groups
    groups, taken = numbered(groups), waiting.copy()
    if not waits.all():
        people, extra = problem.people[units] * problem.firsts(records, groups), problem.loss(node, units) - paid[units]
        taken[units[before(groups, people, ~waits, people, extra) < problem.k[records]]] = True
    taken[stuck] = False
    return records[taken[units]], groups[taken[units]]


def _polished(problem: Problem, levels: Levels, free: Flags, shares: list[Floats]) -> Levels:
    """Tries each column a level or two finer, until nothing moves."""
    columns = np.argsort([-table[-1] @ problem.weights for table in problem.losses], kind="stable")
    loss, moved = problem.loss(levels) @ problem.weights, True
    while moved:
        moved = False
        for column, step in product(columns, (1, 2)):
            finer = levels.copy()
            finer[free & (levels[:, column] >= step), column] -= step
            finer = _mended(problem, levels, finer, shares)
            if (finer != levels).any() and (less := problem.loss(finer) @ problem.weights) <= loss:
                levels, loss, moved = finer, less, True
    return levels


def _mended(problem: Problem, old: Levels, new: Levels, shares: list[Floats]) -> Levels:
    """`new`, but for the units that must stay at `old` for every group to pass, as all do under `old`."""
    moved, unit, records = (old != new).any(axis=1), problem.unit, np.arange(len(problem.unit))
    if not moved.any():
        return old
    was, after = np.split(numbered(np.concatenate([problem.keys(old), problem.keys(new)])), 2)
    gain, calls = problem.loss(old) - problem.loss(new), np.zeros(2 * len(records), np.int64)
    while (lacks := problem.lacking(records, groups := np.where(moved[unit], after, was), shares)).any():
        if (misplaced := (lacks > 0) & moved[unit]).any():
            moved[unit[misplaced]] = False
            continue
        # Too few were left behind, so some of those who left come back: twice as many each time that it does not help.
        needs = np.zeros(len(calls), np.int64)
        needs[groups] = lacks
        needs <<= np.minimum(calls, 30)
        calls += needs > 0
        spare = _spare(problem, np.where(moved[:, None], new, old), ~moved)
        left = np.flatnonzero(moved[unit] & (needs[was] > 0))
        own, sizes = unit[left], np.bincount(groups, problem.people[unit], len(calls))[after[left]]
        people = problem.people[own]
        ahead = before(was[left], people, ~spare[own], np.where(spare[own], 0, sizes), gain[own], people)
        moved[own[ahead < needs[was[left]]]] = False
    return np.where(moved[:, None], new, old)
