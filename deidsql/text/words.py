"""The words of a text, each with the capital that it would have in careful writing."""

import re
from collections import defaultdict
from functools import cache

from deidsql.text.languages.pack import Pack, Role, Roles
from deidsql.text.lexicon import ORDINARY, PROPER, Entry, Lexicon

_LETTERS = r"[^\W\d_]++"
_SENTENCE_END = re.compile(r"[.!?\n:|•*\"(\[>;«¿¡„]|- ")
_NO_ENTRY = Entry("stop")
_NO_ROLES: Roles = frozenset()


class Word:
    """A word and its neighbours. An empty word, which is false, stands before the first and after the last."""

    __slots__ = (
        *("all", "before", "capital", "caseless", "common", "end", "gap", "given", "index", "kind", "label", "listed"),
        *("lower", "next", "opens", "previous", "rank", "roles", "sense", "start", "sure", "surname", "text"),
    )

    def __init__(self, text: str, gap: str, entry: Entry, previous: "Word | None") -> None:
        self.previous: Word = self if previous is None else previous
        self.next: Word = self
        self.previous.next = self
        self.all: list[Word] = [] if previous is None else previous.all  # the words of its text
        self.index = len(self.all)
        self.text, self.lower = text, text.lower()
        self.gap = gap  # all that stands between it and the word before
        self.start: int = len(gap) if previous is None else previous.end + len(gap)
        self.end: int = self.start + len(text)
        self.kind, self.sure, self.sense, self.given, self.surname, self.common, self.roles, self.rank = entry
        self.listed = self.given or self.surname
        # The roles of the word before, if only a space comes between.
        self.before: Roles = self.previous.roles if gap == " " else _NO_ROLES
        # Whether it is the first of a sentence, line or field, where any word takes a capital.
        self.opens = not self.index or (gap != " " and _is_break(gap, self.previous))
        self.capital = text[:1].isupper() and (len(text) == 1 or not text.isupper())  # as written, or as restored
        self.caseless = not self.capital  # in lower case, or all in capitals
        self.label = ""  # from the pipeline

    def __bool__(self) -> bool:
        return bool(self.text)

    @property
    def is_initial(self) -> bool:
        return self.capital and len(self.text) == 1

    @property
    def is_tagged(self) -> bool:
        return self.label == "PERSON"

    @property
    def is_title(self) -> bool:
        return "title" in self.roles and (self.kind in ORDINARY or self.beside.capital or self.is_dotted)

    @property
    def is_dotted(self) -> bool:
        return self.next.gap.startswith(".")

    @property
    def owns(self) -> bool:
        return self.next.gap == "'" and self.next.lower == "s"

    def follows(self, *roles: Role) -> bool:
        return not self.before.isdisjoint(roles)

    def precedes(self, role: Role) -> bool:
        return role in self.beside.roles

    @property
    def beside(self) -> "Word":
        """The next word, if only a space or a hyphen comes between."""
        return self.next if self.next.gap in (" ", "-") else NO_WORD

    @property
    def leader(self) -> "Word":
        """The word before, if only a space comes between."""
        return self.previous if self.gap == " " else NO_WORD

    def earlier(self, count: int) -> list["Word"]:
        """Up to `count` words before it, the nearest first."""
        return self.all[max(self.index - count, 0) : self.index][::-1]

    def later(self, count: int) -> list["Word"]:
        return self.all[self.index + 1 : self.index + 1 + count]

    def through(self, last: "Word") -> list["Word"]:
        return self.all[self.index : last.index + 1]


NO_WORD = Word("", "", _NO_ENTRY, None)


def read_words(text: str, lexicon: Lexicon) -> list[Word]:
    parts, entry_of, phrases = _word_pattern(lexicon.pack).split(text), lexicon.entry, _phrases(lexicon.pack)
    word = Word("", "", _NO_ENTRY, None)
    for gap, written in zip(parts[::2], parts[1::2], strict=False):
        word.all.append(word := Word(written, gap, entry_of(written), word))
        for earlier, roles in phrases.get((word.previous.lower, word.lower), ()):
            if earlier == [other.lower for other in word.previous.earlier(len(earlier))]:
                word.roles |= roles
    Word("", parts[-1] + "\n", _NO_ENTRY, word)
    _restore_capitals(word.all)
    return word.all


@cache
def _word_pattern(pack: Pack) -> re.Pattern[str]:
    """O'Brien and D'Angelo are one word; it's and l'hôpital are two."""
    elided = rf"(?!D'[A-Z]){pack.any_of('elision')}(?=')|" if pack.words["elision"] else ""
    return re.compile(rf"(?<![^\W_])({elided}{_LETTERS}(?:'(?!(?i:s|ll|re|ve|d|m)\b){_LETTERS})*+)(?![^\W_])")


@cache
def _phrases(pack: Pack) -> dict[tuple[str, str], list[tuple[list[str], Roles]]]:
    """A phrase gives its roles to its last word. By its last two words, the rest of it backwards."""
    phrases = defaultdict(list)
    for phrase, roles in pack.roles.items():
        if len(parts := phrase.split()) > 1:
            phrases[parts[-2], parts[-1]].append((parts[-3::-1], roles - {"region"}))
    return dict(phrases)


def _is_break(gap: str, previous: Word) -> bool:
    is_shortened = gap in (".", ". ", ".-") and (len(previous.text) == 1 or "short_form" in previous.roles)
    return not is_shortened and bool(_SENTENCE_END.search(gap))


def _restore_capitals(words: list[Word]) -> None:
    unusual = [word for word in words if word.caseless and word.kind not in ORDINARY]
    if not unusual:
        return
    careless = not any(word.capital and not word.opens and word.text != "I" for word in words)
    is_understood = sum(word.kind in ORDINARY for word in words) * 3 >= len(words)
    for word in unusual:
        if word.kind in ("name", "place"):
            word.capital = word.sure or (word.text.isupper() and len(word.text) > 3)
        elif word.kind == "unknown":  # Chinese and Arabic have no capitals
            word.capital = word.lower == word.text.upper() or (is_understood and careless and word.sure)
        word.capital |= word.text.partition("'")[2].istitle()  # d'Estaing, dell'Acqua
        if careless and _has_a_middle_initial(given := word.previous.previous, word):
            given.capital = word.previous.capital = word.capital = True
        if (first := word.previous).kind in ORDINARY or word.gap not in (" ", "-", "_"):
            continue
        is_uncased = careless or (first.text + word.text).isupper() or (first.capital and first.opens)
        if is_uncased and _vouch_for_each_other(first, word):
            first.capital = word.capital = True


def _has_a_middle_initial(given: Word, surname: Word) -> bool:
    """As in "john r young". The other letters are words in a chat: "hope u win", "john s young"."""
    letter = surname.previous
    if len(letter.text) != 1 or letter.text not in "bcdfghjklmpqrtz" or letter.gap != " " or surname.gap != " ":
        return False
    is_given = given.given and (given.kind == "name" or given.common) and given.kind not in ORDINARY
    return is_given and "modal" not in given.roles and (surname.surname or surname.kind == "name")


def _vouch_for_each_other(first: Word, second: Word) -> bool:
    if first.kind in PROPER and second.kind in PROPER:
        return first.sure or second.sure or first.given
    if first.kind in PROPER or (first.sure and second.sure):
        return first.given and (second.surname or second.kind in PROPER)
    is_a_surname = second.surname or (second.sure and second.kind in PROPER)
    return first.given and is_a_surname and (first.sure or not second.given)
