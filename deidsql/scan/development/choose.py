"""Chooses each column's class and treatment. What cannot be classed is kept if it is small, and else hidden."""

import re
from collections.abc import Collection
from dataclasses import replace

from deidsql.project.classes import NEEDS_MACRO, STORED_AS_IS
from deidsql.recognize.by_name import class_by_name, is_personal_name
from deidsql.recognize.by_values import classes_by_values
from deidsql.recognize.hints import hint_of, is_known_word, meaning, singular, words_of
from deidsql.scan.classes.profile import INSTITUTIONS
from deidsql.scan.development.schema import Field
from deidsql.scan.names import looks_like_data
from deidsql.text.faker_lists import everyday_words
from deidsql.text.languages.pack import word_set

_FEW, _SHORT_LIST = 12, 50  # values
_LONGEST_LABEL = 60
_SHORTEST_SENTENCE = 4  # words
_MOST_SCRUBBED = 10_000  # texts of one column: finding names in so many takes about a quarter of a minute
_TOKEN = re.compile(r"\b(?=[a-zA-Z]*\d)(?=\d*[a-zA-Z])[a-zA-Z\d]{16}")
_HARMLESS_TYPES = word_set("bool boolean enum set bit varbit time timetz interval year money")
_SETTING = re.compile(r"[a-z_][\w./:-]*|[A-Z][A-Z\d_.]+", re.ASCII)
_DIGITS = re.compile(r"[\da-f]+")
_WORD = re.compile("[a-z_]{1,20}")
_MOST_PARTS = 40
_SWITCHES = word_set("yes no true false on off enabled disabled")
_FIRMS = word_set("company organization organisation employer firm business tenant supplier vendor merchant")
_LABELS = word_set("name title label slug code key")
_LOGINS = word_set("username login handle nickname nick")
_NAME_KINDS = {
    "first_name": word_set("first given forename fname middle nickname nick"),
    "last_name": word_set("last family surname lname maiden"),
}
_BY_CLASS = {
    **dict.fromkeys(("national_id", "card", "account", "postal_code", "id"), "key"),
    "email": "email",
    "phone": "phone",
    "ip": "ip",
    "url": "url",
    "address": "street",
    "secret": "shape",
}
_Choice = tuple[str, str, str]  # a class, a treatment, and why the user should check them


def choose(field: Field, identifiers: Collection[int]) -> None:
    """`identifiers` are the hashes of the names, logins, emails and phones that the sample holds anywhere."""
    if field.found.under:
        keys = _plain_keys(field.table.fields[field.found.under], identifiers)
        starts = tuple(f"{field.name}.{key.lower()}{end}" for key in keys for end in ".[")
        field.inner = [one for one in field.inner if f"{one.name}.".startswith(starts)]
        field.found = field.found if keys else replace(field.found, under=None)
    # A field's name is written into the model, and stays in the copy.
    field.inner = [one for one in field.inner if not _names_someone(one.name.removeprefix(field.name), identifiers)]
    for inner in field.inner:
        choose(inner, identifiers)
        if field.found.under and not field.table.is_personal and inner.how != "keep":
            inner.note = inner.note or "hidden: a setting"
    if keys := _plain_keys(field, identifiers):
        field.only = tuple(keys) if len(keys) < field.found.distinct else ()
        field.class_, field.how, field.note = "public", "keep", "kept: the keys of the values beside it"
    else:
        field.class_, field.how, field.note = _by_type(field) or _by_class(field, identifiers)


def _plain_keys(field: Field, identifiers: Collection[int]) -> list[str]:
    """The values of a column such as `meta_key` that are a program's own words. Empty if most are data instead."""
    found, table = field.found, field.table
    if not field.values_column or field.group or found.declared not in (None, "public") or table.is_people:
        return []
    if (found.sure and found.class_ not in ("id", "name", "text", *STORED_AS_IS)) or found.seen.names >= 0.3:
        return []
    repeats = 2 * found.distinct <= found.filled
    if table.is_personal and not repeats and found.distinct > _FEW:
        return []

    def is_plain(key: str) -> bool:
        # Where each key stands once, as in a cache, a number in it may be somebody's id.
        is_data = (
            looks_like_data(key) or _TOKEN.search(key.replace("_", " ")) or (not repeats and re.search(r"\d", key))
        )
        return bool(_SETTING.fullmatch(key)) and not is_data and not _names_someone(key, identifiers)

    plain = sorted(filter(is_plain, found.seen.values))
    return plain if 4 * len(plain) > len(found.seen.values) else []


