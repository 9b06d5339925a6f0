"""Drafts a source and a model for each scanned table, and replaces no file."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from sqlglot.dialects import Spark

from deidsql.errors import StartError
from deidsql.macros.defaults import WITHOUT_DEFAULT
from deidsql.project.classes import STORED_AS_IS
from deidsql.project.nesting import quote
from deidsql.project.records import Model, Project, SourceTable
from deidsql.project.scaffold import IGNORED
from deidsql.project.settings import FILE, is_uri
from deidsql.project.sources.tables import format_of
from deidsql.scan.by_row import with_row_settings
from deidsql.scan.entities import draft_entities
from deidsql.scan.findings import ColumnFinding, TableFinding
from deidsql.scan.tables import unused

_PLAIN = re.compile(r"[A-Za-z_][\w./-]*", re.ASCII)
_YAML_WORDS = ("null", "true", "false", "yes", "no", "on", "off")
_SAFE_IN_ARRAYS = STORED_AS_IS | {"address", "secret", "location", "date", "birth_date", "postal_code"}


@dataclass(frozen=True)
class Proposal:
    """What is to be written. Tables with an error are not drafted, nor what a source declares already."""

    findings: Sequence[TableFinding]  # as they go into the sources: a column that is not `sure` gets `class: null`
    models: Mapping[str, str]  # SQL by table id; a table with none gets only its source
    settings: Sequence[str] = ()  # more lines for a new project.yml
    files: Mapping[str, str] = field(default_factory=dict)  # more files, by their path from the project's root
    additions: Mapping[str, Sequence[str]] = field(default_factory=dict)  # select items for a table's new columns
    notes: Sequence[str] = ()  # what the user should check


@dataclass(frozen=True)
class Drafts:
    written: Sequence[str]  # paths from the project's root
    edited: Sequence[str]
    notes: Sequence[str]


def with_usual_macros(project: Project, findings: Sequence[TableFinding]) -> Proposal:
    """The draft for no particular purpose."""
    findings = list(map(with_row_settings, findings))
    wanted = (one for one in findings if not all(map(needs_own_model, one.drafted)))
    return Proposal(findings, {finding.table.id: _model(finding) for finding in wanted})


def write_drafts(project: Project, proposal: Proposal) -> Drafts:
    findings, files, notes = list(proposal.findings), dict[str, str](), list[str]()
    entities, names = draft_entities(findings, project.sources.values()), model_names(project, findings)
    for finding in [finding for finding in findings if finding.table.id in names]:
        table = finding.table
        pair = {f"models/{table.source}/{table.name}.yml": _source(finding, project.root, entities)}
        if table.id in proposal.models:
            pair[f"models/{table.source}/{names[table.id]}.sql"] = proposal.models[table.id]
        if in_the_way := [path for path in pair if os.path.lexists(project.root / path)]:
            notes += [f"{path} exists, so its table was not drafted" for path in in_the_way]
            findings.remove(finding)
        else:
            files |= pair
    written = save(project, proposal, files)
    return Drafts(written, (), [*notes, *(proposal.notes if written else ()), *left_to_set(project, findings, written)])


def model_names(project: Project, findings: Sequence[TableFinding]) -> dict[str, str]:
    """By table id, for the tables that are drafted."""
    names, taken = {}, {name.lower() for name in project.models}
    for table in (one.table for one in findings if one.drafted and not one.is_declared):
        names[table.id] = unused(f"{table.source}_{table.name}", taken) if table.name in taken else table.name
        taken.add(names[table.id])
    return names


def model_of(project: Project, table: SourceTable) -> Model | None:
    """The model that was drafted for a table: one that reads it and has its name, or else its only reader."""
    reads = re.compile(rf"""from\s*<<\s*source\(\s*["']{table.source}["']\s*,\s*["']{table.name}["']""", re.IGNORECASE)
    readers = [model for model in project.models.values() if reads.search(model.sql)]
    named = [model for model in readers if model.name in (table.name, f"{table.source}_{table.name}")]
    return named[0] if named else readers[0] if len(readers) == 1 else None


def save(project: Project, proposal: Proposal, files: dict[str, str]) -> list[str]:
    """The paths that it wrote. Outside a project it starts one, whose ages count to today."""
    if not files:
        return []
    unless_there = dict(proposal.files)
    if not (project.root / FILE).exists():
        head = f"name: {as_text(project.settings.name)}\nas_of: {date.today()}  # ages are counted to this day"
        files = {FILE: "\n".join([head, *proposal.settings]) + "\n", **files}
        unless_there[".gitignore"] = IGNORED
    files = files | {path: text for path, text in unless_there.items() if not os.path.lexists(project.root / path)}
    for path, text in files.items():
        try:
            (project.root / path).parent.mkdir(parents=True, exist_ok=True)
            with (project.root / path).open("x", encoding="utf-8") as file:
                file.write(text)
        except OSError as error:
            raise StartError(f"cannot write {path}: {error.strerror}") from None
    return list(files)


def left_to_set(project: Project, findings: Sequence[TableFinding], written: Sequence[str]) -> Iterator[str]:
    columns = [column for finding in findings for column in finding.to_declare]
    if any(one.class_ == "birth_date" for one in columns) and FILE not in written and not project.settings.as_of:
        yield "Set `as_of` in project.yml: it is the day that ages are counted to."
    if unset := sum(not column.sure for column in columns):
        yield f"Columns with `class: null` wait for your choice: {unset}."


def _source(finding: TableFinding, root: Path, entities: Mapping[tuple[str, str], str]) -> str:
    table = finding.table
    lines = [f"name: {as_text(table.name)}"]
    if table.path:
        inside = not is_uri(table.path) and Path(table.path).is_relative_to(root)
        lines.append(f"path: {as_text(f'./{os.path.relpath(table.path, root)}' if inside else table.path)}")
        # A folder's files tell its format only while it has some.
        lines += [f"format: {table.format}"] * (format_of(f"any://{Path(table.path).name}") != table.format)
    else:
        lines.append(f"table: {as_text(table.table or '')}")
    if table.options:
        lines.append(f"options: {{{', '.join(f'{as_text(k)}: {as_text(v)}' for k, v in table.options.items())}}}")
    if finding.subject and finding.subject in (column.name for column in finding.drafted):
        lines.append(f"subject: {as_text(finding.subject)}")
    else:
        lines.append("# subject: the column that says whom a row is about; without one, k counts rows")
    lines += ["columns:", *(f"  {line}" for line in column_lines(finding, entities))]
    head = f"# Drafted by `deidsql scan` from {finding.rows:,} rows. Check every class.\n"
    if any(name == table.id for name, _ in entities):
        head += "# Check each entity too: ids join, and `erase` finds them, only where they name the same one.\n"
    return f"{head}sources:\n  - name: {as_text(table.source)}\n    tables:\n      - " + "\n        ".join(lines) + "\n"


def column_lines(finding: TableFinding, entities: Mapping[tuple[str, str], str]) -> Iterator[str]:
    for column in finding.to_declare:
        typed = column.typed
        entries = [f"name: {as_text(column.name)}", _class(column)]
        entries += ["quasi: true"] * column.quasi + [f"until: {as_text(column.until or '')}"] * bool(column.until)
        entity = column.entity or entities.get((finding.table.id, column.name))
        entries += [f"entity: {as_text(entity)}"] if entity and column.sure else []
        is_array = re.fullmatch(r"(array<)+[\w(),]+>+", typed.data_type)  # it opens no tag, so `<` needs no escape
        spelled = f'"{typed.data_type}"' if is_array else as_text(typed.data_type)
        entries += [f"data_type: {spelled}"] * (typed.data_type != "string")
        entries += [f"format: {as_text(typed.format)}"] if typed.format else []
        guess = f"perhaps {column.class_}" if column.class_ else "no guess"
        guess += f" with `entity: {entity}`" if entity else ""
        remarks = [f"choose a class; {guess} ({', '.join(column.evidence) or 'no evidence'})"] * (not column.sure)
        remarks += [typed.doubt] if typed.doubt else []
        yield f"- {{{', '.join(entries)}}}" + (f"  # {'; '.join(remarks)}" if remarks else "")
    if not finding.is_declared and (missing := len(finding.columns) - len(finding.drafted)):
        yield f"# Not listed, and so never read: {missing} more, which `deidsql scan` explains."


def _class(column: ColumnFinding) -> str:
    class_ = column.class_ if column.sure else "null"
    if not column.coding:
        return f"class: {class_}"
    values = ", ".join(f"{as_text(one.code, quoted=True)}: {one.class_}" for one in column.coding.answers)
    return f"class_by: {{column: {as_text(column.coding.column)}, default: {class_}, values: {{{values}}}}}"


def needs_own_model(column: ColumnFinding) -> bool:
    """`protect_all` runs no UDF inside an array or a map."""
    if column.typed.is_opaque:
        return not (column.sure and column.class_ in WITHOUT_DEFAULT)
    return "[]" in column.name and not (column.sure and column.class_ in _SAFE_IN_ARRAYS)


def _model(finding: TableFinding) -> str:
    source = source_call(finding)
    left_out = [as_text(column.name, quoted=True) for column in finding.drafted if needs_own_model(column)]
    lines = ["-- Each column gets its class's usual macro. For another, name the column in `except` and add it below."]
    lines += ["-- What is left out lies inside an array or map: explode it in a model of its own."] * bool(left_out)
    lines += ["select", f"    << protect_all({source}, except=[{', '.join(left_out)}]) >>", f"from << {source} >>"]
    return "\n".join(lines) + "\n"


def as_text(value: str, quoted: bool = False) -> str:
    """A string that YAML and Jinja both read as these very characters, and never as a template."""
    if not quoted and _PLAIN.fullmatch(value.removeprefix("./")) and value.lower() not in _YAML_WORDS:
        return value
    escaped = (f"\\U{ord(c):08x}" if not c.isprintable() else f"\\x{ord(c):02x}" if c in '<>"\\' else c for c in value)
    return f'"{"".join(escaped)}"'


def as_name(name: str) -> str:
    """A column's name in a model's SQL."""
    is_plain = re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) and name.upper() not in Spark.Tokenizer.KEYWORDS
    return name if is_plain else as_sql(quote(name))


def as_sql(sql: str) -> str:
    """SQL that Jinja would take for a tag is written as a Jinja string."""
    return sql if "<" not in sql and sql.isprintable() else f"<< {as_text(sql, quoted=True)} >>"


def source_call(finding: TableFinding) -> str:
    return f"source('{finding.table.source}', '{finding.table.name}')"
