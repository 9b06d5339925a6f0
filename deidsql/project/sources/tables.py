"""The `sources:` of a YAML file."""

import re
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from deidsql.errors import Place, StartError, did_you_mean, each
from deidsql.project.classes import CLASSES
from deidsql.project.hierarchies import read_hierarchy
from deidsql.project.models.data_tests import TEST_LISTS, tests_of
from deidsql.project.nodes import Node, Readers, unread
from deidsql.project.records import EACH, SEEDS, SourceColumn, SourceTable
from deidsql.project.settings import is_uri, locate
from deidsql.project.sources.class_by import check_neighbours, read_class_by
from deidsql.project.sources.data_types import read_data_type
from deidsql.project.sources.databases import dialect_of, joined_up, read_jdbc, read_reference, read_subset
from deidsql.project.sources.freshness import FRESHNESS, freshness_of

MAX_FIELD_DEPTH = 20
NOTES: Readers = dict.fromkeys(("description", "meta", "tags"), unread)
_PLACES = ("path", "table", "jdbc", "kafka")
_ENDINGS = {
    **dict.fromkeys(("csv", "tsv", "psv", "txt", "xlsx", "xlsm"), "csv"),
    **dict.fromkeys(("json", "jsonl", "ndjson"), "json"),
    **dict.fromkeys(("parquet", "pq"), "parquet"),
    "delta": "delta",
}
# These are fields of `SourceTable`, under the same names.
_READERS: Readers = {
    "table": Node.text,
    "exclude": Node.texts,
    "options": Node.text_map,
    "subject": Node.text,
    "owner": Node.text,
    "retention_days": Node.integer,
    "on_bad_row": lambda node: node.choice(("fail", "quarantine")),
    "max_bad_rows": Node.share,
    "schema": Node.text,
    "identifier": Node.text,
    "references": lambda node: node.each(read_reference),
}


def read_sources(node: Node, root: Path) -> list[SourceTable]:
    return [table for tables in node.each(lambda item: read_source(item, root)) for table in tables]


def read_source(node: Node, root: Path) -> list[SourceTable]:
    readers: Readers = {
        "name": Node.identifier,
        "owner": Node.text,
        "jdbc": read_jdbc,
        "schema": Node.text,
        "subset": read_subset,
        "tables": lambda tables: tables.each(lambda table: _table(table, root, node)),
        **FRESHNESS,
        **NOTES,
    }
    fields = node.fields(readers, ["name", "tables"])
    tables = [
        replace(
            one,
            source=fields["name"],
            owner=one.owner or fields.get("owner"),
            schema=one.schema or fields.get("schema"),
        )
        for one in fields["tables"]
    ]
    return joined_up(tables, fields.get("subset"))


def read_seed(node: Node, root: Path) -> SourceTable:
    """A table of the source `seeds`, whose file is found by its name."""
    return replace(_table(node, root, Node.of(SEEDS, {}, node.place), seed=True), source=SEEDS)


def seed_files(root: Path) -> dict[str, list[Path]]:
    """By the seed's name."""
    found: dict[str, list[Path]] = {}
    for file in (root / SEEDS).rglob("*.[cC][sS][vV]"):
        found.setdefault(file.stem, []).append(file)
    return found


def _seed_file(node: Node, name: str, root: Path) -> str:
    files = seed_files(root).get(name, [])
    if len(files) != 1:
        raise node.error(f"there is {'more than one' if files else 'no'} {name}.csv in {SEEDS}/")
    return str(files[0])


def format_of(path: str) -> str | None:
    """The format that a path's ending, or the files of a local folder, point to."""
    if kind := _by_ending(path):
        return kind
    if is_uri(path):
        return None
    if Path(path, "_delta_log").is_dir():
        return "delta"
    folder = Path(path) if Path(path).is_dir() else Path(path).parent
    files = [Path(path)] if Path(path).is_file() else folder.rglob("*" if Path(path).is_dir() else Path(path).name)
    # A name with _ may be a marker, such as _SUCCESS.json, so the others are asked first.
    visible = sorted((file for file in files if file.name[0] != "."), key=lambda file: file.name[0] == "_")
    return next(filter(None, (_by_ending(name) for file in visible if file.is_file() for name in _names(file))), None)


def _names(file: Path) -> list[str]:
    """Its own, and those of the files in it."""
    if file.suffix.lower() == ".zip":
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(file) as archive:
            return [file.name, *(name for name in archive.namelist() if "readme" not in name.lower())]
    return [file.name]


def _by_ending(name: str) -> str | None:
    return _ENDINGS.get(name.lower().removesuffix(".gz").removesuffix(".zip").rpartition(".")[2])


