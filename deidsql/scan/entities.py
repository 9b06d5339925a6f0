"""Drafts an entity for each id: one for a table's key and the columns that point at it, and their own for the rest."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from deidsql.project.records import DEFAULT_ENTITY, SourceTable
from deidsql.recognize.hints import is_generic, meaning, singular, words_of
from deidsql.scan.findings import TableFinding
from deidsql.text.languages.pack import word_set

_KEY_WORDS = word_set("id key uuid uid guid no num number nr code pk fk sk ref")
_TABLE_WORDS = word_set("raw stg src dim fct fact tbl table export extract data all entity")
# Ids of these names mean something else in each table.
_DIFFER_BY_TABLE = word_set("external internal legacy source old new row record serial reference hash")
# Ids of these names point at another row of their own table.
_OWN_TABLE = word_set("parent previous next original referrer referred inviter")
_SAME_PEOPLE = (
    word_set("customer client user buyer member subscriber shopper"),
    word_set("employee emp staff rep manager supervisor report"),
)
_Column = tuple[str, str]  # its table's id, and its name


class _Id(NamedTuple):
    table: str
    column: str
    stem: str  # what it is the id of, by its name: `customer` for `customer_id`
    is_key: bool  # of its table
    codes: frozenset[int] = frozenset()
    declared: str | None = None
    aliases: tuple[str, ...] = ()  # other stems for a key: `post` for that of `wp_posts`


def draft_entities(findings: Sequence[TableFinding], declared: Iterable[SourceTable]) -> dict[_Column, str]:
    """A new id takes the entity of a declared id of the same thing, so that the two join."""
    declared = list(declared)
    prefixes = _prefixes([*declared, *(finding.table for finding in findings)])
    counters = {(one.table.id, name) for one in findings if (name := _counter(one))}
    ids = [
        _id(table, column.name, prefixes, counters)._replace(declared=column.entity or DEFAULT_ENTITY)
        for table in declared
        for column in table.columns
        if column.class_ == "id"
    ]
    for finding in findings:
        for column in (column for column in finding.to_declare if column.class_ == "id"):
            has_key = any(one.is_key and one.table == finding.table.id for one in ids)
            ids.append(_id(finding.table, column.name, prefixes, counters, has_key)._replace(codes=column.codes))
    keys = [one for one in ids if one.is_key]
    stems = {one: _pointed_at(one, keys) for one in ids}
    # UUIDs and other long codes never meet by chance, so the columns that share them are one, whatever their names.
    coded, owned = [one for one in ids if one.codes], {key.stem for key in keys}
    for at, one in enumerate(coded):
        for other in coded[:at]:
            if stems[one] != stems[other] and 2 * len(one.codes & other.codes) > min(len(one.codes), len(other.codes)):
                kept, dropped = sorted((stems[other], stems[one]), key=lambda stem: stem not in owned)
                stems = {each: kept if stem == dropped else stem for each, stem in stems.items()}
    known = {stems[one]: one.declared for one in sorted(ids, key=lambda one: one.is_key) if one.declared}
    entities = {(one.table, one.column): one.declared or known.get(stems[one]) or stems[one] for one in ids}
    settled = {(one.table, one.column) for one in ids if one.declared}
    # The ends of a foreign key share an entity, whatever their names: a declared one, or else the parent's.
    for group in key_groups(findings):
        if members := sorted((one for one in group if one in entities), key=lambda one: one not in settled):
            entities |= dict.fromkeys(members, entities[members[0]])
    return {one: entity for one, entity in entities.items() if one not in settled}


def key_groups(findings: Sequence[TableFinding]) -> list[list[_Column]]:
    """The columns that foreign keys set equal. Each group starts with a column that points at no other."""
    groups: dict[_Column, list[_Column]] = {}
    children = set()
    for table in (finding.table for finding in findings):
        for reference in table.references:
            for ours, theirs in zip(reference.columns, reference.to_columns, strict=True):
                child, parent = (table.id, ours), (f"{table.source}.{reference.to}", theirs)
                children |= {child} - {parent}
                group = list(dict.fromkeys([*groups.get(parent, [parent]), *groups.get(child, [child])]))
                groups |= dict.fromkeys(group, group)
    return [sorted(group, key=children.__contains__) for first, group in groups.items() if first == group[0]]


def _prefixes(tables: Sequence[SourceTable]) -> set[str]:
    """First words that tables share and that name no table: `wp` in `wp_posts`, but not `order` in `order_items`."""
    stems = {_stem(words_of(table.name)) for table in tables}
    starts = Counter(stem.partition("_")[0] for stem in stems)
    return {start for start, number in starts.items() if number > 1 and start not in stems}


def _counter(finding: TableFinding) -> str | None:
    """A primary key that the database counts up is its table's own, whatever its name."""
    key = finding.catalog.primary_key if finding.catalog else ()
    return key[0] if finding.catalog and len(key) == 1 and finding.catalog.column(key[0]).counts_up else None


def _id(table: SourceTable, column: str, prefixes: set[str], counters: set[_Column], has_key: bool = False) -> _Id:
    """If the table has a key already, a bare `uuid` beside that gets an entity of its own."""
    own = _stem(word for word in words_of(table.name) if word not in _TABLE_WORDS) or table.name
    stem = _stem(word for word in words_of(column) if word not in _KEY_WORDS)
    if is_generic(column) or stem in _DIFFER_BY_TABLE or (not stem and has_key):
        stem = "_".join([own, *re.findall("[a-z0-9]+", column.lower())])
    start, _, short = own.partition("_")
    short = short if start in prefixes else ""
    if (table.id, column) in counters or stem in ("", own, short):
        return _Id(table.id, column, own, True, aliases=tuple(filter(None, (short, stem))))
    return _Id(table.id, column, stem, False)


def _stem(words: Iterable[str]) -> str:
    return "_".join(singular(word) for word in words if word.isascii() and word.isalpha())


def _named_by(one: _Id, keys: Sequence[_Id]) -> set[str]:
    """The stems of the keys that its name ends in: the longest match, and then the table named most like its own."""
    ranks = {
        (len(name), name == key.stem, len({*words_of(one.table)} & {*words_of(key.table)}), key.stem)
        for key in keys
        for name in (key.stem, *key.aliases)
        # A long name may be run together with the word before it.
        if f"_{one.stem}".endswith("_" * (len(name) < 7) + name)
    }
    return {rank[-1] for rank in ranks if rank[:-1] == max(ranks)[:-1]}


def _pointed_at(one: _Id, keys: Sequence[_Id]) -> str:
    """`billing_customer_id` points at customers, and `parent_id` at its own table."""
    if one.is_key:
        return one.stem
    if len(named := _named_by(one, keys)) == 1:
        return named.pop()
    if own := next((key.stem for key in keys if key.table == one.table), None):
        words = set(one.stem.split("_")) - set(own.split("_"))
        of_people = meaning(own.rpartition("_")[2]) == "person"
        if words and words - {"by"} <= _OWN_TABLE and of_people != (words == {"parent"}):
            return own
    role = one.stem.removesuffix("_to").rpartition("_")[2]  # `manager`, or the `report` of `reports_to`
    for people in _SAME_PEOPLE:
        if role in people and len(tables := {key.stem for key in keys if key.stem in people}) == 1:
            return tables.pop()
    return one.stem
