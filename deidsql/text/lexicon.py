"""What a word is, out of context: an ordinary word, a name, a place or a thing.

spaCy's pipelines list each spelling in order of frequency, so `Sarah` before `sarah` and `refund` before `Refund` show
which words are proper nouns, and their vectors show of what. Faker's lists add names of many countries.
"""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from spacy.language import Language
from spacy.strings import get_string_id
from spacy.util import get_lang_class

from deidsql.text import faker_lists, pipeline
from deidsql.text.languages.pack import Pack, Roles, fold
from deidsql.text.spelling import Spelling
from deidsql.text.vocabulary import UNSEEN

# stop: the, with. word: refund. either: a word that is also a name, such as hope. region: a state or more.
# thing: a brand, drug, illness, people or acronym.
Kind = Literal["stop", "word", "either", "name", "place", "region", "thing", "unknown"]
PROPER: tuple[Kind, ...] = ("name", "place", "unknown")
ORDINARY: tuple[Kind, ...] = ("stop", "word")

# Ranks by frequency. From _RARE on, letter case says little.
_FREQUENT, _KNOWN, _RARE = 30_000, 50_000, 150_000
_CLEAR = 3  # log odds
_NAMED = ("person", "place")
_PREFIXED = re.compile(r"(?:De|Di|Du|La|Le|Mc|Van)[A-Z][a-z]+")  # DeLay
_HUMPED = re.compile(r"(?:(?<=[a-z]{3})|(?<=[A-Z]{2})|(?<=[a-z])(?=[A-Z]{2}))([A-Z][a-z]+|(?<=[a-z])[A-Z]+)$")


class Entry(NamedTuple):
    kind: Kind
    # Of that kind whatever its letter case. For either: often a name. For unknown: spelled like one.
    sure: bool = False
    sense: str = ""  # word, person, place, or a key of the pack's examples
    given: bool = False  # listed as a given name
    surname: bool = False
    common: bool = False  # among the commonest names of this language
    roles: Roles = frozenset()
    rank: int = UNSEEN  # by frequency; looked up only where nouns take capitals