def _table(node: Node, root: Path, source: Node, seed: bool = False) -> SourceTable:
    readers: Readers = {
        **_READERS,
        "name": Node.identifier,
        "path": lambda path: locate(root, path.text()),
        "format": lambda kind: _ENDINGS[kind.choice(_ENDINGS)],
        "jdbc": read_jdbc,
        "kafka": Node.text_map,
        "columns": lambda columns: columns.each(lambda column: _column(column, root)),
        **FRESHNESS,
        **TEST_LISTS,
        **NOTES,
    }
    fields, entries = node.fields(readers, ["name", "columns"]), node.mapping()
    if seed and "path" not in fields:
        fields |= {"path": _seed_file(node, fields["name"], root), "format": "csv"}
    if shared := _shared_jdbc(source, fields):
        fields["jdbc"] = shared | fields.get("jdbc", {})
    dialect = dialect_of(fields.get("jdbc", {}), bool(shared))
    places = [key for key in _PLACES if key in fields]
    if len(places) != 1:
        raise node.error(f"`{fields['name']}` needs exactly one of path:, table:, jdbc: or kafka:")
    kind = (fields.get("format") or format_of(fields["path"])) if "path" in fields else places[0]
    if not kind:
        raise entries["path"].error(
            "neither the path's ending nor a file there tells its format",
            "check the path, and add `format:` csv, xlsx, json, parquet or delta",
        )
    if not fields["columns"]:
        raise entries["columns"].error("no column is listed", "list the columns to read: - {name: id, class: public}")
    flat = kind in ("csv", "jdbc") and not dialect
    table = SourceTable(
        source="",
        name=fields["name"],
        place=node.place,
        columns=_without_clashes(fields["columns"] if flat else each(_nested, fields["columns"])),
        format=kind,
        path=fields.get("path"),
        given_path=entries["path"].text() if "path" in entries else None,
        connection=fields[kind] if kind in ("jdbc", "kafka") else {},
        dialect=dialect,
        tests=tests_of(node),
        freshness=freshness_of(source, node),
        **{key: value for key, value in fields.items() if key in _READERS},
    )
    if table.exclude and kind not in ("csv", "json", "parquet"):
        raise entries["exclude"].error("`exclude` leaves out files of a folder", "filter the rows in a model instead")
    for key in ("schema", "identifier"):
        if key in fields and kind != "jdbc":
            raise entries[key].error(
                f"`{key}` is for a table of a database", "for the catalog, write `table: crm.people`"
            )
    names = [column.name for column in table.columns]
    if table.subject is not None and table.subject.lower() not in map(str.lower, names):
        raise entries["subject"].error(
            f"the subject `{table.subject}` is not a listed column", did_you_mean(table.subject, names)
        )
    check_neighbours(table.columns, table.subject)
    return table


def _shared_jdbc(source: Node, fields: Mapping[str, Any]) -> dict[str, str]:
    """The source's `jdbc:`, unless the table says that it is somewhere else."""
    block = source.mapping().get("jdbc")
    elsewhere = fields.keys() & {"path", "table", "kafka"} or "url" in fields.get("jdbc", {})
    return read_jdbc(block) if block and not elsewhere else {}


def _without_clashes(columns: Sequence[SourceColumn]) -> tuple[SourceColumn, ...]:
    # What each path is, so that `user` and `user.email`, or `a.b` and `a[].c`, are not both declared.
    kinds: dict[tuple[str, ...], tuple[str, str]] = {}
    for column in columns:
        for end, step in enumerate(column.path, 1):
            kind = "value" if end == len(column.path) else "array" if column.path[end] == EACH else "struct"
            prefix = tuple(part.lower() for part in column.path[:end])
            if prefix in kinds and (kind == "value" or kinds[prefix] != (kind, step)):
                raise StartError(f"`{column.name}` clashes with an earlier column", "list it once", place=column.place)
            kinds[prefix] = (kind, step)
    return tuple(columns)


def _column(node: Node, root: Path) -> SourceColumn:
    if not node.is_mapping:
        raise node.error("a column is a mapping", "write: - {name: id, class: public}")
    readers: Readers = {
        "name": Node.text,
        "class": lambda entry: None if entry.is_null else entry.choice(CLASSES),
        "class_by": read_class_by,
        "quasi": Node.boolean,
        "until": Node.text,
        "data_type": read_data_type,
        "hierarchy": lambda entry: read_hierarchy(entry, root),
        "format": Node.text,
        "entity": lambda entry: entry.identifier().lower(),
        **TEST_LISTS,
        **NOTES,
    }
    fields = node.fields(readers, ["name"])
    name = fields["name"]
    if not name.strip() or name.lower().startswith("_deidsql_"):
        raise _bad_name(name, node.place)
    if "entity" in fields and fields.get("class") != "id":
        raise node.error("`entity` goes with `class: id`", "other classes mean one thing in every table")
    if "class" in fields and "class_by" in fields:
        raise node.error("a column has `class` or `class_by`, not both", "its `default` is the class of other codes")
    class_, class_by = fields.get("class_by", (fields.get("class"), None))
    if fields.get("quasi") and (class_by or class_ not in ("date", None)):
        raise node.error("`quasi: true` goes with `class: date`", "for another trait, write `class: quasi`")
    if "until" in fields and (class_by or class_ not in ("birth_date", None)):
        raise node.error("`until` goes with `class: birth_date`", "it names the date at which the age stops")
    given = {key: fields[key] for key in fields.keys() - {"class", "class_by", *TEST_LISTS, *NOTES}}
    return SourceColumn(class_=class_, class_by=class_by, place=node.place, path=(name,), **given)


def _nested(column: SourceColumn) -> SourceColumn:
    path = tuple(re.findall(r"\[\]|[^.\[\]]+", column.name))
    if not path or path[0] == EACH:
        raise _bad_name(column.name, column.place)
    if len(path) > MAX_FIELD_DEPTH:
        raise StartError(f"a field is nested more than {MAX_FIELD_DEPTH} deep", place=column.place)
    return replace(column, path=path)


def _bad_name(name: str, place: Place) -> StartError:
    hint = "nested fields are written user.email, items[].phone"
    return StartError(f"`{name}` cannot be a column's name", hint, place=place)
