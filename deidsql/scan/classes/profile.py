"""Measures one sampled column. A costly measure is taken when a rule first asks for it."""

import copy
import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, filterfalse, islice, zip_longest
from operator import countOf

import pyarrow as pa
import pyarrow.compute as pc

from deidsql.reading.options import Options
from deidsql.recognize import shapes
from deidsql.recognize.hints import hint_of
from deidsql.scan.classes import digits, vocabulary
from deidsql.scan.classes.vocabulary import Vocabulary
from deidsql.scan.sample import SampledColumn
from deidsql.scan.types import Typed, infer_type, is_date
from deidsql.text.detect import Detector

INSTITUTIONS = "hospitals or other institutions"
_TESTED = 300  # distinct values that each test sees
_SEARCHED = 400  # distinct values in which the detector looks
_SEARCHED_CHARACTERS = 40_000
_LONGEST = 2000
_RARE = 2  # rows
_LONG_NUMBER = 9  # digits
# The detector also finds these in codes, dosages and product names. Any other type rules out storing a column as it is.
_WEAK_ENTITIES = frozenset({"DATE_TIME", "AGE", "ID", "LOCATION", "POSTAL_CODE", "USERNAME", "URL"})


@dataclass(frozen=True)
class Seen:
    """What a draft needs of a column once its sample is gone. Never shown or written."""

    values: Sequence[str] = field(default=(), repr=False)  # some of the distinct ones
    largest: float | None = field(default=None, repr=False)  # whatever its sign; None unless all are numbers
    once: int = 0  # values that stand in just one row
    has_identifiers: bool = False
    names: float = 0  # the share of values that may be people's names
    sentences: float = 0
    rare_names: bool = False  # whether a value that few rows have holds what may be a name


