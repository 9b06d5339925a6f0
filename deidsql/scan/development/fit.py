"""Has the database try made-up values against each column's type and CHECKs, and finds others where they fail."""

import re
import secrets
from collections.abc import Iterator

from deidsql.databases.questions import Database
from deidsql.scan.development.schema import Field
from deidsql.udfs.alike.keys import KeyCoder
from deidsql.udfs.alike.kinds import KINDS, UNIQUE_KINDS
from deidsql.udfs.alike.values import Lookalikes

_TRIED = 100
# A scan needs no key of the project's. It tries several, since under one a column's only value may fit by chance.
_KEYS = [secrets.token_bytes(32) for _ in range(4)]
_PLAIN_TYPES = re.compile(r".*(char|text)|uuid|inet\d?|cidr|numeric|decimal|float\d?|double|.*int\d?")


def fit(field: Field, database: Database) -> None:
    checked = any(len(check.columns) == 1 for end in field.ends for check in end.checks)
    if field.how not in (*KINDS, "key", "text") or field.data_type == "binary" or field is not field.ends[0]:
        return
    if not checked and _PLAIN_TYPES.fullmatch(field.column.base):
        return
    if not (values := field.found.seen.values[:_TRIED]):
        field.note = "hidden: it has no values, so none could be tried against its type and CHECKs"
        return
    for how, prefix in _choices(field):
        made = [prefix + _made(field, how, value.removeprefix(prefix), key) for value in values for key in _KEYS]
        if all(database.accepts(end.table.catalog, end.column, made) for end in field.ends):
            for end in field.ends:
                end.how, end.prefix = how, prefix
            return
    may_be_empty = field.data_type == "string" and not field.is_unique
    may_be_empty = may_be_empty and database.accepts(field.table.catalog, field.column, [""])
    if (field.column.nullable and not field.group) or may_be_empty:
        field.how, field.note = "blank", "hidden: emptied, since no made-up value fits it"
    else:
        field.note = "hidden: but no made-up value fits its type or CHECK, so edit this before you load"


def _choices(field: Field) -> Iterator[tuple[str, str]]:
    """Treatments, the most believable first, each with a prefix that stays, such as `INV-`."""
    yield "shape" if field.how == "text" else field.how, ""
    if field.data_type != "string":
        yield from [] if field.is_unique else [("number", "")]
        return
    plain = "key" if field.is_unique else "shape"
    yield plain, ""
    # Only what the CHECK itself spells out is written into the model.
    spelled = " ".join(check.sql for end in field.ends for check in end.checks).replace("\\", "")
    values = field.found.seen.values
    starts = (values[0][:end] for end in range(len(values[0]), 0, -1))
    shared = (start for start in starts if all(value.startswith(start) for value in values))
    if start := next((one for one in shared if re.search(f"['^(]{re.escape(one)}", spelled)), None):
        yield plain, start


def _made(field: Field, how: str, value: str, key: bytes) -> str:
    if how != "key":
        unique = field.is_unique and how in UNIQUE_KINDS
        return Lookalikes(key).make(how, value, unique=unique, length=field.length or 0)
    if field.is_integer:
        return str(secrets.randbelow((field.below or min(field.capacity, 2**31)) - 1) + 1)
    return KeyCoder(key, None).text(value)
