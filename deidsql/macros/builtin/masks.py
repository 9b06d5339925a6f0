"""Macros that cover a value, drop it or let it through."""

from dataclasses import replace
from typing import Any

from deidsql.macros import parameters as check
from deidsql.macros.macro import Site, macro
from deidsql.macros.protection import Leaves, Protection
from deidsql.macros.results import hide, keep, passed, require
from deidsql.macros.sql import DATES, NUMBERS, literal
from deidsql.macros.values import HiddenColumns, Value
from deidsql.project.classes import CLASSES

_FEWEST_HIDDEN = 4
_character = check.must_be("one character", lambda value: isinstance(value, str) and len(value) == 1)


def _masked(given: Any) -> Protection:
    ends = " and ".join(f"{end} {shown}" for end, shown in (("first", given.prefix), ("last", given.suffix)) if shown)
    if not ends:
        return Protection("Masked", Leaves.NOTHING)
    places = frozenset(range(-given.suffix, given.prefix))
    return Protection(
        f"Masked but for the {ends}", Leaves.PART, shows=f"ends {given.prefix}+{given.suffix}", tells=places
    )


@macro(_masked, "SQL", CLASSES - {"text"}, char=_character, prefix=check.integer(0, 64), suffix=check.integer(0, 64))
def mask(site: Site, c: Value, char: str = "*", prefix: int = 0, suffix: int = 0) -> Value:
    """A STRING of the same length, with `char` in place of all but the first `prefix` and the last `suffix`
    characters. A value of which that would hide fewer than four characters is masked whole.
    """
    require(site, c, ("string", "boolean", *NUMBERS, *DATES), "a single value")
    text, shown = c.text, prefix + suffix
    sql = f"repeat({literal(char)}, length({text}))"
    if shown:
        middle = f"repeat({literal(char)}, length({text}) - {shown})"
        pieces = [f"left({text}, {prefix})"] * bool(prefix) + [middle] + [f"right({text}, {suffix})"] * bool(suffix)
        sql = f"IF(length({text}) < {shown + _FEWEST_HIDDEN}, {sql}, concat({', '.join(pieces)}))"
    return keep(site, c, sql, "string")


@macro(lambda _: Protection("Emptied", Leaves.NOTHING, measures=True), "SQL")
def redact(site: Site, c: Value) -> Value:
    """NULL, of the column's type."""
    return hide(site, c, f"IF(FALSE, {c.sql}, NULL)", c.type)


@macro(lambda given: Protection("Shown as it is", Leaves.ALL, waiver=given.reason), "SQL", waives="Stored unprotected")
def reveal(site: Site, c: Value, reason: str) -> Value:
    """The value as it is. This is a waiver: the run's output, the audit and the report list it with its `reason`."""
    revealed = c.each(lambda trace: passed(trace, site.step))
    return replace(revealed, holds=(), hidden_columns=HiddenColumns(c.sql, "FALSE"))
