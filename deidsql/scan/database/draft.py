"""Drafts one source for a database and a model for each table. Run again, it adds what is new to those files."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from deidsql.errors import StartError
from deidsql.project.records import Project, Reference
from deidsql.scan.database.insert import into_select, into_source, rewrite
from deidsql.scan.database.tables import DEFAULT_SCHEMA, declared_in
from deidsql.scan.draft import Drafts, Proposal, as_text, column_lines, left_to_set, model_names, model_of, save
from deidsql.scan.entities import draft_entities
from deidsql.scan.findings import TableFinding

_Entities = Mapping[tuple[str, str], str]


def draft_database(project: Project, proposal: Proposal) -> Drafts:
    findings = [one for one in proposal.findings if one.drafted]
    if not findings:
        return Drafts((), (), ())
    source, entities = findings[0].table.source, draft_entities(findings, project.sources.values())
    declared, new = declared_in(project, source), [one for one in findings if not one.is_declared]
    listed = {one.table.name: {column.name for column in one.drafted} for one in findings}
    files = {
        f"models/{source}/{name}.sql": proposal.models[table]
        for table, name in model_names(project, findings).items()
        if table in proposal.models
    }
    tables = [line for one in new for line in ("", *_table(one, entities, listed))]
    edited: dict[str, str] = {}
    by_hand: list[str] = []

    def add(path: str, items: Sequence[str], insert: Callable[[str, Sequence[str]], str | None]) -> None:
        if not items:
            return
        text = edited.get(path) or (project.root / path).read_text(encoding="utf-8-sig")
        if new := insert(text if text.endswith("\n") else text + "\n", items):
            edited[path] = new
        else:
            by_hand.extend([f"{path} is not laid out as it was drafted, so add this to it yourself:", *items])

    if declared:
        add(declared[0].place.path, tables, partial(into_source, source, None, "tables"))
    else:
        files = {f"models/{source}/sources.yml": _source(new, tables[1:]), **files}
    if in_the_way := [path for path in files if os.path.lexists(project.root / path)]:
        raise StartError(f"{in_the_way[0]} is in the way, so nothing was drafted", "move or rename it")
    for finding in (one for one in findings if one.is_declared):
        table, known = finding.table, project.sources[finding.table.id].references
        into = partial(into_source, source, table.name)
        add(table.place.path, list(column_lines(finding, entities)), partial(into, "columns"))
        references = _references([one for one in table.references if one not in known], table.name, listed)
        add(table.place.path, references, partial(into, "references"))
        if model := model_of(project, table):
            add(model.path, proposal.additions.get(table.id, ()), into_select)
    written = save(project, proposal, files)
    for path, text in edited.items():
        rewrite(project.root, path, text)
    seen = {one.table.id for one in proposal.findings}
    gone = [one.id for one in declared if one.id not in seen and one.dialect and "query" not in one.connection]
    gone += [f"{one.table.id}.{name}" for one in findings for name in one.absent]
    notes = [*(proposal.notes if files or edited else ()), *by_hand]
    notes += [f"No longer in the database, so remove from the source and its model: {', '.join(gone)}"] * bool(gone)
    return Drafts(written, list(edited), [*notes, *left_to_set(project, findings, written)])


def _source(findings: Sequence[TableFinding], tables: Sequence[str]) -> str:
    first = findings[0].table
    subjects = [one.table.name for one in findings if one.catalog and one.catalog.primary_key == (one.subject,)]
    referred = [reference.to for one in findings for reference in one.table.references]
    lines = [
        "# Drafted by `deidsql scan`. Check every class. A later scan adds what is new, and keeps your edits.",
        "# To leave a table or a column out for good, comment its lines out.",
        "sources:",
        f"  - name: {as_text(first.source)}",
        f"    jdbc: {as_text(first.connection['url'])}",
        *[f"    schema: {DEFAULT_SCHEMA}"] * bool(first.schema),
        f"    # subset: {{table: {max(subjects or [first.name], key=referred.count)}, fraction: 0.1}}",
        "    tables:",
        *(line and f"      {line}" for line in tables),
    ]
    return "\n".join(lines) + "\n"


def _table(finding: TableFinding, entities: _Entities, listed: Mapping[str, set[str]]) -> Iterator[str]:
    table, catalog = finding.table, finding.catalog
    lines = [f"schema: {as_text(table.schema)}"] if table.schema and table.schema != DEFAULT_SCHEMA else []
    lines += [f"identifier: {as_text(table.identifier)}"] if table.identifier else []
    if query := table.connection.get("query"):
        lines += ["jdbc:", "  # An id that points at several tables gets a column for each."]
        if "<" not in query and "{{" not in query and query.replace("\n", "").isprintable():
            lines += ["  query: |", *(f"    {line}" for line in query.splitlines())]
        else:
            lines.append(f"  query: {as_text(query, quoted=True)}")
    elif catalog and finding.address and catalog.is_inherited:  # the tables that inherit from it are read by themselves
        lines.append(f"jdbc: {{dbtable: {as_text('only ' + finding.address.quote(*catalog.id))}}}")
    lines += [f"subject: {as_text(finding.subject)}"] if finding.subject else []
    if references := _references(table.references, table.name, listed):
        lines += ["references:", *(f"  {line}" for line in references)]
    lines += ["columns:", *(f"  {line}" for line in column_lines(finding, entities))]
    yield f"- name: {as_text(table.name)}"
    yield from (f"  {line}" for line in lines)


def _references(references: Sequence[Reference], table: str, listed: Mapping[str, set[str]]) -> list[str]:
    def names(columns: Sequence[str]) -> str:
        return as_text(columns[0]) if len(columns) == 1 else f"[{', '.join(map(as_text, columns))}]"

    return [
        f"- {{columns: {names(one.columns)}, to: {as_text(one.to)}, to_columns: {names(one.to_columns)}"
        + ("}" if one.enforced else ", enforced: false}")
        for one in references
        if listed[table].issuperset(one.columns) and listed.get(one.to, set()).issuperset(one.to_columns)
    ]
