"""What a scan says of a table. Only `seen` holds values, and they are never shown."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from deidsql.databases.address import Address
from deidsql.databases.catalog import Table
from deidsql.errors import DeidsqlError
from deidsql.project.classes import IDENTIFIERS, STORED_AS_IS
from deidsql.project.records import SourceColumn, SourceTable
from deidsql.reading.names import fold
from deidsql.reading.options import Options
from deidsql.recognize.hints import meanings_of, words_of
from deidsql.recognize.shapes import is_number
from deidsql.scan.classes import digits
from deidsql.scan.classes.classify import Verdict, classify
from deidsql.scan.classes.codes import Coding, find_coding, misclassed
from deidsql.scan.classes.context import Context, contexts
from deidsql.scan.classes.contradictions import objections
from deidsql.scan.classes.profile import Profile, Seen
from deidsql.scan.sample import Sample, SampledColumn
from deidsql.scan.types import Typed, is_date, temporal_type
from deidsql.text.detect import Detector

_NULL_MARKS = frozenset({"\\N", "NULL", "null", "#N/A", "N/A", "n/a"})
_RESERVED = re.compile(r"(?i)^_deidsql_|\{\{\s*(env_)?var\(")  # names that the project's loader keeps for itself
_TEXT_CLASSES = IDENTIFIERS - {"id"} | {"postal_code", "address", "secret", "text"}
_NAMED_LIKE = {"tally": "count", "kind": "category", "label": "a thing's name", "result": "measure"}
# Words for the people whom a row is about, unlike `doctor` or `agent`.
SUBJECTS = frozenset({"patient", "customer", "client", "user", "member", "person", "employee", "student", "subscriber"})


@dataclass(frozen=True)
class Part:
    """An id such as `item_id` may point at several tables. This is the column for its values in one of them."""

    whole: str  # the id
    kind: str  # the column that tells the table, such as `item_type`
    values: tuple[str, ...]  # of that column


@dataclass(frozen=True)
class ColumnFinding:
    name: str
    class_: str | None  # the likeliest
    sure: bool  # unless this is true, a draft leaves the class for the user to choose
    typed: Typed
    filled: int
    distinct: int
    evidence: tuple[str, ...]
    entities: Mapping[str, int]
    left_out: str | None = None  # why it cannot be drafted
    declared: str | None = None  # its class in the source
    new: bool = False  # the source does not list it
    contradiction: str | None = None
    caution: str | None = None
    codes: frozenset[int] = field(default=frozenset(), repr=False)  # hashes of its values, to find them elsewhere
    seen: Seen = field(default=Seen(), repr=False, compare=False)
    inner: tuple["ColumnFinding", ...] = ()  # the fields of a database's JSON, or the elements of its array
    entity: str | None = None  # set by a draft for development
    part: Part | None = None
    under: str | None = None  # in a table of keys and values: the column of keys, with which `inner`'s paths start
    coding: Coding | None = None  # its class depends on another column's code, and `class_` is the default
    until: str | None = None
    quasi: bool = False


@dataclass(frozen=True)
class TableFinding:
    table: SourceTable  # with the options that it was read with
    columns: tuple[ColumnFinding, ...] = ()
    rows: int = 0
    bad_rows: int = 0
    whole: bool = True
    subject: str | None = None
    absent: tuple[str, ...] = ()  # declared, but not in the sample
    error: DeidsqlError | None = field(default=None, compare=False)
    catalog: Table | None = None  # these two are set by a scan of a database's URL
    address: Address | None = None

    @property
    def is_declared(self) -> bool:
        return bool(self.table.columns)

    @property
    def drafted(self) -> list[ColumnFinding]:
        return [column for column in self.columns if not column.left_out and not _RESERVED.search(column.name)]

    @property
    def to_declare(self) -> list[ColumnFinding]:
        """The columns that a draft adds to the sources. A later scan adds new ones only to a database's tables."""
        return [column for column in self.drafted if not self.is_declared or (column.new and self.catalog)]

    @property
    def key(self) -> ColumnFinding | None:
        """Its first id that differs in every row."""
        ids = (column for column in self.drafted if column.class_ == "id" and column.sure)
        return next((column for column in ids if column.distinct == column.filled == self.rows), None)


def examine(table: SourceTable, sample: Sample, options: Options, detector: Detector) -> TableFinding:
    stated = {**table.options, **sample.options}
    if options.null_value is None and not table.columns and (mark := _null_mark(sample, options)):
        options, stated = replace(options, null_value=mark), {**stated, "null_value": mark}
    sources = [_declared_as(table, column) for column in sample.columns]
    profiles = [Profile(column, options, sample.whole, detector) for column in sample.columns]
    columns = tuple(
        _finding(table, profile, context, source)
        for profile, context, source in zip(profiles, contexts(table.name, profiles), sources, strict=True)
    )
    return TableFinding(
        replace(table, options=stated),
        columns,
        sample.rows,
        sample.bad_rows,
        sample.whole,
        table.subject if table.columns else _subject(table.name, columns),
        tuple(column.name for column in table.columns if column not in sources and sample.rows),
    )


