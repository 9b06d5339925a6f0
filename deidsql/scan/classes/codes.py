"""Drafts `class_by` for a table of codes and values, such as the answers to a survey or a hospital's observations."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from deidsql.project.classes import NEEDS_MACRO, STORED_AS_IS
from deidsql.project.records import SourceColumn
from deidsql.project.sources.class_by import folded
from deidsql.recognize.answers import asked_for
from deidsql.recognize.hints import words_of
from deidsql.scan.classes.classify import by_values
from deidsql.scan.classes.context import Context
from deidsql.scan.classes.profile import Profile
from deidsql.text.languages.pack import word_set

_VALUES = word_set("value val valuenum answer response result reading")
# From the likeliest name of the column that says what a value is, to the least likely.
_CODES = ("code loinc concept", "question item itemid attribute variable parameter field property", "key test measure")
_NOT_CODES = word_set("unit uom status type category qualifier operator zip postal reason")
_LONGEST_CODE = 200
_SAYS_LITTLE = 3  # distinct values, below which a word list is too easily fooled


@dataclass(frozen=True)
class Answer:
    """A code whose values need another class than `sensitive`. A draft may name it: a code identifies nobody."""

    code: str
    class_: str
    trait: str  # our own word for what it holds, such as `race`


@dataclass(frozen=True)
class Coding:
    column: str
    answers: tuple[Answer, ...]


def find_coding(value: Profile, context: Context) -> Coding | None:
    """For a column such as `value`, beside one such as `code` that says what each value is."""
    if not _is_value(value) or (context.of_things and not context.has_people):
        return None
    others = [one for one in context.columns if one is not value and _lines_up(one, value) and not _is_value(one)]
    code = max(filter(_rank, others), key=lambda one: (_rank(one), one.distinct), default=None)
    answers = tuple(_answers(value, code, context)) if code else ()
    return Coding(code.column.name, answers) if code and answers else None


def misclassed(declared: SourceColumn, value: Profile, context: Context) -> str | None:
    """The codes that a declared `class_by` lets through, though their values need a macro."""
    by = declared.class_by
    code = next((one for one in context.columns if by and one.column.name.lower() == by.column.lower()), None)
    if not by or not code or not _lines_up(code, value):
        return None
    classes = {folded(one, code.is_numeric): class_ for one, class_ in by.values}
    wrong = [
        f"`{answer.code}` ({answer.class_})"
        for answer in _answers(value, code, context)
        if answer.class_ in NEEDS_MACRO
        and classes.get(folded(answer.code, code.is_numeric), declared.class_) in STORED_AS_IS
    ]
    return f"`class_by` must list {', '.join(wrong)}" if wrong else None


def _is_value(profile: Profile) -> bool:
    """`VALUE` and `value_as_string`, but neither `result_date` nor the label `observation_source_value`."""
    words = words_of(profile.column.name)
    named = bool(_VALUES.intersection(words)) and ("source" not in words or words[0] in _VALUES)
    return named and profile.hint not in ("date", "kind", "category") and not profile.typed.is_temporal


def _lines_up(one: Profile, other: Profile) -> bool:
    return bool(one.column.cells) and len(one.column.cells) == len(other.column.cells) and not one.column.left_out


def _rank(profile: Profile) -> int:
    words = set(words_of(profile.column.name))
    if words & _NOT_CODES or not profile.repeats or profile.distinct < 2 or profile.typed.is_temporal:
        return 0
    if max(map(len, profile.values)) > _LONGEST_CODE or any(map(profile.share, ("emails", "IBANs"))):
        return 0
    rank = next((len(_CODES) - at for at, names in enumerate(_CODES) if words & word_set(names)), 0)
    return rank and 2 * rank - ("source" in words)


def _answers(value: Profile, code: Profile, context: Context) -> Iterator[Answer]:
    rows: dict[str, list[int]] = defaultdict(list)
    for at, cell in enumerate(code.column.cells):
        if cell and (key := folded(cell, code.is_numeric)) and value.column.cells[at]:
            rows[key].append(at)
    labels = [one for one in context.columns if _lines_up(one, value) and not _is_value(one) and _is_label(one, rows)]
    for _, its in sorted(rows.items()):
        wordings = [Counter(one.column.cells[at] or "" for at in its).most_common(1)[0][0] for one in labels]
        part = value.of_rows(its)
        if found := part.distinct and (asked_for(wordings, part.is_numeric) or _by_content(part, context)):
            yield Answer(str(code.column.cells[its[0]]).strip(), *found)


def _is_label(profile: Profile, rows: Mapping[str, Sequence[int]]) -> bool:
    """Whether a column mostly has one text for each code, as its description does, and the code's own column."""
    if profile.is_numeric or profile.typed.is_temporal or not profile.repeats:
        return False
    usual = sum(max(Counter(profile.column.cells[at] for at in its).values()) for its in rows.values())
    return usual >= 0.9 * sum(map(len, rows.values()))


def _by_content(values: Profile, context: Context) -> tuple[str, str] | None:
    if values.is_numeric:
        return None
    seen = by_values(values, context)
    if seen and seen.class_ and seen.sure and seen.class_ not in ("sensitive", "text"):
        by_word_list = seen.kind in ("names", "towns", "jobs", "states or countries")
        if not by_word_list or values.distinct >= _SAYS_LITTLE:
            return seen.class_, seen.class_ if seen.class_ != "quasi" else "trait"
    free = seen and seen.class_ == "text" and values.is_unique and values.distinct >= _SAYS_LITTLE
    return ("text", "text") if free or values.identifiers else None
