"""Finding the identifiers in texts: choose the language, run the finders, and weigh their evidence."""

import gc
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import NamedTuple

from spacy.tokens import Doc
from threadpoolctl import ThreadpoolController

from deidsql.errors import DeidsqlError
from deidsql.project.records import TextSettings
from deidsql.text import pipeline
from deidsql.text.choose_language import Stretch, choose
from deidsql.text.entities import CLASS_OF, ENTITIES, Find
from deidsql.text.finders import Finder, Passage, one_by_one
from deidsql.text.finders.known import Known, find_known
from deidsql.text.finders.mentions import find_mentions
from deidsql.text.finders.patterns import fields, logins, numbers, shapes
from deidsql.text.finders.proper_nouns import addresses, initials, names, namesakes, places
from deidsql.text.finders.recognizers import DescribedRecognizer, find_national_numbers, find_with, load_recognizer
from deidsql.text.finders.tagging import find_tagged
from deidsql.text.finders.transformer import Transformer
from deidsql.text.languages.pack import pack
from deidsql.text.lexicon import Lexicon
from deidsql.text.resolve import resolve
from deidsql.text.spans import BLANK, blank, join
from deidsql.text.unwrap import Unwrapped, unwrap

MAX_CHARACTERS = 20_000_000
_PIECE, _OVERLAP = 4000, 300
_GROUP = 100_000  # characters whose words and tokens are held in memory at once
# spaCy keeps each new word, and its tables grow even in a memory zone. Past this many, the pipelines are loaded anew.
_MOST_WORDS = 150_000

# What one round finds is blanked for the next, and for the finders that read words.
_BY_SHAPE = ((shapes.find_shapes, logins.find_secrets), (numbers.find_numbers,), (logins.find_users,))
_BESIDE_SHAPES = (find_national_numbers, shapes.find_leak_shapes, fields.find_fields)
_AFTER_TAGGING = (
    *(places.find_places, names.find_names, initials.find_initials),
    *(namesakes.find_namesakes, addresses.find_numbers_beside),
)


class Reading(NamedTuple):
    finds: list[Find]  # in the unwrapped text; they may overlap
    language: str  # that read the most of it
    unread: str | None  # a language with no pack that it holds prose in


class _Reader:
    """What reads one language."""

    def __init__(self, code: str, model: str) -> None:
        self.pack = pack(code)
        self.nlp = pipeline.load(model, code)
        self.lexicon = Lexicon(self.nlp, self.pack)
        # We know where spaCy's own pipelines err. Any other reads everything, and is taken at its word.
        is_stock = self.nlp.meta.get("name", "").startswith("core_") and self.nlp.pipe_names == ["ner"]
        trusted = model != self.pack.pipeline and not (is_stock and self.lexicon.informed)
        tagged = partial(find_tagged, self.nlp, trusted)
        self.by_word: list[Finder] = [one_by_one(addresses.find_addresses), tagged, *map(one_by_one, _AFTER_TAGGING)]


