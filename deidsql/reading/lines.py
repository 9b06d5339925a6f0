"""A file's bytes as lines of text, a bounded piece at a time."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, TextIO

from deidsql.errors import DeidsqlError
from deidsql.reading.options import MEGABYTE, Options

LONGEST_RECORD = 16 * MEGABYTE  # characters
PIECE = 2 * MEGABYTE


@contextmanager
def open_text(data: IO[bytes], options: Options, file: str) -> Iterator[TextIO]:
    stream = gzip.GzipFile(fileobj=data) if file.lower().endswith((".gz", ".gzip")) else data
    encoding = "utf-8-sig" if options.encoding == "utf-8" else options.encoding
    try:
        yield io.TextIOWrapper(stream, encoding, newline="")
    except UnicodeError:
        raise DeidsqlError(
            f"{file} is not {options.encoding.upper()} text",
            "save it as UTF-8, or name its encoding, as in `options: {encoding: cp1252}` or `utf-16`",
        ) from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise DeidsqlError(f"{file} is not a whole gzip file", "copy it again, or correct its ending") from None


def next_lines(text: TextIO, file: str) -> list[str]:
    """The next lines with their ends; none at the end of the file."""
    piece = text.read(PIECE)
    rest = text.readline(LONGEST_RECORD)
    if len(rest) == LONGEST_RECORD:
        raise DeidsqlError(
            f"{file} has a line of more than {LONGEST_RECORD // MEGABYTE} million characters", "put a row on each line"
        )
    # str.splitlines would also break at form feeds and Unicode's separators, which are data.
    return io.StringIO(piece + rest, newline="").readlines()
