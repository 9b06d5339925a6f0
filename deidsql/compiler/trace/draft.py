"""The result of tracing one file: its output columns, and the notes that the checks and the SQL writer need."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple

from deidsql.compiler.plan import HIDDEN, Digested, VaultLookup
from deidsql.compiler.render.jinja import Rendered
from deidsql.compiler.trace.equalities import Equalities
from deidsql.compiler.trace.tree import Call, Hidden, Name, Node, Ref, Tree
from deidsql.errors import DeidsqlError, Place
from deidsql.macros.values import InnerSelect, Row, Trace, Value
from deidsql.project.records import Project
from deidsql.udfs.call import UdfCall

MAX_EXPRESSIONS = 500_000
Slots = dict[str, dict[str, str]]  # for each SELECT, the hidden columns that it must give too, by name
Cte = tuple[Ref, Ref]  # its name and its query


class Inlining(NamedTuple):
    """Spark plans a CTE or an ephemeral model anew wherever it is read, so a short project can be a huge plan."""

    chain: int = 0  # the most CTEs and ephemeral models that read one another in a row
    planned: int = 0  # how many Spark plans, counting each as often as it is read


@dataclass(frozen=True)
class Output:
    name: str
    sql_name: str  # the same, unless an earlier column has that name too
    value: Value
    place: Place
    reads: str | None = None  # the input column's name, if this is that column unchanged


@dataclass(frozen=True)
class Relation:
    """A table or a query, traced."""

    sql: str
    columns: tuple[Output, ...]
    slot: str | None = None  # its SELECT's key in `Draft.slots`; None if no column can be added
    rows: tuple[Row, ...] = ()  # the input rows whose columns that SELECT can still read
    grouped: bool = False
    keys: tuple[str, ...] | None = None  # the SQL of a plain GROUP BY's keys
    # For each source or model read: the clause that needs all its rows, such as GROUP BY, or None if none does.
    reads: Mapping[str, str | None] = field(default_factory=dict)
    projects: str | None = None  # the source or model whose rows it keeps one for one, if any
    input: str | None = None  # its name, if it is a source or a stored model
    inlining: Inlining = field(default_factory=Inlining)  # of a CTE or an ephemeral model


@dataclass
class Comparison:
    left: Value
    right: Value
    for_equality: bool
    place: Place | None = None


@dataclass(frozen=True)
class Figure:
    """A call of an aggregate function."""

    function: str
    arguments: Sequence[Value]
    filter: Value | None


@dataclass(frozen=True, eq=False)
class Grouping:
    """A SELECT with GROUP BY or an aggregate function."""

    relation: Relation
    keys: Mapping[Ref, Value]  # what each key stands for, by its SQL, which may be an alias or a position
    figures: Mapping[Ref, Figure]
    correlated: bool
    place: Place


@dataclass(eq=False)
class Draft:
    project: Project
    rendered: Rendered
    tree: Tree
    inlined: dict["Draft", None] = field(default_factory=dict)  # the ephemeral models under it, parents first
    ctes: list[Cte] = field(default_factory=list)
    inlinings: list[Inlining] = field(default_factory=list)  # one for each table that this query has read so far
    exported: Cte | None = None  # for an ephemeral model: the CTE that its readers get
    recursive: bool = False
    slots: Slots = field(default_factory=dict)
    udfs: dict[str, UdfCall] = field(default_factory=dict)
    lookups: dict[str, tuple[VaultLookup, int]] = field(default_factory=dict)  # each with the number of CTEs so far
    digested: list[Digested] = field(default_factory=list)
    raw_uses: dict[tuple[str, str], None] = field(default_factory=dict)
    picked: list[tuple[Trace, str]] = field(default_factory=list)  # one person's value, and the clause that tests it
    equalities: Equalities = field(default_factory=Equalities)
    comparisons: list[Comparison] = field(default_factory=list)
    inputs: dict[str, None] = field(default_factory=dict)  # the sources and stored models that it reads
    operands: list[Value] = field(default_factory=list)  # a stack; the current expression's operands are last
    groupings: dict[Ref, "Grouping"] = field(default_factory=dict)  # each SELECT that aggregates
    rewritten: dict[Ref, Node] = field(default_factory=dict)  # nodes to replace when this file's SQL is written
    clock_reads: int = 0  # how often it has read `current_date` or the like
    filters_by_clock: bool = False
    numbers: Iterator[int] = field(default_factory=lambda: count(1))  # for the names that it makes up
    expressions: int = 0  # how many were traced

    @property
    def key_scope(self) -> str:
        """The `scope` setting that the file is built under."""
        own = self.rendered.config.scope
        return self.project.settings.scope if own is None else own

    @property
    def inlining(self) -> Inlining:
        """The counts for the query or CTE that is being traced."""
        read = self.inlinings
        return Inlining(1 + max((one.chain for one in read), default=0), 1 + sum(one.planned for one in read))

    def alias(self, name: str) -> Ref:
        """Unique in the file and unlike a column's name, so that Spark can read `alias.column` in one way only."""
        return self.tree.add(Name(f"{name}#{next(self.numbers)}"))

    def unique(self, name: str) -> str:
        """Unique in the project."""
        return f"{self.rendered.name}#{name}#{next(self.numbers)}"

    def with_inlined(self) -> list["Draft"]:
        return [*self.inlined, self]

    def count_expression(self) -> None:
        self.expressions += 1
        if self.expressions > MAX_EXPRESSIONS:
            raise DeidsqlError(f"it has more than {MAX_EXPRESSIONS:,} expressions", "split it into several models")

    def udf(self, kind: str, params: Mapping[str, Any], arguments: Sequence[str], once: bool = False) -> str:
        if self.key_scope != self.project.settings.scope:
            params = {**params, "scope": self.key_scope}
        name = f"{HIDDEN}udf_{kind}_{hashlib.sha256(json.dumps(params, sort_keys=True).encode()).hexdigest()[:12]}"
        self.udfs[name] = UdfCall(name, kind, params, once)
        return self.tree.add(Call(name, tuple(arguments)))


@dataclass(frozen=True)
class Traced:
    draft: Draft
    relation: Relation


def carry(tree: Tree, slots: Slots, sql: str, route: Sequence[InnerSelect]) -> str:
    """Adds the expression as a hidden column to each inner SELECT of `route`, and gives its name outside them."""
    for inner in route:
        slots.setdefault(inner.slot, {})[tree.add(Hidden(None, sql))] = sql
        sql = tree.add(Hidden(None, sql, inner.alias))
    return sql
