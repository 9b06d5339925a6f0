"""Shapes that no scrubbed text may hold. The `no_pii_patterns` test looks for the same, so Java reads them too.

None has a capturing group. Each can start only where a word does, and every group repeats a bounded number of times,
which keeps the time linear and Java's stack shallow.
"""

from collections.abc import Iterator

import regex

from deidsql.text.entities import Find
from deidsql.text.spans import as_finds

EMAIL = (
    r"(?<![\p{L}\p{N}._%+-])[\p{L}\p{N}._%+-]++@(?![0-9]x\.)"  # logo@2x.png is a file
    r"(?:[\p{L}\p{N}-]{1,63}+\.){1,8}\p{L}{2,24}+"
)
SSN = r"[0-9]{3}-[0-9]{2}-[0-9]{4}"
CARD = (
    r"(?:[3-6][0-9]{3}|2[2-7][0-9]{2})(?:(?: [0-9]{4}){3}(?: [0-9]{3})?|(?:-[0-9]{4}){3}(?:-[0-9]{3})?)"
    r"|3[0-9]{3}[ -][0-9]{6}[ -][0-9]{4,5}"
)
PHONE = (
    r"(?:\+?1[ .-]?)?(?:\([0-9]{3}\)[ -]?[0-9]{3}[ .-]?|[2-9][0-9]{2}(?:[ -][0-9]{3}-|\.[0-9]{3}\.| [0-9]{3} ))[0-9]{4}"
    r"|\+[1-9](?![0-9]{3}-[0-9]{2}-[0-9]{2}(?![0-9]))(?:[ ()-]{0,2}[0-9]){9,14}"
    r"|0[1-9][0-9]{1,2} [0-9]{3,4} [0-9]{4}|0[17][0-9]{3} [0-9]{6}|0[1-9](?: [0-9]{2}){4}"
)


def alone(number: str) -> str:
    """Not as a part of a longer code, decimal or UUID."""
    return rf"(?<![0-9A-Za-z_])(?<![0-9A-Za-z]-)(?<![0-9]\.)(?:{number})(?![0-9A-Za-z_]|[.-][0-9])"


# A false alarm stops a run, so these take little.
LEAK_PATTERNS = (
    ("EMAIL_ADDRESS", EMAIL),
    ("US_SSN", alone(SSN)),
    ("CREDIT_CARD", alone(CARD)),
    ("PHONE_NUMBER", alone(PHONE)),
)
# These count only where they pass Luhn's check.
BARE_CARD = r"(?<![\w.])[2-6][0-9]{12,18}(?!\w|\.[0-9])"
_MAY_LEAK = regex.compile(r"@|[0-9](?:[ ()-]{0,2}[0-9]){8}|[0-9]\.[0-9]{4}")
_LEAKS = [(entity, regex.compile(pattern)) for entity, pattern in LEAK_PATTERNS]
_BARE_CARD = regex.compile(BARE_CARD, regex.ASCII)  # as Java reads it


def find_leaks(text: str) -> Iterator[Find]:
    if _MAY_LEAK.search(text):
        for entity, pattern in _LEAKS:
            yield from as_finds(pattern.finditer(text), entity)
        yield from as_finds((card for card in _BARE_CARD.finditer(text) if passes_luhn(card[0])), "CREDIT_CARD")


def passes_luhn(digits: str) -> bool:
    return sum(sum(divmod(int(digit) * (1 + at % 2), 10)) for at, digit in enumerate(reversed(digits))) % 10 == 0
