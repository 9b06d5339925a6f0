"""The scanned tables, with what their constraints ask of each column and whom their rows are about."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from deidsql.databases import catalog
from deidsql.macros.sql import INTEGERS
from deidsql.recognize.hints import meaning, singular, words_of
from deidsql.scan.entities import key_groups
from deidsql.scan.findings import SUBJECTS, ColumnFinding, TableFinding
from deidsql.text.languages.pack import word_set

_BITS = {"tinyint": 7, "smallint": 15, "int2": 15, "mediumint": 23, "int": 31, "int4": 31, "bigint": 63, "int8": 63}
_OF_A_PERSON = ("email", "phone", "address", "national_id", "card", "account", "ip", "birth_date")
_NAME_PARTS = frozenset({"first", "last", "given", "family", "surname", "forename", "fname", "lname"})
_MOST_JOINS = 3
_SMALL_NUMBER = 100_000
# A framework keeps the state of its migrations in these, and does not start without them.
_BOOKKEEPING = word_set(
    "schema_migrations ar_internal_metadata django_migrations django_content_type auth_permission django_site "
    "alembic_version flyway_schema_history databasechangelog databasechangeloglock efmigrationshistory knex_migrations "
    "knex_migrations_lock prisma_migrations sequelizemeta migrations doctrine_migration_versions goose_db_version"
)


class Field:
    """A column, or a value inside one, and what the draft makes of it."""

    def __init__(self, table: "Table", found: ColumnFinding, column: catalog.Column) -> None:
        self.table, self.found, self.column = table, found, column
        self.name, self.data_type = found.name, found.typed.data_type
        self.is_new = found.new or not table.finding.is_declared
        self.is_integer = self.data_type in INTEGERS or bool(re.fullmatch(r"decimal\(\d+,0\)", self.data_type))
        self.checks = [check for check in table.catalog.checks if self.name in check.columns]
        self.inner = [Field(table, one, _as_column(one)) for one in found.inner if not one.left_out]
        self.group: list[Field] = []  # the columns that foreign keys set equal to it: the parent first, and itself too
        self.guessed_parent: Field | None = None  # the key that its name points at, where no foreign key says so

        self.class_ = "secret"
        self.how = "shape"  # keep, key, date, text, inside, blank, or a kind of lookalike
        self.note = ""  # why the user should check it
        self.entity: str | None = None
        self.below: int | None = None
        self.only: tuple[str, ...] = ()  # if some values of a kept column name people: those that may stay
        self.prefix = ""  # a start that a CHECK demands

    def keep(self, why: str) -> None:
        self.class_, self.how, self.entity, self.note = "public", "keep", None, f"kept: {why}"

    @property
    def ends(self) -> list["Field"]:
        """The columns that must be treated as it is, itself among them."""
        return self.group or [self]

    @property
    def parts(self) -> list["Field"]:
        """If it is an id that points at several tables, the column for each."""
        return [one for one in self.table.fields.values() if one.found.part and one.found.part.whole == self.name]

    @property
    def values_column(self) -> "Field | None":
        """For a column such as `meta_key`, the column whose values it names, such as `meta_value`."""
        return next((one for one in self.table.fields.values() if one.found.under == self.name), None)

    @property
    def is_small(self) -> bool:
        """Whether it holds only small numbers. With no values to go by, only the type can tell."""
        largest = self.found.seen.largest
        return largest is not None and (largest if self.found.filled else self.capacity) < _SMALL_NUMBER

    @property
    def names_a_user(self) -> bool:
        """As `invited_by_id` and `author_id` do. Beside an `owner_type`, an `owner_id` may be a firm's."""
        words = [word for word in words_of(self.name) if singular(word) not in ("id", "ids")]
        if any(words_of(name) == (*words, "type") for name in self.table.fields):
            return False
        return bool(words) and (words[-1] == "by" or meaning(words[-1]) == "person")

    @property
    def capacity(self) -> int:
        """An integer's type holds the numbers below this."""
        if bits := _BITS.get(self.column.base):
            return int(2 ** (bits + self.column.unsigned))
        return min(int(10 ** (self.column.precision or 18)), 2**64)

    @property
    def is_unique(self) -> bool:
        """Whether different values must stay different."""
        return bool(self.group) or any(self.name in key for key in self.table.keys)

    @property
    def length(self) -> int | None:
        """The longest value that fits every end of its foreign keys, and that a unique index compares in full."""
        compared = [one.prefix for end in self.ends for one in end.table.catalog.uniques if end.name in one.columns]
        return min(filter(None, [*(end.column.length for end in self.ends), *compared]), default=None)


