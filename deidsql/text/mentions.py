"""Further mentions of what was found once in a text."""

import re
from collections.abc import Iterator

from deidsql.text.entities import Find
from deidsql.text.examples import PARTICLES, TITLES
from deidsql.text.lexicon import ORDINARY, PROPER, Kind, Lexicon
from deidsql.text.spans import blank

_WORD = re.compile(r"[^\W\d_]{2,}")
_TOKEN = re.compile(r"\w++(?:[-.]\w++)*+")
_CAPITALS = re.compile(r"\b[A-Z]{2,3}\b")
_ILLNESS = re.compile(r"(?:'s)? (?:disease|syndrome|palsy)\b")
_OBJECT = re.compile(r" (?:the|a|an|it|my|your)\b")
# Whatever is spelled like one of these is found by the same rule.
_FOUND_ANYWAY = ("ADDRESS", "DATE_TIME", "AGE", "URL", "EMAIL_ADDRESS", "PERSON", "LOCATION")


def find_mentions(text: str, finds: list[Find], lexicon: Lexicon) -> Iterator[Find]:
    values = dict.fromkeys((text[start:end].lower(), entity) for start, end, entity in finds)
    names = {word: entity for value, found in values for word, entity in _names_in(value, found, lexicon)}
    codes = {value.lstrip("@"): entity for value, entity in values if entity not in _FOUND_ANYWAY and len(value) > 3}
    initials = {_initials(value) for value, entity in values if entity == "PERSON" and " " in value}
    rest = blank(text, finds)
    for match in _CAPITALS.finditer(rest) if initials else ():
        if match.group() in initials and lexicon.entry(match.group().lower()).kind != Kind.STOP:
            yield Find(*match.span(), "PERSON")
    for match in _WORD.finditer(rest) if names else ():
        if (entity := names.get(match.group().lower())) and _is_mention(match, lexicon):
            yield Find(*match.span(), entity)
    for match in _TOKEN.finditer(rest) if codes else ():
        token = match.group().lower()
        if (entity := codes.get(token)) and not (token.isalpha() and lexicon.entry(token).kind in ORDINARY):
            yield Find(*match.span(), entity)


def _initials(name: str) -> str:
    return "".join(word[0] for word in name.upper().split())


def _names_in(value: str, entity: str, lexicon: Lexicon) -> Iterator[tuple[str, str]]:
    if entity == "PERSON":
        yield from ((word, entity) for word in _WORD.findall(value) if word not in PARTICLES and word not in TITLES)
    elif entity == "LOCATION":
        yield from ((word, entity) for word in _WORD.findall(value) if lexicon.entry(word).kind in PROPER)
    elif entity in ("EMAIL_ADDRESS", "USERNAME"):
        for word in _WORD.findall(value.lstrip("@").partition("@")[0]):
            if len(word) > 2 and lexicon.entry(word).kind in (*PROPER, Kind.EITHER):
                yield word, "PERSON"


def _is_mention(match: re.Match[str], lexicon: Lexicon) -> bool:
    """After Mark Bell, "Bell" is he, but "mark" and "Bell's palsy" are not."""
    written, text = match.group(), match.string
    entry = lexicon.entry(written.lower())
    if entry.kind == Kind.STOP or _ILLNESS.match(text, match.end()):
        return False
    if written[0].isupper() or entry.kind not in (Kind.WORD, Kind.EITHER):
        return True
    if _OBJECT.match(text, match.end()):  # a verb
        return False
    return (entry.sure and entry.sense == "person") or text[max(match.start() - 200, 0) : match.end() + 200].islower()
