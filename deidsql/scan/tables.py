"""What there is to scan: the project's sources, or the tables that a path holds."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from deidsql.errors import DeidsqlError, Place, StartError, did_you_mean
from deidsql.project.records import Project, SourceTable
from deidsql.project.settings import is_uri
from deidsql.project.sources.tables import format_of
from deidsql.reading.globs import escape_glob
from deidsql.reading.listing import list_on_disk, may_hold_rows, shown
from deidsql.reading.names import fold as fold_name
from deidsql.scan.files import sample_files
from deidsql.text.languages.pack import fold

CATALOG = "table:"
_MOST_DEPTH = 20
# What tells the files of one table apart: a number, a date, or the id that Spark gives a part.
_SERIAL = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d+")
_FILES_COMPARED = 5


def find_tables(project: Project, what: str | None, options: Mapping[str, str]) -> list[SourceTable]:
    """A table that no source declares has no columns yet."""
    declared = list(project.sources.values())
    if what is None:
        if not declared:
            raise StartError("there is no declared source to scan", "name a file or folder: deidsql scan PATH")
        return declared
    if named := [table for table in declared if what.lower() in (table.source.lower(), table.id.lower())]:
        return named
    if what.startswith(CATALOG) and not is_uri(what):
        *schema, name = what.removeprefix(CATALOG).split(".")
        found = [_table(schema[-1] if schema else "catalog", name, "table", options, table=what.removeprefix(CATALOG))]
    elif is_uri(what):
        parent, _, name = what.rstrip("/").rpartition("/")
        found = [_table(parent.rpartition("/")[2], _stem(name), format_of(what) or "", options, path=what.rstrip("/"))]
    else:
        found = list(_local_tables(Path(os.path.abspath(os.path.expanduser(what))), options))
    if not found:
        raise StartError(
            f"`{what}` is no source, and no CSV, Excel, JSON, Parquet or Delta data is at that path",
            did_you_mean(what, {name for table in declared for name in (table.source, table.id)}),
            f"for a table of the catalog, write {CATALOG}SCHEMA.NAME",
        )
    return list(_named_apart(found, declared))


def endings_passed_over(what: str | None) -> list[str]:
    """The endings of a folder's files that may hold rows, but that no source can read."""
    files = _files_under(Path(what).expanduser()) if what else []
    return sorted({file.suffix.lower() for file in files if file.suffix and not format_of(str(file))})


def local_files(table: SourceTable) -> list[str] | None:
    """None for a table that only Spark can reach, or list."""
    if not table.path or is_uri(table.path) or table.format == "delta":
        return None
    listing = list_on_disk(table)
    if listing is None or not (listing.files or listing.empty):
        raise DeidsqlError(f"nothing is at {table.path}", "check `path`", place=table.place)
    return sorted(shown(file.path) for file in listing.files)


def _files_under(path: Path) -> list[Path]:
    files = []
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(filter(may_hold_rows, folders))
        files += [Path(folder, name) for name in sorted(names) if may_hold_rows(name)]
    return [file for file in files if file.is_file()]


def _local_tables(path: Path, options: Mapping[str, str]) -> Iterator[SourceTable]:
    if path.is_dir():
        yield from _in_folder(path, path.name, options, 0)
    elif path.is_file():
        if not (kind := format_of(str(path))):
            raise StartError(
                f"{path} does not end as CSV, Excel, JSON or Parquet does", "save it as one of them, with its ending"
            )
        yield _table(path.parent.name, _stem(path.name), kind, options, path=escape_glob(path))
    elif (first := min(glob.glob(str(path)), default=None)) and (kind := format_of(first)):
        folder = next(parent for parent in path.parents if not glob.has_magic(str(parent)))
        name = re.sub(r"[*?]|\[.*?]", "", _stem(path.name)).strip("_- ") or folder.name
        yield _table(folder.name, name, kind, options, path=str(path))