class Lexicon:
    def __init__(self, nlp: Language, pack: Pack) -> None:
        self.pack = pack
        self._vectors = nlp.vocab.vectors
        self._stop_words = get_lang_class(pack.code).Defaults.stop_words
        self._drug = pack.shape("drug")
        self._technical = pack.shape("technical")
        self._ranks = self._vectors.key2row.ranks
        # Other pipelines have no vectors, or list them in another order.
        commonest = self._ranks(list(pack.words["function"]))
        self.informed = bool(commonest) and sum(rank < 1000 for rank in commonest) > len(commonest) / 2
        # In the smaller pipelines, a rare word only borrows the vector of the nearest frequent one.
        self._is_small = len(self._vectors.data) < _KNOWN
        spellings = pipeline.spellings(nlp) if self.informed else []
        ordinary = self._ordinary_words(spellings)
        names = sorted(filter(str.isascii, faker_lists.given_names() | faker_lists.surnames()))
        self._spelling = Spelling(names[::3], ordinary, pack)
        if self.informed:
            self._learn_senses(ordinary, self._nouns(spellings) if pack.capitalises_nouns else [])
        self.entry = lru_cache(maxsize=40_000)(self._entry)

    def _entry(self, written: str) -> Entry:
        word, code = written.lower(), self.pack.code
        folded = fold(word)
        given, surname = folded in faker_lists.given_names(), folded in faker_lists.surnames()
        common, roles = folded in faker_lists.common_names(code), self.pack.roles.get(word, frozenset())
        if "modal" in roles or ("calendar" in roles and common):
            return Entry("either", given=True, common=common, roles=roles)
        entry = self._listed(word, given or surname, common, roles) or self._inferred(written, given or surname, common)
        if self.pack.capitalises_nouns and written.endswith("s") and not entry.sure and len(word) > 4:
            entry = owner if (owner := self.entry(written[:-1])).kind == "name" else entry  # Merkels
        if _PREFIXED.fullmatch(written):
            entry = Entry("name", True, "person")
        elif entry.kind in ("word", "unknown") and self.pack.shape("surname_ending").search(written):
            entry = Entry("name", False, "person")  # Hinterhuber, which reads as a compound
        if entry.kind == "unknown" and (humped := _HUMPED.search(written)):  # TypeError, HFrEF
            entry = Entry("thing" if self.entry(humped[1].lower()).kind in ORDINARY else "unknown")
        if not roles and "compounds" in self.pack.traits:
            roles = self._roles_of_compound(word, entry)
            if "care" in roles and any(word[:cut] in faker_lists.common_names(code) for cut in range(5, 12)):
                entry = Entry("place", True, "place")  # Marienhospital
        rank = self._ranks([written])[0] if self.pack.capitalises_nouns else UNSEEN
        return Entry(*entry[:3], given, surname, common, roles, rank)

    def _roles_of_compound(self, word: str, entry: Entry) -> Roles:
        """A Vorstandschef is a Chef. Where nouns take capitals, a Spanier is a person too."""
        if entry.sense == "people" and self.pack.capitalises_nouns:
            return frozenset(["person"])
        heads = (self.pack.roles.get(word[cut:], frozenset()) for cut in range(5, min(len(word), 40) - 3))
        return next(filter(None, heads), frozenset()) & {"person", "title", "care"}

    def _listed(self, word: str, listed: bool, common: bool, roles: Roles) -> Entry | None:
        if word in self._stop_words or roles & {"calendar", "elision"} or word[-3:] == "n't" or len(word) == 1:
            return Entry("stop")
        if fold(word) in faker_lists.regions(self.pack.code):
            return Entry("region")
        if sense := self.pack.things.get(word):
            return Entry("thing", True, sense)
        if roles & {"title", "greeting", "wish"}:
            return Entry("either") if common else Entry("word", True)
        is_a_cue = fold(word) in self.pack.labels or roles & {"ward", "person", "name_field"}
        return Entry("word", True) if is_a_cue and (not listed or roles >= {"short_form", "person"}) else None

    def _inferred(self, written: str, listed: bool, common: bool) -> Entry:
        word = written.lower()
        if not self.informed:  # a capital is then the main sign of a name
            if common or (listed and len(word) > 4):
                is_sure = len(word) > 4 and (written[0].isupper() or fold(word) in faker_lists.given_names())
                return Entry("name" if written[0].isupper() else "either", is_sure, "person")
            is_everyday = fold(word) in faker_lists.everyday_words(self.pack.code)
            return Entry("word" if written.islower() or is_everyday else "unknown", is_everyday)
        ranks = self._ranks([word, word.title(), word.upper()])
        if min(ranks) < UNSEEN:
            sense, certainty = self._sense(word)
            if self._is_small and not listed and _is_doubtful(sense, certainty, ranks):
                sense, certainty = "word", 0
            is_a_noun = self.pack.capitalises_nouns and ranks[1] == min(ranks)
            noun = self._as_a_noun(word, ranks[1], sense, certainty, listed) if is_a_noun else None
            return Entry(*(noun or self._by_case(word, ranks, sense, certainty, listed, common)), sense)
        if listed or _is_run_together(word):
            return Entry("name", len(word) > 4)
        if self._drug.search(word):
            return Entry("thing", True, "drug")
        if self._is_built_of_words(word):
            return Entry("word", bool(self._technical.search(word)))
        return Entry("unknown", self._spelling.is_like_a_name(word))

    def _by_case(
        self, word: str, ranks: list[int], sense: str, certainty: float, listed: bool, common: bool
    ) -> tuple[Kind, bool]:
        lower, title, upper = ranks
        properness, is_person = lower / title, sense == "person"
        if upper < min(lower, title) and not (is_person and listed):
            return "thing", False
        if properness < (1.0 if lower < _RARE else 0.5) and (not is_person or lower < _FREQUENT):
            often = properness > 0.4 and (listed or is_person)
            return ("either", often) if common or often else ("word", lower < _FREQUENT)
        if is_person and (listed or certainty > _CLEAR):
            enough = (2 if not listed else 1.5 if lower < _RARE else 0.75) * (3 if self._is_small else 1)
            is_proper = properness > enough or (lower > _RARE and certainty > 2 * _CLEAR)
            return "name", len(word) > 2 and certainty > _CLEAR and is_proper
        if sense == "place":
            return "place", properness > 1.8 and certainty > _CLEAR
        if sense not in ("word", "person", "goods") and (certainty > _CLEAR or title < _FREQUENT):
            return "thing", True
        if min(lower, title) < _KNOWN and is_person and properness > 2:  # someone in the news
            return "name", properness > 3 and len(word) > 3
        if min(lower, title) < _KNOWN:
            return ("unknown", False) if self._is_small and properness > 10 else ("either", listed or properness > 2)
        if self._is_small and self._technical.search(word):
            return "word", False
        is_proper = properness > (2 if listed or certainty > 5 * _CLEAR else 1)
        return "name" if listed else "unknown", is_proper and self._spelling.is_like_a_name(word)

    def _as_a_noun(self, word: str, rank: int, sense: str, certainty: float, listed: bool) -> tuple[Kind, bool] | None:
        """Where every noun has a capital, its vector and its plural tell it from a name."""
        has_a_plural = self._has_a_plural(word, rank)
        if sense in _NAMED and (listed or certainty > _CLEAR * (2 if has_a_plural else 1)):
            return None
        is_sure = has_a_plural or certainty > 2 * _CLEAR
        return "word" if is_sure or rank < _FREQUENT or self._is_built_of_words(word) else "unknown", is_sure

    def _has_a_plural(self, word: str, rank: int) -> bool:
        """Or is one. A name has none."""
        endings = self.pack.words["plural"]
        forms = [word + ending for ending in endings] + [word.removesuffix(e) for e in endings if word.endswith(e)]
        return any(other < min(8 * rank, 2 * rank + _KNOWN) for other in self._ranks([form.title() for form in forms]))

    def _is_built_of_words(self, word: str) -> bool:
        """A compound that no vocabulary can list, such as Aortenklappenvitium, but not Rosenberg."""
        if "compounds" not in self.pack.traits or len(word) < 8:
            return False
        cuts = range(3, min(len(word), 40) - 3)
        parts = [*(word[cut:].title() for cut in cuts), *(word[:cut].title() for cut in cuts if cut > 5)]
        entries = (self.entry(part) for part, rank in zip(parts, self._ranks(parts), strict=True) if rank < _RARE)
        return bool(self._technical.search(word)) or any(e.kind == "word" and not e.surname for e in entries)

    def _by_frequency(self, words: list[str]) -> list[tuple[int, int, str]]:
        """Each word after its rank in lower case and with a capital."""
        return sorted(zip(self._ranks(words), self._ranks([word.title() for word in words]), words, strict=True))

    def _ordinary_words(self, spellings: list[str]) -> list[str]:
        """Frequent words that are seldom written with a capital, the most frequent first."""
        words = list(filter(str.isalpha, filter(str.islower, spellings)))
        frequent = [word for word, rank in zip(words, self._ranks(words), strict=True) if rank <= _KNOWN]
        return [word for lower, title, word in self._by_frequency(frequent) if len(word) > 2 and lower < 0.4 * title]

    def _nouns(self, spellings: list[str]) -> list[str]:
        words = list(filter(str.isalpha, filter(str.istitle, spellings)))
        frequent = ((word.lower(), rank) for word, rank in zip(words, self._ranks(words), strict=True) if rank < 12_000)
        names = faker_lists.given_names() | faker_lists.surnames()
        return [word for word, rank in frequent if word not in names and self._has_a_plural(word, rank)]

    def _learn_senses(self, ordinary: list[str], nouns: list[str]) -> None:
        """A linear discriminant: it has a closed form, and a few dozen examples of a sense are enough."""
        is_small, own_vectors = self._is_small, len(self._vectors.data) if self._is_small else UNSEEN
        senses = [("word", ordinary[100:9000] if is_small else ordinary[500::3]), ("word", nouns)]
        senses += [(sense, list(words)) for sense, words in sorted(self.pack.examples.items())]
        for names in (faker_lists.given_names(), faker_lists.surnames()):
            ranked = self._by_frequency(sorted(names.difference(nouns))[:: 1 if is_small else 2])
            proper = [name for lower, title, name in ranked if lower > 1.5 * title and title < own_vectors]
            senses.append(("person", proper))
        groups = [(sense, self._unit_vectors(sorted(words))) for sense, words in senses]
        groups = [(sense, vectors) for sense, vectors in groups if len(vectors)]
        means = np.stack([vectors.mean(axis=0) for _, vectors in groups])
        spread = np.concatenate([vectors - vectors.mean(axis=0) for _, vectors in groups])
        covariance = spread.T @ spread / len(spread)
        covariance += np.eye(len(covariance)) * covariance.diagonal().mean() / 3
        self._senses = [sense for sense, _ in groups]
        self._weights = np.linalg.solve(covariance, means.T).astype(np.float32)
        self._bias = np.log([len(vectors) for _, vectors in groups]) / 2 - (means * self._weights.T).sum(axis=1) / 2

    def _row(self, word: str) -> int | None:
        row_of = self._vectors.key2row
        rows = (row_of.get(get_string_id(spelling)) for spelling in (word.title(), word, word.upper()))
        return next((row for row in rows if row is not None), None)

    def _unit_vectors(self, words: list[str]) -> np.ndarray:
        vectors = np.asarray(self._vectors.data)[[row for row in map(self._row, words) if row is not None]]
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9))

    def _sense(self, word: str) -> tuple[str, float]:
        """The likeliest sense, and its log odds: against the next for a person or place, else against a person."""
        vector = self._vectors.data[self._row(word)]
        scores = (vector @ self._weights / (float(vector @ vector) ** 0.5 or 1) + self._bias).tolist()
        ranked = sorted(zip(scores, self._senses, strict=True), reverse=True)
        best, sense = ranked[0]
        rivals = (score for score, other in ranked if other != sense and (other == "person" or sense in _NAMED))
        return sense, best - next(rivals, 0)


def _is_doubtful(sense: str, certainty: float, ranks: list[int]) -> bool:
    """For a borrowed vector. A rare name often borrows that of its bearer's people."""
    lower, title, _ = ranks
    if sense == "person":
        return certainty < _CLEAR or lower < title
    return sense in ("people", "brand") and lower > 3 * title and title > _KNOWN


def _is_run_together(word: str) -> bool:
    """As in the logins jsmith and mariagarcia."""
    common, surnames = faker_lists.common_names(), faker_lists.surnames()
    if 5 < len(word) < 25 and (word[1:] in common or (word[1] not in "aeiou" and word[1:] in surnames)):
        return True
    return any(word[:cut] in common and word[cut:] in surnames for cut in range(3, min(len(word), 25) - 3))
