"""What the search is given: the distinct kinds of people, and the groups that they must share with others.

A *unit* is a number of people who are alike in all that matters, and who get one level for each column. It has a
*record* for each group that a reader could find it in: one for each of its values, in each table and each join.
A *node* is one level for each column.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Levels = NDArray[np.int8]
TOLERANCE = 1e-9


@dataclass(frozen=True)
class Slot:
    """One coarsened value of the records. A column that two joined tables both hold has two."""

    column: int
    codes: NDArray[Any]  # each record's value, as a place in the column's ladder; -1 where it has none


@dataclass(frozen=True)
class Demand:
    """What each group must hold of one sensitive column."""

    values: Ints  # of each record, from 0; -1 where it has none
    distinct: int = 0  # l
    distance: float | None = None  # t
    ordered: bool = False  # values that lie near each other count as alike


@dataclass(frozen=True)
class Problem:
    ladders: Sequence[Ints]  # for each column, [level, value] is the number of a label; the last level has just one
    costs: Sequence[Floats]  # the same shape: what that label loses
    people: Ints  # of each unit; 0 for rows without a subject
    unit: Ints  # of each record, rising
    held: Ints  # of each record: a hash of its table and of the quasi-identifiers that stay as they are
    k: Ints  # of each record
    rows: Ints  # of each record, for each of its people
    slots: Sequence[Slot]
    demands: Sequence[Demand] = ()

    @cached_property
    def top(self) -> Levels:
        return np.array([len(ladder) - 1 for ladder in self.ladders], np.int8)

    @cached_property
    def records_of(self) -> Ints:
        return np.bincount(self.unit, minlength=len(self.people))

    @cached_property
    def weights(self) -> Ints:
        """Rows without a subject count for no group, but what they lose counts."""
        return np.maximum(self.people, 1)

    @cached_property
    def _hashes(self) -> list[Ints]:
        """A random number for each label, and 0 for no value. Their sum names a group."""
        random, tables = np.random.default_rng(0), []
        for slot in self.slots:
            ladder = self.ladders[slot.column]
            numbers = random.integers(-(2**63), 2**63 - 1, ladder.max(initial=0) + 1)
            tables.append(np.pad(numbers[ladder], ((0, 0), (0, 1))))
        return tables

    @cached_property
    def losses(self) -> list[Floats]:
        """For each column, [level, unit] is what one person loses: the mean over their values."""
        found = []
        for column, costs in enumerate(self.costs):
            sums, counts = np.zeros((len(costs), len(self.people))), np.zeros(len(self.people))
            for slot in (slot for slot in self.slots if slot.column == column):
                has = slot.codes >= 0
                counts += np.bincount(self.unit[has], minlength=len(counts))
                sums += [np.bincount(self.unit[has], level[slot.codes[has]], len(counts)) for level in costs]
            found.append(sums / np.maximum(counts, 1))
        return found

    def loss(self, levels: Levels, units: Ints | None = None) -> Floats:
        """Of one person of each unit. `levels` is [unit, column], or one level a column for all."""
        units = np.arange(len(self.people)) if units is None else units
        total = np.zeros(len(units))
        for column, table in enumerate(self.losses):
            total += table[levels[column]].take(units) if levels.ndim == 1 else table[levels[units, column], units]
        return total

    def keys(self, levels: Levels, records: Ints | slice = slice(None)) -> Ints:
        """Equal for the records of one group."""
        keys = self.held[records].copy()
        for slot, hashes in zip(self.slots, self._hashes, strict=True):
            if levels.ndim == 1:
                keys += hashes[levels[slot.column]].take(slot.codes[records])
            else:
                keys += hashes[levels[self.unit[records], slot.column], slot.codes[records]]
        return keys

    def only(self, records: Ints, unit: Ints | None = None, people: Ints | None = None) -> "Problem":
        """With just these records, which may be given to other units."""
        return replace(
            self,
            people=self.people if people is None else people,
            unit=self.unit[records] if unit is None else unit,
            held=self.held[records],
            k=self.k[records],
            rows=self.rows[records],
            slots=[replace(slot, codes=slot.codes[records]) for slot in self.slots],
            demands=[replace(demand, values=demand.values[records]) for demand in self.demands],
        )

    def shares(self, records: Ints | slice = slice(None)) -> list[Floats]:
        """For each demand, how its values are spread over these records."""
        amounts, found = (self.rows * self.weights[self.unit])[records], []
        for demand in self.demands:
            values = demand.values[records]
            counts = np.bincount(values[values >= 0], amounts[values >= 0], demand.values.max(initial=0) + 1)
            found.append(counts / max(counts.sum(), 1))
        return found

    @cached_property
    def _one_record_each(self) -> bool:
        return bool(self.records_of.max(initial=0) <= 1)

    def firsts(self, records: Ints, groups: Ints) -> Flags:
        """False where an earlier record of the same unit is in that group, so that a person counts once."""
        if self._one_record_each:
            return np.ones(len(records), bool)
        again: Flags = pd.Index(groups * len(self.people) + self.unit[records]).duplicated()
        return ~again

    def lacking(self, records: Ints, groups: Ints, shares: Sequence[Floats]) -> Ints:
        """For each record, how many people its group lacks at least: 0 where it passes."""
        sizes = np.bincount(groups, self.people[self.unit[records]] * self.firsts(records, groups)).astype(np.int64)
        lacks = np.maximum(self.k[records] - sizes[groups], 0)
        for demand, share in zip(self.demands, shares, strict=True):
            has = demand.values[records] >= 0
            own = records[has]
            amounts = self.rows[own] * self.weights[self.unit[own]]
            fails = _fails_demand(demand, groups[has], demand.values[own], amounts, share, len(sizes))
            lacks = np.maximum(lacks, fails[groups])
        return lacks  # type: ignore[no-any-return]

    def peel(self, records: Ints, groups: Ints, shares: Sequence[Floats] | None) -> Flags:
        """Which records stay when each unit with a failing group leaves, until no group fails.

        Without `shares`, a group is compared with the records that stay.
        """
        stay, out = np.arange(len(records)), np.zeros(len(self.people), bool)
        while len(stay):
            own = records[stay]
            failing = self.lacking(own, groups[stay], self.shares(own) if shares is None else shares) > 0
            out[self.unit[own[failing]]] = True
            stay = stay[~out[self.unit[own]]]
            if not failing.any() or (self._one_record_each and not self.demands):
                break
        return np.bincount(stay, minlength=len(records)) > 0

    def nodes(self, most: int) -> Levels:
        """The ways to take one level a column, cheapest first. Of more than `most`, the cheapest and a fixed sample."""
        means = [table @ self.weights for table in self.losses]

        def cheapest(nodes: Levels) -> Levels:
            cost = sum(mean[nodes[:, column]] for column, mean in enumerate(means[: nodes.shape[1]]))
            return nodes[np.lexsort((nodes.sum(axis=1), np.round(cost, 6)))]

        whole = prod(map(len, means)) <= most
        nodes = np.zeros((1, 0), np.int8)
        for mean in means:
            levels = np.tile(np.arange(len(mean), dtype=np.int8), len(nodes))
            nodes = cheapest(np.column_stack([nodes.repeat(len(mean), axis=0), levels]))[: most if whole else most // 2]
        if whole:
            return nodes
        random = np.random.default_rng(0)
        drawn = random.binomial(self.top, random.random((most // 2, 1))).astype(np.int8)
        return cheapest(np.unique(np.vstack([nodes, drawn, self.top]), axis=0))


def numbered(keys: Ints) -> Ints:
    return pd.factorize(keys)[0]


def before(groups: Ints, amounts: Ints, *order: Ints | Floats | Flags) -> Ints:
    """For each record, the sum of the amounts that come before it in its group. The first key orders first."""
    places = np.lexsort((*reversed(order), groups))
    sums = amounts[places].cumsum() - amounts[places]
    starts = np.diff(groups[places], prepend=-1) != 0
    found: Ints = np.empty_like(sums)
    found[places] = sums - np.maximum.accumulate(sums * starts)
    return found


def _fails_demand(demand: Demand, groups: Ints, values: Ints, amounts: Ints, share: Floats, count: int) -> Flags:
    """For each group. One with no value at all gives none away."""
    cell, cells = pd.factorize(groups * len(share) + values)
    group, value = np.divmod(cells, len(share))
    distinct = np.bincount(group, minlength=count)
    fails = distinct < demand.distinct
    if demand.distance is not None:
        own = np.bincount(cell, amounts) / np.bincount(groups, amounts)[group]
        if demand.ordered:
            distances = sum(_gaps(group, value, own, share, count), np.zeros(count)) / max(len(share) - 1, 1)
        else:
            distances = np.bincount(group, np.maximum(own - share[value], 0), count).astype(float)
        fails |= distances > demand.distance + TOLERANCE
    return fails & (distinct > 0)


def _gaps(group: Ints, value: Ints, own: Floats, share: Floats, count: int) -> Iterator[Floats]:
    """For each value, how far each group's share up to it is from that of the whole."""
    order = np.argsort(value, kind="stable")
    gap = np.zeros(count)
    for cells, whole in zip(np.split(order, np.searchsorted(value[order], range(1, len(share)))), share, strict=True):
        gap -= whole
        gap[group[cells]] += own[cells]
        yield np.abs(gap)


def ladder_of(labels: Sequence[Sequence[str | None]], weight: float) -> tuple[Ints, Floats]:
    """From each level's labels. One that stands for m of the column's n values loses (m - 1) / (n - 1); `*` loses 1."""
    numbers = {label: at for at, label in enumerate(dict.fromkeys(label for level in labels for label in level))}
    ladder = np.array([[numbers[label] for label in level] for level in labels], np.int64)
    count = ladder.shape[1]
    covered = np.bincount(np.unique(ladder * count + np.arange(count)) // max(count, 1))
    costs = np.where(ladder == ladder[-1], 1, (covered[ladder] - 1) / max(count - 1, 1))
    return ladder, costs * weight
