"""The words of a text, each with the capital that it would have in careful writing."""

import re
from collections.abc import Iterator

from deidsql.text.examples import word_set
from deidsql.text.lexicon import ORDINARY, PROPER, Entry, Kind, Lexicon

_SHORT_FORMS = word_set("mr mrs ms mx dr drs prof rev fr sgt capt lt col det st mt ft pt attn vs")
_WORD = re.compile(r"(?<![^\W_])[^\W\d_]++(?:'(?!(?i:s|ll|re|ve|d|m)\b)[^\W\d_]++)*+(?![^\W_])")
_SENTENCE_END = re.compile(r"[.!?\n:|•*\"(\[>;]|- ")
_HUMPED = re.compile(r"(?:(?<=[a-z]{3})|(?<=[A-Z]{2})|(?<=[a-z])(?=[A-Z]{2}))([A-Z][a-z]+|(?<=[a-z])[A-Z]+)$")
_NO_ENTRY = Entry(Kind.STOP)


class Word:
    """A word and its neighbours. An empty word, which is false, stands before the first and after the last."""

    __slots__ = (
        *("capital", "caseless", "end", "gap", "given", "kind", "label", "lower", "next"),
        *("opens", "previous", "sense", "start", "sure", "surname", "text"),
    )

    def __init__(self, text: str, start: int, gap: str, entry: Entry, previous: "Word | None") -> None:
        self.text, self.lower = text, text.lower()
        self.start, self.end = start, start + len(text)
        self.gap = gap  # all that stands between it and the word before
        self.kind, self.given, self.surname, self.sure, self.sense = entry
        self.previous: Word = self if previous is None else previous
        self.next: Word = self
        self.previous.next = self
        # Whether it is the first of a sentence, line or field, where any word takes a capital.
        self.opens = not previous or (gap != " " and _is_break(gap, self.previous))
        self.capital = text[:1].isupper() and (len(text) == 1 or not text.isupper())  # as written, or as restored
        self.caseless = not self.capital  # in lower case, or all in capitals
        self.label = ""  # from the pipeline

    def __bool__(self) -> bool:
        return bool(self.text)

    @property
    def is_initial(self) -> bool:
        return self.capital and len(self.text) == 1

    @property
    def listed(self) -> bool:
        return self.given or self.surname

    @property
    def beside(self) -> str:
        """The next word in lower case, if only a space or a hyphen comes between."""
        return self.next.lower if self.next.gap in (" ", "-") else ""

    @property
    def leader(self) -> str:
        """The word before in lower case, if only a space comes between."""
        return self.previous.lower if self.gap == " " else ""

    def before(self, count: int) -> list["Word"]:
        """Up to `count` words before it, the nearest first."""
        found, word = list[Word](), self.previous
        while word and len(found) < count:
            found.append(word)
            word = word.previous
        return found

    def after(self, count: int) -> list["Word"]:
        found, word = list[Word](), self.next
        while word and len(found) < count:
            found.append(word)
            word = word.next
        return found

    def through(self, last: "Word") -> Iterator["Word"]:
        word = self
        while word and word.start <= last.start:
            yield word
            word = word.next


NO_WORD = Word("", 0, "", _NO_ENTRY, None)


def read_words(text: str, lexicon: Lexicon) -> list[Word]:
    words = []
    word = Word("", 0, "", _NO_ENTRY, None)
    for match in _WORD.finditer(text):
        written, gap = match.group(), text[word.end : match.start()]
        is_ending = gap == "'" and len(written) < 3  # of it's or we'll
        word = Word(written, match.start(), gap, _NO_ENTRY if is_ending else _entry(written, lexicon), word)
        words.append(word)
    Word("", len(text), text[word.end :] + "\n", _NO_ENTRY, word)
    _restore_capitals(words)
    return words


def _entry(written: str, lexicon: Lexicon) -> Entry:
    entry = lexicon.entry(written.lower())
    if entry.kind == Kind.UNKNOWN and (humped := _HUMPED.search(written)):  # TypeError, HFrEF
        return Entry(Kind.THING if lexicon.entry(humped[1].lower()).kind in ORDINARY else Kind.UNKNOWN)
    return entry


def _is_break(gap: str, previous: Word) -> bool:
    if gap in (".", ". ") and (len(previous.text) == 1 or previous.lower in _SHORT_FORMS):
        return False
    return bool(_SENTENCE_END.search(gap))


def _restore_capitals(words: list[Word]) -> None:
    careless = not any(word.capital and not word.opens and word.text != "I" for word in words)
    is_english = sum(word.kind in ORDINARY for word in words) * 3 >= len(words)
    for word in words:
        if word.caseless and word.kind in (Kind.NAME, Kind.PLACE):
            word.capital = word.sure or (word.text.isupper() and len(word.text) > 3)
        elif word.caseless and word.kind == Kind.UNKNOWN and is_english:
            has_no_case = word.lower == word.text.upper()  # as in Chinese or Arabic
            word.capital = has_no_case or (careless and word.sure and word.gap[-1:] not in ("-", "_", ".", "/", "="))
    for second in words:
        first = second.previous
        if second.kind in ORDINARY or first.kind in ORDINARY or not second.caseless:
            continue
        shouted = first.text.isupper() and second.text.isupper()
        if second.gap == ", " and shouted:
            is_name = second.given and second.kind == Kind.NAME and (first.kind in PROPER or first.surname)
        else:
            may_be = (careless or shouted or first.capital) and (first.caseless or first.opens)
            is_name = may_be and second.gap in (" ", "-", "_") and _vouch_for_each_other(first, second)
        if is_name:
            first.capital = second.capital = True


def _vouch_for_each_other(first: Word, second: Word) -> bool:
    if first.kind in PROPER and second.kind in PROPER:
        return first.sure or second.sure or first.given
    if first.kind in PROPER:
        return first.given and second.surname and (first.sure or second.sure or first.kind == Kind.NAME)
    if second.kind in PROPER:
        is_often_a_name = first.sure or first.kind != Kind.EITHER or (second.sure and not second.given)
        may_be_a_surname = second.sure or second.surname or (first.sense == "person" and len(second.text) > 5)
        return first.given and is_often_a_name and may_be_a_surname and first.lower not in ("will", "may")
    return first.given and second.surname and first.sure and second.sure


def recase(text: str, words: list[Word]) -> str:
    """The pipeline learned from edited text, and leans on its capitals. The length stays the same."""
    pieces, position = [], 0
    for word in words:
        if not word.caseless:
            continue
        if word.capital or (word.kind == Kind.REGION and len(word.text) > 3):
            spelling = word.text.title()
        elif word.text.isupper() and word.kind in (*ORDINARY, Kind.EITHER) and len(word.text) > 2:
            spelling = word.text.capitalize() if word.opens else word.lower
        else:
            continue
        if len(spelling) == len(word.text):
            pieces += [text[position : word.start], spelling]
            position = word.end
    return "".join([*pieces, text[position:]])
