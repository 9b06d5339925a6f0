"""Find people in a table by what it stores for them, and give its rows without them."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from deidsql.compiler.copies import Link
from deidsql.compiler.plan import HIDDEN
from deidsql.engine.columns import any_of, named
from deidsql.engine.nested import FOUND, changed, is_nested, picked, text_of, texts_in, without
from deidsql.lifecycle.erase_people import People, collected, is_among
from deidsql.lifecycle.reach import Roles, Search
from deidsql.macros.builtin.keyed import pseudonymize
from deidsql.macros.values import CASELESS
from deidsql.project.sources.subjects import EVERYWHERE, kind_by_name
from deidsql.results import count
from deidsql.safety.foreign_keys import dangling
from deidsql.sources.erased_children import columns_to_blank, marked_children
from deidsql.storage.codes import Coding
from deidsql.storage.provenance.origins import ColumnOrigins

_PSEUDONYM = re.compile("[0-9a-f]{32}")
_THEIRS, _MENTIONED = f"{HIDDEN}theirs", f"{HIDDEN}mentioned"


@dataclass(frozen=True)
class Cleared:
    """A table's rows, with each mention blanked and each row of theirs marked."""

    stored: T.StructType
    marked: DataFrame
    complete: bool = True
    about: Sequence[T.StructField] = ()  # the columns by which their rows were found

    @property
    def kept(self) -> DataFrame:
        rows = self.marked.where(~F.col(_THEIRS))
        return rows.select(*(named(one.name).alias(one.name, metadata=one.metadata) for one in self.stored))

    @cached_property
    def counts(self) -> tuple[int, int, int]:
        """The rows that stay, their rows, and others' rows that mention them."""
        theirs = F.col(_THEIRS)
        tests = (~theirs, theirs, F.col(_MENTIONED) & ~theirs)
        kept, removed, mentions = self.marked.agg(*map(F.count_if, tests)).collect()[0]
        return kept, removed, mentions

    def tokens(self) -> frozenset[str]:
        """All that their rows hold of the vault."""
        entries = vault_entries(self.stored)
        if entries is None:
            return frozenset()
        return collected(self.marked.where(F.col(_THEIRS)).select(F.explode(entries).alias("entry")), F.col("entry"))


def clear(people: People, rows: DataFrame, search: Search) -> Cleared:
    fields = {one.name.lower(): one for one in rows.schema}
    about, mentions, texts = (
        [fields[name.lower()] for name in names] for names in (search.about, search.mentions, search.texts)
    )
    codes = {one.name: people.codes(Coding.stored(one)) for one in about + mentions}
    for one in texts:
        coding = Coding.stored(one)
        codes[one.name] = people.codes(Coding(pseudonymize.name, scope=coding.scope, key_id=coding.key_id))

    theirs = any_of(_holds(one, codes[one.name] or frozenset()) for one in about)
    marked = rows.withColumns({_THEIRS: theirs, _MENTIONED: F.lit(False)})
    for one in [*texts, *(one for one in mentions if one not in texts)]:
        found = _in_text if one in texts else _in_cell
        marked = marked.withColumn(FOUND, found(one, codes[one.name] or frozenset()))
        blanked = changed(named(one.name), one.dataType, _overwritten if one in texts else without(F.col(FOUND)))
        marked = marked.withColumns({one.name: blanked, _MENTIONED: F.col(_MENTIONED) | (F.size(FOUND) > 0)})
    return Cleared(rows.schema, marked, search.complete and None not in codes.values(), about)


def clear_dangling(link: Link, child: DataFrame, parent: DataFrame) -> Cleared | None:
    """For the rows that refer to one which the parent has lost. None if there are none."""
    keys = dangling(link, child, parent).select(*map(named, link.columns)).distinct()
    if keys.isEmpty():
        return None
    blank, found = columns_to_blank(link), F.col(FOUND)
    rows = marked_children(link, child, keys, blank)
    return Cleared(child.schema, rows.withColumns({_THEIRS: found & F.lit(not blank), _MENTIONED: found}))


