"""Which tables of a release a reader can join, so that their quasi-identifiers add up."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

from deidsql.compiler.release.exposure import Exposure, KeyRole


@dataclass(frozen=True)
class Link:
    """A table that holds two keys side by side, and so leads from one to the other."""

    table: str
    start: str
    end: str


@dataclass(frozen=True)
class Member:
    table: str
    key: str
    links: tuple[Link, ...] = ()  # from `key` to the key of the join


@dataclass(frozen=True)
class Join:
    members: tuple[Member, ...]
    on_people: bool  # else the key is that of a row, such as a visit

    @property
    def tables(self) -> set[str]:
        return {name for member in self.members for name in (member.table, *(link.table for link in member.links))}


def joins(tables: Mapping[str, Exposure]) -> Iterator[Join]:
    """The joins that show more of a person than any of their tables does alone."""
    for scope in dict.fromkeys(exposure.scope for exposure in tables.values()):
        release = {name: exposure for name, exposure in tables.items() if exposure.scope == scope}
        keys = [key for exposure in release.values() if exposure.traits for key in exposure.keys]
        of_people = dict.fromkeys(key.space for key in keys if key.role == KeyRole.PERSON)
        covered: list[set[str]] = []
        for space in of_people | dict.fromkeys(key.space for key in keys if key.role == KeyRole.ROW):
            members = tuple(members_of(release, space, space in of_people))
            names = {member.table for member in members}
            if space not in of_people and any(names <= earlier for earlier in covered):
                continue
            covered.append(names)
            traits = {meanings(release[name]) for name in names}
            of_events = space in of_people and any(release[name].of_events for name in names)
            if any(of_events or not (a <= b or b <= a) for a, b in combinations(traits, 2)):
                yield Join(members, space in of_people)


def meanings(exposure: Exposure) -> frozenset[str]:
    return frozenset(trait.meaning for trait in exposure.traits)


def members_of(release: Mapping[str, Exposure], space: str, on_people: bool) -> Iterator[Member]:
    routes = _routes(release, space) if on_people else {space: ()}
    people = {
        kind for exposure in release.values() for key in exposure.keys if key.space == space for kind in key.people
    }
    for name, exposure in release.items():
        # A link leads to a person, so it is followed only from a table that describes such people.
        linkable = not exposure.people or not people or not people.isdisjoint(exposure.people)
        own = [key for key in exposure.keys if key.role != KeyRole.OTHER_PERSON]
        keys = [key for key in own if key.space == space or (key.space in routes and linkable)]
        if keys and exposure.traits:
            key = min(keys, key=lambda key: (len(routes[key.space]), key.role != KeyRole.PERSON))
            yield Member(name, key.column, routes[key.space])


def _routes(release: Mapping[str, Exposure], space: str) -> dict[str, tuple[Link, ...]]:
    """The shortest way from each other space to this one."""
    routes: dict[str, tuple[Link, ...]] = {space: ()}
    reached = [space]
    for end_space in reached:
        for name, exposure in release.items():
            end = next((key for key in exposure.keys if key.space == end_space), None)
            for start in exposure.keys:
                if end and start.space not in routes:
                    routes[start.space] = (Link(name, start.column, end.column), *routes[end_space])
                    reached.append(start.space)
    return routes