def _in_folder(folder: Path, source: str, options: Mapping[str, str], depth: int) -> Iterator[SourceTable]:
    entries = sorted(entry for entry in folder.iterdir() if may_hold_rows(entry.name))
    folders = [entry for entry in entries if entry.is_dir() and not entry.is_symlink()]
    kind = "delta" if (folder / "_delta_log").is_dir() else None
    # One table may be split into part files, or into folders such as 2024/ and day=7/.
    if not kind and all("=" in entry.name or not re.search(r"[^\W\d_]", entry.name) for entry in folders):
        files = _files_under(folder)
        kind = _one_table(files, options) if len(files) > 1 or folders or depth else None
    if kind:
        yield _table(source if depth else folder.parent.name, folder.name, kind, options, path=escape_glob(folder))
        return
    yield from _of_files([entry for entry in entries if entry.is_file() and format_of(str(entry))], source, options)
    for inner in folders if depth < _MOST_DEPTH else ():
        yield from _in_folder(inner, source, options, depth + 1)


def _of_files(files: Sequence[Path], source: str, options: Mapping[str, str]) -> Iterator[SourceTable]:
    families = defaultdict(list)
    for file in files:
        families[_family(file)].append(file)
    for family in families.values():
        pattern = "*".join(map(escape_glob, _SERIAL.split(family[0].name)))
        exact = len(family) > 1 and sorted(family[0].parent.glob(pattern)) == family
        if exact and (kind := _one_table(family, options)):
            name = _SERIAL.sub("", _stem(family[0].name))
            yield _table(source, name, kind, options, path=f"{escape_glob(family[0].parent)}/{pattern}")
            continue
        for file in family:
            yield _table(source, _stem(file.name), format_of(str(file)) or "", options, path=escape_glob(file))


def _one_table(files: Sequence[Path], options: Mapping[str, str]) -> str | None:
    """The format of files that are named alike and have much the same columns."""
    if len(set(map(_family, files))) != 1 or not (kind := format_of(str(files[0]))):
        return None
    table = _table("", "", kind, options)
    try:
        samples = [sample_files(table, [str(file)], 20) for file in files[:: len(files) // _FILES_COMPARED + 1]]
    except DeidsqlError:
        return None  # scanned one by one, the broken file gets its own message
    headers = [{fold_name(column.name) for column in sample.columns} for sample in samples if sample.columns]
    alike = all(2 * len(names & headers[0]) > len(names | headers[0]) for names in headers)
    return kind if alike else None


def _family(file: Path) -> str:
    return _SERIAL.sub("0", file.name)


def _stem(name: str) -> str:
    return re.sub(r"(?i)(\.snappy|\.zstd)?\.[a-z]+(\.gz|\.zip)?$", "", name)


def _table(
    source: str, name: str, kind: str, options: Mapping[str, str], path: str | None = None, table: str | None = None
) -> SourceTable:
    source, name = as_identifier(source, "landing"), as_identifier(name, "table")
    return SourceTable(source, name, Place(path or table or ""), (), kind, path, table=table, options=options)


def as_identifier(text: str, fallback: str) -> str:
    name = re.sub("[^a-z0-9]+", "_", fold(text)).strip("_")[:60]
    return name if name[:1].isalpha() else f"{fallback}_{name}".rstrip("_")


def _named_apart(found: Sequence[SourceTable], declared: Sequence[SourceTable]) -> Iterator[SourceTable]:
    """Gives each new table an unused name. One that a source already reads is replaced by that source."""
    by_place = {table.path or table.table: table for table in declared}
    taken = {table.id.lower() for table in declared}
    for table in found:
        if known := by_place.get(table.path or table.table):
            yield known
            continue
        taken.add(free := unused(table.id, taken))
        yield replace(table, name=free.partition(".")[2])


def unused(name: str, taken: Container[str]) -> str:
    """The name itself, or else with the first number that makes it free."""
    return next(one for one in chain([name], (f"{name}_{number}" for number in count(2))) if one not in taken)