class Detector:
    def __init__(self, settings: TextSettings, phone_region: str) -> None:
        self._models = pipeline.models(settings)
        self._languages, self._phone_region = tuple(self._models), phone_region
        self._readers: dict[str, _Reader] = {}
        # Before the threads are counted, since it brings its own.
        self._transformer = (
            [Transformer(settings.transformer, settings.transformer_labels)] if settings.transformer else []
        )
        self._threads = ThreadpoolController()
        own = [*map(DescribedRecognizer, settings.recognizers), *map(load_recognizer, settings.recognizer_classes)]
        self.entities = ENTITIES.union(*(recognizer.supported_entities for recognizer in own))
        # These read each text whole, whatever its language.
        self._last = [one_by_one(partial(find_with, one, self._parse)) for one in own] + [one_by_one(find_mentions)]

    @property
    def lexicon(self) -> Lexicon:
        return self._reader(self._languages[0]).lexicon

    def find(self, texts: Sequence[str]) -> list[list[Find]]:
        """Each text's identifiers, in order and apart."""
        views = [unwrap(text) for text in texts]
        readings = zip(views, self.read(views, other_languages="patterns"), strict=True)
        return [join(part for find in reading.finds for part in view.in_source(find)) for view, reading in readings]

    def read(
        self, texts: Sequence[Unwrapped], known: Sequence[Known] | None = None, other_languages: str = "replace"
    ) -> list[Reading]:
        """`known` gives (class, value) pairs for each text. Prose in a language with no pack is one find, of the
        type TEXT, unless `other_languages` is "patterns"."""
        if any(len(view.source) > MAX_CHARACTERS for view in texts):
            raise DeidsqlError(
                f"a text is longer than {MAX_CHARACTERS:,} characters", "split it into several rows, or use `redact`"
            )
        with self._threads.limit(limits=1), _collecting_by_hand():  # Spark runs a worker on every core
            # Rows that differ only in their known values are read once.
            distinct = {view.source: view for view in texts}
            stretches = {source: choose(view.text, self._languages) for source, view in distinct.items()}
            pieces = defaultdict[str, list[Passage]](list)
            wholes = {source: self._by_shape(view, stretches[source], pieces) for source, view in distinct.items()}
            for code, its_pieces in pieces.items():
                while its_pieces:
                    self._by_word(code, its_pieces)
                    gc.collect(0)
            _run(self._last, list(wholes.values()))
            return [
                self._reading(wholes[view.source], given, stretches[view.source], other_languages)
                for view, given in zip(texts, known or [()] * len(texts), strict=True)
            ]

    def _by_shape(self, view: Unwrapped, stretches: list[Stretch], pieces: dict[str, list[Passage]]) -> Passage:
        """The whole text, with what patterns find in it. The words that are still to read are added to `pieces`."""
        first, sizes = self._languages[0], Counter[str]()
        for start, end, language, hinted in stretches:
            sizes[language if language in self._models else first] += 0 if hinted else end - start
        main = self._reader(max(sizes, key=sizes.__getitem__)).lexicon
        whole = Passage(view.text, view.text, main, main.pack, view.fields)
        for start, end, language, hinted in stretches:
            is_read = language in self._models and not hinted
            lexicon = self._reader(language if is_read else first).lexicon
            part = whole.part(start, end, lexicon, pack(language) if hinted else lexicon.pack)
            for finders in _BY_SHAPE:
                if evidence := [one for find in finders for one in find(part)]:
                    part.add(evidence)
                    part.rest = blank(part.rest, resolve(evidence))
            part.add([one for find in _BESIDE_SHAPES for one in find(part)])
            if is_read:
                part.fields = ()  # they are read, and each piece would go through all of them
                pieces[language] += [part.part(*cut, lexicon, part.pack) for cut in _cuts(part.text)]
        return whole

    def _by_word(self, code: str, pieces: list[Passage]) -> None:
        """Takes one group off `pieces`, and reads it."""
        if sum(len(reader.nlp.vocab) for reader in self._readers.values()) > _MOST_WORDS:
            self._readers.clear()
            gc.collect()
        group, size = [], 0
        while pieces and size < _GROUP:
            group.append(pieces.pop())
            size += len(group[-1].text)
        _run([*self._reader(code).by_word, *self._transformer], group)

    def _reading(self, passage: Passage, known: Known, stretches: list[Stretch], other_languages: str) -> Reading:
        finds = resolve([*passage.evidence, *find_known(passage, known, self._phone_region)])
        if own := [find for find in finds if find.entity not in CLASS_OF]:
            # The project's type names what it covers whole. What it cuts into is still found.
            covered = blank(passage.text, own)
            finds = own + [find for find in finds if covered[find.start : find.end].strip(BLANK)]
        unread = [stretch for stretch in stretches if stretch.language not in self._models]
        if unread and other_languages != "patterns":
            is_most = sum(end - start for start, end, *_ in unread) * 2 > len(passage.text)
            whole = [(0, len(passage.text))] if is_most else [_trimmed(passage.text, *one[:2]) for one in unread]
            finds += [Find(start, end, "TEXT") for start, end in whole]
        return Reading(finds, passage.pack.code, unread[0].language if unread else None)

    def _reader(self, code: str) -> _Reader:
        if code not in self._readers:
            self._readers[code] = _Reader(code, self._models[code])
        return self._readers[code]

    def _parse(self, passage: Passage) -> Doc:
        return self._reader(passage.pack.code).nlp(passage.text)


@contextmanager
def _collecting_by_hand() -> Iterator[None]:
    """Words point at each other, so Python would go through the pipelines' million objects again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _run(finders: Sequence[Finder], passages: Sequence[Passage]) -> None:
    for finder in finders:
        for passage, evidence in zip(passages, finder(passages), strict=True):
            passage.add(list(evidence))


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    part = text[start:end]
    return end - len(part.lstrip()), start + len(part.rstrip())


def _cuts(text: str) -> Iterator[tuple[int, int]]:
    """Overlapping pieces that start and end at a space, where there is one."""
    start = 0
    while len(text) - start > _PIECE:
        end = max(text.rfind(" ", start + _PIECE - _OVERLAP, start + _PIECE), 0) or start + _PIECE
        yield start, end
        start = text.find(" ", end - _OVERLAP, end - _OVERLAP // 2) + 1 or end - _OVERLAP
    yield start, len(text)


@lru_cache(maxsize=2)
def detector(text: TextSettings, phone_region: str) -> Detector:
    """Loaded once a process."""
    return Detector(text, phone_region)
