"""All that the page is made from: names, counts and statistics, and never a cell's value, raw or protected."""

from dataclasses import dataclass, field
from typing import NamedTuple

from deidsql.results import LANGUAGE, RARE, UNREAD, Record
from deidsql.storage.provenance.freshness import Freshness


@dataclass(frozen=True)
class GraphColumn:
    """A column of a source or model, as the lineage graph shows it."""

    name: str
    classes: tuple[str, ...]  # of the source columns that it is made from
    macro: str | None = None
    protection: str = ""  # what the macro does, in plain words
    applied_here: bool = False  # else a model before this one applied the macro
    waived: bool = False  # its macro gives a protection up
    fate: str | None = None  # of a personal source column: a key of `wording.FATES`
    withheld: tuple[str, ...] = ()  # the classes of a `class_by` source column whose values it never holds

    @property
    def personal(self) -> bool:
        return any(class_ != "public" for class_ in self.classes)


@dataclass(frozen=True)
class Node:
    """A source or a model, in the graph."""

    name: str
    kind: str  # source, or the model's materialisation
    fields: tuple[GraphColumn, ...]
    owner: str | None = None
    parents: tuple[int, ...] = ()


class Stop(NamedTuple):
    """A column on a path, by its place in the graph, and the macro that the value passed on its way in."""

    node: int
    field: int
    macro: str | None = None


@dataclass(frozen=True)
class Lineage:
    nodes: tuple[Node, ...]  # each after its parents
    paths: tuple[tuple[Stop, ...], ...]  # each from a source's column to a model's


@dataclass(frozen=True)
class Waiver:
    kind: str  # a macro, a protective UDF or a test
    column: str
    reason: str
    withdrawn: bool = False  # gone from the model, but the stored table was built with it
    sources: tuple[str, ...] = ()  # the source columns that the column is made from


@dataclass(frozen=True)
class Cost:
    """What its protection did to one column of the sample."""

    column: str
    distinct: tuple[int, int]  # before and after
    nulls: tuple[int, int]
    shift: float  # from 0, the same distribution, to 1
    measure: str  # of the shift: order, frequency or words


@dataclass(frozen=True)
class Baseline:
    """The held-out scores of one learner on the raw and on the protected columns."""

    target: str
    metric: str
    raw: float
    protected: float
    guessing: float
    held_out: int
    losses: tuple[tuple[str, float], ...]  # the score lost by protecting one column alone, greatest first


@dataclass(frozen=True)
class Utility:
    rows: int = 0
    random: bool = True  # else they are the first rows
    costs: tuple[Cost, ...] = ()
    unmeasured: tuple[str, ...] = ()  # protected here, but with no single raw value to compare with
    baseline: Baseline | None = None
    notes: tuple[str, ...] = ()  # why a part is missing


@dataclass(frozen=True)
class Uniqueness:
    """How many are unique to someone who knows every column of a table but its codes."""

    unique: int
    total: int
    unit: str  # people, or rows if the table does not tell its people apart
    adds_most: str  # the column without which the fewest are unique
    without: int | None  # how many; None where a sample chose the column


@dataclass(frozen=True, kw_only=True)
class Table(Freshness):
    """A stored model."""

    node: int
    description: str
    published: bool  # else it is kept under `private`
    k: int  # the size that its groups are held against
    unit: str  # what k counts: people or rows
    traits: tuple[str, ...]  # the quasi-identifiers that make the groups
    runs: tuple[Record, ...] = ()  # the latest ones, oldest first
    waivers: tuple[Waiver, ...] = ()
    utility: Utility = field(default_factory=Utility)
    beyond_k: tuple[str, ...] = ()  # the columns that are neither traits nor codes
    pooled: bool = False  # each of its rows covers k people
    holds_people: bool = True
    holds_text: bool = False
    uniqueness: Uniqueness | None = None

    @property
    def entities(self) -> dict[str, int]:
        found = self.made_by.entities if self.made_by else {}
        return {name: number for name, number in found.items() if not name.startswith(UNREAD)}

    @property
    def languages(self) -> list[tuple[str, int, bool]]:
        """Each language of its texts, the commonest first, with their number and whether they could be read."""
        counts = self.made_by.counts | self.made_by.entities if self.made_by else {}
        found = [(name, number) for name, number in counts.items() if name.startswith((LANGUAGE, UNREAD))]
        found.sort(key=lambda pair: -pair[1])
        return [(name.partition(":")[2], number, name.startswith(LANGUAGE)) for name, number in found]

    @property
    def rare_values(self) -> dict[str, int]:
        """By column, how many sensitive values fewer than k people have."""
        counts = self.made_by.counts if self.made_by else {}
        return {name.removeprefix(RARE): number for name, number in counts.items() if name.startswith(RARE) and number}

    @property
    def coarsened(self) -> dict[str, dict[str, int]]:
        """By column, the figures of what coarsening cost it."""
        found: dict[str, dict[str, int]] = {}
        for name, number in (self.made_by.counts if self.made_by else {}).items():
            if name.startswith("coarsened."):
                _, figure, column = name.split(".", 2)
                found.setdefault(column, {})[figure] = number
        return found


@dataclass(frozen=True)
class Report:
    project: str
    made_at: str
    version: str  # of deidsql
    standard: str | None
    lineage: Lineage
    tables: tuple[Table, ...]
    orphans: tuple[str, ...] = ()  # tables in the warehouse that no model makes
    unselected: int = 0  # published tables that it leaves out
