"""Further mentions of what was found once in a text."""

import re
from collections.abc import Iterator

from deidsql.text.cues import EPONYMS
from deidsql.text.entities import Find
from deidsql.text.lexicon import Kind, Lexicon
from deidsql.text.names import PARTICLES
from deidsql.text.words import TITLES

_WORD = re.compile(r"[^\W\d_]{2,}")
_TOKEN = re.compile(r"\w++(?:[-.]\w++)*+")
_NEXT_WORD = re.compile(r"(?:'s)? ([a-z]+)")
_PROPER = (Kind.NAME, Kind.UNKNOWN)
_NOT_REPEATED = ("PERSON", "LOCATION", "ADDRESS", "DATE_TIME", "AGE", "URL", "EMAIL_ADDRESS")


def find_mentions(text: str, rest: str, finds: list[Find], lexicon: Lexicon) -> Iterator[Find]:
    """`rest` is the text with the finds blanked."""
    names: dict[str, str] = {}
    codes: dict[str, str] = {}
    for start, end, entity in finds:
        value = text[start:end].lower()
        if entity == "PERSON":
            names |= {word: entity for word in _WORD.findall(value) if word not in PARTICLES and word not in TITLES}
        elif entity in ("LOCATION", "EMAIL_ADDRESS", "USERNAME"):
            words = _WORD.findall(value.partition("@")[0] or value)
            proper = (Kind.PLACE, *_PROPER) if entity == "LOCATION" else (*_PROPER, Kind.EITHER)
            for word in words:
                if len(word) > 2 and lexicon.entry(word).kind in proper:
                    names.setdefault(word, entity if entity == "LOCATION" else "PERSON")
        if entity not in _NOT_REPEATED and len(value) > 3:
            codes[value.lstrip("@")] = entity
    if names:
        for match in _WORD.finditer(rest):
            if (found := names.get(match.group().lower())) and _is_mention(match, lexicon):
                yield Find(*match.span(), found)
    if codes:
        for match in _TOKEN.finditer(rest):
            token = match.group().lower()
            if (found := codes.get(token)) and not (
                token.isalpha() and lexicon.entry(token).kind in (Kind.WORD, Kind.STOP)
            ):
                yield Find(*match.span(), found)


def _is_mention(match: re.Match[str], lexicon: Lexicon) -> bool:
    """After Mark Bell, "Bell" is he, but "mark" and "Bell's palsy" are not."""
    written = match.group()
    entry = lexicon.entry(written.lower())
    following = _NEXT_WORD.match(match.string, match.end())
    if entry.kind == Kind.STOP or (
        following and following[1] in ("disease", "syndrome", "palsy") and following[1] in EPONYMS
    ):
        return False
    if written[0].isupper() or entry.kind not in (Kind.WORD, Kind.EITHER):
        return True
    return entry.sure and match.string[max(match.start() - 200, 0) : match.end() + 200].islower()
