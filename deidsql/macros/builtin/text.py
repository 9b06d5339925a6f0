"""Macros for free text."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from deidsql.errors import DeidsqlError, did_you_mean
from deidsql.macros import parameters as check
from deidsql.macros import results
from deidsql.macros.builtin.dates import SHIFTED, shift_days
from deidsql.macros.macro import Edition, Site, macro
from deidsql.macros.nested import leaves, put_back, take_out
from deidsql.macros.protection import Leaves, Protection, Reversal
from deidsql.macros.results import class_of, entity_of, hide, require
from deidsql.macros.scrub_edition import scrub_edition
from deidsql.macros.scrub_patterns import SCRUB_PATTERNS
from deidsql.macros.sql import NESTED, literal
from deidsql.macros.subjects import subject_for
from deidsql.macros.values import Form, HiddenColumns, Value, computed, element
from deidsql.project.records import EACH
from deidsql.results import LANGUAGE
from deidsql.text.entities import ENTITIES
from deidsql.udfs.call import BYTES
from deidsql.udfs.needs import keyed_styles

_TAKES = ("text", "sensitive", "public")
_WORDS = frozenset({"name", "email", "address"})
_NUMBERS = frozenset({"phone", "national_id", "card", "account", "id", "postal_code", "ip"})
_SHORTEST_NUMBER = 5  # a shorter one is as likely a quantity
_NULL = "CAST(NULL AS STRING)"


def _replacement(value: Any) -> str | dict[str, str]:
    if isinstance(value, Mapping) and all(isinstance(item, str) for pair in value.items() for item in pair):
        return dict(value)
    if not isinstance(value, str):
        raise ValueError(
            "'type', 'mask', 'pseudonym', 'fake', 'encrypt', any other text, or one of these for each type"
        )
    return value


def _scrubbed(given: Any) -> Protection:
    styles = keyed_styles({"replacement": given.replacement})
    left = {*given.keep, *(ENTITIES - set(given.entities or ENTITIES))}
    against = SHIFTED if given.shift_dates else "`keep` leaves words that may be names or places" if left else None
    return Protection(
        "Identifiers removed from the text",
        Leaves.PART,
        keyed=given.shift_dates or bool(styles),
        reversal=Reversal.IN_TEXT if "encrypt" in styles else None,
        free_text=True,
        scrubs=True,
        safe_harbor=_TAKES if not styles else (),
        adapts_to_standard=True,
        against_safe_harbor=against,
        tells=frozenset({*left, *styles, *["dates"] * given.shift_dates, *{given.other_languages} - {"replace"}}),
    )


@macro(
    _scrubbed,
    "UDF",
    _TAKES,
    replacement=_replacement,
    other_languages=check.choice("replace", "patterns"),
    waives="Some kinds of identifier stay in the text",
    edition=Edition(scrub_edition, "were scrubbed by an earlier detector, and may hold identifiers that today's finds"),
)
def scrub(
    site: Site,
    c: Value,
    known: Value | Sequence[Value] = (),
    entities: Sequence[str] | None = None,
    keep: Sequence[str] = (),
    replacement: str | Mapping[str, str] = "type",
    shift_dates: bool = False,
    subject: Value | None = None,
    max_days: int = 365,
    reason: str | None = None,
    other_languages: str = "replace",
) -> Value:
    """Free text with each identifier replaced by its type, as in `<PERSON>`; also inside arrays and structs, and over a
    concatenation of texts.

    The names, emails and addresses in the text's own source row go too, as do its phones and other identifying numbers
    of five characters or more. `known` adds columns to those.

    `replacement` is `type`, `mask`, `pseudonym`, `fake`, `encrypt` (which `decrypt` turns back), a fixed text, or one
    of these for each type. `keep` lists words and types to leave, and `entities` the only types to remove; leaving a
    type is a waiver, with `reason` if you give one.
    `shift_dates=true` moves dates as `shift_date` does for that `subject` and `max_days`.

    Prose in a language that deidsql cannot read becomes `<TEXT>`. With `other_languages='patterns'`, only its emails,
    numbers and the like go and its names stay, so that is a waiver and needs a `reason`.
    """
    waiver = _check_types(site, entities, keep, replacement)
    if other_languages == "patterns" and reason is None:
        raise DeidsqlError(
            "`other_languages='patterns'` leaves names in a language that `scrub` cannot read, so it needs a `reason`",
            "give reason='…', or leave it out to replace such texts by <TEXT>",
        )
    if subject is not None and not shift_dates:
        raise DeidsqlError("`subject` of `scrub` goes with `shift_dates=true`")
    days = f"CAST({shift_days(site, subject_for(site, c, subject), max_days)} AS STRING)" if shift_dates else _NULL
    values = _known(site, c, [known] if isinstance(known, Value) else known)
    params: dict[str, Any] = {"entities": entities, "keep": list(keep), "replacement": replacement}
    params |= {"other_languages": other_languages} if other_languages == "patterns" else {}
    params |= {"safe_harbor": True} if site.step.under_standard else {}
    encrypts = "encrypt" in keyed_styles(params)
    params["known"] = [class_ for class_, *_ in values.values()]
    if "pseudonym" in keyed_styles(params) and any(of_entities := [entity for *_, entity in values.values()]):
        params["known_entities"] = of_entities
    calls: list[str] = []

    def clean(text: str, in_array: bool = False) -> str:
        own = params | ({"in_array": True} if in_array and encrypts else {})
        calls.append(site.udf("scrub", own, text, days, *(sql for _, sql, _ in values.values())))
        return f"{calls[-1]}.text"

    sql = _inside(site, c, clean) if c.kind in NESTED else clean(c.text)
    waiver = (reason or waiver) if waiver or other_languages == "patterns" else None
    result = results.keep(
        site, c, sql, c.type if c.kind in NESTED else "string", Form.JOINED, known=tuple(values), waiver=waiver
    )
    hidden = HiddenColumns(c.sql, f"NOT ({sql} <=> {c.sql if c.parts else c.text})", _total(calls))
    return replace(result, hidden_columns=hidden, parts=c.parts and c.map(lambda _: result.traces).parts)


def _check_types(
    site: Site, entities: Sequence[str] | None, keep: Sequence[str], replacement: str | Mapping[str, str]
) -> str | None:
    """What is waived, if anything is."""
    types = ENTITIES | site.settings.text.own_entities
    meant_as_types = [word for word in keep if re.fullmatch(r"[A-Z]+(_[A-Z]+)+", word)]
    for name in [*(entities or ()), *meant_as_types, *(replacement if isinstance(replacement, Mapping) else ())]:
        if name not in types:
            raise DeidsqlError(f"`scrub` knows no type `{name}`", did_you_mean(name, types))
    if entities is not None and not entities:
        raise DeidsqlError("with an empty `entities`, `scrub` would remove nothing", "leave it out to remove all types")
    if entities:
        return f"removes only {', '.join(entities)}"
    return f"leaves {', '.join(kept)}" if (kept := [word for word in keep if word in types]) else None


def _known(site: Site, text: Value, given: Iterable[Value]) -> dict[str, tuple[str, str, str | None]]:
    """By column: its class, its SQL and its entity."""
    sources = {trace.source for trace in text.own}

    def identifies(column: Value) -> bool:
        own = column.own
        raw = column.whole and all(trace.source in sources and trace.leaks for trace in own)
        classes = {trace.class_ for trace in own}
        return raw and len(classes) == 1 and classes <= _WORDS | _NUMBERS and _is_flat(column)

    given = list(given)
    if not all(column.own and _is_flat(column) for column in given):
        raise DeidsqlError("`known` of `scrub` lists columns of single values, or arrays of them", "name a field")
    asked = {column.sql for column in given}
    near = site.neighbours(text, lambda row: filter(identifies, row.fields.values()))
    near = [column for column in near if column.sql not in asked]
    known: dict[str, tuple[str, str, str | None]] = {}
    for column in (*near, *given):
        one = element(column) if column.kind == "array" else column
        class_, is_plain = class_of(site, one), len({trace.entity for trace in one.own}) == 1
        shortest = _SHORTEST_NUMBER if class_ in _NUMBERS and column.sql not in asked else 0
        label = " + ".join(dict.fromkeys(trace.label for trace in column.own))
        label = f"{label} ({len(known) + 1})" if label in known else label
        known[label] = (class_, _lines(column, shortest), entity_of(site, one) if is_plain else None)
    return known


def _is_flat(column: Value) -> bool:
    return (column.parts or {}).get(EACH, column).kind not in NESTED


def _lines(column: Value, shortest: int) -> str:
    """The value as text, or an array's values as lines, without those that are too short."""
    is_binary = (element(column) if column.kind == "array" else column).kind == "binary"
    # Bytes that are no UTF-8 cannot reach Python as a string.
    length, sent = ("octet_length", f"concat('{BYTES}', hex({{}}))") if is_binary else ("length", "{}")
    if column.kind == "array":
        texts = f"filter(CAST({column.sql} AS array<string>), `text#` -> {length}(`text#`) >= {shortest})"
        texts = f"transform({texts}, `text#` -> {sent.format('`text#`')})" if is_binary else texts
        return f"array_join({texts}, '\\n')"
    return sent.format(f"IF({length}({column.text}) >= {shortest}, {column.text}, NULL)" if shortest else column.text)


