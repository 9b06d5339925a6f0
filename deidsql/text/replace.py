"""Choosing which finds go, and what stands in their place."""

import json
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

from deidsql.text.entities import Find
from deidsql.text.leaks import find_leaks
from deidsql.text.spans import BLANK, as_finds, blank, join
from deidsql.text.unwrap import Unwrapped
from deidsql.text.unwrap.json_values import OPENS_JSON, bare_numbers

_UNKEPT = re.compile(r"[^\W_](?:[^\0]*[^\W_])?")
_MADE_OF_WORDS = ("PERSON", "LOCATION")
_MOST_PARTS = 200  # each part reads all of its identifier, so beyond this many it stands for itself


class Stretch(NamedTuple):
    """A part of the source that goes. Markup can split one identifier into several."""

    entity: str
    value: str  # the whole identifier, unwrapped
    written: str  # this part of it, as the source has it
    part: int  # counted from 0
    parts: int
    is_number: bool  # of JSON, so that its stand-in gets quotes

    def share_of(self, new: str) -> str:
        """Of a stand-in for the whole identifier: a word a part if that comes out even, else all for the first."""
        words = re.findall(r"[^\W_]+", new)
        return words[self.part] if len(words) == self.parts > 1 else "" if self.part else new


# For all types, or for each.
Style = str | Mapping[str, str]
# The styles that need the key. One that gives None leaves the type in the identifier's place.
Keyed = Mapping[str, Callable[[Stretch], str | None]]
# Moves a written date, or gives None if it cannot.
Shift = Callable[[str], str | None] | None


class Replacer:
    def __init__(
        self, types: Collection[str], keep: Collection[str], style: Style, is_ours: Callable[[str], bool]
    ) -> None:
        """`is_ours` knows a stand-in that looks like an identifier."""
        self._types, self._style, self._is_ours = types, style, is_ours
        words = "|".join(map(re.escape, sorted(filter(None, keep), key=len, reverse=True)))
        self._kept = re.compile(rf"(?<!\w)(?:{words})(?!\w)", re.I) if words else None

    def replace(self, text: Unwrapped, finds: list[Find], shift: Shift, keyed: Keyed) -> tuple[str, Counter[str]]:
        """The source without the finds, and their number by type. With `shift`, whole dates are moved instead."""
        counts: Counter[str] = Counter()
        for _ in range(3):
            new = self._write(text, self._choose(text.text, finds), shift, keyed, counts) if finds else text.source
            # Taking one find out can bare another, or push two halves of one together.
            text = Unwrapped(new, new)
            finds = [leak for leak in find_leaks(new) if not self._is_ours(new[leak.start : leak.end])]
            if not finds:
                break
        return text.source, counts

    def _choose(self, text: str, finds: list[Find]) -> list[Find]:
        finds = [find for find in finds if find.entity in self._types]
        if finds and self._kept and (kept := list(as_finds(self._kept.finditer(text), ""))):
            rest = blank(text, kept)
            finds = [part for find in finds for part in _unkept(rest, find)]
        return join(finds)

    def _write(self, text: Unwrapped, finds: list[Find], shift: Shift, keyed: Keyed, counts: Counter[str]) -> str:
        source = text.source
        # A second reading finds the same stretch again. The longest identifier that holds a stretch names it.
        parts = [(part, find) for find in sorted(finds, key=lambda f: f.start - f.end) for part in text.in_source(find)]
        numbers = {at: span for span in bare_numbers(source) for at in range(*span)}  # each goes whole
        stretches = join(
            Find(numbers.get(start, (start, end))[0], numbers.get(end - 1, (start, end))[1], entity)
            for (start, end, entity), _ in parts
        )
        owners: dict[int, Find] = {}
        for part, find in parts:
            owners.setdefault(bisect_right(stretches, part.start, key=lambda stretch: stretch.start) - 1, find)
        in_json = OPENS_JSON.match(source.lstrip())
        pieces, position, sizes, done = [], 0, Counter(owners.values()), Counter[Find]()
        for index, (start, end, _) in enumerate(stretches):
            find = owners[index]
            value = text.text[find.start : find.end] if sizes[find] <= _MOST_PARTS else source[start:end]
            stretch = Stretch(find.entity, value, source[start:end], done[find], sizes[find], start in numbers)
            new = self._stand_in(stretch, shift, keyed)
            if stretch.is_number or in_json:
                new = json.dumps(new, ensure_ascii=False)[slice(None) if stretch.is_number else slice(1, -1)]
            pieces += [source[position:start], new]
            position = end
            done[find] += 1
        counts.update(find.entity for find in sizes)
        return "".join([*pieces, source[position:]])

    def _stand_in(self, stretch: Stretch, shift: Shift, keyed: Keyed) -> str:
        entity = stretch.entity
        style = self._style if isinstance(self._style, str) else self._style.get(entity, "type")
        if shift and entity == "DATE_TIME":
            if moved := shift(stretch.value):
                return stretch.share_of(moved)
            style = "type" if style == "fake" else style  # among shifted dates, an invented one would mislead
        if style in keyed:
            return f"<{entity}>" if (new := keyed[style](stretch)) is None else new
        if style == "mask":
            return "*" * len(stretch.written)
        return f"<{entity}>" if style == "type" or entity == "TEXT" else style


def _unkept(rest: str, find: Find) -> Iterator[Find]:
    """A kept word is cut out of a name, but does not save the email or number that holds it."""
    has_kept = rest.find(BLANK, find.start, find.end) >= 0
    if has_kept and find.entity in _MADE_OF_WORDS:
        yield from as_finds(_UNKEPT.finditer(rest, find.start, find.end), find.entity)
    elif not has_kept or _UNKEPT.search(rest, find.start, find.end):
        yield find
