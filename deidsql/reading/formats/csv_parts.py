"""Read the parts of one large CSV file side by side, and tell afterwards whether that gave what one reader would.

A part begins at some line, which may be inside a quoted cell. Its reader guesses where its whole records are, and
hands back the text before and after them. The guesses were right if no reader, of a part or of the seam between two,
met a broken quote or another header, and if all took the same decimal marks.
"""

import codecs
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import pyarrow as pa

from deidsql.errors import DeidsqlError
from deidsql.reading.formats.csv_header import Header
from deidsql.reading.formats.csv_rows import Splitter
from deidsql.reading.formats.lines import LONGEST_RECORD, open_text
from deidsql.reading.options import Layout


@dataclass
class Part:
    """What its reader found, besides the rows."""

    start: int  # in bytes
    head: bytes = b""  # the end of a record that began in the part before
    tail: bytes = b""
    lines: int = 0  # between those two
    marks: set[tuple[str, str]] = field(default_factory=set)  # each decimal mark that it saw, with its column
    sure: bool = False  # it was read to its end, and met no broken quote and no other header


class Stream(io.RawIOBase):
    """Chunks as a file, which can go back to its start while it is in the first."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._chunk, self._before = io.BytesIO(next(self._chunks, b"")), 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._before + self._chunk.seek(offset - self._before * (whence == io.SEEK_SET), whence)

    def readinto(self, buffer: Any) -> int:
        while not (size := self._chunk.readinto(buffer)) and (chunk := next(self._chunks, None)):
            self._before, self._chunk = self.tell(), io.BytesIO(chunk)
        return size


def can_be_cut(start: bytes, layout: Layout) -> bool:
    """Whether the byte of a line feed means that, in a file that begins so."""
    wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return not wide and b"\n" in start and "\n".encode(layout.options.encoding).endswith(b"\n") and b"\0" not in start


def header_of(start: bytes, layout: Layout, file: str) -> Header | None:
    with open_text(io.BytesIO(start), layout, file) as text:
        return Splitter(text, layout, file).header


def read_part(
    part: Part, chunks: Iterator[bytes], header: Header, layout: Layout, file: str
) -> Iterator[pa.RecordBatch]:
    """Each chunk is whole lines. Positions count from the part's first whole record. Fills `part` in."""
    records = _whole_records(part, chunks, header, layout.options.encoding)
    return _read(part, records, header if part.start else None, layout, file)


def join_parts(
    parts: Sequence[Part], header: Header, layout: Layout, file: str
) -> tuple[list[int], list[pa.RecordBatch]] | None:
    """The lines before each part's records, and the rows of the seams. None if one reader might give other rows."""
    seams, before, rows, line = [], [], list[pa.RecordBatch](), 0
    for part, head in zip(parts, [*(part.head for part in parts[1:]), b""], strict=True):
        before.append(line)
        seams.append(seam := Part(part.start))
        rows += _read(seam, [part.tail + head], header, layout, file, line + part.lines)
        line = seam.lines
    marks = {mark for part in (*parts, *seams) for mark in part.marks}
    agreed = len(marks) == len({column for column, _ in marks})
    return (before, rows) if agreed and all(part.sure for part in (*parts, *seams)) else None


def _read(
    part: Part, chunks: Iterable[bytes], header: Header | None, layout: Layout, file: str, before: int = 0
) -> Iterator[pa.RecordBatch]:
    encoding = layout.options.encoding
    try:
        # Only at the start of a file is U+FEFF a mark of its encoding.
        text = io.TextIOWrapper(io.BufferedReader(Stream(chunks)), encoding.removesuffix("-sig"), newline="")
        splitter = Splitter(text, layout, file, header and replace(header, end=0), before)
        for batch in splitter.batches():
            if not splitter.is_steady:
                return
            yield batch
        part.lines, part.marks = splitter.lines_read, splitter.converter.marks()
        part.sure = splitter.header is not None and splitter.is_steady
    except (DeidsqlError, UnicodeError, _NoRecordEnd):
        return  # the one reader that then takes the whole file says what is wrong


class _NoRecordEnd(Exception):
    """No record ends where one should."""


def _whole_records(part: Part, chunks: Iterator[bytes], header: Header, encoding: str) -> Iterator[bytes]:
    options, encoding = header.dialect.options, encoding.removesuffix("-sig")
    if not options.quote:
        yield from chunks
        return
    quote, first = options.quote.encode(encoding), next(chunks, b"")
    part.head = first[: _first_record(first, header.dialect.sep.encode(encoding), quote) if part.start else 0]
    for chunk in chain([first[len(part.head) :]], chunks):
        text = part.tail + chunk
        end, quotes = len(text), text.count(quote)
        while quotes % 2:
            line = text.rfind(b"\n", 0, text.rfind(quote, 0, end)) + 1
            end, quotes = line, quotes - text.count(quote, line, end)
        part.tail = text[end:]
        if len(part.tail) > LONGEST_RECORD // 2:
            raise _NoRecordEnd
        yield text[:end]


def _first_record(text: bytes, sep: bytes, quote: bytes) -> int:
    """Told by the first quote that plainly opens or closes a cell."""
    ends, mark = re.escape(sep) + b"\r\n", re.escape(quote)
    plain = re.search(
        b"(?<![^%b])(%b)[^%b%b]|(?<=[^%b%b ])%b[%b]" % (ends, mark, ends, mark, ends, mark, mark, ends), text
    )
    if not plain or text.count(quote, 0, plain.start()) % 2 != bool(plain[1]):
        return 0
    end, quotes = 0, 0
    while not quotes % 2:
        line, end = end, text.find(b"\n", text.find(quote, end)) + 1
        quotes += text.count(quote, line, end)
        if end <= line or text.find(quote, line) < 0:
            raise _NoRecordEnd
    return end
