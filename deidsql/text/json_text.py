"""Keeping JSON valid when parts of it are replaced."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator

from deidsql.text.entities import Find
from deidsql.text.spans import before, join

_VALUE = re.compile(r'"((?:[^"\\]++|\\.)*+)"|-?\d[\d.eE+-]*')
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
_AFTER_A_KEY = re.compile(r'[^\\]"\s*:\s*$')
_BEFORE_THE_NEXT = re.compile(r"\s*[,}\]]")


def is_json(text: str) -> bool:
    if not text.lstrip().startswith(("{", "[")):
        return False
    try:
        json.loads(text, parse_int=str)
    except (ValueError, RecursionError):
        return False
    return True


def within_values(text: str, finds: list[Find]) -> tuple[list[Find], set[int]]:
    """Finds in a JSON document, cut to the insides of strings or widened to whole numbers, and where those start."""
    values = [(*match.span(match.lastindex or 0), match.lastindex is None) for match in _VALUE.finditer(text)]
    ends = [end for _, end, _ in values]

    def parts(find: Find) -> Iterator[Find]:
        for index in range(bisect_right(ends, find.start), len(values)):
            start, end, is_number = values[index]
            if start >= find.end:
                return
            if start < end:
                yield Find(*((start, end) if is_number else (max(start, find.start), min(end, find.end))), find.entity)

    return join(part for find in finds for part in parts(find)), {start for start, _, number in values if number}


def is_bare_number(text: str, find: Find) -> bool:
    """Whether it is the value of a key in JSON that stands within other text, such as a log line."""
    return bool(
        _NUMBER.fullmatch(text, find.start, find.end)
        and _BEFORE_THE_NEXT.match(text, find.end)
        and _AFTER_A_KEY.search(before(text, find.start, 12))
    )
