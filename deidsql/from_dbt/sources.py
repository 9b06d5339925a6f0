"""dbt's sources and seeds as ours. A column's class comes from its `meta`, else from a scan, else from its name."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from deidsql.errors import Place
from deidsql.from_dbt.config import plain, plain_entries
from deidsql.from_dbt.original import CHANGED, LEFT_OUT, TO_EDIT, Original, listed, name_of
from deidsql.from_dbt.properties import NOTED, Entry, described, leave_out_tests
from deidsql.project.classes import CLASSES, STORED_AS_IS
from deidsql.project.nodes import Node
from deidsql.project.records import SEEDS, Project, Settings, SourceTable
from deidsql.project.settings import is_uri, locate
from deidsql.project.sources.data_types import spark_type
from deidsql.project.sources.freshness import FRESHNESS
from deidsql.project.sources.tables import format_of
from deidsql.recognize.name_patterns import suggest_class
from deidsql.scan.entities import draft_entities
from deidsql.scan.findings import ColumnFinding, TableFinding
from deidsql.scan.scan import scan_tables

_ROWS = 50_000
_WHERE = ("database", "catalog", "schema", "identifier")


@dataclass
class Table:
    """`entry` is its YAML here, which `add_columns` completes."""

    source: str
    node: Node
    entry: Entry
    file: str | None = None  # where it can be scanned
    types: Mapping[str, str] = field(default_factory=dict)  # a seed's `column_types`
    copy: str | None = None  # a seed's path in the new project

    @property
    def id(self) -> str:
        return f"{self.source}.{self.entry['name']}"


def seed_table(dbt: Original, file: Path, copy: str, node: Node | None, config: Entry) -> Table:
    """`config` is that of its folders."""
    node = node or Node.of("seed", {"name": file.stem}, dbt.place(file))
    entries = dbt.entries(node, "a seed", [*NOTED, "columns", "config"])
    config = config | plain_entries(dbt, entries.get("config"))
    for key in config.keys() - {"column_types", "delimiter", "quote_columns", "meta"}:
        dbt.note(LEFT_OUT, f"the config `{key}` of a seed", node.place)
    options = {"options": {"sep": config["delimiter"]}} if "delimiter" in config else {}
    return Table(SEEDS, node, described(dbt, node) | options, str(file), config.get("column_types") or {}, copy)


def source_tables(dbt: Original, node: Node, seeds: Mapping[str, Table]) -> tuple[Entry, list[Table]]:
    entries = dbt.entries(node, "a source", [*NOTED, *_WHERE, *FRESHNESS, "tables", "loader", "quoting"])
    source, tables = described(dbt, node) | _freshness(dbt, node), []
    for one in listed(node, "tables"):
        own = dbt.entries(one, "a source table", [*NOTED, *_WHERE, *FRESHNESS, "columns", "external", "quoting"])
        tables.append(table := Table(source["name"], one, described(dbt, one) | _freshness(dbt, one)))
        where = {key: plain(dbt, value) for key, value in (entries | own).items() if key in _WHERE}
        external, name = plain_entries(dbt, own.get("external")), str(where.get("identifier", name_of(one)))
        if location := str(external.get("location") or _meta(one).get("external_location") or ""):
            path = location if is_uri(location) or "<<" in location else locate(dbt.root, location)
            table.entry |= {"path": path} | ({"format": external["using"]} if "using" in external else {})
            table.file = path if Path(path).exists() else None
        elif seed := seeds.get(name):
            dbt.note(CHANGED, f"{table.id} reads the seed of its name, {seed.copy}", one.place)
            table.entry |= {"path": seed.copy} | {key: seed.entry[key] for key in ["options"] if key in seed.entry}
            table.file, table.types = seed.file, seed.types
        else:
            parts = (where.get("database") or where.get("catalog"), where.get("schema", source["name"]), name)
            table.entry["table"] = ".".join(map(str, filter(None, parts)))
    return source, tables


def add_columns(dbt: Original, tables: Sequence[Table], models: Sequence[str], note: Callable[[str], None]) -> None:
    """`models` is the SQL of each, as dbt has it. A table that is left with no column cannot be declared."""
    findings = {one.table.id: one for one in _scan(dbt, tables, note)}
    entities = draft_entities(list(findings.values()), [])
    for table in tables:
        id_, finding = table.id, findings.get(table.id)
        nodes = {name_of(one).lower(): one for one in listed(table.node, "columns")}
        found = {one.name.lower(): one for one in finding.drafted} if finding else {}
        names = [*found, *nodes] if finding else [*nodes, *_columns_read(table, models)]
        columns = [
            _column(dbt, table, name, nodes.get(name), found.get(name))
            for name in dict.fromkeys(names)
            if not finding or name in found or nodes[name].mapping().keys() & {"tests", "data_tests"}
        ]
        for column in (column for column in columns if column["class"] == "id" and "entity" not in column):
            column |= {"entity": entity} if (entity := entities.get((id_, column["name"]))) else {}
        subject = _meta(table.node).get("subject") or (finding and finding.subject)
        table.entry |= {"subject": subject} if subject else {}
        table.entry |= {"options": dict(finding.table.options)} if finding and finding.table.options else {}
        table.entry["columns"] = columns
        if not columns:
            dbt.note(LEFT_OUT, f"the source table {id_}, none of whose columns is known", table.node.place)
            leave_out_tests(dbt, table.node, "its table was not carried over")
        elif not finding:
            todo = f"give its columns their `class` and `data_type`, which `deidsql scan {id_}` suggests"
            dbt.note(TO_EDIT, f"{id_} could not be scanned from here: {todo}", table.node.place)
        elif unsure := [column["name"] for column in columns if not column["class"]]:
            dbt.note(TO_EDIT, f"{id_} needs a class for {', '.join(unsure)}", table.node.place)


def _scan(dbt: Original, tables: Sequence[Table], note: Callable[[str], None]) -> Iterator[TableFinding]:
    local = []
    for one in tables:
        if one.file and (kind := format_of(one.file)) in ("csv", "json", "parquet"):
            name, options = one.entry["name"], one.entry.get("options", {})
            local.append(SourceTable(one.source, name, one.node.place, (), kind, one.file, options=options))
    for finding in scan_tables(Project(dbt.root, Settings(dbt.name), {}, {}), local, _ROWS, note) if local else ():
        if finding.error:
            dbt.note(TO_EDIT, finding.error.message, finding.table.place)
        else:
            yield finding


def _column(dbt: Original, table: Table, name: str, node: Node | None, found: ColumnFinding | None) -> Entry:
    node = node or Node.of("column", {"name": name}, table.node.place)
    entries = dbt.entries(node, "a column", [*NOTED, "data_type", "quote", "config"])
    about, meta, place = described(dbt, node), _meta(node), node.place
    # `class` and `entity` move out of `meta`, where they would have no effect.
    if rest := {key: value for key, value in (about.pop("meta", None) or {}).items() if key not in ("class", "entity")}:
        about["meta"] = rest
    entry = {"name": found.name if found else about["name"], "class": _class(meta, name, found)}
    if entry["class"] and "class" not in meta and not (found and found.sure):
        dbt.note(TO_EDIT, f"`class: {entry['class']}` of {table.id}.{entry['name']} is a guess", place)
    entry |= {"entity": meta["entity"]} if "entity" in meta and entry["class"] == "id" else {}
    stated = {key.lower(): kind for key, kind in table.types.items()}.get(name)
    stated = stated or (entries["data_type"].text() if "data_type" in entries else None)
    kind = _data_type(dbt, stated, place) or (found.typed.data_type if found else "string")
    entry |= {"data_type": kind} if kind != "string" else {}
    entry |= {"format": found.typed.format} if found and found.typed.format and kind == found.typed.data_type else {}
    return entry | {key: value for key, value in about.items() if key != "name"}


def _class(meta: Mapping[str, Any], name: str, found: ColumnFinding | None) -> str | None:
    """A guess is taken only if it asks for protection."""
    if str(meta.get("class")).lower() in CLASSES:
        return str(meta["class"]).lower()
    personal = next((meta[key] for key in ("contains_pii", "is_pii", "pii") if key in meta), None)
    guess = found.class_ if found else suggest_class(name)
    if guess and guess not in STORED_AS_IS:
        return guess
    if found and found.sure and not (personal and guess == "public"):
        return guess
    return "public" if personal is False and guess in (None, "public") else None


def _data_type(dbt: Original, stated: str | None, place: Place) -> str | None:
    try:
        return spark_type(str(stated)) if stated else None
    except ValueError:
        dbt.note(LEFT_OUT, f"the type `{stated}`, which Spark lacks", place)
        return None


def _meta(node: Node) -> dict[str, Any]:
    entries = node.mapping()
    owners = [entries, entries["config"].mapping() if "config" in entries else {}]
    return {key: one.plain() for owner in owners if "meta" in owner for key, one in owner["meta"].mapping().items()}


def _freshness(dbt: Original, node: Node) -> Entry:
    entries = node.mapping()
    if "config" in entries:
        entries |= dbt.entries(entries["config"], "a source's config", [*FRESHNESS, "meta"])
    return {key: plain(dbt, entries[key]) for key in ("loaded_at_field", "freshness") if key in entries}


def _columns_read(table: Table, models: Sequence[str]) -> Iterator[str]:
    """The columns that its models select, if they read no other table. dbt's YAML seldom lists them all."""
    source, name = map(re.escape, (table.source, table.entry["name"]))
    own = re.compile(rf"""source\(\s*['"]{source}['"]\s*,\s*['"]{name}['"]""")
    for text in models:
        if own.search(text) and not re.search(r"\b(ref|source)\(", own.sub("", text)):
            sql = re.sub(r"(?s)\{[%#].*?[%#]\}|\{\{-?\s*config\(.*?\}\}", "", text)
            with suppress(SqlglotError, RecursionError):
                tree = sqlglot.parse_one(re.sub(r"(?s)\{\{.*?\}\}", " _ ", sql), read="spark")
                made = {one.alias.lower() for one in tree.find_all(exp.Alias) if one.alias.lower() not in _names(one)}
                yield from (name for name in _names(tree) if name not in (*made, "_", "*"))


def _names(tree: exp.Expr) -> list[str]:
    return [column.name.lower() for column in tree.find_all(exp.Column, bfs=False)]
