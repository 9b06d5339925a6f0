"""Whom a set of tables is about, and the classes that a study needs settled."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from deidsql.project.records import Project
from deidsql.recognize.hints import words_of
from deidsql.recognize.name_patterns import suggest_class
from deidsql.scan.by_row import is_death, with_row_settings
from deidsql.scan.entities import draft_entities
from deidsql.scan.findings import ColumnFinding, TableFinding
from deidsql.scan.types import Typed
from deidsql.text.languages.pack import word_set

# An id with one of these words is a code from a list, not a person or a visit. A pseudonym would make it unreadable.
_VOCABULARY = word_set("concept type status category class")
_CODES = word_set("id code cd sex gender race ethnicity")


class Parent(NamedTuple):
    """A table on the way from a row to its person."""

    pointer: str  # the column of the table before it that holds its key
    table: TableFinding
    key: str


@dataclass(frozen=True)
class Study:
    findings: Sequence[TableFinding]
    entities: Mapping[tuple[str, str], str]  # by table and column
    people: str | None  # the entity of the study's people, or else the name of the column that tells them apart

    @property
    def new_tables(self) -> list[TableFinding]:
        return [one for one in self.findings if not one.is_declared and one.drafted]

    def entity(self, finding: TableFinding, column: str) -> str:
        return self.entities.get((finding.table.id, column), column.lower())

    def is_about_them(self, finding: TableFinding) -> bool:
        return self.people == (finding.subject and self.entity(finding, finding.subject))

    def way_to_them(self, finding: TableFinding) -> list[Parent]:
        """For a table with no subject: the fewest tables that lead from it to a person, such as a test's visit."""
        ways: list[list[Parent]] = [[]] * (not finding.subject and bool(self.people))
        seen = {finding.table.id}
        for way in ways:  # it grows, so the shortest come first
            last = way[-1].table if way else finding
            if self.is_about_them(last):
                return way
            for pointer in _ids_of(last):
                for other in (one for one in self.new_tables if one.table.id not in seen):
                    if (key := other.key) and self.entity(other, key.name) == self.entity(last, pointer):
                        seen.add(other.table.id)
                        ways.append([*way, Parent(pointer, other, key.name)])
        return []


def find_study(project: Project, findings: Sequence[TableFinding]) -> Study:
    findings = list(map(with_row_settings, findings))
    findings = [replace(one, columns=tuple(_for_a_study(c, one.subject) for c in one.columns)) for one in findings]
    study = Study(findings, draft_entities(findings, project.sources.values()), None)
    study = replace(study, people=_people(study))
    return replace(study, findings=[_with_subject(finding, study) for finding in findings])


def is_part_of_birth(column: ColumnFinding) -> bool:
    words = set(words_of(column.name))
    return "birth" in words and bool(words & {"month", "day"}) and 0 < (column.seen.largest or 0) <= 31


def _ids_of(finding: TableFinding) -> list[str]:
    """The columns that surely hold one id a row."""
    return [one.name for one in finding.drafted if one.class_ == "id" and one.sure and "[]" not in one.name]


def _people(study: Study) -> str | None:
    """The key of the table with the most traits of a person, if others point at it; else the commonest subject."""
    tables = Counter(entity for _, entity in {(table, entity) for (table, _), entity in study.entities.items()})
    scores: Counter[str] = Counter()
    for finding in study.new_tables:
        if finding.subject:
            scores[study.entity(finding, finding.subject)] += 1
        is_born = any(one.class_ == "birth_date" or "birth" in words_of(one.name) for one in finding.columns)
        if is_born and (key := finding.key):
            scores[study.entity(finding, key.name)] += 2 * tables[study.entity(finding, key.name)]
    return max(scores, key=scores.__getitem__, default=None)


def _with_subject(finding: TableFinding, study: Study) -> TableFinding:
    """Each table was examined alone, so its subject may be the doctor, or missing. The study's people come first."""
    theirs = next((name for name in _ids_of(finding) if study.entity(finding, name) == study.people), None)
    if theirs and not finding.is_declared and not study.is_about_them(finding):
        finding = replace(finding, subject=theirs)
    columns = (replace(one, quasi=bool(finding.subject) and is_death(finding, one)) for one in finding.columns)
    return replace(finding, columns=tuple(columns))


def _for_a_study(column: ColumnFinding, subject: str | None) -> ColumnFinding:
    if is_part_of_birth(column):
        return replace(column, class_="quasi", sure=True, typed=Typed(), until=None)
    if column.class_ == "id" and column.name != subject and _is_vocabulary(column):
        column = replace(column, class_="quasi" if _is_trait(column) else "sensitive", sure=True)
    # As a number, the code of a race would be coarsened into ranges that mean nothing.
    is_code = column.class_ == "quasi" and column.typed.is_number and _CODES.intersection(words_of(column.name))
    return replace(column, typed=Typed()) if is_code else column


def _is_trait(column: ColumnFinding) -> bool:
    """A pseudonym of a `gender_id` would tell people apart as well as the gender, and k would not count it."""
    return any(word == "language" or suggest_class(word) == "quasi" for word in words_of(column.name))


def _is_vocabulary(column: ColumnFinding) -> bool:
    named = _VOCABULARY.intersection(words_of(column.name)[-2:]) or _is_trait(column)
    few = column.distinct <= column.filled / 2 or "concept" in words_of(column.name)
    return bool(named) and few and not column.codes
