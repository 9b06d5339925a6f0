"""The words of a text, each with the capital that it would have in careful writing."""

import re
from dataclasses import dataclass

from deidsql.text.examples import word_set
from deidsql.text.lexicon import Entry, Kind, Lexicon

TITLES = word_set("""
    mr mrs ms miss mx dr drs doctor prof professor sir dame lady lord madam rev reverend fr father sister rabbi imam pastor
    judge justice officer sgt sergeant capt captain lt lieutenant col colonel det detective constable inspector nurse
    senator sen president mayor governor coach uncle aunt auntie grandma grandpa herr frau mme mlle monsieur madame sra
    señor señora messrs attorney hon
""")
_SHORT_FORMS = word_set("mr mrs ms mx dr drs prof rev fr sgt capt lt col det sen hon st mt ft pt attn vs v")
_WORD = re.compile(r"(?<![^\W_])[^\W\d_]++(?:'(?!(?i:s|ll|re|ve|d|m)\b)[^\W\d_]++)*+(?![^\W_])")
_SENTENCE_END = re.compile(r"[.!?\n:|•*\"(\[>;]|- ")
_NAMING = (Kind.NAME, Kind.PLACE, Kind.UNKNOWN)


@dataclass(slots=True)
class Word:
    start: int
    end: int
    text: str
    lower: str
    gap: str  # all that stands between it and the word before
    entry: Entry
    kind: Kind
    opens: bool  # a sentence, line or field, where any word takes a capital
    capital: bool  # as written, or as restored
    caseless: bool  # in lower case or among capitals: its writer did not say
    label: str = ""  # from the pipeline


def read_words(text: str, lexicon: Lexicon) -> list[Word]:
    words: list[Word] = []
    position, previous = 0, ""
    for match in _WORD.finditer(text):
        start, end = match.span()
        written, gap = match.group(), text[position:start]
        lower = written.lower()
        entry = lexicon.entry(lower)
        if (gap == "'" and words) or (lower in TITLES and not entry.surname):
            entry = Entry(
                Kind.STOP if gap == "'" and len(lower) < 3 else entry.kind if gap == "'" else Kind.WORD, *entry[1:]
            )
        opens = not words or (gap != " " and _opens(gap, previous))
        capital = written[0].isupper() and (len(written) == 1 or not written.isupper())
        words.append(Word(start, end, written, lower, gap, entry, entry.kind, opens, capital, not capital))
        position, previous = end, lower
    _restore_capitals(words, careless=not any(word.capital and not word.opens and word.text != "I" for word in words))
    return words


def _opens(gap: str, previous: str) -> bool:
    if gap in (".", ". ") and (len(previous) == 1 or previous in _SHORT_FORMS):
        return False
    return bool(_SENTENCE_END.search(gap))


def _restore_capitals(words: list[Word], careless: bool) -> None:
    for word in words:
        if word.caseless and word.kind in (Kind.NAME, Kind.PLACE):
            word.capital = word.entry.sure or (word.text.isupper() and len(word.text) > 3)
    for first, second in zip(words, words[1:], strict=False):
        if second.caseless and (first.caseless or first.opens) and second.gap in (" ", "-", ", ", "_"):
            shouted = first.text.isupper() and second.text.isupper()
            if (careless or shouted or first.capital) and _are_a_name(first, second, shouted):
                first.capital = second.capital = True


def _are_a_name(first: Word, second: Word, shouted: bool) -> bool:
    """Two words that vouch for each other."""
    if second.gap == ", ":
        return (
            shouted
            and second.entry.given
            and second.kind == Kind.NAME
            and (first.kind in _NAMING or first.entry.surname)
        )
    if Kind.STOP in (first.kind, second.kind) or min(len(first.text), len(second.text)) < 2:
        return False
    sure = [word.kind in _NAMING and word.entry.sure for word in (first, second)]
    if sure[0] and (
        second.kind in _NAMING or (first.entry.given and second.entry.surname and second.lower not in ("will", "may"))
    ):
        return True
    if sure[1] and (first.kind in _NAMING or (first.entry.given and (first.entry.sure or first.kind != Kind.EITHER))):
        return True
    if first.kind == Kind.NAME and first.entry.given and second.kind in _NAMING:
        return True
    return (
        first.entry.given
        and second.entry.surname
        and all(word.entry.sure or word.kind == Kind.NAME for word in (first, second))
    )


def recase(text: str, words: list[Word]) -> str:
    """The pipeline learned from edited text, and leans on its capitals. The length stays the same."""
    pieces, position = [], 0
    for word in words:
        if not word.caseless:
            continue
        if word.capital or (word.kind == Kind.REGION and len(word.text) > 3):
            spelling = word.text.title()
        elif word.text.isupper() and word.kind in (Kind.STOP, Kind.WORD, Kind.EITHER) and len(word.text) > 2:
            spelling = word.text.capitalize() if word.opens else word.lower
        else:
            continue
        if len(spelling) == len(word.text):
            pieces += [text[position : word.start], spelling]
            position = word.end
    return "".join([*pieces, text[position:]])
