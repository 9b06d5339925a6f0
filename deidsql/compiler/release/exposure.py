"""What one table adds to its release: the keys that join it, its quasi-identifiers, and the parts of columns it shows.

Each table keeps this record in a property, so that a table of an earlier run is judged too.
"""

import json
from dataclasses import asdict, dataclass
from enum import StrEnum
from itertools import product

UNITS = ("day", "week", "month", "quarter")  # to which a date may be stored, if it shows more than its year


class KeyRole(StrEnum):
    PERSON = "person"  # it names the people whom the table's quasi-identifiers describe
    OTHER_PERSON = "other person"  # the subject of another source, such as the doctor beside a patient's age
    ROW = "row"  # any other id, such as that of a visit


@dataclass(frozen=True)
class Key:
    """A column that holds one code for each value of an identifier."""

    column: str
    space: str  # keys of one space can be joined
    role: str
    source_column: str
    people: tuple[str, ...] = ()  # the kinds of subject that it stands for, if it is one
    numbered: bool = False  # a subject whose keyed code another id can share by chance
    unclaimed: bool = False  # an id under a keyed code, which is no subject and names no entity


@dataclass(frozen=True)
class Trait:
    """A quasi-identifier. Columns with the same `meaning` hold the same value for the same person."""

    column: str
    meaning: str


@dataclass(frozen=True)
class Part:
    """What a column shows of a source column: `ends 0+4` of a mask, `shifted`, `real`, `week` and so on."""

    column: str
    source_column: str
    form: str


@dataclass(frozen=True)
class Interval:
    """A column that holds the time between two source columns, so what is stored of one date tells of the other."""

    column: str
    start: str
    end: str
    to_known: bool = False  # others know the end, as they do a death, and the interval is finer than a year


@dataclass(frozen=True, order=True)
class Statistic:
    """An aggregate model whose groups a table shows, and a source of the people in them."""

    model: str
    source: str


@dataclass(frozen=True)
class Exposure:
    scope: str = ""
    k: int = 1
    people: tuple[str, ...] = ()  # the kinds of subject that the traits describe
    keys: tuple[Key, ...] = ()
    traits: tuple[Trait, ...] = ()
    parts: tuple[Part, ...] = ()
    of_events: bool = False  # its rows are events that others know, such as deaths, so having no row is a trait too
    intervals: tuple[Interval, ...] = ()  # each in both directions
    dates: tuple[Part, ...] = ()  # what else it stores of dates: `shifted` or `real`, and to which units
    statistics: tuple[Statistic, ...] = ()  # its own, and those of the models that it reads

    def shares_people(self, other: "Exposure") -> bool:
        """Whether one reader gets both, and could subtract the statistics of one from the other's."""
        pairs = product(self.statistics, other.statistics)
        return self.scope == other.scope and any(a.source == b.source and a.model != b.model for a, b in pairs)

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @staticmethod
    def from_json(text: str) -> "Exposure":
        stored = json.loads(text)
        stored["people"] = tuple(stored["people"])
        stored["keys"] = tuple(Key(**key | {"people": tuple(key["people"])}) for key in stored["keys"])
        kinds = {"traits": Trait, "parts": Part, "intervals": Interval, "dates": Part, "statistics": Statistic}
        records = {name: tuple(kind(**one) for one in stored.get(name, ())) for name, kind in kinds.items()}
        return Exposure(**stored | records)
