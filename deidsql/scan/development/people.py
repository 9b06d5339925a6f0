"""Finds the columns from which each made-up value is derived, so that a row's name, login and email agree."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from deidsql.recognize.hints import singular, words_of
from deidsql.scan.development.schema import Field, Table, with_inner
from deidsql.text.languages.pack import word_set

_OF_A_PERSON = ("first_name", "last_name", "name", "email", "user_name")
# A column's other words say whose value it is: `billing` in `billing_first_name`.
_PARTS = word_set(
    "name first last given family forename surname fname lname full display user username login email mail e address "
    "city town zip postal post code postcode zipcode"
)


def shared_emails(tables: Iterable[Table]) -> set[Field]:
    """Email columns that share addresses with another. Their fakes must match, so they cannot follow a row's names."""
    emails = [one for one in with_inner(tables) if one.how == "email"]
    return {one for one in emails if one.group or any(one.found.codes & o.found.codes for o in emails if o is not one)}


def in_any_case(shared: Collection[Field]) -> set[Field]:
    """The emails to put in lower case first, since the database takes `Ada@x.org` and `ada@x.org` for equal."""
    columns = {one for one in shared if one.name in one.table.fields}
    is_mixed = any(value != value.lower() for one in columns for value in one.found.seen.values)
    must_differ = any(not one.is_new or (one.is_unique and not one.column.ignores_case) for one in columns)
    return columns if is_mixed and any(one.column.ignores_case for one in columns) and not must_differ else set()


def picked_by(table: Table, shared: Collection[Field]) -> dict[str, list[str]]:
    """For each column, those that choose its fake. Names choose the email, but a shared email chooses the names."""
    owners: dict[tuple[str, ...], dict[str, Field]] = defaultdict(dict)
    for field in (one for one in table.fields.values() if "[]" not in one.name):
        role = "postcode" if field.class_ == "postal_code" else field.how
        whose = tuple(word for word in words_of(field.name) if word not in _PARTS and singular(word) != table.noun)
        owners[whose].setdefault(role, field)
    found: dict[str, list[str]] = {}
    for own in owners.values():
        if "city" in own and "postcode" in own:
            found[own["city"].name] = [own["postcode"].name]
        seed = [own[one].name for one in ("first_name", "last_name") if one in own]
        if "name" in own and len(seed) < 2:
            seed = [own["name"].name]
        if own.get("email") in shared:
            seed = [own["email"].name]
        found |= {own[one].name: seed for one in _OF_A_PERSON if one in own}
    return {name: by for name, by in found.items() if by and by != [name] and not table.fields[name].group}
