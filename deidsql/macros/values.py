"""An expression as the leak check knows it: the source columns that it is made from, and the macros on the way."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum, StrEnum, auto
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from deidsql.errors import DeidsqlError, Place
from deidsql.macros.protection import Leaves, Protection
from deidsql.macros.sql import DATES, INTEGERS, NESTED
from deidsql.project.classes import NEEDS_MACRO
from deidsql.project.records import EACH

MAX_ORIGINS = 5_000
CASELESS = frozenset({"email", "name", "address"})  # normalising ignores their letter case


class Form(IntEnum):
    """What SQL has done to a column since its source, or since its last macro."""

    WHOLE = 0
    TIDIED = 1  # a number has lost its separators, or a ZIP code has got its leading zeros back
    JOINED = 2  # concatenated with something
    CHANGED = 3


class Role(IntEnum):
    OWN = 0  # the value is computed from this column
    EQUAL = 1  # a join or a filter set the value equal to it
    CONDITION = 2  # it decided which value was taken


class Mark(StrEnum):
    """What else has happened to a column."""

    MIXED = auto()  # a storable column that a function was given together with a raw one
    BOUND = auto()  # a join or a filter holds the value between this raw column and another bound
    STANDS_IN = auto()  # a UNION, a CASE or the like gives it in some rows, and a raw value in others
    TWICE_EXCLUDED = auto()  # one anti-join took this raw column's values out, and a second kept only them
    GROUP_KEY = auto()  # an aggregate model has grouped by it
    HOST = auto()  # only the host of this URL is left
    TESTED = auto()  # only the answer to a test of it is left
    TWO_DATES = auto()  # that test compared it with another date
    PICKED = auto()  # `min`, a list or the like took single values of it from the rows of several subjects
    OF_MANY = auto()  # those subjects did not even share an email, so it is not one person's own step


@dataclass(frozen=True, eq=False, kw_only=True)
class Step(Protection):
    """One use of a macro or a protective UDF."""

    place: Place
    under_standard: bool = False  # its model is held to Safe Harbor
    scope: str = ""  # the `scope` setting of its model
    entity: str | None = None  # the `entity` of the ids that it was given; None for the default one
    details: tuple[str, ...] = ()  # what else two codes must have in common to be compared, such as the class
    of_nested: bool = False  # it was given a whole array, struct or map
    given: Form = Form.WHOLE  # the form in which the column came to it
    known: tuple[str, ...] = ()  # the columns whose values it removes from a text
    subject: str | None = None  # for a date shift: the column that decides by how much


class InnerSelect(NamedTuple):
    """A subquery or CTE that a row passes through. A hidden column is added at `slot`, and read through `alias`."""

    slot: str
    alias: str
    grouped: bool


@dataclass(frozen=True, eq=False)
class Row:
    """All the columns of one table's row. A macro can fetch one through `route`, even if no SELECT passed it on."""

    input: str | None  # a source id or model; None for a UNION, a DISTINCT or an aggregate
    fields: Mapping[str, "Value"]
    table: str  # its alias in the FROM where they stood
    route: tuple[InnerSelect, ...] = ()

    @cached_property
    def subjects(self) -> dict[str, "Value"]:
        """The fields that are made from a subject column, or are equal to one."""
        return {name: value for name, value in self.fields.items() if any(trace.is_subject for trace in value.traces)}


