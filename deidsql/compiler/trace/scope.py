"""Resolves column names as Spark does, for one position in a query."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

from sqlglot import exp

from deidsql.compiler.plan import HIDDEN
from deidsql.compiler.render.jinja import Input
from deidsql.compiler.render.parse import line_of
from deidsql.compiler.trace import tree
from deidsql.compiler.trace.conditions import mixed
from deidsql.compiler.trace.draft import Comparison, Draft, Figure, Output, Relation
from deidsql.errors import DeidsqlError, Place, did_you_mean
from deidsql.macros.values import Row, Value, holding
from deidsql.project.records import EACH

_CLOCK = {"current_date": "date", "current_timestamp": "timestamp", "current_time": None}


@dataclass(frozen=True, eq=False)
class FromColumn:
    name: str
    value: Value
    table: str | None  # the name that qualifies it, in lower case
    alias: str | None = None  # its table's alias in the generated SQL
    sql_name: str | None = None  # its name in the generated SQL
    merged: bool = False  # USING has replaced it, so only its qualified name finds it


Named = TypeVar("Named", FromColumn, Output)


def by_name(columns: Iterable[Named]) -> dict[str, list[Named]]:
    found: dict[str, list[Named]] = {}
    for column in columns:
        found.setdefault(column.name.lower(), []).append(column)
    return found


@dataclass(frozen=True, eq=False)
class From:
    """A FROM clause, or a part of one."""

    sql: str = ""
    fields: tuple[FromColumn, ...] = ()
    rows: tuple[Row, ...] = ()
    reads: Mapping[str, str | None] = field(default_factory=dict)
    projects: str | None = None
    is_join: bool = False
    views: tree.Refs = ()  # each LATERAL VIEW

    @cached_property
    def by_name(self) -> dict[str, list[FromColumn]]:
        return by_name(self.fields)

    @cached_property
    def names(self) -> dict[tree.Ref, str]:
        """Each column's name, with its table's where it would be ambiguous."""
        shared = {name for name, found in self.by_name.items() if len(found) > 1}
        return {
            one.value.sql: f"{one.table}.{one.name}" if one.table and one.name.lower() in shared else one.name
            for one in self.fields
        }

    @cached_property
    def codes(self) -> dict[tree.Ref, Value]:
        """The columns that some `class_by` names, whose value decides the class of another column."""
        return {one.value.sql: one.value for one in self.fields if one.value.coded and one.value.coded.is_code}

    @cached_property
    def cells(self) -> set[Hashable]:
        return {trace.cell for column in self.fields for trace in column.value.traces}

    @cached_property
    def sql_names(self) -> set[str]:
        return {column.sql_name.lower() for column in self.fields if column.sql_name}


@dataclass
class Select:
    """What is learnt about one SELECT while its clauses are traced."""

    where: tree.Ref | None = None
    grouped: bool = False
    has_groups: bool = False  # it has a GROUP BY, and not just an aggregate over all rows
    keys: set[str] = field(default_factory=set)  # the SQL of the plain columns that it groups by
    partition: list[Value] = field(default_factory=list)  # the keys that the rows of each of its groups share
    key_values: dict[tree.Ref, Value] = field(default_factory=dict)
    figures: dict[tree.Ref, Figure] = field(default_factory=dict)
    correlated: bool = False
    windows: Mapping[str, exp.Window] = field(default_factory=dict)
    needs_all_rows: str | None = None  # the first thing in it that does, such as "a window"
    reads: dict[str, str | None] = field(default_factory=dict)  # the inputs that its subqueries read
    joins: dict[tuple[str, ...], tuple[str, str]] = field(default_factory=dict)  # those of macros, with their results
    more_keys: dict[str, str] = field(default_factory=dict)  # each such result, with the value it was joined by


class Passes(NamedTuple):
    """Queries and expressions contain each other. Their tracers are passed in, so that no import is circular."""

    read: Callable[[Draft, Input], Relation]
    query: Callable[[exp.Expr, "Scope"], Relation]
    expression: Callable[[exp.Expr, "Scope"], Value]


@dataclass(frozen=True)
class Scope:
    draft: Draft
    passes: Passes
    ctes: Mapping[str, Relation] = field(default_factory=dict)
    outer: "Scope | None" = None
    from_: From = field(default_factory=From)
    select: Select = field(default_factory=Select)
    clause: str = "select"
    outputs: Mapping[str, list[Output]] = field(default_factory=dict)  # the select list so far, by name
    lambdas: Mapping[str, Value] = field(default_factory=dict)
    in_aggregate: bool = False
    sides: tuple[From, ...] = ()  # of the join whose condition this is
    place: Place | None = None  # inside a macro's argument: where the macro is called
    codes: Mapping[Hashable, frozenset[str]] = field(default_factory=dict)  # the `class_by` codes possible here

    def trace(self, node: exp.Expr) -> Value:
        return self.passes.expression(node, self)

    def add(self, node: tree.Node) -> tree.Ref:
        return self.draft.tree.add(node)

    def word(self, text: str) -> tree.Ref:
        return self.add(tree.Word(text))

    def name(self, name: str, of: tree.Ref | None = None) -> tree.Ref:
        return self.add(tree.Name(name, of))

    def operator(self, operator: str, left: tree.Ref | None, right: tree.Ref) -> tree.Ref:
        return self.add(tree.Operator(operator, left, right))

    def bracketed(self, *items: tree.Ref) -> tree.Ref:
        return self.add(tree.Bracketed(items))

    def call(self, name: str, arguments: Iterable[Value]) -> tree.Ref:
        return self.add(tree.Call(name, tuple(value.sql for value in arguments)))

    def tables(self, table: From, joins: Iterable[tree.Ref] = (), in_join: bool = False) -> tree.Ref:
        return self.add(tree.Tables(table.sql, table.views, tuple(joins), in_join))

    def compare(self, left: Value, right: Value, for_equality: bool = False) -> None:
        """Notes that the query compares these, for the checks."""
        self.draft.comparisons.append(Comparison(left, right, for_equality, self.place))

    def locate_comparisons(self, first: int, node: exp.Expr) -> None:
        """Gives the comparisons from index `first` on the line of this node, unless they have one."""
        for comparison in self.draft.comparisons[first:]:
            if comparison.place is None and (line := line_of(node)):
                comparison.place = self.locate(line)

    def fresh(self, outer: "Scope | None") -> "Scope":
        """A scope for another query, which sees the same CTEs."""
        return Scope(self.draft, self.passes, self.ctes, outer, place=self.place)

    def outwards(self) -> list["Scope"]:
        """This scope and those of the queries around it."""
        return [self, *(self.outer.outwards() if self.outer else ())]

    def cells(self) -> set[Hashable]:
        """The cells of all the columns that a subquery here could read."""
        return {cell for scope in self.outwards() for cell in scope.from_.cells}

    def subquery(self, node: exp.Expr) -> Relation:
        relation = self.passes.query(node, self.fresh(self))
        self.select.reads.update(dict.fromkeys(relation.reads, "a subquery"))
        return relation

    def side_of(self, sql: str) -> From:
        """The one side of the join that an expression reads."""
        read = self.draft.tree.under(sql)
        sides = [side for side in self.sides if any(column.alias in read for column in side.fields)]
        if len(sides) != 1:
            raise DeidsqlError("in a join's condition, this macro takes columns of one side", "apply it in a CTE first")
        return sides[0]

    def locate(self, line: int | None) -> Place:
        return self.place or self.draft.rendered.place(line)

    def resolve(self, names: Sequence[str]) -> Value:
        found = self._find(names)
        if found is None:
            raise self._not_found(names)
        value, used = found
        for name in names[used:]:
            value = member(value, name, self)
        conditions = mixed("=", value) if value.type == "boolean" else ()
        return replace(value, name=names[-1], holds=conditions)

    def _find(self, names: Sequence[str]) -> tuple[Value, int] | None:
        """The value, and how many of the names led to it; the rest are fields of a struct."""
        first = names[0].lower()
        if first in self.lambdas:
            return self.lambdas[first], 1
        output = self.outputs.get(first)
        if output and self.clause == "order by" and not self.in_aggregate and not self._qualifies(names):
            return self._output(output, inline=False), 1
        if column := self.column(names):
            ungrouped = self.clause == "having" and not self.in_aggregate and column[0].sql not in self.select.keys
            if output and ungrouped and column[1] == 1:
                return self._output(output, inline=True), 1
            return self._as_sorted(column[0]), column[1]
        if first in _CLOCK and len(names) == 1:
            self.draft.clock_reads += 1
            return Value(self.call(first, ()), type=_CLOCK[first]), 1
        if output:
            return self._output(output, inline=self._shadows(output[0].sql_name.lower())), 1
        if self.outer and (found := replace(self.outer, outputs={}, lambdas={})._find(names)):
            self.select.correlated = True
            return replace(found[0], contains=frozenset({"outer"}), hidden_columns=None), found[1]
        return None

    def _shadows(self, name: str) -> bool:
        """Whether an input column has this name in the generated SQL, so that Spark would prefer it to an alias."""
        return any(name in scope.from_.sql_names for scope in self.outwards())

    def _qualifies(self, names: Sequence[str]) -> list[FromColumn]:
        candidates = self.from_.by_name.get(names[1].lower(), ()) if len(names) > 1 else ()
        return [column for column in candidates if column.table == names[0].lower()]

    def column(self, names: Sequence[str]) -> tuple[Value, int] | None:
        """A column of FROM. As in Spark, `a.b` is a table's column before it is a struct's field."""
        fields, used = self._qualifies(names), 2
        if not fields:
            fields, used = [f for f in self.from_.by_name.get(names[0].lower(), ()) if not f.merged], 1
        if len(fields) > 1:
            tables = list(dict.fromkeys(f"`{f.table}.{f.name}`" for f in fields if f.table))
            hint = f"write {' or '.join(tables)}" if len(tables) > 1 else "give the columns different names"
            raise DeidsqlError(f"`{'.'.join(names[:used])}` is ambiguous", hint)
        return (self.draft.equalities.apply(fields[0].value.among(self.codes)), used) if fields else None

    def _output(self, outputs: Sequence[Output], inline: bool) -> Value:
        if len({output.value.sql for output in outputs}) > 1:
            raise DeidsqlError(f"`{outputs[0].name}` is ambiguous", "give the columns different names")
        value = outputs[0].value
        sql = self.bracketed(value.sql) if inline else self.name(outputs[0].sql_name)
        return replace(value, sql=sql, contains=value.contains | {"alias"}, hidden_columns=None)

    def _as_sorted(self, value: Value) -> Value:
        """After DISTINCT, ORDER BY sees a column only by the name under which it was selected."""
        if self.clause == "order by" and not self.in_aggregate:
            for outputs in self.outputs.values():
                if outputs[0].value.sql == value.sql:
                    return replace(value, sql=self.name(outputs[0].sql_name))
        return value

    def _not_found(self, names: Sequence[str]) -> DeidsqlError:
        fields = [field for scope in self.outwards() for field in scope.from_.fields]
        within = [column.name for column in fields if column.table == names[0].lower() and len(names) > 1]
        if within:
            hint = did_you_mean(names[1], within)
        elif len(names) > 1:
            hint = did_you_mean(names[0], [column.table or column.name for column in fields])
        else:
            hint = did_you_mean(names[0], [*(column.name for column in fields), *self.outputs])
        listed = "" if hint.startswith("did") else "a source has only the columns that its YAML lists"
        return DeidsqlError(f"there is no column `{'.'.join(names)}`", hint, listed)


def member(value: Value, name: str, scope: Scope | None = None) -> Value:
    """A struct's field, that field of each struct in an array, or a map's value. It has SQL only with `scope`."""
    sql = scope.name(name, value.sql) if scope else ""
    if value.parts is None:
        if value.type not in (None, "array", "struct", "map"):
            raise DeidsqlError(f"`{value.name or 'this'}` is {value.type}, so it has no field `{name}`")
        return Value(sql, value.traces, name=name, contains=value.contains, holds=value.holds)
    if EACH in value.parts:
        part = holding("", {EACH: member(value.parts[EACH], name)})
    elif found := [part for key, part in value.parts.items() if key.lower() == name.lower()]:
        part = found[0]
    else:
        raise DeidsqlError(f"the struct has no field `{name}`", did_you_mean(name, value.parts))
    return Value(sql, part.traces, part.type, part.parts, name, value.contains, value.holds)


def checked_name(name: str) -> str:
    if name.lower().startswith(HIDDEN):
        raise DeidsqlError(
            f"names that start with `{HIDDEN}` are reserved",
            "ref(), source() and macros give a table or a value, never a name",
        )
    return name


def unique_names(names: Sequence[str]) -> list[str]:
    seen: set[str] = set()
    unique = []
    for number, name in enumerate(names):
        unique.append(f"{name}#{number}" if name.lower() in seen else name)
        seen.add(name.lower())
    return unique
