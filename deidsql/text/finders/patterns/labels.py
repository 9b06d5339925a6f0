"""What the words around a number say that it is."""

import re
from functools import lru_cache
from typing import NamedTuple

from deidsql.text.languages.pack import Pack, unaccented
from deidsql.text.resolve import DOUBT, STRONG_DOUBT, Evidence
from deidsql.text.spans import before

HARMLESS = "HARMLESS"
DIGIT = re.compile(r"\d")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Za-z][a-zß]*|#|\d+|\0+")
_NUMERO = re.compile(r"\b[nN]\.? ?°|\b[nN]\.o\b")
_GLUED = re.compile(r"(.{3,}?)(no|nr|num|number|nummer|id)")
_SENTENCE_END = re.compile(r"[a-z]{5}[.!]\s|\n[^\S\n]*+\n(?=\W*+\w)|[\d\0][.;]\s")


class Label(NamedTuple):
    entity: str
    direct: bool  # nothing of weight stands between it and the value
    marked: bool  # it announces an identifier in so many words


def amount_doubt(text: str, start: int, end: int, pack: Pack) -> int:
    """A currency or a measure makes a number an amount. A plural may as well start the next sentence."""
    if pack.shape("measured").match(text, end) or pack.shape("priced").search(before(text, start, 5)):
        return STRONG_DOUBT
    return DOUBT if pack.shape("counted").match(text, end) else 0


def with_doubt(text: str, found: Evidence, pack: Pack) -> list[Evidence]:
    doubt = amount_doubt(text, found.start, found.end, pack)
    return [found, found._replace(weight=doubt, reason="an amount")] if doubt else [found]


def label_words(text: str, pack: Pack) -> list[str]:
    """In lower case, with `accountNo` and `Kundennummer` each as two, and without the "de" of "número de cuenta"."""
    plain = text if text.isascii() else unaccented(_NUMERO.sub("no", text))
    return [part for word in _WORD.findall(plain) for part in _parts(word.lower().replace("ß", "ss"), pack)]


@lru_cache(maxsize=8192)
def _parts(word: str, pack: Pack) -> tuple[str, ...]:
    if word in pack.words["link"]:
        return ()
    if word not in pack.labels and (glued := _GLUED.fullmatch(word)):
        stem, marker = glued.groups()
        for label in (stem, stem[:-1], stem[:-2]) if "compounds" in pack.traits else (stem,):
            if label in pack.labels:
                return label, marker
        if marker == "nummer":
            return stem, marker
    return (word,)


def label_of(text: str, position: int, pack: Pack) -> Label | None:
    """The nearest label in the sentence that leads up to a value."""
    lead = _SENTENCE_END.split(before(text, position, 70))[-1]
    words, markers = ["", "", *label_words(lead, pack)[-9:]], pack.words["marker"]
    is_numbered = words[-1] in markers and bool(pack.shape("numbered").search(lead[-10:]))
    direct, marked = True, False
    for index in range(len(words) - 1, 1, -1):
        previous, word = words[index - 1 : index + 1]
        marked |= direct and word in markers
        label = f"{previous} {word}" if f"{previous} {word}" in pack.labels else word
        # In "device id", the first word says more.
        if label in pack.labels and not (label in markers and previous in pack.labels):
            is_a_name = not pack.words["honorific"].isdisjoint(words[max(index - 2, 0) : index])  # Mrs Price
            if pack.labels[label] == HARMLESS and (is_a_name or not direct):
                break
            marked |= "head_first" in pack.traits and words[index - 1 - label.count(" ")] in markers
            is_marked = is_numbered or (direct and (marked or label in pack.words["specific"]))
            return Label(pack.labels[label], direct or is_numbered, is_marked)
        direct &= word in markers or word in pack.words["filler"]
    if is_numbered:
        return Label("ID", direct=True, marked=True)
    return Label(HARMLESS if "code" in words[-2:] else "ID", direct=False, marked=False) if marked else None