def _inside(site: Site, value: Value, clean: Callable[..., str]) -> str:
    """An array's texts are scrubbed as one JSON text. A number or date that holds an identifier becomes NULL."""
    new = {}
    for path, leaf in leaves(value):
        if leaf.kind in (*NESTED, "binary"):
            require(site, leaf, (), "strings, and arrays and structs of them")
        if leaf.type in ("string", None) or any(trace.leaks for trace in leaf.traces):
            depth, sql = path.count(EACH), take_out(value.sql, path)
            ddl = f"{'array<' * depth}string{'>' * depth}"
            new[path] = f"from_json({clean(f'to_json({sql})', in_array=True)}, '{ddl}')" if depth else clean(sql)
    if not new:
        raise DeidsqlError("`scrub` finds no text in its input")
    return put_back(value, new)


def _total(calls: Sequence[str]) -> str:
    """What the calls found, with each text counted under its language."""
    keys = [f"concat({literal(LANGUAGE)}, coalesce({call}.language, ''))" for call in calls]
    found = [f"map_concat({call}.found, map({key}, 1))" for call, key in zip(calls, keys, strict=True)]
    if len(found) == 1:
        return found[0]
    add = "map_zip_with(`a#`, coalesce(`b#`, map()), (`k#`, `x#`, `y#`) -> coalesce(`x#`, 0) + coalesce(`y#`, 0))"
    return f"aggregate(array({', '.join(found)}), CAST(map() AS map<string, int>), (`a#`, `b#`) -> {add})"


