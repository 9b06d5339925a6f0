"""How k-anonymity tells a model's people apart. It counts each subject that owns a stored quasi-identifier."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from deidsql.compiler.plan import SUBJECT, Column, CompiledModel, Subjects
from deidsql.compiler.trace.columns import is_quasi
from deidsql.compiler.trace.draft import Relation
from deidsql.macros.subjects import stands_for
from deidsql.macros.values import Row, Trace, Value
from deidsql.project.classes import IDENTIFIERS
from deidsql.project.records import SourceTable
from deidsql.project.sources.subjects import subject_kind

ROWS = (Subjects("rows"),)
# The likeliest subject comes first. An `id` alone may be that of a town or a product.
_OF_PEOPLE = ("national_id", "email", "phone", "account", "card", "name")


class HiddenSubject(NamedTuple):
    kind: str
    column: str
    row: Row
    value: Value


class Counted(NamedTuple):
    subjects: tuple[Subjects, ...] = ROWS
    hidden: tuple[HiddenSubject, ...] = ()  # subjects that the model does not store, so hidden columns carry them
    lost: tuple[str, ...] = ()  # the sources whose subjects must be counted and cannot be


def find_subjects(model: CompiledModel, relation: Relation, sources: Mapping[str, SourceTable]) -> Counted:
    config = model.config
    if config.k_counts == "rows":
        return Counted()
    pairs = list(zip(model.columns, relation.columns, strict=True))
    quasi = [t for column, output in pairs if column.name in model.quasi_identifiers for t in output.value.traces]
    quasi = list(filter(is_quasi, quasi))
    can_hide = bool(quasi and relation.slot) and config.materialized == "table"
    counted, hidden, missing = list[Subjects](), list[HiddenSubject](), []
    # If the sources of the quasi-identifiers name no subject, that of any other source is counted.
    owners: Sequence[tuple[str | None, Row | None]] = _owners(quasi)
    for source, row in owners or [(None, None)]:
        stored = [(c, o.value) for c, o in pairs if source in c.subject_of or (source is None and c.subject_of)]
        same_row = [column for column, value in stored if row is None or _is_subject_of(value, row, source)]
        counted += [Subjects("stored", (same_row or [stored[0][0]])[0].name)] if stored else []
        found = in_reach([*filter(None, [row]), *relation.rows], source) if can_hide and not same_row else None
        if found and not any(one.row is found[0] and one.value.sql == found[1].sql for one in hidden):
            name = f"{SUBJECT}{len(hidden) or ''}"
            hidden.append(HiddenSubject(_kind(relation, found[0], model.columns), name, *found))
            counted.append(Subjects(hidden[-1].kind, name))
        elif source and not stored and not found:
            missing.append(source)
    subjects = tuple(dict.fromkeys(counted)) or ROWS
    if config.k_anonymity == 1 or not config.publish:
        return Counted(subjects, tuple(hidden))
    # `patients.id` and `visits.patient_id` name the same people. Two emails may be a doctor's and a patient's.
    kinds = {str(subject_kind(sources[source])) for source, _ in _owners(quasi) if source not in missing}
    covered = {kind for kind in kinds if kind.endswith(" id")}
    lost = tuple(source for source in missing if subject_kind(sources[source]) not in covered)
    unknown = _without_subject(model, quasi, sources, bool(counted))
    return Counted((unknown,), (), lost) if unknown else Counted(subjects, tuple(hidden), lost)


def _owners(quasi: Sequence[Trace]) -> list[tuple[str, Row | None]]:
    """Each source with a subject, and the table of FROM that brought it: one that is joined to itself counts twice."""
    rows = ((t.source, t.row if t.row and t.row.input else None) for t in quasi if t.has_subject)
    return list(dict.fromkeys(rows))


def _is_subject_of(subject: Value, row: Row, source: str | None) -> bool:
    """Whether the subject is that of this row. In a self-join, the manager's id is not that of the employee's row."""
    rows = [trace.row for trace in subject.traces if trace.is_subject and trace.source == source]
    return any(other is None or other is row or other.input != row.input for other in rows)


def _without_subject(
    model: CompiledModel, quasi: Sequence[Trace], sources: Mapping[str, SourceTable], counts_others: bool
) -> Subjects | None:
    """A source that names people but no subject may have many rows for one of them, so its rows cannot be counted."""
    classes = _OF_PEOPLE if counts_others else (*_OF_PEOPLE, *sorted(IDENTIFIERS - set(_OF_PEOPLE)))
    for table in (sources[source] for source in dict.fromkeys(t.source for t in quasi if not t.has_subject)):
        if names := [column for class_ in classes for column in table.columns if column.class_ == class_]:
            stored = {key.source_column for key in model.exposure.keys}
            shown = [column for column in names if f"{table.id}.{column.name}" in stored]
            return Subjects("unknown", (shown or names)[0].name, table.id)
    return None


def in_reach(rows: Sequence[Row], source: str | None) -> tuple[Row, Value] | None:
    for row in rows:
        for value in row.subjects.values():
            sources = stands_for(value)
            if source in sources or (source is None and sources):
                return row, value
    return None


def _kind(relation: Relation, row: Row, columns: Sequence[Column]) -> str:
    """How the outermost SELECT hands over the subject: as it is (`hidden`), or per group as a `count` or a `set`."""
    quasi = {output.value.sql for output, column in zip(relation.columns, columns, strict=True) if column.quasi}
    if any(inner.grouped for inner in row.route):
        return "set"
    if not relation.grouped:
        return "hidden"
    return "count" if relation.keys is not None and set(relation.keys) <= quasi else "set"
