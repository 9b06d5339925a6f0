"""An id that points at several tables, as `item_id` does beside `item_type`, is read as one column for each table.

Each of those is then an ordinary foreign key with its parent's entity. So it joins, a subset follows it, and `erase`
tells user 5 from post 5. The model puts the columns together again.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

from deidsql.databases import catalog
from deidsql.databases.address import POSTGRESQL
from deidsql.databases.questions import Database
from deidsql.project.records import Reference
from deidsql.recognize.hints import singular, words_of
from deidsql.scan.development.schema import Field, Table
from deidsql.scan.findings import Part, TableFinding
from deidsql.scan.tables import unused

_DJANGO = "django_content_type"
_CLASS_NAME = re.compile(r"[\w\\:.]+", re.ASCII)
_UUID = "^[0-9a-fA-F]{8}(-?[0-9a-fA-F]{4}){3}-?[0-9a-fA-F]{12}$"


def with_parts(findings: Sequence[TableFinding], database: Database) -> list[TableFinding]:
    """Only new tables are split, since a scan does not rewrite what a source says already."""
    keys = [key for one in findings if (key := Table(one).key)]
    return [one if one.is_declared else _split(Table(one), keys, database) for one in findings]


def _split(table: Table, keys: Sequence[Field], database: Database) -> TableFinding:
    finding, selected = table.finding, []
    taken = {one.name.lower() for one in table.catalog.columns}
    for own, kind in _pairs(table):
        targets = _targets(kind, keys, database)
        # `user_id` beside a `user_type` of "customer" is still a user's.
        namesake = _key_named("_".join(words_of(own.name)[:-1]), keys)
        if namesake and namesake not in targets:
            continue
        for key in (one for one in targets if _can_hold(own, one)):
            taken.add(name := unused(f"{own.name}_{key.table.finding.table.name}".lower()[:60], taken))
            part = Part(own.name, kind.name, tuple(targets[key]))
            selected.append(f"{_selecting(own, part, key.column, database)} as {database.address.quote(name)}")
            finding = _with_part(finding, name, part, own, key)
    if not selected:
        return finding
    query = ",\n  ".join(["select t.*", *selected]) + f"\nfrom {database.name(table.catalog)} t"
    return replace(finding, table=replace(finding.table, connection={**finding.table.connection, "query": query}))


def _pairs(table: Table) -> Iterator[tuple[Field, Field]]:
    """Each id that no foreign key explains, with the column that says what it is the id of."""
    by_words = {words_of(name): field for name, field in table.fields.items()}
    linked = {name for one in table.finding.table.references for name in one.columns}
    for words, own in by_words.items():
        names = [(*words[:-1], "type"), (*words[:-1], "content", "type", "id")]
        names += [("content", "type", "id")] * (words[:1] == ("object",))
        kind = next((by_words[name] for name in names if name in by_words), None)
        is_id = len(words) > 1 and words[-1] in ("id", "pk") and own.found.class_ == "id"
        if kind and is_id and own.name not in linked:
            yield own, kind


def _targets(kind: Field, keys: Sequence[Field], database: Database) -> dict[Field, list[str]]:
    """By a table's key, the values of the type column that stand for that table."""
    values = (value for (value,) in database.distinct(kind.table.catalog, [kind.name]))
    names = {value: value for value in values if value and _CLASS_NAME.fullmatch(value)}
    listed = next((key.table.catalog for key in keys if key.table.catalog.name == _DJANGO), None)
    if listed and kind.found.typed.is_number:
        rows = database.distinct(listed, ["id", "app_label", "model"])
        names = {str(id_): f"{app}:{model}" for id_, app, model in rows if id_ in names}
    targets = defaultdict(list)
    for value, name in sorted(names.items()):
        if key := _key_named(name, keys):
            targets[key].append(value)
    return targets


def _key_named(name: str, keys: Sequence[Field]) -> Field | None:
    """The key of the table for a class, which Laravel calls App\\Models\\Post, and Rails Blog::Post."""
    parts = [_bare(part) for part in re.split(r"[\\:.]+", name)]
    for wanted in ("".join(parts[at:]) for at in range(len(parts))):
        found = [one for one in keys if wanted in map(_bare, (one.table.catalog.name, "_".join(one.table.catalog.id)))]
        if found:  # of several, the one that most tables refer to
            referred = [reference.to for one in keys for reference in one.table.finding.table.references]
            return max(found, key=lambda one: referred.count(one.table.finding.table.name))
    return None


def _bare(name: str) -> str:
    return "".join(map(singular, words_of(name))) + "".join(re.findall(r"\d", name))


def _selecting(own: Field, part: Part, key: catalog.Column, database: Database) -> str:
    """SQL for the part's values. Django keeps any id as text, so there only what reads as the parent's key is taken."""
    quote, is_postgres = database.address.quote, database.address.dialect == POSTGRESQL
    condition, value = f"{quote(part.kind)} in ({', '.join(map(database.literal, part.values))})", quote(part.whole)
    if own.column.is_text and not key.is_text:
        pattern, kind = (_UUID, "uuid") if key.base == "uuid" else ("^[0-9]{1,18}$", "bigint")
        condition += f" and {value} {'~' if is_postgres else 'regexp'} '{pattern}'"
        value += f"::{kind}" * is_postgres
    return f"case when {condition} then {value} end"


def _with_part(finding: TableFinding, name: str, part: Part, own: Field, key: Field) -> TableFinding:
    """With one more column, which refers to `key` and is classed like it."""
    like, table = key if own.column.is_text else own, cast(catalog.Table, finding.catalog)
    found = replace(key.found, name=name, typed=like.found.typed, part=part)
    found = replace(found, codes=frozenset(), declared=None, new=False)
    column = replace(like.column, name=name, nullable=True, default=None, counts_up=False)
    reference = Reference((name,), key.table.finding.table.name, (key.name,), finding.table.place, enforced=False)
    # The application reads the type as the name of a class, so it must stay.
    others = (replace(one, declared="public") if one.name == part.kind else one for one in finding.columns)
    return replace(
        finding,
        table=replace(finding.table, references=(*finding.table.references, reference)),
        columns=(*others, found),
        catalog=replace(table, columns=(*table.columns, column)),
    )


def _can_hold(own: Field, key: Field) -> bool:
    if own.column.is_text:
        return key.column.is_text or key.found.typed.is_number or key.column.base == "uuid"
    return own.column.base == key.column.base or (own.found.typed.is_number and key.found.typed.is_number)
