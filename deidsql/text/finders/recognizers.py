"""Presidio's recognizers: its own for national numbers, those that project.yml describes, and those of udfs/."""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from types import ModuleType
from typing import Any

import regex
from presidio_analyzer import EntityRecognizer, Pattern, PatternRecognizer, RecognizerResult, predefined_recognizers
from presidio_analyzer.nlp_engine import NlpArtifacts
from spacy.tokens import Doc

from deidsql.errors import DeidsqlError, StartError
from deidsql.project.records import Recognizer, RecognizerClass
from deidsql.text.finders import Passage
from deidsql.text.languages.pack import Pack
from deidsql.text.resolve import STATED, SURE, WEAK, Evidence
from deidsql.text.unwrap import plain

_CONTEXT_REACH = 60  # characters
_SECONDS, _SECONDS_A_CHARACTER = 5.0, 1e-5
# A stretch that could be a national number: a few groups of letters and digits.
_CODE = re.compile(
    r"(?<!\w)(?:[A-Z]{1,4}[ -]){0,2}\w{0,20}\d\w{0,20}(?:[ ./-](?:[A-Z]{0,4}\d\w{0,20}|[A-Z]{1,3}\b)){0,6}"
)
_HAS_CODE = re.compile(r"\d[\w ./-]{0,3}\d")
_LETTERED = re.compile(r"(?=.{9})(?=(?:\D*\d){5}).*[A-Za-z]")
_WORD = re.compile(r"[^\W\d_][\w-]*")


def find_national_numbers(passage: Passage) -> Iterator[Evidence]:
    """One number in ten passes a checksum by chance, so two of three signs are needed: it, letters, and a label."""
    text, (by_context, with_checksum) = passage.text, _national(passage.pack)
    for code in _CODE.finditer(text) if _HAS_CODE.search(text) else ():
        start = code.start()
        words = _WORD.findall(text[max(start - 30, 0) : code.end()].lower()) if len(code[0]) > 5 else ()
        named = [recognizer for word in words for recognizer in by_context.get(word, ())]
        tried = [*named, *with_checksum] if _LETTERED.match(code[0]) else filter(with_checksum.__contains__, named)
        for recognizer in dict.fromkeys(tried):
            entity = passage.pack.recognizers[type(recognizer).__name__.removesuffix("Recognizer")]
            for _, match in _matches(recognizer, code[0]):
                signs = bool(recognizer.validate_result(match[0])) + (recognizer in named)
                is_cut = code[0].startswith("/", match.end()) and recognizer not in named  # RR 18 BP 132/78
                if signs + bool(_LETTERED.match(match[0])) > 1 and not is_cut:
                    weight = SURE if signs > 1 else WEAK
                    yield Evidence(start + match.start(), start + match.end(), entity, weight, "Presidio")


@cache
def _national(pack: Pack) -> tuple[dict[str, list[PatternRecognizer]], list[PatternRecognizer]]:
    """The pack's recognizers by each of their context words, and those that check a sum."""
    recognizers = [getattr(predefined_recognizers, f"{name}Recognizer")() for name in sorted(pack.recognizers)]
    by_context: dict[str, list[PatternRecognizer]] = {}
    for recognizer in recognizers:
        for word in map(str.lower, recognizer.context):
            if word not in pack.words["function"] and word not in pack.words["marker"]:
                by_context.setdefault(word, []).append(recognizer)
    return by_context, [recognizer for recognizer in recognizers if "validate_result" in vars(type(recognizer))]


@cache
def _compiled(recognizer: Any) -> list["regex.Pattern[str]"]:
    return [regex.compile(pattern.regex, recognizer.global_regex_flags or 0) for pattern in recognizer.patterns]


def _matches(recognizer: PatternRecognizer, text: str) -> list[tuple[int, "regex.Match[str]"]]:
    """With the number of each one's pattern. Presidio's own `analyze` would skip a pattern that times out."""
    try:
        return [
            (index, match)
            for index, pattern in enumerate(_compiled(recognizer))
            for match in pattern.finditer(text, timeout=_SECONDS + len(text) * _SECONDS_A_CHARACTER)
            if match[0]
            and recognizer.validate_result(match[0]) is not False
            and not recognizer.invalidate_result(match[0])
        ]
    except TimeoutError:
        raise DeidsqlError(
            f"a pattern of the recognizer of `{recognizer.supported_entities[0]}` took too long on a text",
            "rewrite it without nested repeats, such as (a+)+",
        ) from None