def _names_someone(text: str, identifiers: Collection[int]) -> bool:
    """Whether a part of it is somebody's login or name, as in `last_seen_jsmith`."""
    parts = re.split(r"([_:/|.\s\[\]-])", text.lower())[:_MOST_PARTS]
    runs = ("".join(parts[start : end + 1]) for start in range(0, len(parts), 2) for end in range(start, len(parts), 2))
    return any(hash(run) in identifiers and not is_known_word(run) and run not in everyday_words("en") for run in runs)


def _by_type(field: Field) -> _Choice | None:
    found, column = field.found, field.column
    if found.declared in STORED_AS_IS:
        return str(found.declared), "keep", ""
    if field.table.is_bookkeeping and not found.declared:
        return _kept(field, "public", "a framework's own table")
    of_dates = re.match("ts|date", column.type) or any(re.search(r"\d{4}-\d\d-\d\d", one) for one in found.seen.values)
    if column.base in _HARMLESS_TYPES or (column.base == "range" and not of_dates):
        return _kept(field, found.class_ if found.sure else None)
    if found.under:
        return "text", "inside", ""
    if field.data_type.startswith("array") and len(field.inner) == 1 and field.inner[0].how == "keep":
        return field.inner[0].class_, "keep", field.inner[0].note
    if field.data_type.startswith(("binary", "map", "struct")) or "binary" in field.data_type:
        if field.data_type == "binary" and (field.is_unique or 0 < (column.length or 0) <= 64):
            return "secret", "key", ""  # `scrub` would read an id as a text, which bytes need not be
        return "secret", "blank", "hidden: bytes" if field.data_type == "binary" else "hidden: a map"
    if field.data_type.startswith("array") or (found.evidence == ("JSON",) and not column.is_array):
        only = field.inner[0].class_ if column.is_array and len(field.inner) == 1 else "text"
        return only, "inside", ""
    if column.is_array:  # of several dimensions, so it comes as one text
        is_small = bool(field.inner) and all(one.how == "keep" or not one.found.filled for one in field.inner)
        return ("public", "keep", "kept: small numbers") if is_small else ("secret", "blank", "hidden: an array")
    if found.coding and any(answer.class_ in NEEDS_MACRO for answer in found.coding.answers):
        how = "number" if found.typed.is_number else "shape"
        return "secret", how, "hidden: under some codes of another column it holds identifiers"
    if found.typed.doubt:
        return "secret", "shape", "hidden: its values can be read in two ways"
    if found.typed.is_temporal or column.base in ("range", "date", "datetime", "timestamp", "timestamptz"):
        return "birth_date" if found.class_ == "birth_date" else "date", "date", ""
    return ("ip", "ip", "") if column.base in ("inet", "cidr", "inet4", "inet6") else None