class Trace(NamedTuple):
    """One source column in a value. Constants and generated columns have no `source`."""

    source: str
    column: str
    class_: str
    path: tuple[str, ...] = ()
    is_subject: bool = False
    has_subject: bool = False  # its source has a `subject`
    steps: tuple[Step, ...] = ()
    form: Form = Form.WHOLE
    role: Role = Role.OWN
    cell: Hashable = None  # the column together with its table's alias in the current FROM: see `cell_of`
    row: Row | None = None
    recased: bool = False  # its letter case was changed, and its class does not ignore that
    overall: bool = False  # an aggregate over the whole table has made it the same in every row
    entity: str | None = None  # as the source column declares it
    quasi: bool = False  # it is a date that others know, such as that of a death
    until: str | None = None  # the column of its source at which an age stops
    spells_day: bool = False  # a column of a calendar, such as `date_key`, that has one value for each day
    # A column with `class_by` has a trace for each `part`: a class, or the code of one quasi-identifier.
    part: str = ""
    codes: frozenset[str] = frozenset()  # the codes of that part that can still occur after the filters
    marks: frozenset[Mark] = frozenset()
    gaps: frozenset["Gap"] = frozenset()
    # For a leak's hint: the SQL that read the raw column, and a macro that gives the same result as that SQL.
    written: str = ""
    instead: str = ""

    def marked(self, mark: Mark) -> "Trace":
        return self._replace(marks=self.marks | {mark})

    @property
    def pooled(self) -> bool:
        return POOLED in self.steps

    @property
    def label(self) -> str:
        return f"{self.source}.{self.column}[{self.part}]" if self.part else f"{self.source}.{self.column}"

    @property
    def leaks(self) -> bool:
        return not self.steps and self.class_ in NEEDS_MACRO

    @property
    def hidden(self) -> bool:
        return any(step.hides for step in self.steps)

    @property
    def shift(self) -> Step | None:
        return next((step for step in self.steps if step.shift), None)


class Gap(NamedTuple):
    """A filter took a raw column's values out of a public one, as in the days on which nobody was born.

    That may be stored. But a second anti-join, of the calendar with those days, would give the birth dates.
    """

    raw: Trace
    column: tuple[str, str] | None = None  # the source and name of the column with the gap, if it is another of the row


class Condition(NamedTuple):
    """What holds between two operands where a condition is true."""

    relation: str  # =, <>, < or >
    left: tuple[Trace, ...]
    right: tuple[Trace, ...]
    either_way: bool = False  # a NOT around the condition does not undo it


class Coded(NamedTuple):
    """Links a column that has `class_by` with the code of its own row."""

    key: Hashable  # the same for the two
    listed: frozenset[str]
    is_code: bool


class HiddenColumns(NamedTuple):
    """What the runner may select beside a macro's result: its input, whether it changed that, and what it found."""

    raw: str
    changed: str | None = None
    found: str | None = None
    route: tuple[InnerSelect, ...] = ()
    finest: str | None = None  # for `coarsen`: the value in its finest form


@dataclass(frozen=True)
class Value:
    sql: str  # a reference to its node in the compiler's tree; inside a macro, SQL around such references
    traces: tuple[Trace, ...] = ()
    type: str | None = None  # Spark's DDL, but only array, struct or map for those; None where it is not known
    parts: Mapping[str, "Value"] | None = None  # a struct's fields, or an array's element under EACH
    name: str | None = None  # what a SELECT calls it when it has no alias
    contains: frozenset[str] = field(default_factory=frozenset)  # any of aggregate, window, alias, outer and abs
    holds: tuple[Condition, ...] = ()
    hidden_columns: HiddenColumns | None = None
    constant: str | None = None  # a literal, as it was written
    copy_of: tuple[str, str] | None = None  # the stored model and column, while it is that column as it is
    coded: Coded | None = None

    @property
    def kind(self) -> str | None:
        return self.type and self.type.partition("(")[0]

    @property
    def own(self) -> list[Trace]:
        return [trace for trace in self.traces if trace.role is Role.OWN and trace.source]

    @property
    def whole(self) -> bool:
        return all(trace.form is Form.WHOLE for trace in self.own)

    @property
    def text(self) -> str:
        """Its SQL as a STRING. An id or a phone that arrives as a DOUBLE keeps its digits, and is not 1.2345678E7."""
        if self.type in ("float", "double"):
            whole = f"abs({self.sql}) < 1e18 AND {self.sql} = rint({self.sql})"
            return f"IF({whole}, CAST(CAST({self.sql} AS BIGINT) AS STRING), CAST({self.sql} AS STRING))"
        if self.type == "string":
            return self.sql
        return f"to_json({self.sql})" if self.type in NESTED else f"CAST({self.sql} AS STRING)"

    def among(self, codes: Mapping[Hashable, frozenset[str]]) -> "Value":
        """A `class_by` column after a filter on its code, with only the classes that those codes have."""
        if not self.coded or (left := codes.get(self.coded.key)) is None:
            return self
        own = [trace for trace in self.traces if trace.codes and trace.role is Role.OWN]
        kept = [trace._replace(codes=trace.codes & left) for trace in own if trace.codes & left]
        return replace(self, traces=(*kept, *(t for t in self.traces if not t.codes or t.role is not Role.OWN)))

    def bare(self, sql: str = "") -> "Value":
        """Only its origins and its type, as another query sees it."""
        return Value(sql, self.traces, self.type, self.parts)

    def each(self, change: Callable[[Trace], Trace]) -> "Value":
        return self.map(lambda traces: map(change, traces))

    def map(self, change: Callable[[tuple[Trace, ...]], Iterable[Trace]]) -> "Value":
        """A copy with its traces changed; in a struct or an array, those of each field."""
        if self.parts is None:
            return replace(self, traces=distinct(change(self.traces)))
        parts = {name: part.map(change) for name, part in self.parts.items()}
        return replace(self, parts=parts, traces=distinct(t for part in parts.values() for t in part.traces))


