"""Which models have their `coarsen` columns chosen together, and beside which other tables."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from deidsql.compiler.release.exposure import Exposure, KeyRole
from deidsql.compiler.release.joins import Member, members_of


@dataclass(frozen=True)
class Circle:
    chosen: tuple[str, ...]  # the models whose columns are chosen
    # Those, and the tables with other quasi-identifiers of the same people. None where no key joins it to another.
    members: tuple[Member, ...] = ()
    on_people: bool = True  # else the key is that of a row, such as a visit

    @property
    def held(self) -> list[str]:
        """The other tables that the choice reads."""
        names = (name for one in self.members for name in (one.table, *(link.table for link in one.links)))
        return [name for name in dict.fromkeys(names) if name not in self.chosen]


def circles(
    tables: Mapping[str, Exposure], coarsened: Collection[str], ancestors: Mapping[str, Collection[str]]
) -> Iterator[Circle]:
    """`coarsened` is in dependency order. A table that reads an unchosen column has no rows yet, so it stays out."""
    waiting = list(coarsened)
    while waiting:
        first = waiting[0]
        ready = {
            name: exposure
            for name, exposure in tables.items()
            if exposure.scope == tables[first].scope and not any(one in ancestors[name] for one in waiting)
        }
        circle = _around(first, ready, waiting)
        waiting = [name for name in waiting if name not in circle.chosen]
        yield circle


def _around(first: str, release: Mapping[str, Exposure], waiting: Collection[str]) -> Circle:
    # The model's own keys are tried first.
    keys = [key for exposure in (release[first], *release.values()) if exposure.traits for key in exposure.keys]
    for role in (KeyRole.PERSON, KeyRole.ROW):
        for space in dict.fromkeys(key.space for key in keys if key.role == role):
            found = list(members_of(release, space, role == KeyRole.PERSON))
            later = set(waiting) - {one.table for one in found}  # these have no rows yet, so no link can use them
            members = tuple(one for one in found if later.isdisjoint(link.table for link in one.links))
            if len(members) > 1 and first in (one.table for one in members):
                chosen = tuple(one.table for one in members if one.table in waiting)
                return Circle(chosen, members, role == KeyRole.PERSON)
    return Circle((first,))
