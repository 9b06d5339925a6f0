"""Whether a column's name so clearly says "identifier" that a class which stores it as it is must be a mistake.

`scan` suggests a protecting class on one good sign. This check stops a compile, so it asks for more.
"""

from deidsql.project.classes import IDENTIFIERS
from deidsql.project.records import SourceTable
from deidsql.recognize.hints import FILLERS, hint_of, meaning, meanings_of, singular, words_of
from deidsql.recognize.word_lists import COLUMN_NAMES
from deidsql.text.languages.pack import word_set

# An order's number, a product's page or a calendar's day may well be public, and only the user knows.
NEVER_AS_IS = IDENTIFIERS - {"id", "url"} | {"address", "secret"}
# Classes of values that a shop or a hospital has too.
_OF_PREMISES = ("address", "phone", "email", "postal_code", "location")
PREMISES = word_set(COLUMN_NAMES["premises"])
_AMBIGUOUS = word_set(COLUMN_NAMES["ambiguous"])
_PERSONAL = word_set(COLUMN_NAMES["personal"])
_ENDINGS = word_set(COLUMN_NAMES["endings"])
_MAY_BE_FIRMS = word_set(COLUMN_NAMES["may_be_firms"])
_NAME_PARTS = word_set("first last middle given family maiden surname forename nickname fname lname")
_NO_NUMBERS = ("name", "email", "address")


def class_by_name(name: str, data_type: str, declared: str, table: SourceTable) -> str | None:
    """The class that the name asks for, where `declared` would store the values as they are."""
    hint, words = hint_of(name), words_of(name)
    last = next((word for word in reversed(words) if word not in FILLERS), "")
    if hint is None or not must_protect(hint, name, declared, table) or data_type == "boolean":
        return None
    # A number called `emails` or `phones` counts them.
    if data_type != "string" and "<" not in data_type and (hint in _NO_NUMBERS or singular(last) != last):
        return None
    if hint == "name":
        return hint if _names_a_person(words, last, table) else None
    # `passport_required` and `city_size` are about an identifier, `notify_by_email` a choice, and `zip3` coarse.
    end = next((n for n in range(1, len(words)) if hint_of("_".join(words[:n])) == hint), len(words))
    about = any(word not in FILLERS | _ENDINGS and meaning(word) != hint for word in words[end:])
    if about or "by" in words or (hint == "postal_code" and name[-1] in "1234"):
        return None
    # `license_number`, `drivers_license` and the `mobile` of a customer leave no doubt.
    telling = [word for word in words if meaning(word) == hint]
    settled = words[-1] in ("number", "no", "num", "nr") or words[0] == "e"
    settled |= hint in ("phone", "national_id") and words[-1] in telling and _describes_people(table)
    doubtful = len(telling) == 1 and singular(telling[0]) in _AMBIGUOUS
    return None if doubtful and not settled else hint


def is_personal_name(name: str) -> bool:
    """Whether a column of names holds people's, even in a table of orders or events: `last_name`, `customer_name`."""
    own = words_of(name.rpartition(".")[2])
    return any(word in _NAME_PARTS or meaning(word) == "person" for word in own if word not in _MAY_BE_FIRMS)


def must_protect(class_: str, name: str, declared: str, table: SourceTable) -> bool:
    """Whether such values, in this column of this table, are a person's identifiers."""
    if class_ in (*_OF_PREMISES, "ip") and _is_of_premises(name, table):
        return False
    if class_ in ("postal_code", "location"):
        return declared != "quasi" and _has_people(table)  # as `quasi`, k guards them
    return class_ in NEVER_AS_IS or class_ == "birth_date"


def _names_a_person(words: tuple[str, ...], last: str, table: SourceTable) -> bool:
    before = words[-2] if len(words) > 1 else None
    if last in ("first", "last", "middle"):
        return len(words) == 1 and _describes_people(table)
    if last != "name":
        return last not in _AMBIGUOUS  # `surname`, `fname`
    if before in (None, "full", "family"):
        likely = before is not None or any(hint_of(column.name) == "email" for column in table.columns)
        return _describes_people(table) or (likely and not _is_of_things(table))
    return before in _PERSONAL or (meaning(str(before)) == "person" and before not in _MAY_BE_FIRMS)


def _is_of_premises(name: str, table: SourceTable) -> bool:
    own = _singular(name)
    if "person" in {meaning(word) for word in own - _MAY_BE_FIRMS}:
        return False
    return bool(own & PREMISES) or (_is_of_things(table) and not _has_people(table))


def _is_of_things(table: SourceTable) -> bool:
    last = words_of(table.name)[-1:]
    return "person" not in map(meaning, last) and (
        "thing" in meanings_of(table.name) or bool(_singular(table.name) & (PREMISES | {"location"}))
    )


def _describes_people(table: SourceTable) -> bool:
    """Whether a row is a person, and not something of theirs, as an order or an event is."""
    last = set(words_of(table.name)[-1:]) - {f"{word}s" for word in _MAY_BE_FIRMS - {"client"}}
    personal = any(hint_of(column.name) in ("birth_date", "national_id", "age") for column in table.columns)
    return "person" in map(meaning, last) or (personal and not _is_of_things(table))


def _has_people(table: SourceTable) -> bool:
    """Whether a row belongs to a person."""
    keys = (column.name for column in table.columns if hint_of(column.name) in ("id", "person"))
    owned = any(meaning(word) == "person" for name in keys for word in _singular(name) - _MAY_BE_FIRMS)
    return table.subject is not None or owned or _describes_people(table)


def _singular(name: str) -> set[str]:
    return set(map(singular, words_of(name)))