CONSTANT = Trace("", "", "public")
# A town that was joined by a ZIP code shows a part of that code, as if a macro had coarsened it.
LOOKUP = Step("", Leaves.PART, macro="lookup", place=Place(""))
# What an aggregate model stores of a column: it is true of a group of k people, and names none of them.
POOLED = Step("Only for groups of k or more", Leaves.PART, passes_values=True, macro="aggregate", place=Place(""))
_YES_OR_NO = Step("Only a yes or no kept", Leaves.PART, measures=True, safe_harbor=("date",), place=Place(""))
AS_IS = Step("", Leaves.ALL, place=Place(""))


# Traces that agree in these say the same. `decrypt` changes a trace's class, so its column alone does not tell that.
_identity = attrgetter(
    *("source", "column", "class_", "codes", "quasi", "cell"),
    *("steps", "form", "role", "recased", "overall", "marks", "gaps"),
)


def distinct(traces: Iterable[Trace]) -> tuple[Trace, ...]:
    kept: dict[Hashable, Trace] = {}
    for trace in traces:
        key = _identity(trace)
        if kept.setdefault(key, trace).row is not trace.row:
            kept[key] = trace._replace(row=None)
    if len(kept) > MAX_ORIGINS:
        raise DeidsqlError(f"one column is made in more than {MAX_ORIGINS:,} ways", "apply each macro once, at the end")
    return tuple(kept.values())


def unchosen(value: Value) -> Step | None:
    """The value's `coarsen`, if it has one whose result the runner chooses only after the query has run."""
    return next((step for trace in value.traces for step in trace.steps if step.ladder), None)


def refuse_unchosen(value: Value) -> None:
    if step := unchosen(value):
        raise DeidsqlError(
            f"the result of `{step.macro}` is chosen after the query has run, so this query can only select it",
            "filter or join by the raw column; to group, sort or compute by the result, read this model in another",
        )


def contents_of(values: Iterable[Value]) -> frozenset[str]:
    return frozenset(kind for value in values for kind in value.contains)


def tells_raw(trace: Trace) -> bool:
    """Whether a column that is matched with this one can come to hold raw values."""
    return trace.leaks or any(gap.column is None for gap in trace.gaps)


def conditions_of(values: Iterable[Value]) -> tuple[Condition, ...]:
    """A function such as `if` can negate its argument, so inside one `a <> b` is taken for `a = b`.

    Where that would show a raw value in a plain column, a NOT around the function does not undo it.
    """

    def turned(condition: Condition) -> Condition:
        both = (*condition.left, *condition.right)
        plain = any(t.cell and t.role is Role.OWN and not (t.leaks or t.steps) for t in both)
        return condition._replace(relation="=", either_way=plain and any(map(tells_raw, both)))

    return tuple(turned(one) if one.relation in ("=", "<>") else one for value in values for one in value.holds)