class Link(NamedTuple):
    """A foreign key, declared or guessed from the names."""

    columns: tuple[str, ...]
    parent: "Table"
    parent_columns: tuple[str, ...]


class Table:
    def __init__(self, finding: TableFinding) -> None:
        self.finding, self.id = finding, finding.table.id
        self.noun = singular((words_of(finding.table.name) or ("",))[-1])
        self.catalog = finding.catalog or _as_catalog(finding)
        self.fields = {one.name: Field(self, one, self.catalog.column(one.name)) for one in finding.drafted}
        self.links: list[Link] = []
        primary = self.catalog.primary_key
        self.key = self.fields.get(primary[0]) if len(primary) == 1 else None
        self.subject_key = primary[-1] if primary else None  # the column by which other tables refer to its person

    @cached_property
    def keys(self) -> list[tuple[str, ...]]:
        """The sets of columns that must differ between rows. A set that includes a unique column is cut down to it."""
        computed = {one.name: one.generated for one in self.catalog.columns if one.generated}

        def read_by(name: str) -> Iterator[str]:
            sql = computed.get(name)
            yield from (one for one in self.fields if re.search(rf"\b{re.escape(one)}\b", sql)) if sql else [name]

        sets = [*(unique.columns for unique in self.catalog.uniques), *self.catalog.exclusions]
        keys = [tuple(one for name in names for one in read_by(name)) for names in sets]
        alone = {one.columns[0] for one in self.catalog.uniques if len(one.columns) == 1 and one.plain}
        alone = {one.name for one in self.catalog.columns if one.counts_up or (one.name in alone and not one.nullable)}
        return [(next(one for one in key if one in alone),) if alone.intersection(key) else key for key in keys]

    @property
    def is_bookkeeping(self) -> bool:
        name = self.catalog.name.lower().replace("_", " ").strip()
        return name in _BOOKKEEPING and not self.is_personal

    def has(self, *classes: str) -> bool:
        return any(one.found.sure and one.found.class_ in classes for one in self.fields.values())

    @cached_property
    def _describes_people(self) -> bool:
        named = (one for one in self.fields.values() if one.found.class_ == "name")
        in_parts = any(_NAME_PARTS.intersection(words_of(one.name)) for one in named)
        return meaning(self.noun) == "person" or in_parts or self.has("birth_date")

    @cached_property
    def is_people(self) -> bool:
        """Whether a row is a person. An order that repeats its buyer's name is not."""
        owned = any(link.parent._describes_people for link in self.links if link.parent is not self)
        if meaning(self.noun) == "person":
            return True
        return not owned and (self._describes_people or self.has("email"))

    @cached_property
    def is_personal(self) -> bool:
        """Whether a row belongs to a person, however indirectly. If not, it is a list such as that of categories."""
        reached = [self]
        for table in reached:
            reached += {link.parent: None for link in table.links if link.parent not in reached}
        return bool(self.finding.subject) or any(one.is_people or one.has(*_OF_A_PERSON) for one in reached)

    @cached_property
    def subject(self) -> str | None:
        """The column that says whom a row is about."""
        if self.finding.is_declared and self.finding.subject:
            return self.finding.subject
        if self.is_people and self.key:
            return self.key.name
        to_people = [
            one for one in self.links if one.parent.is_people and one.parent_columns == (one.parent.subject_key,)
        ]
        to_people.sort(key=lambda one: (self._may_be_null(one), one.parent.noun not in SUBJECTS))
        if to_people:
            return to_people[0].columns[0]
        # An invoice is better reached through its order than by its IBAN.
        has_owner = any(one.parent.is_personal and one.parent is not self for one in self.links if self.finding.catalog)
        return self.finding.subject if self.finding.subject in self.fields and not has_owner else None

    @cached_property
    def way_to_subject(self) -> tuple[Link, ...]:
        """The joins that lead to a table with a subject, as from a shipment to its order. None multiplies rows."""
        ways: list[tuple[Link, ...]] = [()] * bool(self.finding.catalog and not self.subject)
        for way in ways:
            at = way[-1].parent if way else self
            if way and at.subject:
                return way
            for link in at.links if len(way) < _MOST_JOINS else ():
                unique = any(
                    set(one.columns) == set(link.parent_columns) and one.plain for one in link.parent.catalog.uniques
                )
                if unique and link.parent is not at and not at._may_be_null(link):
                    ways.append((*way, link))
        return ()

    def _may_be_null(self, link: Link) -> bool:
        return any(self.fields[name].column.nullable for name in link.columns)


