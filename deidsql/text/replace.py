"""Choosing which finds go, and what stands in their place."""

import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial

from presidio_anonymizer import AnonymizerEngine
from presidio_anonymizer.entities import OperatorConfig, RecognizerResult

from deidsql.project.classes import IDENTIFIERS
from deidsql.text.entities import CLASS_OF, Find
from deidsql.text.json_text import is_bare_number, is_json, within_values
from deidsql.text.plain import plain
from deidsql.text.recognizers import find_leaks
from deidsql.text.shift import shift_date
from deidsql.text.spans import BLANK, as_finds, blank, join

Pseudonym = Callable[[str, str], str | None]

# Presidio copies the whole text for each find, so it gets a few finds and their stretch of the text at a time.
_FINDS_A_CALL = 32
_UNKEPT = re.compile(r"[^\W_](?:[^\0]*[^\W_])?")
_MADE_OF_WORDS = ("PERSON", "LOCATION")


class Replacer:
    def __init__(
        self,
        types: Collection[str],
        keep_words: Collection[str],
        replacement: str | Mapping[str, str],
        pseudonym: Pseudonym | None,
    ) -> None:
        self._types = types
        words = "|".join(map(re.escape, sorted(filter(None, keep_words), key=len, reverse=True)))
        self._kept = re.compile(rf"(?<!\w)(?:{words})(?!\w)", re.I) if words else None
        self._replacement = replacement
        self._pseudonym = pseudonym
        self._engine = AnonymizerEngine()  # type: ignore[no-untyped-call]

    def replace(self, text: str, finds: list[Find], days: int | None = None) -> tuple[str, dict[str, int]]:
        """The text without its finds, and their number by type. With `days`, whole dates are moved instead."""
        counts: Counter[str] = Counter()
        # Taking one find out can bare another, or push two halves of one together.
        for _ in range(3):
            if chosen := self._choose(text, finds):
                text = self._write(text, chosen, days, counts)
            finds = list(find_leaks(text))
            if not finds:
                break
        return text, dict(counts)

    def _choose(self, text: str, finds: list[Find]) -> list[Find]:
        finds = [find for find in finds if find.entity in self._types]
        if finds and self._kept and (kept := list(as_finds(self._kept.finditer(text), ""))):
            rest = blank(text, kept)
            finds = [part for find in finds for part in _unkept(rest, find)]
        return join(finds)

    def _write(self, text: str, finds: list[Find], days: int | None, counts: Counter[str]) -> str:
        in_json = is_json(text)
        if in_json:
            finds, numbers = within_values(text, finds)
        else:
            numbers = {find.start for find in finds if is_bare_number(text, find)}
        counts.update(find.entity for find in finds)
        pieces, position = [], 0
        for first in range(0, len(finds), _FINDS_A_CALL):
            results, operators = [], {}
            for start, end, entity in finds[first : first + _FINDS_A_CALL]:
                is_number = start in numbers
                key = f"{entity} as a number" if is_number else entity
                results.append(RecognizerResult(key, start - position, end - position, 1.0))
                if key not in operators:
                    operator = partial(self._stand_in, entity, days, in_json, is_number)
                    operators[key] = OperatorConfig("custom", {"lambda": operator})
            stretch = text[position:end]
            pieces.append(self._engine.anonymize(stretch, results, operators, merge_entities_with_spaces=False).text)
            position = end
        return "".join([*pieces, text[position:]])

    def _stand_in(self, entity: str, days: int | None, in_json: bool, is_number: bool, written: str) -> str:
        moved = shift_date(plain(written).text, days) if days is not None and entity == "DATE_TIME" else None
        new = moved or self._styled(entity, written)
        if is_number:
            return json.dumps(new, ensure_ascii=False)
        return json.dumps(new, ensure_ascii=False)[1:-1] if in_json else new

    def _styled(self, entity: str, written: str) -> str:
        style = self._replacement if isinstance(self._replacement, str) else self._replacement.get(entity, "type")
        if style == "mask":
            return "*" * len(written)
        if style == "pseudonym":
            class_ = CLASS_OF.get(entity, "id")
            is_keyed = class_ in IDENTIFIERS or class_ == "address"
            return (is_keyed and self._pseudonym and self._pseudonym(class_, plain(written).text)) or f"<{entity}>"
        return f"<{entity}>" if style == "type" else style


def _unkept(rest: str, find: Find) -> Iterator[Find]:
    """A kept word is cut out of a name, but does not save the email or number that holds it."""
    if rest.find(BLANK, find.start, find.end) < 0:
        yield find
    elif find.entity in _MADE_OF_WORDS:
        yield from as_finds(_UNKEPT.finditer(rest, find.start, find.end), find.entity)
    elif _UNKEPT.search(rest, find.start, find.end):
        yield find
