"""Samples and examines each table of a database. What the catalog says outweighs what the values suggest."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from operator import itemgetter

from deidsql.databases.address import parse
from deidsql.databases.catalog import Column, Table, TableName
from deidsql.databases.questions import Database, asking
from deidsql.errors import DeidsqlError, StartError
from deidsql.project.classes import NEEDS_MACRO
from deidsql.project.records import Project, Reference, SourceTable
from deidsql.reading.options import Options
from deidsql.results import count
from deidsql.scan.database.inner import fields_by_key, fields_of, keys_of
from deidsql.scan.database.tables import commented_columns, name_tables
from deidsql.scan.entities import key_groups
from deidsql.scan.findings import ColumnFinding, TableFinding, examine
from deidsql.scan.sample import Sample, SampledColumn
from deidsql.scan.scan import detector_for
from deidsql.scan.types import Typed
from deidsql.text.detect import Detector

_HARMLESS_TYPES = ("bool", "time", "timetz", "interval", "year")
_MOST_KEYS = 3000


def scan_database(project: Project, url: str, rows: int, note: Callable[[str], None]) -> Iterator[TableFinding]:
    """A table that cannot be read gives a finding with its error, and the others go on."""
    findings = list(_each_table(project, url, rows, note))
    columns = {(finding.table.id, one.name): one for finding in findings for one in finding.columns}
    for group in key_groups(findings):
        # The ends of a foreign key hold the same values. A declared class wins, then one that protects.
        ends = {place: columns[place] for place in group if place in columns and not columns[place].left_out}
        ranked = sorted(ends.values(), key=lambda one: (not one.declared, not (one.sure and one.class_ in NEEDS_MACRO)))
        for place, one in ends.items():
            class_, sure = ranked[0].declared or ranked[0].class_, bool(ranked[0].declared) or ranked[0].sure
            if (one.class_, one.sure) != (class_, sure):
                columns[place] = replace(one, class_=class_, sure=sure, evidence=("as the other end of its key",))
    for finding in findings:
        yield replace(finding, columns=tuple(columns[finding.table.id, one.name] for one in finding.columns))


def _each_table(project: Project, url: str, rows: int, note: Callable[[str], None]) -> Iterator[TableFinding]:
    address = parse(url)
    with asking(address) as database:
        catalog = {table.id: table for table in database.catalog() if table.columns}
        if not catalog:
            raise StartError(f"{address} has no table that this user may see", "check the database's name")
        named = name_tables(project, url, list(catalog.values()))
        unwanted, detector = commented_columns(project, named), detector_for(project.settings, note)
        note(f"Sampling {count(len(named), 'table')} of {address}")
        for name, source in named.items():
            try:
                finding = _examined(database, catalog[name], source, rows, detector, unwanted.get(source.id, ()))
            except DeidsqlError as error:
                yield TableFinding(source, error=error)
            else:
                references = _references(catalog[name], source, named)
                yield replace(finding, table=replace(source, references=references), address=address)


def _references(table: Table, source: SourceTable, named: Mapping[TableName, SourceTable]) -> tuple[Reference, ...]:
    """The catalog's, and those that the user added."""
    known = {(one.columns, one.to) for one in source.references}
    keys = (key for key in table.foreign_keys if key.parent in named)
    found = (Reference(key.columns, named[key.parent].name, key.parent_columns, source.place) for key in keys)
    return (*source.references, *(one for one in found if (one.columns, one.to) not in known))


