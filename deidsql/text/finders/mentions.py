"""Further mentions of what was found once in a text."""

import re
from collections.abc import Iterator

from deidsql.text.finders import Passage
from deidsql.text.languages.pack import Pack
from deidsql.text.lexicon import ORDINARY, PROPER, Entry
from deidsql.text.resolve import LIKELY, Evidence, resolve
from deidsql.text.spans import blank

_WORD = re.compile(r"[^\W\d_]{2,}")
_TOKEN = re.compile(r"\w++(?:[-.]\w++)*+")
_NAMING = {"PERSON": "PERSON", "EMAIL_ADDRESS": "PERSON", "USERNAME": "PERSON", "LOCATION": "LOCATION"}
# Whatever is spelled like one of these is found by the same rule.
_FOUND_ANYWAY = ("ADDRESS", "DATE_TIME", "AGE", "URL", "EMAIL_ADDRESS", "PERSON", "LOCATION")


def find_mentions(passage: Passage) -> Iterator[Evidence]:
    if not passage.evidence:
        return
    text, entry, finds = passage.text, passage.lexicon.entry, resolve(passage.evidence)
    values = dict.fromkeys((text[start:end].lstrip("@"), entity) for start, end, entity in finds)
    rest = blank(text, finds)
    left = set(_WORD.findall(rest.lower()))
    names = {
        word.lower(): _NAMING[entity]
        for value, entity in values
        for word in _WORD.findall(value.partition("@")[0] if entity in _NAMING else "")
        if word.lower() in left and _names_it(entry(word), value, entity)
    }
    initials = {"".join(w[0] for w in value.upper().split()) for value, entity in values if entity == "PERSON"}
    for match in _WORD.finditer(rest) if names or not left.isdisjoint(map(str.lower, initials)) else ():
        entity = "PERSON" if match[0] in initials else names.get(match[0].lower())
        # After Mark Bell, "Bell" is he. "mark" is not, unless the writer uses no capitals.
        if entity and (match[0][0].isupper() or _is_no_word(entry(match[0]), passage.pack) or text.islower()):
            yield Evidence(*match.span(), entity, LIKELY, "a further mention")
    codes = {value.lower(): entity for value, entity in values if entity not in _FOUND_ANYWAY and value[3:]}
    for match in _TOKEN.finditer(rest) if codes else ():
        token = match[0].lower()
        if (entity := codes.get(token)) and not (token.isalpha() and entry(token).kind in ORDINARY):
            yield Evidence(*match.span(), entity, LIKELY, "a further mention")


def _is_no_word(word: Entry, pack: Pack) -> bool:
    if pack.capitalises_nouns:  # an unfamiliar word with no capital is an adjective
        return word.kind == "name"
    return word.kind not in ("stop", "word", "either") or (word.sure and word.sense == "person")


def _names_it(word: Entry, value: str, entity: str) -> bool:
    """In "Baxter-Therapie" and "Mercy Hospital" the second word is no one, wherever else it stands."""
    if entity != "PERSON":
        return word.kind in PROPER or (word.kind == "either" and entity != "LOCATION")
    is_a_noun = "-" in value and word.kind == "word" and word.sure and not word.surname
    return word.kind != "stop" and not is_a_noun and not word.roles & {"particle", "title", "ward", "person"}