@macro(
    lambda given: Protection(
        "Contact details and numbers removed; names stay", Leaves.PART, waiver=given.reason, free_text=True
    ),
    "SQL",
    _TAKES,
    waives="Names stay in the text",
)
def scrub_patterns(site: Site, c: Value, reason: str) -> Value:
    """Free text with emails, phones, SSNs, cards, IP addresses and URLs replaced by their type, without Python. Names
    and addresses stay, so this is a waiver.
    """
    require(site, c, ("string",), "a string")
    sql = c.text
    for entity, pattern in SCRUB_PATTERNS:
        sql = f"regexp_replace({sql}, {literal(pattern)}, '<{entity}>')"
    return results.keep(site, c, sql, "string", Form.JOINED)


@macro(
    lambda _: Protection("Only counts of the identifiers in it", Leaves.NOTHING, measures=True),
    "UDF",
    more=check.expressions,
)
def detect_pii(site: Site, c: Value, *more: Value) -> Value:
    """How many identifiers of each type `scrub` would find, as a MAP<STRING, INT>, and never their values. For
    several columns it is a struct with such a map for each.
    """
    params: dict[str, Any] = {"entities": None, "keep": [], "replacement": "type", "known": []}
    found = [f"{site.udf('scrub', params, value.text, _NULL)}.found" for value in (c, *more)]
    if not more:
        return replace(hide(site, c, found[0], "map"), hidden_columns=None)
    names = [value.name or f"col{number}" for number, value in enumerate((c, *more), 1)]
    fields = ", ".join(f"{literal(name)}, {sql}" for name, sql in zip(names, found, strict=True))
    return replace(hide(site, computed("", [c, *more]), f"named_struct({fields})", "struct"), hidden_columns=None)