def _null_mark(sample: Sample, options: Options) -> str | None:
    """A text such as `N/A` that stands among numbers or dates, where it can only mean NULL."""
    for column in sample.columns:
        for mark in sorted(_NULL_MARKS.intersection(column.values)):
            others = [value for value in column.values if value != mark][:100]
            if others and all(is_number(value) or is_date(options, value) for value in others):
                return mark
    return None


def _declared_as(table: SourceTable, column: SampledColumn) -> SourceColumn | None:
    """The declared column that reads it: itself, or a struct, array or map around it."""
    name = fold(column.hidden_name or column.name)
    ends = [len(name), *(at for at, char in enumerate(name) if char in ".[" and table.format != "csv")]
    return next((one for end in ends for one in table.columns if fold(one.name) == name[:end]), None)


def _finding(table: SourceTable, profile: Profile, context: Context, source: SourceColumn | None) -> ColumnFinding:
    verdict, coding, caution = classify(profile, context), None, None
    if source and source.class_by:
        contradiction = misclassed(source, profile, context)
    else:
        contradiction, caution = objections(source.class_ if source else None, profile, context, verdict, table)
        coding = find_coding(profile, context)
    searched = verdict.class_ in (None, "text", *STORED_AS_IS) or (source and source.class_ in STORED_AS_IS)
    return ColumnFinding(
        name=profile.column.name,
        class_=verdict.class_,
        sure=verdict.sure and verdict.class_ is not None,
        typed=_type_for(verdict.class_, profile),
        filled=profile.filled,
        distinct=profile.distinct,
        evidence=_evidence(profile, verdict),
        entities=dict(profile.entities.most_common()) if searched else {},
        left_out=profile.column.left_out,
        declared=source.class_ if source else None,
        new=bool(table.columns) and source is None,
        contradiction=contradiction,
        caution=caution,
        coding=coding,
        codes=profile.code_hashes if verdict.class_ in IDENTIFIERS else frozenset(),
        seen=profile.seen(bool(searched) or not verdict.sure or verdict.class_ in ("id", "name")),
    )


def _evidence(profile: Profile, verdict: Verdict) -> tuple[str, ...]:
    share = profile.share(verdict.kind) if verdict.kind else 0
    parts = (
        profile.hint and f"named like {_NAMED_LIKE.get(profile.hint, profile.hint)}",
        share and f"{share:.0%} {verdict.kind}",
        verdict.reason if profile.distinct else "no values",
    )
    return tuple(part for part in parts if isinstance(part, str))


def _type_for(class_: str | None, profile: Profile) -> Typed:
    """The type in which the class's macro can take it."""
    typed = profile.typed
    if class_ in _TEXT_CLASSES and not typed.is_opaque:
        return Typed()
    if class_ == "id" and typed.is_number and not profile.column.stored_type and "int" not in typed.data_type:
        # As a fraction, 42.0 would get another pseudonym than the 42 of the next table.
        return Typed("bigint" if all(re.fullmatch(r"\d{1,18}(\.0)?", value) for value in profile.values) else "string")
    if class_ == "age" and not profile.distinct and not typed.is_number:
        return Typed("int")
    if class_ not in ("date", "birth_date"):
        return typed
    if epoch := digits.epoch_format(profile.integers):
        return Typed("timestamp", epoch)
    if not typed.is_temporal:
        doubt = "not all of its values are read as dates: add a `format`, or the option `null_value`"
        found = temporal_type(profile.values, profile.options) if profile.typed.is_number and profile.distinct else None
        typed = found or Typed("timestamp", doubt=doubt if profile.distinct else None)
    if class_ == "birth_date" and typed.format and "yyyy" not in typed.format:
        doubt = f"its years have two digits: add `format:` {typed.format} and the option `century_start`"
        return Typed(typed.data_type, doubt=doubt)
    return typed


def _subject(table: str, columns: tuple[ColumnFinding, ...]) -> str | None:
    usable = [one for one in columns if one.sure and one.filled and not one.left_out and "[]" not in one.name]
    ids = [one for one in usable if one.class_ == "id"]
    own = [one for one in ids if one.distinct == one.filled and "person" in meanings_of(table)]
    contacts = ["email", "national_id", *["phone"] * any(one.class_ == "name" for one in usable), "account"]
    choices = (
        *(one for one in own if words_of(one.name) == ("id",)),
        *(one for one in ids if SUBJECTS.intersection(words_of(one.name)) and "thing" not in meanings_of(one.name)),
        *own,
        *(one for class_ in contacts for one in usable if one.class_ == class_),
    )
    return choices[0].name if choices else None