def _examined(
    database: Database, table: Table, source: SourceTable, most: int, detector: Detector, unwanted: Collection[str]
) -> TableFinding:
    reasons = {one.name: _why_left_out(one, table, unwanted) for one in table.columns}
    read = [column for column in table.columns if not reasons[column.name]]
    if not read:
        raise DeidsqlError("it has no column that can be read")
    rows, whole = database.sample(table, read, most)
    types, sampled, fields = database.data_types(table, read), [], {}
    under: dict[str, str] = {}
    for at, (column, data_type) in enumerate(zip(read, types, strict=True)):
        cells = list(map(itemgetter(at), rows))
        values = [cell for cell in cells if cell is not None]
        fields[column.name] = fields_of(column, values)
        flat = SampledColumn(column.name, values, data_type, cells=cells)
        sampled.append(flat if fields[column.name] is None else SampledColumn(column.name, [], data_type))
        if key := keys_of(column, read):
            place, under[column.name] = read.index(key), key.name
            fields[column.name] = fields_by_key(column, [(row[place], row[at]) for row in rows])
    sampled += [field for found in fields.values() for field in found or ()]
    finding = examine(source, Sample(tuple(sampled), len(rows), whole=whole), Options(null_value=""), detector)
    inner = iter(finding.columns[len(read) :])
    found = {}
    for at, (column, data_type, one) in enumerate(zip(read, types, finding.columns, strict=False)):
        if (own := fields[column.name]) is not None:
            its, keys = tuple(next(inner) for _ in own), under.get(column.name)
            one = replace(one, inner=its) if keys and one.filled else _nested(one, column, its)
            one = replace(one, under=keys)
        if column.name in under.values():  # each key is judged, not just some
            keys_seen = tuple(dict.fromkeys(filter(None, (row[at] for row in rows))))
            one = replace(one, seen=replace(one.seen, values=keys_seen[:_MOST_KEYS]))
        # The user may have declared a JSON column by its fields.
        is_new = one.new and all(other.path[0].lower() != column.name.lower() for other in source.columns)
        found[column.name] = _by_catalog(replace(one, new=is_new), column, table, data_type)
    columns = (
        found.get(name) or ColumnFinding(name, None, False, Typed(), 0, 0, (), {}, left_out=reason)
        for name, reason in reasons.items()
    )
    absent = tuple(one.name for one in source.columns if one.path[0].lower() not in map(str.lower, reasons))
    absent = () if "query" in source.connection else absent  # a query may compute columns
    subject = finding.subject if source.columns or finding.subject in found else None
    return replace(finding, columns=tuple(columns), catalog=table, absent=absent, subject=subject)


def _why_left_out(column: Column, table: Table, unwanted: Collection[str]) -> str | None:
    if column.generated or column.base == "tsvector":
        return "is computed by the database, so it is not copied"
    if column.name in unwanted:
        return "is commented out in the source"
    if set(".[]") & set(column.name) or not column.name.strip():
        return "has brackets or a dot in its name, so it is not drafted"
    first = next(one for one in table.columns if one.name.lower() == column.name.lower())
    return None if first is column else "differs from another name only in case, so it is not drafted"


def _nested(found: ColumnFinding, column: Column, inner: tuple[ColumnFinding, ...]) -> ColumnFinding:
    """An array has the class of its elements. JSON is text, since a field that the sample lacks may hold anything."""
    if column.is_array and len(inner) == 1 and inner[0].name == f"{found.name}[]":
        return replace(inner[0], name=found.name, inner=inner, new=found.new)
    return replace(found, class_="text", sure=True, evidence=("JSON",), inner=inner, caution=None, contradiction=None)


def _by_catalog(found: ColumnFinding, column: Column, table: Table, data_type: str) -> ColumnFinding:
    in_epoch = found.typed.format in ("epoch_seconds", "epoch_millis") and data_type in ("int", "bigint")
    found = replace(found, typed=found.typed if in_epoch else Typed(data_type))
    if (column.labels or column.base in _HARMLESS_TYPES) and (found.class_ in NEEDS_MACRO or not found.sure):
        return replace(found, class_="public", sure=True, evidence=("its type can name nobody",))
    keys = (table.primary_key, *(key.columns for key in table.foreign_keys))
    is_key = (column.name,) in keys or column.counts_up or column.base == "uuid"
    is_code = column.base == "uuid" or "int" in data_type or data_type.endswith(",0)")
    if is_key and is_code and not (found.sure and found.class_ in ("phone", "national_id", "card", "account")):
        return replace(found, class_="id", sure=True, typed=Typed(data_type), evidence=("a key",))
    return found
