"""Finding the identifiers in texts: first what has a shape, then numbers, then addresses, names and places."""

import gc
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

from presidio_analyzer import EntityRecognizer
from threadpoolctl import ThreadpoolController

from deidsql.errors import DeidsqlError
from deidsql.project.records import TextSettings
from deidsql.text import pipeline
from deidsql.text.addresses import find_addresses, number_after, postcodes_beside
from deidsql.text.dates import find_ages, find_dates
from deidsql.text.entities import CLASS_OF, Find
from deidsql.text.fields import find_fields
from deidsql.text.initials import find_initials
from deidsql.text.known import Known, find_known
from deidsql.text.lexicon import Lexicon
from deidsql.text.logins import find_secrets, find_users
from deidsql.text.mentions import find_mentions
from deidsql.text.names import find_names
from deidsql.text.network import find_emails, find_machines, find_urls
from deidsql.text.numbers import find_numbers
from deidsql.text.places import find_places
from deidsql.text.plain import Plain, plain
from deidsql.text.recognizers import RuleRecognizer, UserRecognizer, find_leaks
from deidsql.text.spans import BLANK, blank, join
from deidsql.text.tagging import Piece, tag
from deidsql.text.words import read_words, recase

MAX_CHARACTERS = 20_000_000
_PIECE, _OVERLAP = 4000, 300
# Characters whose words and tokens are held in memory at once.
_GROUP = 100_000
# spaCy keeps each new word, and its tables grow even in a memory zone. Past this many, the pipeline is loaded anew.
_MOST_WORDS = 150_000
_GUESSED = ("PERSON", "LOCATION")


class Detector:
    def __init__(self, settings: TextSettings, phone_region: str) -> None:
        self._phone_region = phone_region
        self._recognizers = [
            RuleRecognizer(find_emails, "EMAIL_ADDRESS"),
            RuleRecognizer(find_urls, "URL"),
            RuleRecognizer(find_machines, "IP_ADDRESS", "MAC_ADDRESS", "CRYPTO"),
            RuleRecognizer(find_secrets, "SECRET"),
            RuleRecognizer(find_dates, "DATE_TIME"),
            RuleRecognizer(find_ages, "AGE"),
        ]
        self._users_own = [UserRecognizer(recognizer, settings.language) for recognizer in settings.recognizers]
        self._load = partial(pipeline.load, settings.model, settings.language)
        self._nlp = self._load()
        self._threads = ThreadpoolController()
        with self._threads.limit(limits=1):  # Spark runs a worker on every core
            self.lexicon = Lexicon(self._nlp)
        # We know where spaCy's own English pipelines err. Any other is read everywhere and taken at its word.
        is_stock = self._nlp.meta.get("name", "").startswith("core_web") and self._nlp.pipe_names == ["ner"]
        self._trusting = not (is_stock and self.lexicon.informed)

    def find(self, texts: Sequence[str], known: Sequence[Known] | None = None) -> list[list[Find]]:
        """Each text's identifiers, in order and apart. `known` gives (class, value) pairs for each text."""
        return [join(finds) for finds in self.find_overlapping(texts, known)]

    def find_overlapping(self, texts: Sequence[str], known: Sequence[Known] | None = None) -> list[list[Find]]:
        """As `find`, but not yet joined, so that leaving one type does not leave another within it."""
        if any(len(text) > MAX_CHARACTERS for text in texts):
            raise DeidsqlError(
                f"a text is longer than {MAX_CHARACTERS:,} characters", "split it into several rows, or use `redact`"
            )
        plains = {text: plain(text) for text in dict.fromkeys(texts)}
        found = dict(zip(plains, self._detect([view.text for view in plains.values()]), strict=True))
        return [
            self._in_source(text, plains[text], found[text], known[row] if known else ())
            for row, text in enumerate(texts)
        ]

    def _in_source(self, text: str, view: Plain, finds: list[Find], known: Known) -> list[Find]:
        if known and (own := list(find_known(view.text, known, self._phone_region))):
            # The column knows the class better than the text does, and the class decides the pseudonym.
            classes = {find[:2]: CLASS_OF[find.entity] for find in own}
            finds = own + [find for find in finds if classes.get(find[:2]) in (None, CLASS_OF.get(find.entity))]
        return [view.in_source(find) for find in finds]

    def _detect(self, texts: list[str]) -> list[list[Find]]:
        found = [self._by_pattern(text) for text in texts]
        rests = [blank(text, finds) for text, finds in zip(texts, found, strict=True)]
        for group in self._groups(texts, rests):
            self._tag([piece for _, piece in group])
            for row, piece in group:
                shift = piece.offset
                found[row] += [Find(start + shift, end + shift, entity) for start, end, entity in self._by_word(piece)]
        for text, rest, finds in zip(texts, rests, found, strict=True):
            if fields := list(find_fields(rest)):  # a field knows better than the words whether it is a town or a name
                spans = {field[:2] for field in fields}
                finds[:] = fields + [find for find in finds if find[:2] not in spans or find.entity not in _GUESSED]
            if own := _analyze(self._users_own, text):
                # The user's type names what it covers whole. What it cuts into is still found.
                covered = blank(text, own)
                finds[:] = own + [find for find in finds if covered[find.start : find.end].strip(BLANK)]
            if finds:
                finds += list(find_mentions(text, finds, self.lexicon))
        return found

    def _by_pattern(self, text: str) -> list[Find]:
        finds = _analyze(self._recognizers, text)
        leaks = list(find_leaks(text))
        finds += find_numbers(blank(text, finds))
        finds += find_users(blank(text, finds), self.lexicon)
        spans = {find[:2] for find in finds}
        return finds + [leak for leak in leaks if leak[:2] not in spans]

    def _groups(self, texts: list[str], rests: list[str]) -> Iterator[list[tuple[int, Piece]]]:
        group: list[tuple[int, Piece]] = []
        size = 0
        for row, (text, rest) in enumerate(zip(texts, rests, strict=True)):
            for start, end in _cuts(text):
                group.append((row, self._piece(start, text[start:end], rest[start:end])))
                size += end - start
                if size > _GROUP:
                    yield group
                    group, size = [], 0
        yield group

    def _piece(self, offset: int, text: str, rest: str) -> Piece:
        words = read_words(rest, self.lexicon)
        rest = recase(rest, words)
        return Piece(offset, rest, recase(text, words), words, list(find_addresses(rest, words, self.lexicon)))

    def _tag(self, pieces: list[Piece]) -> None:
        if len(self._nlp.vocab) > _MOST_WORDS:
            self._nlp = self._load()
            gc.collect()
        with self._threads.limit(limits=1):
            tag(self._nlp, pieces, everywhere=self._trusting)

    def _by_word(self, piece: Piece) -> list[Find]:
        text, words = piece.text, piece.words
        finds = list(piece.addresses)
        places = list(find_places(text, words))
        names = [*find_names(text, words), *find_initials(text, words)]
        towns = (find for find in places + names if find.entity == "LOCATION")
        finds += [code for town in towns for code in postcodes_beside(text, town)]
        finds += [code for name in names if name.entity == "PERSON" for code in number_after(text, name)]
        if self._trusting:
            finds += piece.tagged
        located = {place[:2] for place in places}
        return finds + places + [name for name in names if name[:2] not in located]


def _analyze(recognizers: Sequence[EntityRecognizer], text: str) -> list[Find]:
    return [
        Find(result.start, result.end, result.entity_type)
        for recognizer in recognizers
        for result in recognizer.analyze(text, recognizer.supported_entities, None)  # type: ignore[arg-type]
    ]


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
