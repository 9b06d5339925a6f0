"""Split a CSV file into rows, so that no value slips into another column and no row is swallowed."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TextIO

import pyarrow as pa

from deidsql.errors import DeidsqlError
from deidsql.reading.convert import Converter
from deidsql.reading.fields import Unfit
from deidsql.reading.formats.csv_header import Header, find_header
from deidsql.reading.formats.lines import LONGEST_RECORD, next_lines
from deidsql.reading.names import fold
from deidsql.reading.options import Layout
from deidsql.reading.scalars import nullify

_UNCLOSED = "has a quote that is not closed, or text after a closing quote; double each quote inside a quoted cell"
_SWALLOWS = (
    "opens a quote that takes in what look like later rows; close it, "
    "or set `options: {multi_line: true}` if they are lines of one cell"
)
_LEFT_OVER = "looks like the rest of a cell whose quotes are broken above; mend those"
_BLANK = " \t\r\n\u00a0\ufeff\x1a"


@dataclass
class _Rows:
    places: Sequence[int]  # of the declared columns in a row
    width: int
    cells: list[str] = field(default_factory=list)  # row after row: a list for each would slow the garbage collector
    positions: list[int] = field(default_factory=list)
    broken: dict[int, tuple[Unfit, str]] = field(default_factory=dict)


def read_csv(text: TextIO, layout: Layout, file: str) -> Iterator[pa.RecordBatch]:
    yield from Splitter(text, layout, file).batches()


class Splitter:
    """Holds a window of lines, so that reading can go back to the line after a broken quote."""

    def __init__(self, text: TextIO, layout: Layout, file: str, header: Header | None = None, before: int = 0) -> None:
        """With a `header`, the text is a later part of the file, after `before` lines."""
        csv.field_size_limit(max(csv.field_size_limit(), 2 * LONGEST_RECORD))
        self._text, self._file, self._options = text, file, layout.options
        self.declared = [column.name for column in layout.fields]
        self.lines_read = before if header else layout.options.skip_rows or 0  # before the window
        for _ in range(0 if header else self.lines_read):
            text.readline(LONGEST_RECORD)
        self._lines = next_lines(text, file)
        self._doubtful_to = 0  # the last line that a broken quote reached
        self._rereading_left = 8 * LONGEST_RECORD  # characters; without a limit, broken quotes take quadratic time
        longest = sorted(map(fold, self.declared), key=len)[-3:]
        self._header_words = [re.compile(r"[\s_\-]*".join(map(re.escape, name))) for name in reversed(longest)]
        if not header and (any(line.strip(_BLANK) for line in self._lines) or self._extend()):
            header = find_header(self._lines, self.declared, layout.options, file)
        self.header, self._other_header = header, False
        self.converter = Converter(layout, expect_commas=header is not None and header.dialect.sep == ";")

    @property
    def is_steady(self) -> bool:
        """False once a broken quote or another header has made a row depend on the lines before it."""
        return not self._doubtful_to and not self._other_header

    def batches(self) -> Iterator[pa.RecordBatch]:
        if not (header := self.header):
            return
        self._drop(header.end)
        while self._lines or self._extend():
            rows = self._plain_rows(header)
            if rows is None:
                rows, header = self._careful_rows(header)
            if rows.cells:
                cells = [nullify(pa.array(rows.cells[place :: rows.width], pa.string()), "") for place in rows.places]
                yield self.converter.batch(cells, self._file, rows.positions, rows.broken)

    def _extend(self) -> bool:
        more = next_lines(self._text, self._file)
        self._lines += more
        self._rereading_left += 4 * sum(map(len, more))
        return bool(more)

    def _may_hold_header(self, text: str) -> bool:
        text = unicodedata.normalize("NFKC", text).casefold()
        return self._options.header and all(word.search(text) for word in self._header_words)

    def _drop(self, count: int) -> None:
        del self._lines[:count]
        self.lines_read += count

    def _plain_rows(self, header: Header) -> _Rows | None:
        """The whole window at once, if each line is one ordinary row."""
        lines, width, cells = self._lines, header.width, list[str]()
        if self._doubtful_to > self.lines_read or self._may_hold_header("".join(lines)):
            return None
        empty = _BLANK + header.dialect.sep + self._options.quote + (self._options.escape or "")
        if not all(line.lstrip(empty) for line in lines):
            return None
        try:
            for row in header.dialect.split(lines):
                if len(row) != width:
                    return None
                cells += row
        except csv.Error:
            return None
        unnamed = range(len(header.names), width)
        if len(cells) != width * len(lines) or any(any(cells[place::width]) for place in unnamed):
            return None
        positions = list(range(self.lines_read + 1, self.lines_read + 1 + len(lines)))
        self._drop(len(lines))
        return _Rows(header.places, width, cells, positions)

    def _careful_rows(self, header: Header) -> tuple[_Rows, Header]:
        """The window row by row, and the header that holds at its end."""
        width = len(self.declared)
        rows, start, no_cells = _Rows(range(width), width), 0, [""] * width
        may_repeat = self._may_hold_header("".join(self._lines))
        for cells, end, reason in self._records(header, len(self._lines)):
            text, position, start = "".join(self._lines[start:end]), self.lines_read + start + 1, end
            if not reason and not "".join(cells).strip(_BLANK):
                continue
            may_be_header = not reason and may_repeat and self._may_hold_header(text)
            if may_be_header and (repeated := header.again(cells, self.declared, self._file)):
                header, self._other_header = repeated, self._other_header or repeated != header
                continue
            if position <= self._doubtful_to and not reason and text.count(self._options.quote) % 2:
                reason = _LEFT_OVER
            if reason := reason or _wrong_width(cells, header):
                rows.broken[len(rows.positions)] = (Unfit(reason), text.rstrip("\r\n"))
            rows.cells += no_cells if reason else [cells[place] for place in header.places]
            rows.positions.append(position)
        self._drop(start)
        return rows, header

    def _records(self, header: Header, stop: int) -> Iterator[tuple[list[str], int, str | None]]:
        """Each record's cells, the index of the line after it, and why it is broken. A broken one is one line."""
        start = 0
        while start < stop:
            first, reader = start, header.dialect.split(self._feed(start))
            try:
                for cells in reader:
                    end = first + reader.line_num
                    if end - start > 1 and self._swallows(header, self._lines[start:end]):
                        reason = _SWALLOWS
                        break
                    yield cells, end, None
                    if (start := end) >= stop:
                        return
            except csv.Error:
                reason = _UNCLOSED
            self._go_back(start, first + reader.line_num)
            start += 1
            yield [], start, reason

    def _feed(self, index: int) -> Iterator[str]:
        """Lines from the window, and from beyond it for a cell that goes on, up to the limit of a record."""
        beyond = 0
        while index < len(self._lines) or (beyond < LONGEST_RECORD and self._extend()):
            line, index = self._lines[index], index + 1
            beyond += len(line)
            yield line

    def _go_back(self, start: int, reached: int) -> None:
        self._doubtful_to = max(self._doubtful_to, self.lines_read + reached)
        self._rereading_left -= sum(map(len, self._lines[start + 2 : reached])) + 8 * (reached - start - 1)
        if self._rereading_left < 0:
            raise DeidsqlError(
                f"{self._file} has too many broken quotes to tell rows apart, as on line {self.lines_read + start + 1}",
                "export it again with standard quoting, or set `options: {quote: ''}` if quotes are plain text",
            )

    def _swallows(self, header: Header, lines: Sequence[str]) -> bool:
        """Whether a record of several lines is rather rows, between an unclosed quote and a later stray one."""
        if self._options.multi_line is not None:
            return not self._options.multi_line
        dialect, later = header.dialect, [line for line in lines[1:] if line.strip()]
        if header.width == 1 or dialect.cells_in(lines[0]) < header.width:
            return False
        start = _start_of(lines[0], dialect.sep)
        alike = sum(dialect.cells_in(line) == header.width and _start_of(line, dialect.sep) == start for line in later)
        return 2 * alike >= len(later)


def _start_of(line: str, sep: str) -> tuple[bool, bool]:
    """Whether its first cell has digits, and letters. Rows tend to begin alike, and the lines of a cell do not."""
    first = line.partition(sep)[0]
    return any(map(str.isdigit, first)), any(map(str.isalpha, first))


def _wrong_width(cells: Sequence[str], header: Header) -> str | None:
    named = len(header.names)
    if len(cells) == header.width:
        beyond = "".join(cells[named:]).strip()
        return "has a value past the last named column; quote a cell that holds the separator" if beyond else None
    fix = "add the missing cells" if len(cells) < header.width else "quote a cell that holds the separator"
    return f"has {len(cells)} cell{'s' * (len(cells) != 1)} where the header has {header.width}; {fix}"