def _count_matches(people: People, rows: DataFrame, names: Collection[str]) -> dict[str, int]:
    """For those of the named columns that hold a code of theirs, in how many rows."""
    fields = [one for one in rows.schema if one.name in names]
    tests = {one.name: _holds(one, codes) for one in fields if (codes := people.codes(Coding.stored(one)))}
    if not tests:
        return {}
    flags = rows.select(*(test.alias(f"c{position}") for position, test in enumerate(tests.values())))
    counts = flags.agg(*map(F.count_if, flags.columns)).collect()[0]
    return {name: number for name, number in zip(tests, counts, strict=True) if number}


def vault_entries(stored: T.StructType) -> Column | None:
    """The rows of the vault that a row's tokens stand for, as an array. None if it has no tokens."""

    def entries(field: T.StructField, space: str) -> Column:
        return F.transform(texts_in(named(field.name), field.dataType), lambda token: entry(F.lit(space), token))

    found = [entries(one, space) for one in stored if (space := Coding.stored(one).vault_space)]
    return F.concat(*found) if found else None


def entry(space: Column, token: Column) -> Column:
    """Names a row of the vault: in another space, the same fake is another's."""
    return F.concat(space, F.lit(":"), token)


def _holds(field: T.StructField, codes: frozenset[str]) -> Column:
    if is_nested(field.dataType):
        return F.size(_in_cell(field, codes)) > 0
    return is_among(text_of(named(field.name), field.dataType), codes)


def _in_cell(field: T.StructField, codes: frozenset[str]) -> Column:
    return picked(texts_in(named(field.name), field.dataType), lambda texts: [one for one in texts if one in codes])


def _in_text(field: T.StructField, codes: frozenset[str]) -> Column:
    def pick(texts: list[str]) -> list[str]:
        return [found for text in texts for found in _PSEUDONYM.findall(text) if found in codes]

    return picked(texts_in(named(field.name), field.dataType), pick)


def _overwritten(value: Column, kind: T.DataType) -> Column:
    if not isinstance(kind, T.StringType):
        return value
    return F.aggregate(FOUND, value, lambda text, pseudonym: F.replace(text, pseudonym, F.lit("ERASED")))


@dataclass(frozen=True)
class Match:
    column: str
    rows: int
    is_sure: bool  # an email or an entity's id means one person; in the default space, customer 2 may be employee 2
    origins: tuple[str, ...]  # the source columns that the erasure does not go by

    @property
    def advice(self) -> str:
        found = f"it holds their code in {count(self.rows, 'row')}"
        if self.is_sure or not self.origins:
            return f"{found}; rebuild or delete the table"
        options = " ".join(f"--subject {origin}" for origin in self.origins)
        return f"{found}, and was not changed; if that is them, add {options}; if not, give it an `entity` of its own"


def other_matches(people: People, rows: DataFrame, made: Mapping[str, ColumnOrigins], roles: Roles) -> list[Match]:
    """`made` may lack columns, or be empty, where the table does not say what it was made from."""
    sources = people.project.sources.values()
    declared = {(table.id, column.name.lower()): (table, column) for table in sources for column in table.columns}
    names = {kind_by_name(table, column) for table, column in people.columns}
    suspects = {}
    for field in rows.schema:
        coding, origins = Coding.stored(field), made[field.name].origins if field.name in made else ()
        others = [declared[one] for one in origins if one in declared and one not in roles]
        # `orders.customer_id` may only lack the entity that `customers.id` has.
        is_namesake = coding.entity is None and any(kind_by_name(*one) in names for one in others)
        is_other_class = coding.class_ in EVERYWHERE | CASELESS and coding.class_ not in people.classes
        was_searched = bool(origins) and all(one in roles for one in origins)
        if coding.call and (coding.entity in people.entities or is_namesake) and not is_other_class | was_searched:
            is_sure = coding.entity is not None or coding.class_ in EVERYWHERE
            suspects[field.name] = is_sure, tuple(f"{table.id}.{column.name}" for table, column in others)
    return [Match(name, number, *suspects[name]) for name, number in _count_matches(people, rows, suspects).items()]


def advice(table: str, matches: Sequence[Match]) -> dict[str, str]:
    return {f"{table}.{match.column}": match.advice for match in matches}
