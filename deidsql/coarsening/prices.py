"""Finds better groups than "cheapest first" does, which uses up the neighbours that rare people need.

Each person has a price: what it is worth to find them a group. A group is wanted if its members' prices add up to
more than they lose in it. Prices rise for people in no wanted group and fall for those in several (the Lagrangian
relaxation of a set partition). The groups that stay wanted are fixed a few at a time.

It is for units of one record each, with no demands.
"""

import numpy as np
import pandas as pd

from deidsql.coarsening.problem import Flags, Floats, Ints, Levels, Problem, before, numbered

# These were set on UCI Adult, where the result hardly depends on them. A loss of 1 is a `*` in an average column.
_STEP, _MEMORY = 0.03, 0.7
_ROUNDS = 30  # of new prices between two fixings
_FIXED_AT_ONCE = 0.1  # of the people who are left
_LENT = 0.5  # how much more than their price a member may lose
# For each pass, how far prices may rise. The groups to choose from are listed anew when half the people are placed.
_HEADROOM = (0.1, 0.3, 0.5, 0.8, 1.3, 2.0)


def regroup(problem: Problem, nodes: Levels, start: Levels) -> tuple[Levels, Flags]:
    """New levels, and the units that have found no group. A unit of several people stays, and must have k by itself."""
    market = _Market(problem, nodes, start)
    for headroom in _HEADROOM:
        market.trade(headroom, until=0 if headroom == _HEADROOM[-1] else market.left.sum() // 2)
    lost = np.zeros(len(start), bool)
    lost[problem.unit] = market.left & np.isinf(market.fallback)
    return market.levels, lost


class _Market:
    """Its arrays are by record, and a group to choose from is a row of records, padded with -1."""

    def __init__(self, problem: Problem, nodes: Levels, start: Levels) -> None:
        self.problem, self.nodes, self.levels = problem, nodes, start.copy()
        self.k, self.scale = int(problem.k.max()), float(np.mean([costs.max() for costs in problem.costs]))
        self.left = problem.people[problem.unit] <= 1
        self.fallback = np.full(len(self.left), np.inf)  # the loss in the best group that is fixed already
        # People who are alike must not have equal prices, or a group could not choose among them.
        noise = np.random.default_rng(0).random(len(self.left)) * 0.01 * self.scale
        self.prices = problem.loss(start)[problem.unit] + noise
        fixed = pd.DataFrame(start[problem.unit])[~self.left]
        for records in fixed.groupby(list(fixed.columns)).groups.values():
            self._open(start[problem.unit[records[0]]], records.to_numpy())

    def trade(self, headroom: float, until: int) -> None:
        ceiling = np.minimum(self.prices * 1.15 + headroom * self.scale, self.fallback)
        members, losses, nodes = self._groups(ceiling)
        ceiling = ceiling + 0.3 * self.scale
        for _ in range(4 if len(losses) and headroom == _HEADROOM[0] else 0):
            self._wanted(members, losses, ceiling)
        while len(losses) and self.left.sum() > until:
            wanted, taken = self._wanted(members, losses, ceiling)
            if not len(wanted):
                return
            opened: dict[int, list[int]] = {}
            for at, own in zip(wanted, taken, strict=True):
                if self.left[group := members[at][own]].all():
                    self.left[group], self.levels[self.problem.unit[group]] = False, self.nodes[nodes[at]]
                    opened.setdefault(nodes[at], []).append(group[0])
            for node, records in opened.items():
                self._open(self.nodes[node], np.array(records))
            members = np.where(self.left[members], members, -1)
            full = (members >= 0).sum(axis=1) >= self.k
            members, losses, nodes = members[full], losses[full], nodes[full]

    def _open(self, node: Levels, fixed: Ints) -> None:
        """Anyone who fits the groups of these records may now join them."""
        problem, records = self.problem, np.flatnonzero(self.left)
        records = records[np.isin(problem.keys(node, records), problem.keys(node, fixed))]
        losses = problem.loss(node, problem.unit[records])
        better = losses < self.fallback[records]
        self.fallback[records[better]], self.levels[problem.unit[records[better]]] = losses[better], node

    def _groups(self, ceiling: Floats) -> tuple[Ints, Floats, Ints]:
        """Each group that could be wanted at such prices: its dearest people, what each of them loses, and its node."""
        problem, k = self.problem, self.k
        dearest = np.argsort(-ceiling, kind="stable")
        dearest = dearest[(self.left & (problem.people[problem.unit] == 1))[dearest]]
        least = np.sum([costs.min(axis=1)[self.nodes[:, at]] for at, costs in enumerate(problem.costs)], axis=0)
        reach = np.searchsorted(-ceiling[dearest], _LENT * self.scale - least, "right")
        found = [(np.zeros((0, 2 * k - 1), np.int64), np.zeros(0), np.zeros(0, np.int64))]
        for at in np.flatnonzero((reach >= k) & (least < ceiling[dearest].max(initial=0))):
            records = dearest[: reach[at]]
            groups = numbered(problem.keys(self.nodes[at], records))
            first = records[np.diff(np.maximum.accumulate(groups), prepend=-1) > 0]
            full = np.flatnonzero(np.bincount(groups) >= k)
            losses = problem.loss(self.nodes[at], problem.unit[first[full]])
            possible = ceiling[first[full]] > losses
            if not possible.any():
                continue
            numbers = np.full(len(first), -1)
            numbers[full[possible]] = np.arange(possible.sum())
            records, groups = records[numbers[groups] >= 0], numbers[groups][numbers[groups] >= 0]
            place, members = before(groups, np.ones_like(groups)), np.full((possible.sum(), 2 * k - 1), -1)
            fits = place < 2 * k - 1
            members[groups[fits], place[fits]] = records[fits]
            worth = ceiling[members[:, :k]].sum(axis=1) >= k * losses[possible]
            found.append((members[worth], losses[possible][worth], np.full(worth.sum(), at)))
        members, losses, nodes = (np.concatenate(part) for part in zip(*found, strict=True))
        order = np.argsort(losses, kind="stable")
        hashes = np.random.default_rng(0).integers(2**63, size=len(ceiling) + 1)
        order = order[~pd.Index(hashes[members[order]].sum(axis=1)).duplicated()]
        return members[order], losses[order], nodes[order]

    def _net(self, members: Ints, losses: Floats) -> tuple[Floats, Flags]:
        """What each group loses beyond its people's prices, if it takes the k dearest and all others who gain."""
        each = losses[:, None].astype(np.float32) - np.append(self.prices, -1e9).astype(np.float32)[members]
        taken = (each <= np.sort(each, axis=1)[:, [self.k - 1]]) | (each < 0)
        return np.einsum("ij,ij->i", each, taken), taken

    def _wanted(self, members: Ints, losses: Floats, ceiling: Floats) -> tuple[Ints, Flags]:
        """Moves the prices, and gives the groups that were wanted most, cheap ones first, with whom each takes."""
        left, highest = self.left.sum(), np.minimum(self.fallback, ceiling)
        near = np.argsort(self._net(members, losses)[0], kind="stable")[: 2 * left]
        members, losses, times, trend = members[near], losses[near], np.zeros(len(near)), np.zeros(len(highest))
        for _ in range(_ROUNDS):
            net, taken = self._net(members, losses)
            times += net < 0
            groups = np.bincount(members[net < 0][taken[net < 0]], minlength=len(trend))
            trend = _MEMORY * trend + (1 - _MEMORY) * np.clip(1 - groups, -3, 1)
            self.prices = np.clip(self.prices + _STEP * trend * (self.prices + 0.1 * self.scale), 0, highest)
        net, taken = self._net(members, losses)
        most = max(int(left * _FIXED_AT_ONCE / self.k), 5)
        best = np.lexsort((net, -times / (losses / self.scale + 0.1) ** 0.25))[:most]
        best = best[times[best] > 0]
        return near[best], taken[best]
