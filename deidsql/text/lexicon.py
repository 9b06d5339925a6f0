"""What a word is, out of context: an ordinary word, a name, a place or a thing.

spaCy's larger pipelines list each spelling in order of frequency, so `Sarah` before `sarah` and `refund` before
`Refund` show which words are proper nouns, and their vectors show of what. Faker's lists add names of many countries.
"""

from enum import Enum, auto
from functools import lru_cache
from itertools import compress, count, islice
from typing import NamedTuple

import numpy as np
from spacy.language import Language
from spacy.strings import get_string_id

from deidsql.text import examples, pipeline
from deidsql.text.labels import ENTITY_OF
from deidsql.text.plain import fold
from deidsql.text.spelling import Spelling

_RARE = 150_000  # the rank from which letter case says little
_FREQUENT = 30_000
_KNOWN = 50_000
_UNSEEN = 1_000_000
_CLEAR = 3  # log odds
_NAMED = ("person", "place")


class Kind(Enum):
    STOP = auto()  # the, with
    WORD = auto()  # refund
    EITHER = auto()  # a word that is also a name: hope, baker
    NAME = auto()
    PLACE = auto()
    REGION = auto()  # a state or more
    THING = auto()  # a brand, drug, illness, people or acronym
    UNKNOWN = auto()


PROPER = (Kind.NAME, Kind.PLACE, Kind.UNKNOWN)
ORDINARY = (Kind.STOP, Kind.WORD)


class Entry(NamedTuple):
    kind: Kind
    given: bool = False  # listed as a given name
    surname: bool = False
    # Of that kind whatever its letter case. For EITHER: often a name. For UNKNOWN: spelled like one.
    sure: bool = False
    sense: str = ""  # word, person, place, or a key of examples.THINGS


