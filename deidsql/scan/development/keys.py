"""Codes both ends of each key alike, one to one, and within what their types and partitions can hold."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from deidsql.databases.questions import Database
from deidsql.project.records import DEFAULT_ENTITY, Project, Reference
from deidsql.recognize.hints import hint_of
from deidsql.scan.development.schema import Field, Table, with_inner
from deidsql.scan.draft import model_of
from deidsql.scan.entities import draft_entities
from deidsql.udfs.alike.kinds import UNIQUE_KINDS

_LEAST_BELOW = 1_000_000
_ROOM_FOR_A_NAME = 8  # characters that a unique fake needs before its tag, in order to look like a name


def keep_unique(fields: Iterable[Field]) -> None:
    """Gives each end of a foreign key its parent's treatment, and a unique column one that is one to one."""
    for field in (one for one in fields if one is one.ends[0]):
        if field.is_unique and field.how not in ("keep", "date", "inside", "blank"):
            needed = UNIQUE_KINDS.get(field.how)
            fits = needed and (field.length is None or field.length >= needed + _ROOM_FOR_A_NAME * (field.how != "ip"))
            if not fits and (field.is_integer or field.data_type == "string"):
                field.how = "key"
        for end in field.group[1:]:
            end.class_, end.how, end.note = field.class_, field.how, ""


def name_entities(project: Project, tables: Collection[Table]) -> None:
    """Anew, since the draft has classed other columns as ids than the scan did, and fields of JSON among them."""
    findings = [
        replace(table.finding, columns=tuple(replace(one.found, class_=one.class_) for one in with_inner([table])))
        for table in tables
    ]
    entities, fields = draft_entities(findings, project.sources.values()), with_inner(tables)
    for old in project.sources.values():
        entities |= {(old.id, one.name): one.entity or DEFAULT_ENTITY for one in old.columns if one.class_ == "id"}
    for field in (one for one in fields if one.class_ == "id"):
        field.entity = entities.get((field.table.id, field.name))
    for field in fields:
        if field.guessed_parent and field.is_new and field.entity:
            field.entity = field.guessed_parent.entity or field.entity
        elif field.parts:
            field.entity = "_".join(re.findall(r"[a-z0-9]+", f"{field.table.finding.table.name} {field.name}".lower()))
    users = [one.fields[one.subject] for one in tables if one.noun == "user" and one.is_people and one.subject]
    keyed = {one.entity for one in fields if one.group or (one.name,) in one.table.keys}
    for field in (one for column in fields for one in column.inner):
        if len(users) == 1 and field.entity and field.entity not in keyed and field.names_a_user:
            field.entity = users[0].entity or field.entity
    for field in (one for one in fields if one.is_new and one.entity and one.entity not in keyed):
        _settle_unmatched(field)


def _settle_unmatched(field: Field) -> None:
    """For an id that is no table's key and points at none."""
    if field.parts or not any(one.is_integer for one in (field, *field.inner)):
        return
    if re.search(r"(?i)ids?$", field.name):
        field.note = "hidden: these ids match no table's; if they should, give them its `entity` and `below`"
    elif field.is_small and field.table.finding.catalog and hint_of(field.name) in (None, "thing", "tally"):
        field.keep("small numbers")  # such as `sort_order`, which only looked like a counter


def guessed_references(table: Table) -> Iterator[Reference]:
    """The foreign keys that were guessed from names, so that a subset and `erase` follow them."""
    for field in table.fields.values():
        if table.finding.catalog and field.is_new and (key := field.guessed_parent):
            is_comparable = field.is_integer or field.column.base == key.column.base
            if is_comparable and (field.entity, field.how) == (key.entity, key.how):
                parent = key.table.finding.table
                yield Reference((field.name,), parent.name, (key.name,), parent.place, enforced=False)


def bound_integers(project: Project, tables: Iterable[Table], database: Database | None) -> None:
    """Sets `below`, alike for all integer keys that must get the same codes."""
    spaces: dict[object, list[Field]] = defaultdict(list)
    for field in with_inner(tables):
        if field.how == "key" and field.is_integer:
            spaces[field.entity or field.ends[0]].append(field)
    for fields in spaces.values():
        _bound(project, fields, database)


def _bound(project: Project, fields: Sequence[Field], database: Database | None) -> None:
    columns = [one for one in fields if one.table.fields.get(one.name) is one]
    if old := [one for one in columns if not one.is_new]:
        given = re.search(r"\bbelow=(\d+)", written_call(project, old[0]) or "")
        for field in fields:
            field.below = int(given[1]) if given else None
            if field.is_new and not field.group and (field.below or 2**31) > field.capacity:
                _give_own_entity(field)
        return
    indexed = [one for one in columns if one.column.counts_up or _leads_an_index(one)]
    asked = [database.largest(one.table.catalog, one.column) for one in indexed] if database else []
    largest = max([*asked, *(int(one.found.seen.largest or 0) for one in fields)])
    # A column whose type is too small for the key does not point at it, whatever its name suggests.
    for field in [one for one in columns if one.capacity <= largest and not one.group]:
        _give_own_entity(field)
        fields, columns = ([one for one in some if one is not field] for some in (fields, columns))
    capacity = min((min(one.capacity, _partitions_end(one)) for one in columns), default=2**63)
    fixed = any(re.fullmatch(r"\(?'?[1-9]\d*'?\)?(::\w+)?", one.column.default or "") for one in columns)
    of_people = any(one.table.is_people and one.name == one.table.subject for one in columns)
    if capacity <= largest or (fixed and not of_people):
        why = "other keys would not fit its type or partitions" if capacity <= largest else "a default names one key"
        for field in fields:
            field.keep(why)
        return
    for field in fields:
        field.below = _below(largest, capacity) if asked else None if capacity in (2**31, 2**63) else capacity


def _leads_an_index(field: Field) -> bool:
    return any(key.columns[:1] == (field.name,) for key in field.table.catalog.uniques)


def _give_own_entity(field: Field) -> None:
    field.entity = field.entity and "_".join([field.table.finding.table.name.lower(), field.entity])
    field.below = field.capacity


def _below(largest: int, capacity: int) -> int:
    """Lets production grow fourfold, and leaves room above for new rows. It is round, to hide the largest key."""
    wanted = max(_LEAST_BELOW, int(10 ** len(str(4 * largest))))
    if wanted <= capacity * 3 // 4:
        return wanted
    step = max(capacity // 8, 1)
    return min(capacity, ((largest + capacity) // 2 // step + 1) * step)


def _partitions_end(field: Field) -> int:
    """The table's partitions accept every key from 1 up to this number, but not the number itself."""
    table = field.table.catalog
    bounds = " ".join(table.partition_bounds).upper()
    if field.name not in table.partition_columns or re.search("DEFAULT|MODULUS|HASH|KEY", bounds):
        return field.capacity
    if not (numbers := [int(one) for one in re.findall(r"(?:RANGE |\(|\(')(\d+)\b(?!-)", bounds)]):
        return field.capacity
    if re.search(r"\bIN \(|LIST", bounds) or ("FROM" in bounds and "MINVALUE" not in bounds and min(numbers) > 1):
        return 0
    return field.capacity if "MAXVALUE" in bounds else max(numbers)


def written_call(project: Project, field: Field) -> str | None:
    """The macro that its table's model applies to a declared column, as the user may have edited it."""
    model = model_of(project, field.table.finding.table)
    found = model and re.search(rf"""<<\s*\w+\(\s*(["']){re.escape(field.name)}\1.*?>>""", model.sql)
    return found[0] if found else None
