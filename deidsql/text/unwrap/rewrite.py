"""Writing a text anew, while keeping the way back to each of its characters."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

from deidsql.text.entities import Find

# Parts two values of a structure. It ends up as a line break, but no step takes it for a wrapped line.
BREAK = "\x1e"
Part = str | tuple[int, int]  # glue, or a stretch of the source


class LabelledSpan(NamedTuple):
    """A value to which a structure gives a meaning. `label` is its key, and `entity` is set where that is fixed."""

    start: int
    end: int
    label: str
    entity: str | None = None


class _Piece(NamedTuple):
    text: str
    start: int = 0  # in the old text. A piece that we added has start == end.
    end: int = 0
    is_copy: bool = False
    field: tuple[str, str | None] | None = None  # its label and type


class Rewrite:
    """One step of unwrapping. It goes through `source` from left to right, and skips what overlaps an earlier edit."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.fields: list[LabelledSpan] = []  # of the source
        self.done = 0  # how much of the source is written
        # Whether an aside is only a guess at how two lines join, so that a find in it must cross the joint.
        self.asides_are_joints = False
        self._pieces: list[_Piece] = []
        self._asides: list[_Piece] = []

    def written_before(self, start: int) -> str:
        """The last character of the new text, if the source is kept up to `start`."""
        return self.source[start - 1] if start > self.done else self._pieces[-1].text[-1:] if self._pieces else ""

    def swap(self, start: int, end: int, new: str, field: tuple[str, str] | None = None) -> None:
        """`new` is how that stretch reads. A find that touches it takes all of the stretch."""
        self._write(_Piece(new, start, end, field=field), end)

    def decode(self, escapes: re.Pattern[str], read: Callable[[str], str], start: int, end: int) -> None:
        for escape in escapes.finditer(self.source, start, end):
            self.swap(*escape.span(), read(escape[0]))

    def drop(self, start: int, end: int, gap: str = "") -> None:
        """That stretch is markup, which no find takes. `gap` stands in its place."""
        is_spare = gap == BREAK == self.written_before(start)
        self._write(_Piece("" if is_spare else gap, start, start), end)

    def aside(self, *parts: Part, field: tuple[str, str | None] | None = None) -> None:
        """A line after the text. `field` names its last part."""
        self._asides += [_Piece(part) if isinstance(part, str) else self._copy(*part) for part in (BREAK, *parts)]
        self._asides[-1] = self._asides[-1]._replace(field=field)

    def finish(self, outer: Sequence[LabelledSpan]) -> tuple[str, list[LabelledSpan]] | None:
        """The new text with its fields, among them the `outer` steps'. None if this step did nothing."""
        if not (self.done or self._asides):
            return None
        self.drop(len(self.source), len(self.source))
        self._in_order = len(self._pieces)
        self._pieces += self._asides
        self._at = at = list(accumulate((len(piece.text) for piece in self._pieces), initial=0))
        fields = [one._replace(start=self._move(one.start), end=self._move(one.end)) for one in (*outer, *self.fields)]
        fields += [LabelledSpan(at[n], at[n + 1], *piece.field) for n, piece in enumerate(self._pieces) if piece.field]
        return "".join(piece.text for piece in self._pieces), [field for field in fields if field.start < field.end]

    def back(self, find: Find) -> list[Find]:
        """The stretches of the source that a find in the new text covers."""
        first, after = bisect_right(self._at, find.start) - 1, bisect_left(self._at, find.end)
        if self.asides_are_joints and first >= self._in_order and (after - first < 2 or find.entity == "ID"):
            return []
        finds: list[Find] = []
        for at, (_, start, end, is_copy, _) in zip(self._at[first:after], self._pieces[first:after], strict=True):
            if is_copy:
                start, end = start + max(find.start - at, 0), min(end, start + find.end - at)
            if finds and finds[-1].end == start < end:
                start = finds.pop().start
            if start < end:
                finds.append(Find(start, end, find.entity))
        return finds

    def _move(self, position: int) -> int:
        index = bisect_right(self._pieces, position, hi=self._in_order, key=lambda piece: piece.start) - 1
        if index < 0:
            return 0
        _, start, end, is_copy, _ = self._pieces[index]
        if position == start or (is_copy and position < end):
            return self._at[index] + position - start
        return self._at[index + 1]

    def _copy(self, start: int, end: int) -> _Piece:
        return _Piece(self.source[start:end], start, end, is_copy=True)

    def _write(self, piece: _Piece, end: int) -> None:
        if piece.start >= self.done:
            pieces = (self._copy(self.done, piece.start), piece)
            self._pieces += [one for one in pieces if one.text or one.start < one.end]
            self.done = end


def joined(stretches: Iterable[tuple[int, int]], gaps: Iterable[str]) -> list[Part]:
    return [part for pair in zip(chain([""], gaps), stretches, strict=False) for part in pair][1:]