class Lexicon:
    def __init__(self, nlp: Language) -> None:
        self._vectors = nlp.vocab.vectors
        self._stop_words = nlp.Defaults.stop_words
        self._everyday = examples.everyday_words(nlp.lang)
        self._ranks = dict(zip(self._vectors.key2row, count(1)))
        # Other pipelines have no vectors, or list them in another order, or capitalise by other rules.
        self.informed = nlp.lang == "en" and self._properness("english") > 1 > self._rank("the") / 100
        if not self.informed:
            self._ranks = {}
        ordinary = self._ordinary_words(pipeline.spellings(nlp)) if self.informed else []
        names = sorted(filter(str.isascii, examples.given_names() | examples.surnames()))
        self._spelling = Spelling(names[::3], ordinary)
        if self.informed:
            self._learn_senses(ordinary[500::3])
        self.entry = lru_cache(maxsize=100_000)(self._entry)

    def _ordinary_words(self, spellings: list[str]) -> list[str]:
        """Frequent words that are seldom written with a capital, the most frequent first."""
        lower_case = list(filter(str.isalpha, filter(str.islower, spellings)))
        # Chained `map`s keep a loop over 200,000 words out of Python.
        frequent = frozenset(islice(self._ranks, _KNOWN))
        words = compress(lower_case, map(frequent.__contains__, map(get_string_id, lower_case)))
        return sorted((word for word in words if len(word) > 2 and self._properness(word) < 0.4), key=self._rank)

    def _entry(self, word: str) -> Entry:
        """The entry of a word in lower case."""
        folded = fold(word)
        given, surname = folded in examples.given_names(), folded in examples.surnames()
        common = folded in examples.english_names()
        if word in ("will", "may") or (word in examples.CALENDAR and common):
            return Entry(Kind.EITHER, given=True)
        if word in self._stop_words or word in examples.CALENDAR or word.endswith("n't") or len(word) == 1:
            return Entry(Kind.STOP, given, surname)
        if word in examples.regions():
            return Entry(Kind.REGION, given, surname)
        if sense := examples.NEWER_THINGS.get(word):
            return Entry(Kind.THING, given, surname, sure=True, sense=sense)
        if word in examples.TITLES or word in examples.GREETINGS:
            return Entry(Kind.EITHER, given, surname) if common else Entry(Kind.WORD, sure=True)
        if word in ENTITY_OF and not (given or surname):
            return Entry(Kind.WORD, sure=True)
        if (
            len(word) < 4 and not word.isascii() and word[0] in examples.surnames()
        ):  # a Chinese or Korean name is one word
            return Entry(Kind.NAME, surname=True)
        if min(self._rank(spelling) for spelling in (word, word.title(), word.upper())) < _UNSEEN:
            sense, certainty = self._sense(word)
            kind, sure = self._seen(word, sense, certainty, given or surname, common)
            return Entry(kind, given, surname, sure, sense)
        return self._unseen(word, given, surname, common)

    def _seen(self, word: str, sense: str, certainty: float, listed: bool, common: bool) -> tuple[Kind, bool]:
        lower, title, upper = self._rank(word), self._rank(word.title()), self._rank(word.upper())
        properness, is_person = lower / title, sense == "person"
        if upper < min(lower, title) and not (is_person and listed):
            return Kind.THING, False
        if properness < (1.0 if lower < _RARE else 0.5) and (not is_person or lower < _FREQUENT):
            often = properness > 0.4 and (listed or is_person)
            return (Kind.EITHER, often) if common or often else (Kind.WORD, lower < _FREQUENT)
        if is_person and (listed or certainty > _CLEAR):
            enough = 1.5 if listed and lower < _RARE else 0.75 if listed else 2
            is_proper = properness > enough or (lower > _RARE and certainty > 2 * _CLEAR)
            return Kind.NAME, len(word) > 2 and certainty > _CLEAR and is_proper
        if sense == "place":
            return Kind.PLACE, (properness > 1.8 or lower > 2 * _RARE) and certainty > _CLEAR and len(word) > 3
        if sense not in ("word", "person", "goods") and (certainty > _CLEAR or title < _FREQUENT):
            return Kind.THING, True
        if min(lower, title) < _KNOWN:
            if is_person and properness > 2:  # someone in the news
                return Kind.NAME, properness > 3 and len(word) > 3
            return Kind.EITHER, listed or properness > 2
        if listed:
            return Kind.NAME, lower > _RARE and properness > 2 and len(word) > 3
        return Kind.UNKNOWN, properness > 1 and self._spelling.is_like_a_name(word)

    def _unseen(self, word: str, given: bool, surname: bool, common: bool) -> Entry:
        if word in self._everyday:
            return Entry(Kind.EITHER, given, surname) if common else Entry(Kind.WORD, sure=True)
        if not self.informed:
            is_name = common or ((given or surname) and len(word) > 4)
            return Entry(Kind.NAME if is_name else Kind.EITHER, given, surname, sure=given and len(word) > 4)
        if given or surname or _is_run_together(word):
            return Entry(Kind.NAME, given, surname, sure=len(word) > 4)
        if word.endswith(examples.DRUG_ENDINGS):
            return Entry(Kind.THING, sure=True, sense="drug")
        return Entry(Kind.UNKNOWN, sure=self._spelling.is_like_a_name(word))

    def _rank(self, spelling: str) -> int:
        return self._ranks.get(get_string_id(spelling), _UNSEEN)

    def _properness(self, word: str) -> float:
        return self._rank(word) / self._rank(word.title())

    def _learn_senses(self, ordinary: list[str]) -> None:
        """A linear discriminant: it has a closed form, and a few dozen examples of a sense are enough."""
        given, surnames = (
            [name for name in sorted(names)[::2] if self._properness(name) > 1.5]
            for names in (examples.given_names(), examples.surnames())
        )
        senses = [("word", ordinary), ("person", given), ("person", surnames), ("place", [*examples.TOWNS])]
        senses += [(sense, words.split()) for sense, words in examples.THINGS.items()]
        groups = [(sense, self._unit_vectors(sorted(words))) for sense, words in senses]
        groups = [(sense, vectors) for sense, vectors in groups if len(vectors)]
        means = np.stack([vectors.mean(axis=0) for _, vectors in groups])
        spread = np.concatenate([vectors - vectors.mean(axis=0) for _, vectors in groups])
        covariance = spread.T @ spread / len(spread)
        covariance += np.eye(len(covariance)) * covariance.diagonal().mean() / 3
        self._senses = [sense for sense, _ in groups]
        self._weights = np.linalg.solve(covariance, means.T)
        self._bias = np.log([len(vectors) for _, vectors in groups]) / 2 - (means * self._weights.T).sum(axis=1) / 2

    def _unit_vectors(self, words: list[str]) -> np.ndarray:
        row_of = self._vectors.key2row
        keys = ([get_string_id(spelling) for spelling in (word.title(), word, word.upper())] for word in words)
        rows = [row_of[known[0]] for spellings in keys if (known := [key for key in spellings if key in row_of])]
        vectors = np.asarray(self._vectors.data)[rows]
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9))

    def _sense(self, word: str) -> tuple[str, float]:
        """The likeliest sense, and its log odds: against the next for a person or place, else against a person."""
        scores = (self._unit_vectors([word])[0] @ self._weights + self._bias).tolist()
        ranked = sorted(zip(scores, self._senses, strict=True), reverse=True)
        best, sense = ranked[0]
        rivals = (score for score, other in ranked if other != sense and (other == "person" or sense in _NAMED))
        return sense, best - next(rivals, 0)


def _is_run_together(word: str) -> bool:
    """As in the logins jsmith and mariagarcia."""
    if not 5 < len(word) < 25:
        return False
    if word[1:] in examples.english_names() or (word[1:] in examples.surnames() and word[1] not in "aeiou"):
        return True
    cuts = range(3, len(word) - 3)
    return any(word[:cut] in examples.english_names() and word[cut:] in examples.surnames() for cut in cuts)