class Profile:
    def __init__(self, column: SampledColumn, options: Options, whole: bool, detector: Detector) -> None:
        self.column, self.options, self._whole, self._detector = column, options, whole, detector
        self.hint = None if column.hidden_name else hint_of(column.name)
        counts = Counter(filter(None, map(str.strip, column.values)))
        del counts[options.null_value or ""]
        self._written = list(counts)
        for placeholder in shapes.PLACEHOLDERS.intersection(counts):
            del counts[placeholder]
        self._all, self.filled, self.distinct = list(counts), counts.total(), len(counts)
        self._once = countOf(counts.values(), 1)
        self._rare = list(islice((value for value, rows in counts.items() if rows <= _RARE), _TESTED))
        self.values = [value[:_LONGEST] for value in random.Random(0).sample(self._all, min(self.distinct, _TESTED))]
        self.integers = digits.integers(self.values)
        self.is_unique = self.distinct > 0.9 * self.filled > 0
        self.repeats = 0 < self.distinct <= min(self.filled / 2, 2000)  # its values come from a short list
        self._words = Vocabulary(detector.lexicon)
        self._shares: dict[str, float] = {}
        self._tests: Mapping[str, Callable[[str], bool]] = {
            **{kind: test for kind, (_, test) in shapes.SPELLINGS.items()},
            "addresses": shapes.is_address,
            "words beside a number": shapes.is_numbered,
            "sentences": shapes.is_prose,
            "names": self._words.is_name,
            "towns": self._words.is_town,
            "unknown proper nouns": self._words.is_unknown_proper_noun,
            "states or countries": vocabulary.is_region,
            "jobs": vocabulary.is_job,
            "personal traits": partial(vocabulary.is_category, "quasi"),
            "beliefs or blood types": vocabulary.is_belief_or_blood_type,
            INSTITUTIONS: vocabulary.is_institution,
            "full names": lambda value: self._words.is_full_name(value) and not vocabulary.is_institution(value),
            "medical terms": vocabulary.is_medical,
            "short codes": shapes.may_be_postal_code,
            "phones or long numbers": shapes.may_be_phone,
            "codes": shapes.is_code,
            "dates": partial(is_date, self.options),
        }

    def share(self, kind: str) -> float:
        """The share of distinct values that are of this kind. Counting rows would let a filler such as 0 dominate."""
        if kind not in self._shares:
            self._shares[kind] = sum(map(self._tests[kind], self.values)) / max(len(self.values), 1)
        return self._shares[kind]

    def seen(self, searched: bool) -> Seen:
        try:
            largest = max(filter(math.isfinite, map(abs, map(float, self._all))), default=0.0)
        except ValueError:
            largest = None
        if not searched or largest is not None or self.share("UUIDs, hashes or MAC addresses") == 1:
            return Seen(self.values, largest, self._once)
        names, sentences = self.share("names"), self.share("sentences")
        rare_names = any(map(self._words.may_hold_a_name, self._rare))
        return Seen(self.values, None, self._once, bool(self.identifiers), names, sentences, rare_names)

    def of_rows(self, rows: Sequence[int]) -> "Profile":
        values = [cell for at in rows if (cell := self.column.cells[at])]
        return Profile(replace(self.column, values=values, stored_type=None), self.options, self._whole, self._detector)

    @property
    def unnamed(self) -> "Profile":
        twin = copy.copy(self)
        twin.hint = None
        return twin

    @cached_property
    def typed(self) -> Typed:
        if (stored := self.column.stored_type) and stored != "string":
            return Typed(stored)
        return infer_type(self._written, self.options, self._whole)

    @property
    def is_numeric(self) -> bool:
        all_numbers = bool(self.values) and all(map(shapes.is_number, self.values))
        return self.typed.is_number or bool(self.integers) or all_numbers

    @property
    def may_hold_words(self) -> bool:
        stored_as_number = self.typed.is_number and self.column.stored_type not in (None, "string")
        return not (stored_as_number or self.typed.is_temporal or self.typed.data_type == "boolean")

    @cached_property
    def has_long_numbers(self) -> bool:
        """Even one may be a phone, a card or a national id."""
        return max(map(len, filter(str.isdecimal, self._all)), default=0) >= _LONG_NUMBER

    @property
    def code_hashes(self) -> frozenset[int]:
        """Hashes of the long, non-numeric values, which two unrelated columns would not share by chance."""
        codes = () if self.typed.is_number else filterfalse(shapes.is_number, self._all)
        return frozenset(hash(code.lower()) for code in codes if len(code) >= 6)

    @cached_property
    def entities(self) -> Counter[str]:
        """For each type, how many of the searched values hold it."""
        if not self.may_hold_words:
            return Counter()
        found: Counter[str] = Counter()
        worded = [value for value in self._varied if not shapes.is_number(value) and not vocabulary.is_region(value)]
        for value, finds in zip(worded, self._detector.find(worded), strict=True):
            # Only full names count: a single one may be a brand, a colour or an illness.
            kept = (f for f in finds if f.entity != "PERSON" or self._counts_as_person(value, value[f.start : f.end]))
            found.update({find.entity for find in kept} | self._whole_entities(value))
        return found

    @property
    def identifiers(self) -> Counter[str]:
        """The entities that stand in the way of storing a column as it is. A project's own types are among them."""
        return Counter({kind: n for kind, n in self.entities.items() if kind not in _WEAK_ENTITIES})

    def _counts_as_person(self, value: str, found: str) -> bool:
        return self._words.is_full_name(found) or (not self.repeats and shapes.is_prose(value))

    def _whole_entities(self, value: str) -> set[str]:
        """The detector reads English, and these tests know other countries too."""
        found = {"ADDRESS": shapes.is_address(value, strict=True), "PERSON": self._words.is_full_name(value)}
        return {entity for entity, is_one in found.items() if is_one}

    @cached_property
    def _varied(self) -> list[str]:
        """Takes values of each shape in turn, so that a single address among thousands of readings is searched."""
        texts = pc.utf8_slice_codeunits(pa.array([v.encode(errors="replace") for v in self._all], pa.string()), 0, 200)
        for pattern, mark in ((r"\pL[\pL\pM ]*", "a"), (r"\pN{7,}", "#"), (r"\pN+", "9")):
            texts = pc.replace_substring_regex(texts, pattern, mark)
        groups = defaultdict(list)
        for shape, value in zip(texts.to_pylist(), self._all, strict=True):
            groups[shape, min(value.count(" "), 3)].append(value[:_LONGEST])
        taken, size = [], 0
        for value in islice(filter(None, chain.from_iterable(zip_longest(*groups.values()))), _SEARCHED):
            taken.append(value)
            if (size := size + len(value)) > _SEARCHED_CHARACTERS:
                break
        return taken