def tables_of(findings: Sequence[TableFinding], entities: Mapping[tuple[str, str], str]) -> list[Table]:
    tables = {one.table.id: Table(one) for one in findings if one.drafted}
    for table in tables.values():
        for one in table.finding.table.references:
            parent = tables.get(f"{table.finding.table.source}.{one.to}")
            if parent and table.fields.keys() >= set(one.columns) and parent.fields.keys() >= set(one.to_columns):
                table.links.append(Link(one.columns, parent, one.to_columns))
    _guess_links(tables.values(), entities)
    for group in key_groups([table.finding for table in tables.values()]):
        ends = [tables[table].fields[name] for table, name in group if table in tables and name in tables[table].fields]
        for end in ends if len(ends) > 1 else ():
            end.group = ends
    return list(tables.values())


def _guess_links(tables: Collection[Table], entities: Mapping[tuple[str, str], str]) -> None:
    """An id with no foreign key points at the key that has its entity, or else at the users if it is named so."""

    def entity(field: Field) -> str | None:
        declared = (one.entity for one in field.table.finding.table.columns if one.name == field.name)
        return entities.get((field.table.id, field.name)) or next(declared, None)

    linked = {table.fields[name] for table in tables for link in table.links for name in link.columns}
    unlinked = [field for table in tables for field in table.fields.values() if field not in linked]
    keys = {entity(field): field for field in unlinked if field is field.table.key}
    users = [key for key in keys.values() if key.table.noun == "user"]
    for field in (one for one in unlinked if entity(one) and not one.parts):
        is_user = len(users) == 1 and field.names_a_user and field.is_new and not field.is_unique
        key = keys.get(entity(field), users[0] if is_user else None)
        if key and key is not field and key.is_integer == field.is_integer:
            field.guessed_parent = key
            field.table.links.append(Link((field.name,), key.table, (key.name,)))


def with_inner(tables: Iterable[Table]) -> list[Field]:
    """Each column, and after it the values inside it."""
    return [one for table in tables for field in table.fields.values() for one in (field, *field.inner)]


def _as_catalog(finding: TableFinding) -> catalog.Table:
    """A file has no constraints, so its key is a guess."""
    uniques = (catalog.Unique((finding.key.name,), primary=True),) if finding.key else ()
    return catalog.Table("", finding.table.name, tuple(map(_as_column, finding.drafted)), uniques)


def _as_column(found: ColumnFinding) -> catalog.Column:
    kind = found.typed.data_type
    return catalog.Column(found.name, kind, "text" if kind == "string" else kind.partition("(")[0])