def computed(sql: str, operands: Sequence[Value], type_: str | None = None, form: Form = Form.CHANGED) -> Value:
    """The result of a function or an operator, which has the origins of all its operands."""
    traces = (t if t.form >= form else t._replace(form=form) for operand in operands for t in operand.traces)
    return Value(sql, distinct(traces), type_, contains=contents_of(operands), holds=conditions_of(operands))


def counted(sql: str, operands: Sequence[Value], type_: str) -> Value:
    """A value with none of its operands' origins, such as a count. But `died IS NULL` stays a quasi-identifier."""
    known = (t for operand in operands for t in operand.own if t.quasi and not t.hidden and type_ == "boolean")
    traces = distinct(trace._replace(steps=trace.steps or (_YES_OR_NO,), role=Role.CONDITION) for trace in known)
    return Value(sql, traces, type_, contains=contents_of(operands), holds=conditions_of(operands))


def chosen(sql: str, choices: Sequence[Value], conditions: Sequence[Value] = ()) -> Value:
    """A value that is one of `choices`, unchanged. The `conditions` decide which."""
    deciding = [t._replace(role=Role.CONDITION) for condition in conditions for t in condition.traces if t.source]
    operands = [*choices, *conditions]
    merged = _merge([choice for choice in choices if choice.type != "void"] or choices, deciding)
    return replace(merged.bare(sql), contains=contents_of(operands), holds=conditions_of(operands))


def _merge(choices: Sequence[Value], deciding: Sequence[Trace]) -> Value:
    shapes = {tuple(name.lower() for name in choice.parts or ()) for choice in choices}
    if len(shapes) == 1 and (first := choices[0].parts):
        columns = zip(*((choice.parts or {}).values() for choice in choices), strict=True)
        return holding("", {name: _merge(column, deciding) for name, column in zip(first, columns, strict=True)})
    raw = [any(tells_raw(t) and t.role is not Role.CONDITION for t in choice.traces) for choice in choices]
    traces = [
        trace.marked(Mark.STANDS_IN) if any(raw) and not is_raw and trace.role is Role.OWN and trace.column else trace
        for choice, is_raw in zip(choices, raw, strict=True)
        for trace in choice.traces
    ]
    if traces and not all(choice.traces or choice.constant == "NULL" for choice in choices):
        traces.append(CONSTANT)
    return Value("", distinct([*traces, *deciding]), _common_type(choices))


def _common_type(choices: Sequence[Value]) -> str | None:
    types = {choice.type for choice in choices}
    if len(types) > 1 and any(choice.traces for choice in choices):
        # A constant such as '1900-01-01' or 0 takes the column's type.
        types = {c.type for c in choices if c.traces or c.type not in ("string", "int")}
    for ladder in (INTEGERS, DATES[:2]):
        if types <= set(ladder):
            return next(type_ for type_ in reversed(ladder) if type_ in types)
    return types.pop() if len(types) == 1 else None


def holding(sql: str, parts: Mapping[str, Value]) -> Value:
    """A struct of these fields, or an array of this element."""
    if _width(parts) > MAX_ORIGINS:
        raise DeidsqlError(f"one column has more than {MAX_ORIGINS:,} nested fields", "keep the ones that you need")
    traces = distinct(trace for part in parts.values() for trace in part.traces)
    type_, inner = "array" if EACH in parts else "struct", parts.values()
    return Value(sql, traces, type_, parts, contains=contents_of(inner), holds=conditions_of(inner))


def _width(parts: Mapping[str, Value]) -> int:
    return sum(_width(part.parts) if part.parts else 1 for part in parts.values())


def element(value: Value) -> Value:
    """An element of an array, or a value of a map."""
    inner = value.parts[EACH] if value.parts and EACH in value.parts else Value("", value.traces)
    return Value("", inner.traces, inner.type, inner.parts, contains=value.contains, holds=value.holds)