class DescribedRecognizer(PatternRecognizer):
    """An entry of `text.recognizers`."""

    def __init__(self, setting: Recognizer) -> None:
        try:
            super().__init__(
                setting.entity,
                patterns=[Pattern(setting.entity, pattern, self.MAX_SCORE) for pattern in setting.patterns],
                # Longest first, or "Blue" would leave the rest of "Blue Heron". They become one last pattern.
                deny_list=sorted(map(plain, setting.words), key=len, reverse=True),
                context=list(setting.context),
            )
            _compiled(self)
        except (ValueError, regex.error):
            raise StartError(
                f"the recognizer of `{setting.entity}` has no valid pattern or words", "see `text.recognizers`"
            ) from None
        self._needs_context = len(setting.patterns) if setting.context else 0
        self._context = regex.compile(r"(?<![^\W_])\L<words>", regex.I, words=setting.context)

    def analyze(
        self, text: str, entities: list[str], nlp_artifacts: Any = None, regex_flags: int | None = None
    ) -> list[RecognizerResult]:
        return [
            RecognizerResult(self.supported_entities[0], *match.span(), self.MAX_SCORE)
            for index, match in _matches(self, text)
            if index >= self._needs_context
            or self._context.search(text, max(match.start() - _CONTEXT_REACH, 0), match.end() + _CONTEXT_REACH)
        ]


def load_recognizer(source: RecognizerClass) -> EntityRecognizer:
    """From the file's text, so that udfs/ need not be shipped to the executors."""
    module = ModuleType("builtins")  # a dataclass in the file looks its module up by name
    try:
        exec(compile(source.code, source.place.path, "exec"), vars(module))
        recognizer = getattr(module, source.name)()
    except (Exception, SystemExit) as error:
        hint = "it is made with no arguments, and can import what is installed on the executors"
        raise StartError(f"making `{source.name}` raised {type(error).__name__}", hint, place=source.place) from None
    if not isinstance(recognizer, EntityRecognizer):
        raise StartError(f"`{source.name}` is no Presidio EntityRecognizer", place=source.place)
    return recognizer


def find_with(recognizer: EntityRecognizer, parse: Callable[[Passage], Doc], passage: Passage) -> list[Evidence]:
    """A project's recognizer reads every language, and all that it reports goes."""
    text, entities, name = passage.text, recognizer.supported_entities, type(recognizer).__name__
    if isinstance(recognizer, PatternRecognizer) and type(recognizer).analyze is PatternRecognizer.analyze:
        found = [(*match.span(), entities[0]) for _, match in _matches(recognizer, text)]
    else:
        artifacts: Any = _LazyArtifacts(lambda: parse(passage))
        try:
            results = recognizer.analyze(text, entities, artifacts) or ()
            found = [(result.start, result.end, result.entity_type) for result in results if result.score > 0]
        except DeidsqlError:
            raise
        except Exception as error:
            hint = "its message may hold a value, so it is not shown; try it on invented text"
            raise DeidsqlError(f"the recognizer `{name}` raised {type(error).__name__}", hint) from None
    if any(entity not in entities or not 0 <= start < end <= len(text) for start, end, entity in found):
        raise DeidsqlError(f"`{name}` gave a span outside the text, or a type outside `supported_entities`")
    return [Evidence(*find, STATED, "the project's recognizer") for find in found]


class _LazyArtifacts:
    """Few recognizers read their `nlp_artifacts`, so spaCy runs only when one does."""

    def __init__(self, parse: Callable[[], Doc]) -> None:
        self._parse = parse

    @cached_property
    def _artifacts(self) -> NlpArtifacts:
        doc = self._parse()
        starts, lemmas = [token.idx for token in doc], [token.lower_ for token in doc]
        artifacts = NlpArtifacts(list(doc.ents), doc, starts, lemmas, None, doc.lang_)
        artifacts.keywords = [lemma for lemma in lemmas if lemma.isalnum()]
        return artifacts

    def __getattr__(self, name: str) -> Any:
        return getattr(self._artifacts, name)
