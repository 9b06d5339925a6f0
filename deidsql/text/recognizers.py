"""The Presidio recognizers: ours that need only the text, and the user's own."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import regex
from presidio_analyzer import EntityRecognizer, Pattern, PatternRecognizer, RecognizerResult
from presidio_analyzer.predefined_recognizers import CreditCardRecognizer

from deidsql.errors import DeidsqlError, StartError
from deidsql.project.records import Recognizer
from deidsql.text.entities import Find
from deidsql.text.plain import plain
from deidsql.text.spans import as_finds
from deidsql.text.sql_patterns import BARE_CARD, LEAK_PATTERNS

_CONTEXT_REACH = 60  # characters to either side
_SECONDS, _SECONDS_A_CHARACTER = 5.0, 1e-5
_LEAKS = [(entity, regex.compile(pattern)) for entity, pattern in LEAK_PATTERNS]
_BARE_CARD = regex.compile(BARE_CARD, regex.ASCII)  # as Java reads it
_CARDS = CreditCardRecognizer()
_MAY_LEAK = regex.compile(r"@|[0-9](?:[ ()-]{0,2}[0-9]){8}|[0-9]\.[0-9]{4}")


def find_leaks(text: str) -> Iterator[Find]:
    """All that the `no_pii_patterns` test would object to."""
    if _MAY_LEAK.search(text):
        for entity, pattern in _LEAKS:
            yield from as_finds(pattern.finditer(text), entity)
        yield from as_finds(
            (card for card in _BARE_CARD.finditer(text) if _CARDS.validate_result(card[0])), "CREDIT_CARD"
        )


class RuleRecognizer(EntityRecognizer):
    """A function from text to finds, in the shape that Presidio's engines take."""

    def __init__(self, rule: Callable[[str], Iterable[Find]], *entities: str) -> None:
        super().__init__(list(entities), name=rule.__name__)
        self._rule = rule

    def load(self) -> None:
        """There is nothing to load."""

    def analyze(self, text: str, entities: list[str], nlp_artifacts: Any = None) -> list[RecognizerResult]:
        return [RecognizerResult(entity, start, end, self.MAX_SCORE) for start, end, entity in self._rule(text)]


class UserRecognizer(PatternRecognizer):
    """Presidio's own `analyze` skips a pattern that times out, and compares every match with every other."""

    patterns: list[Pattern]  # the user's, and then one for all the words

    def __init__(self, setting: Recognizer, language: str) -> None:
        try:
            super().__init__(
                setting.entity,
                supported_language=language,
                patterns=[Pattern(setting.entity, pattern, self.MAX_SCORE) for pattern in setting.patterns],
                # Longest first, or "Blue" would leave the rest of "Blue Heron".
                deny_list=sorted((plain(word).text for word in setting.words), key=len, reverse=True),
                context=list(setting.context),
            )
            self._compiled = [regex.compile(pattern.regex, self.global_regex_flags or 0) for pattern in self.patterns]
        except (ValueError, regex.error):
            raise StartError(
                f"the recognizer of `{setting.entity}` has no valid pattern or words", "see `text.recognizers`"
            ) from None
        self._needs_context = len(setting.patterns) if setting.context else 0
        self._context = regex.compile(r"(?<![^\W_])\L<words>", regex.I, words=setting.context)

    def analyze(
        self, text: str, entities: list[str], nlp_artifacts: Any = None, regex_flags: int | None = None
    ) -> list[RecognizerResult]:
        entity = self.supported_entities[0]
        try:
            return [
                RecognizerResult(entity, *match.span(), self.MAX_SCORE)
                for index, pattern in enumerate(self._compiled)
                for match in pattern.finditer(text, timeout=_SECONDS + len(text) * _SECONDS_A_CHARACTER)
                if match.group() and (index >= self._needs_context or self._has_context(text, *match.span()))
            ]
        except TimeoutError:
            raise DeidsqlError(
                f"a pattern of the recognizer of `{entity}` took too long on a text",
                "rewrite it without nested repeats, such as (a+)+",
            ) from None

    def _has_context(self, text: str, start: int, end: int) -> bool:
        return bool(self._context.search(text, max(start - _CONTEXT_REACH, 0), end + _CONTEXT_REACH))
