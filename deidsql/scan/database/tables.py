"""A database's tables as those of a source: the ones that it declares already, and new ones."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from deidsql.databases.address import POSTGRESQL, Address, parse
from deidsql.databases.catalog import Table, TableName
from deidsql.errors import Place
from deidsql.project.records import Project, SourceTable
from deidsql.scan.tables import as_identifier, unused

DEFAULT_SCHEMA = "public"
_COMMENTED_TABLE = re.compile(r"""\s*#\s*-\s*name:\s*["']?(\w+)""")
_COMMENTED_COLUMN = re.compile(r"""\s*#\s*-\s*\{name:\s*["']?(.+?)["']?\s*[,}]""")


def source_of(project: Project, address: Address) -> str:
    """The source that reads this database, or one of its name on another server, such as a replica."""
    wanted = as_identifier(address.database, "database")
    same_kind = [table for table in project.sources.values() if table.dialect == address.dialect]
    for table in same_kind:
        theirs = parse(table.connection["url"])
        if (theirs.host, theirs.port, theirs.database) == (address.host, address.port, address.database):
            return table.source
    others = {table.source.lower() for table in project.sources.values()} - {table.source for table in same_kind}
    return unused(wanted, others)


def declared_in(project: Project, source: str) -> list[SourceTable]:
    return [table for table in project.sources.values() if table.source == source]


def name_tables(project: Project, url: str, catalog: Sequence[Table]) -> dict[TableName, SourceTable]:
    """A new one has no columns yet. One whose entry is commented out is left out."""
    address = parse(url)
    source, in_schemas = source_of(project, address), address.dialect == POSTGRESQL
    declared = declared_in(project, source)
    by_name = {
        (one.schema or (DEFAULT_SCHEMA if in_schemas else address.database), one.identifier or one.name): one
        for one in declared
    }
    lines = [line for path in {one.place.path for one in declared} for line in _lines(project, path)]
    unwanted = {found[1].lower() for line in lines if (found := _COMMENTED_TABLE.match(line))}
    taken, named = {one.name.lower() for one in declared}, {}
    for table in sorted(catalog, key=lambda table: table.schema != DEFAULT_SCHEMA):
        if table.id in by_name:
            named[table.id] = by_name[table.id]
            continue
        short, long = (as_identifier(name, "table") for name in (table.name, "_".join(table.id)))
        is_shared = table.schema != DEFAULT_SCHEMA and sum(one.name == table.name for one in catalog) > 1
        name = unused(long, taken) if short in taken or is_shared else short
        taken.add(name)
        if name not in unwanted:
            new = SourceTable(source, name, Place(str(address)), (), "jdbc", connection={"url": url})
            schema, identifier = table.schema if in_schemas else None, None if name == table.name else table.name
            named[table.id] = replace(new, dialect=address.dialect, schema=schema, identifier=identifier)
    return named


def commented_columns(project: Project, named: Mapping[TableName, SourceTable]) -> dict[str, set[str]]:
    """By table id. A user who comments a column out does not want it back."""
    found: dict[str, set[str]] = {}
    for table in (one for one in named.values() if one.columns):
        starts = {one.place.line for one in project.sources.values() if one.place.path == table.place.path}
        first = table.place.line or 1
        for number, line in enumerate(_lines(project, table.place.path)[first:], first + 1):
            if number in starts or _COMMENTED_TABLE.match(line):
                break
            if column := _COMMENTED_COLUMN.match(line):
                found.setdefault(table.id, set()).add(column[1])
    return found


def _lines(project: Project, path: str) -> list[str]:
    return (project.root / path).read_text(encoding="utf-8-sig").splitlines()
