"""What coarsening cost each column, as the audit keeps it and as a run says it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from deidsql.coarsening.census import Census
from deidsql.coarsening.local import Choice
from deidsql.project.hierarchies import TOP
from deidsql.results import count

_MILLION = 1_000_000


class Cost(NamedTuple):
    loss: float  # from 0 where all have their finest value, to 1 where all have `*`
    people: int
    finest: int  # people who keep the lowest rung
    starred: int  # people at the top
    off_ladder: int  # rows whose value is not on the ladder
    rung: str | None  # if everyone has the same one
    started: str | None  # the lowest rung that was tried, if there were too many kinds of people for the one below

    def counts(self, column: str) -> dict[str, int]:
        figures = {"loss_per_million": round(self.loss * _MILLION), "people": self.people, "finest": self.finest}
        figures |= {"starred": self.starred, "off_ladder": self.off_ladder}
        return {f"coarsened.{name}.{column}": number for name, number in figures.items()}


def costs_of(census: Census, choice: Choice, part: int) -> dict[str, Cost]:
    """By column, for the people of that part. Those who were dropped count as `*`."""
    problem, found = census.problem, {}
    people = np.maximum(choice.people, 1) * (census.rows[choice.unit, part] > 0)
    total = int(people.sum())
    for one in census.parts[part].varied:
        at, values = one.ladder, census.values[one.ladder]
        names, floor = list(values.rungs), census.floors[at]
        levels = np.where(choice.dropped, problem.top[at], choice.levels[:, at])
        counts = census.counts[(census.counts.part == part) & (census.counts.name == one.name)]
        off = np.array([label == TOP for label in values.rungs[names[0]]])[values.places(counts.value, False)]
        used = np.unique(levels[~choice.dropped])
        found[one.name] = Cost(
            loss=float(problem.losses[at][levels, choice.unit] @ people) / max(total, 1) / values.ladder.weight,
            people=total,
            finest=int(people[levels + floor == 0].sum()),
            starred=int(people[levels == problem.top[at]].sum()),
            off_ladder=int(counts.rows[off].sum()),
            rung=names[used[0] + floor] if len(used) == 1 else None,
            started=names[floor] if floor else None,
        )
    return found


def described(costs: Mapping[str, Cost]) -> list[str]:
    lines = []
    for name, cost in costs.items():
        if not cost.people:
            continue
        shares = f"{cost.finest / cost.people:.0%} of people at its finest, {cost.starred / cost.people:.0%} at `*`"
        how = shares if cost.rung is None else f"{'`*`' if cost.rung == TOP else cost.rung} for everyone"
        line = f"coarsened `{name}`: {cost.loss:.1%} of its detail lost ({how})"
        if cost.off_ladder:
            line += f"; {count(cost.off_ladder, 'value')} not on its ladder became `*`"
        if cost.started and cost.started != cost.rung:
            line += f"; the people are so varied that the search began at {cost.started}"
        lines.append(line)
    return lines
