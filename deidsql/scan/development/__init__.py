"""`scan --for development`: a draft that runs as it is, and whose tables an application accepts."""

import re
import textwrap
from collections.abc import Collection, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from deidsql.databases.questions import asking
from deidsql.project.classes import QUASI
from deidsql.project.records import Project
from deidsql.project.settings import FILE
from deidsql.recognize.by_name import class_by_name
from deidsql.recognize.gazetteer import is_listed_name
from deidsql.scan.development import keys
from deidsql.scan.development.choose import choose, is_login
from deidsql.scan.development.dates import JOINED, keep_unmovable
from deidsql.scan.development.fit import fit
from deidsql.scan.development.model import Writer
from deidsql.scan.development.people import shared_emails
from deidsql.scan.development.polymorphic import with_parts
from deidsql.scan.development.schema import Field, Table, tables_of
from deidsql.scan.draft import Proposal, as_text, model_names, model_of
from deidsql.scan.entities import draft_entities
from deidsql.scan.findings import TableFinding
from deidsql.scan.types import Typed

_COMPARED_LENGTH = 8  # `no_raw_values` lets shorter values pass
_KEPT = "Kept as they are, so check that they identify nobody:"
_HIDDEN = "Hidden, so check whether the application needs their real values:"
_JOINED_BY_NAME = "Joined by their names, so check these `references`:"


def propose(project: Project, findings: Sequence[TableFinding]) -> Proposal:
    address = next((finding.address for finding in findings if finding.address), None)
    with asking(address) if address else nullcontext() as database:
        findings = with_parts(findings, database) if database else findings
        tables = tables_of(findings, draft_entities(findings, project.sources.values()))
        fields = [field for table in tables for field in table.fields.values()]
        personal = (one for one in fields if one.table.is_personal)
        people = (one.found for one in personal if one.found.class_ in ("name", "email", "phone") or is_login(one))
        identifiers = frozenset[int]().union(*(found.codes for found in people))
        for field in fields:
            choose(field, identifiers)
        keys.keep_unique(fields)
        keep_unmovable(tables)
        keys.name_entities(project, tables)
        keys.bound_integers(project, tables, database)
        for field in fields:
            if database and field.is_new:
                fit(field, database)

    names, shared = model_names(project, findings), shared_emails(tables)
    models, additions, files = {}, {}, {}
    for table in tables:
        writer, source = Writer(project, table, shared), table.finding.table
        if table.id in names:
            models[table.id] = writer.model(_config(project, table))
            if waivers := list(_waivers(table, identifiers)):
                head = f"models:\n  - name: {names[table.id]}\n    columns:\n"
                files[f"models/{source.source}/{names[table.id]}_waivers.yml"] = head + "".join(waivers)
        elif table.finding.catalog and (model := model_of(project, source)):
            additions[table.id] = writer.additions(JOINED in model.sql)
    drafted = [table for table in tables if table.id in names or table.id in additions]
    settled = {table.id: _settled(table) for table in tables}
    return Proposal(
        [settled.get(one.table.id, one) for one in findings],
        models,
        ["k_anonymity: 1  # k is measured, but no table is held back for it"],
        files,
        additions,
        [*_to_check(drafted), *_unchecked(drafted), *_newly_joined(project, fields)],
    )


def _settled(table: Table) -> TableFinding:
    columns = []
    for found in table.finding.columns:
        if field := table.fields.get(found.name):
            typed = Typed() if found.typed.doubt else found.typed
            found = replace(found, class_=field.class_, sure=True, entity=field.entity, typed=typed, coding=None)
        columns.append(found)
    source = table.finding.table
    source = replace(source, references=(*source.references, *keys.guessed_references(table)))
    return replace(table.finding, table=source, columns=tuple(columns), subject=table.subject)


def _config(project: Project, table: Table) -> dict[str, Any]:
    config: dict[str, Any] = {}
    if (project.root / FILE).exists() and project.settings.k_anonymity != 1:
        config["k_anonymity"] = 1
    if not table.subject and any(one.class_ in QUASI | {"birth_date"} for one in table.fields.values()):
        config["k_counts"] = "rows"
    return config


def _waivers(table: Table, identifiers: Collection[int]) -> Iterator[str]:
    """Waives the tests that the sample shows would fail for no good reason, so that the first run passes."""
    source = replace(table.finding.table, subject=table.subject)
    for field in (one for one in table.fields.values() if one.how == "keep" and not re.search(r"[.[]", one.name)):
        long = [value for value in (*field.found.seen.values, *field.column.labels) if len(value) >= _COMPARED_LENGTH]
        reasons = {}
        if any(value.isalpha() and (hash(value.lower()) in identifiers or is_listed_name(value)) for value in long):
            reasons["no_raw_values"] = "one of its words is also somebody's name"
        if class_by_name(field.name, field.data_type, field.class_, source):
            reasons["true_to_class"] = "its values are no identifiers, whatever its name"
        if listed := [f"{{test: {test}, reason: {as_text(reason)}}}" for test, reason in reasons.items()]:
            yield f"      - {{name: {as_text(field.name)}, waive: [{', '.join(listed)}]}}\n"


def _to_check(tables: Sequence[Table]) -> Iterator[str]:
    listed: dict[str, list[str]] = {_KEPT: [], _HIDDEN: [], _JOINED_BY_NAME: []}
    for table in tables:
        kept, hidden = ([one.name for one in _new(table) if one.note.startswith(word)] for word in ("kept", "hidden"))
        joined = [f"{one.columns[0]} to {one.to}" for one in keys.guessed_references(table)]
        for lines, names in zip(listed.values(), (kept, hidden, joined), strict=True):
            lines += textwrap.wrap(", ".join(names), 120, initial_indent=f"  {table.id}: ", subsequent_indent="    ")
    return (line for heading, lines in listed.items() if lines for line in (heading, *lines))


def _new(table: Table) -> Iterator[Field]:
    for field in (one for one in table.fields.values() if one.is_new):
        yield from field.inner if field.how == "inside" and not field.note else [field]


def _newly_joined(project: Project, fields: Sequence[Field]) -> Iterator[str]:
    for field in (one for one in fields if not one.is_new and any(end.is_new for end in one.group)):
        if "by=" in (keys.written_call(project, field) or ""):
            yield f"A new key points at {field.table.id}.{field.name}: take `by` out of its macro, so that they match."


def _unchecked(tables: Sequence[Table]) -> Iterator[str]:
    """Warnings about the CHECKs that made-up values may break, which would stop `load`."""
    for table in tables:
        for field in (one for one in _new(table) if "before you load" in one.note):
            yield f"No made-up value fits the type or CHECK of {table.id}.{field.name}: edit its model before you load."
        changed = {one.name for one in table.fields.values() if one.is_new and one.how not in ("keep", "date")}
        for check in (one for one in table.catalog.checks if len(one.columns) > 1):
            # NULLs stay where they are, different keys stay different, and a pair of keys is put in order.
            rest = re.sub(
                r"""(?i)\S+ is (not )?null|\S+ <> \S+|^\(*\S+ [<>]=? \S+$|num_(non)?nulls\(.*?\)""", "", check.sql
            )
            if names := [name for name in check.columns if name in changed and name in rest]:
                yield f"A CHECK of {table.id} ties {', '.join(names)} to other columns, so fakes may break it."