def _by_class(field: Field, identifiers: Collection[int]) -> _Choice:
    found, table = field.found, field.table
    class_, sure, words = found.declared or found.class_, bool(found.declared) or found.sure, words_of(field.name)
    if class_ not in NEEDS_MACRO or not sure:  # `compile` would refuse to store these as they are
        named = class_by_name(field.name, field.data_type, class_ or "public", table.finding.table)
        class_, sure = named or class_, sure or bool(named)
    if found.typed.is_number or field.column.base in ("numeric", "decimal"):
        return _number(field, class_, sure)
    harmless = _is_harmless(field, identifiers)
    of_institutions = class_ == "location" and any(INSTITUTIONS in one for one in found.evidence)
    if of_institutions or (_names_a_firm(field) and class_ in ("name", "text", None, *STORED_AS_IS)):
        return "name", "company", ""
    if class_ == "name" and found.seen.values and all(map(_DIGITS.fullmatch, found.seen.values)):
        return "secret", "shape", ""  # such as a card's `last4`
    if class_ == "name" and _names_people(field):
        kinds = (kind for kind, own in _NAME_KINDS.items() if own.intersection(words))
        like_logins = bool(found.seen.values) and all(one.islower() and " " not in one for one in found.seen.values)
        kind = "user_name" if is_login(field) else next(kinds, "user_name" if like_logins else "name")
        return "name", kind, "" if sure else "hidden: perhaps names"
    if class_ == "id" and is_login(field):
        return "name", "user_name", ""
    if harmless and not found.declared and (why := _why_kept(field, class_, sure)) is not None:
        return _kept(field, class_, why)
    note = "" if sure and class_ in NEEDS_MACRO - {"name"} else "hidden: nothing tells that it is harmless"
    if class_ in ("date", "birth_date"):
        return str(class_), "date", note
    if class_ == "location":
        is_town = not any(re.search(r"\d\.\d", value) for value in found.seen.values)
        return class_, "city" if is_town else "degrees" if found.seen.largest else "shape", note
    if class_ == "url" and not all("://" in value for value in found.seen.values):
        return class_, "shape", note
    if class_ in _BY_CLASS:
        return str(class_), _BY_CLASS[str(class_)], note
    worded = sum(" " in value for value in found.seen.values) > len(found.seen.values) / 2
    if (class_ == "text" and sure and (worded or not found.filled)) or (worded and class_ in (*STORED_AS_IS, "name")):
        return _text(field)
    return "secret", "words" if worded else "shape", "hidden: nothing tells that it is harmless"


def _kept(field: Field, class_: str | None, why: str = "") -> _Choice:
    class_ = class_ if class_ in STORED_AS_IS and field.table.is_personal else "public"
    personal = "it is personal, but names nobody" * (class_ != "public")
    return class_, "keep", f"kept: {why or personal}" if why or personal else ""


def _number(field: Field, class_: str | None, sure: bool) -> _Choice:
    largest, is_small = field.found.seen.largest, field.is_small
    counts_lines = words_of(field.name)[-1:] in (("no",), ("number",), ("num",), ("nr",)) and (largest or 0) < 1000
    if class_ == "id" and counts_lines and field.name in field.table.catalog.primary_key[1:]:
        return _kept(field, "public", "it numbers the parts of a key")
    if class_ in STORED_AS_IS and sure:
        return _kept(field, class_)
    is_summed = any(len(check.columns) > 1 and re.search(r" [-+*] ", check.sql) for check in field.checks)
    if is_summed and class_ in (None, "id", "public") and not field.is_unique and hint_of(field.name) != "id":
        return _kept(field, "public", "a CHECK calculates with it")
    if class_ == "location":
        return class_, "degrees" if not field.is_integer and (largest or 0) <= 180 else "number", ""
    if class_ in NEEDS_MACRO and (sure or not is_small or class_ == "postal_code"):
        is_key = field.is_integer and ((class_ == "id" and sure) or field.is_unique)
        return str(class_), "key" if is_key else "number", "" if sure else "hidden: large numbers"
    if is_small:
        return _kept(field, class_, "small numbers")
    return "secret", "key" if field.is_integer and field.is_unique else "number", "hidden: it may hold large numbers"


