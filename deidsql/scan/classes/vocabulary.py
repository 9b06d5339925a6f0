"""Whether a value is a name, a place or a category, by the word lists and the pipeline's lexicon."""

import re
from dataclasses import dataclass
from itertools import dropwhile

from deidsql.recognize import gazetteer
from deidsql.recognize.gazetteer import is_given_name, is_listed_name, is_surname
from deidsql.recognize.shapes import name_words, words
from deidsql.text.languages.pack import fold
from deidsql.text.lexicon import Kind, Lexicon

_ORDINARY = ("stop", "word", "either")
_EAST_ASIAN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]{1,5}")
_INITIAL = re.compile(r"(?:[^\W\d]\. ?){1,3}")
_LONGEST = 80


@dataclass(frozen=True)
class Vocabulary:
    lexicon: Lexicon

    def is_name(self, value: str) -> bool:
        if _INITIAL.fullmatch(value):
            return True
        if _EAST_ASIAN.fullmatch(value):  # the surname comes first, with no space after it
            return is_listed_name(value) or is_surname(value[:1]) or is_surname(value[:2])
        parts = name_words(value)
        if not parts or fold(parts[0]) in gazetteer.TOWN_PREFIXES:
            return False
        known = [(part, self._kind(part), is_listed_name(part)) for part in parts]
        if len(parts) > 1 and all(map(is_listed_name, parts)) and is_given_name(parts[0]) and known[0][1] != "word":
            return True
        names = sum(kind == "name" or (listed and kind not in _ORDINARY) for _, kind, listed in known)
        others = sum(kind in ("word", "thing") and len(part) > 3 and not listed for part, kind, listed in known)
        return names > others

    def is_full_name(self, value: str) -> bool:
        """A first name and a surname, clear enough that a single such value in a column counts."""
        parts = name_words(value)
        if not 2 <= len(parts) <= 4 or not is_given_name(parts[0]) or not self.is_name(value):
            return False
        return self._kind(parts[0]) == "name" and self._kind(parts[-1]) not in ("word", "thing", "place")

    def is_town(self, value: str) -> bool:
        """Also a county, and a town with its state after it."""
        town = re.split(r", |  | \(", value[:_LONGEST])[0]
        if not town.islower():  # drop a word for "town" before it, such as `г.`
            town = " ".join(dropwhile(str.islower, town.split()))
        folded = fold(town)
        if any(map(str.isdigit, town)) or not (parts := folded.split()):
            return False
        if len(parts) == 1 and self._kind(town) in ("stop", "word"):
            return False
        if gazetteer.COUNTY.search(town) or folded in gazetteer.towns():
            return True
        if len(parts) > 3 or self._kind(parts[-1]) in ("stop", "word"):
            return False
        affixed = parts[-1].endswith(gazetteer.TOWN_ENDINGS) and len(parts) == 1 and not is_listed_name(town)
        return affixed or (len(parts) > 1 and parts[0] in gazetteer.TOWN_PREFIXES) or self._kind(town) == "place"

    def is_unknown_proper_noun(self, value: str) -> bool:
        parts = name_words(value)
        return bool(parts) and all(
            self._kind(part) not in ("word", "thing") and not part[0].islower() for part in parts
        )

    def may_hold_a_name(self, value: str) -> bool:
        """As `Okonkwo's laptop` does. A word within a code, as in `Europe/Sofia` or `InProgress`, does not count."""
        words = [word for word in re.split(r"[\s,;:()'’]+", value[:_LONGEST]) if word.isalpha() and word.istitle()]
        return any(len(word) > 2 and self._kind(word) not in ("stop", "word", "thing", "place") for word in words)

    def _kind(self, word: str) -> Kind:
        return self.lexicon.entry(word.lower()).kind


def is_region(value: str) -> bool:
    return (len(value) > 3 or not value.islower()) and _spaced(value) in gazetteer.states_and_countries()


def is_job(value: str) -> bool:
    return _spaced(value) in gazetteer.jobs()


def is_category(class_: str, value: str) -> bool:
    return not gazetteer.CATEGORIES[class_].isdisjoint((fold(value).rstrip("."), _spaced(value)))


def is_belief_or_blood_type(value: str) -> bool:
    own = set(words(_spaced(value))) - gazetteer.BESIDE_FAITHS
    return is_category("sensitive", value) or (bool(own) and own <= gazetteer.FAITHS)


def is_institution(value: str) -> bool:
    """Not `Jane Doe, Mercy Hospital`, in which a person stands beside one."""
    first = re.split(r"[,;:(/|]| - | at ", value)[0]
    return not gazetteer.INSTITUTIONS.isdisjoint(words(_spaced(first)))


def is_medical(value: str) -> bool:
    coded = re.fullmatch(r"[A-TV-Z]\d\d\.\d{1,4}[A-Z]?", value)  # ICD-10
    return bool(coded) or not gazetteer.MEDICAL.isdisjoint(words(value[: 4 * _LONGEST].lower()))


def _spaced(value: str) -> str:
    return re.sub("[-_]", " ", fold(value[:_LONGEST]))