def _why_kept(field: Field, class_: str | None, sure: bool) -> str | None:
    """Why a string may be kept, or None if it may not. The reason is empty if the user need not check it."""
    found, table, values = field.found, field.table, field.found.seen.values
    if any(len(check.columns) == 1 and re.search(r"(?i)= any \(|\bin \(", check.sql) for check in field.checks):
        return "" if sure and class_ in STORED_AS_IS else "its CHECK lists the values"
    # What people typed into their own rows may name someone, even where most rows hold a default.
    varied = found.distinct > max(found.filled / 2, _FEW) or found.seen.once > max(found.distinct / 2, _FEW)
    if table.is_personal and varied and found.seen.largest is None:
        return None
    if table.is_personal and found.seen.rare_names and hint_of(field.name) not in ("quasi", "sensitive"):
        return None
    if values and _SWITCHES.issuperset(map(str.lower, values)):
        return ""
    if found.filled < _FEW and any(one.found.under and field in one.inner for one in table.fields.values()):
        # So few values cannot show that `access_code` or `license_key` is a list, and not a secret.
        return "its key names a category" if hint_of(field.name) in ("category", "kind") else None
    if class_ in STORED_AS_IS and sure:
        return ""
    may_be_kept = class_ in ("name", "text", "id") if sure else class_ == "id" or class_ not in _BY_CLASS
    if not values or not may_be_kept:
        return None
    is_complete = table.finding.whole and not table.is_personal and field.name in table.fields
    enough_rows = (
        2 * found.distinct if is_complete and all(map(_WORD.fullmatch, values)) else max(3 * found.distinct, 10)
    )
    is_short = found.distinct <= _SHORT_LIST and found.filled >= enough_rows
    is_short &= max(map(len, values)) <= _LONGEST_LABEL
    if is_short and found.seen.sentences < 0.5 and hint_of(field.name) not in ("id", "person", "text", "secret"):
        return None if class_ == "id" and (sure or field.group) else "a short list"
    is_label = bool(_LABELS.intersection(words_of(field.name)[-1:])) or hint_of(field.name) == "label"
    is_worded = class_ != "id" or all(
        len(value) <= 5 or re.fullmatch(r"[a-z_.-]+|[A-Z_.-]+", value) for value in values
    )
    is_listed = (is_label or (bool(field.group) and table.finding.whole)) and is_worded and found.seen.sentences < 0.5
    return "the labels of a table that is about nobody" if is_listed and not table.is_personal else None


def _is_harmless(field: Field, identifiers: Collection[int]) -> bool:
    seen = field.found.seen
    # A single word may be a name by chance, as Virginia is.
    repeated = any(not value.isalpha() and hash(value.lower()) in identifiers for value in seen.values)
    return field.column.is_text and not (
        seen.has_identifiers or repeated or any(classes_by_values(seen.values, field.name))
    )


def _names_people(field: Field) -> bool:
    """Whether its names are people's, by the column, its table or its values. Those in `category.name` are not."""
    table, seen = field.table, field.found.seen
    if field.found.declared or table.is_people or is_personal_name(field.name):
        return True
    if class_by_name(field.name, "string", "public", table.finding.table):
        return True
    # Languages and colours are surnames too.
    is_a_list = not table.is_personal and meaning(table.noun) in ("thing", "kind", "category", "quasi")
    return not is_a_list and (seen.names >= 0.3 or not all(map(str.isascii, seen.values)))


def _names_a_firm(field: Field) -> bool:
    words = [singular(word) for word in words_of(field.name) if word != "name"]
    return (words[-1] if words else field.table.noun) in _FIRMS


def is_login(field: Field) -> bool:
    words = words_of(field.name)
    return bool(_LOGINS.intersection(words[-1:])) or words[-2:] in (("user", "name"), ("screen", "name"))


def _text(field: Field) -> _Choice:
    finding, values = field.table.finding, field.found.seen.values
    # `scrub` knows a token by its label or its digits, and in a job's arguments or a log some have neither.
    if 20 * sum(map(bool, map(_TOKEN.search, values))) > len(values):
        return "text", "shape", "hidden: it holds tokens"
    # `scrub` knows an unlisted name by the sentence around it, and a label such as `Okonkwo laptop` has none.
    if 2 * sum(len(value.split()) < _SHORTEST_SENTENCE for value in values) > len(values):
        return "text", "words", "hidden: too short to scrub"
    rows = max(field.table.catalog.rows, finding.rows) if not finding.whole else finding.rows
    if rows * field.found.filled / max(finding.rows, 1) > _MOST_SCRUBBED:
        return "text", "words", "hidden: too many texts to scrub quickly"
    return "text", "words" if field.checks or field.is_unique else "text", ""
