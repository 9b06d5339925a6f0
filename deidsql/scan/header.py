"""Finds the separator and the header of a CSV file whose columns nobody has declared."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from deidsql.reading.csv_header import HEADER_WITHIN, Dialect
from deidsql.reading.options import Options
from deidsql.scan.hints import is_header_word
from deidsql.scan.shapes import is_placeholder, shape

_SEPARATORS = ",;\t|"
_ROWS_COMPARED = 300
_YEAR = re.compile(r"(19|20)\d\d")


@dataclass(frozen=True)
class Head:
    sep: str
    width: int
    names: tuple[str, ...] | None  # None where the first row is data


def find_head(lines: Sequence[str], options: Options, said: bool) -> Head:
    """`said` is whether the user chose `options.header`, which is then not doubted."""
    stated = re.fullmatch(r'"?sep=(.)"?[,;\t]*\s*', lines[0], re.IGNORECASE)
    separators = options.sep or (stated[1] if stated else _SEPARATORS)
    splits = {sep: _split(lines[1:] if stated else lines, sep, options) for sep in separators}
    sep = max(splits, key=lambda sep: _fit(splits[sep]))
    rows = splits[sep]
    if not rows:
        return Head(sep, 0, ())
    width = _usual_width(rows)
    at = _first_full_row(rows, width)
    cells = [" ".join(cell.replace("\ufeff", "").split()) for cell in rows[at]]
    if options.header and (said or _is_header(cells, rows[at + 1 :])):
        return Head(sep, width, tuple(cells))
    return Head(sep, width, None)


def _split(lines: Sequence[str], sep: str, options: Options) -> list[list[str]]:
    rows = Dialect(sep, options, padded=sep != " ").split(lines, strict=False)
    return list(islice((row for row in rows if "".join(row).strip()), _ROWS_COMPARED))


def _usual_width(rows: Sequence[Sequence[str]]) -> int:
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width))


def _fit(rows: Sequence[Sequence[str]]) -> tuple[bool, int, int]:
    """The right separator cuts the most rows, the header among them, into the same number of cells."""
    width = _usual_width(rows) if rows else 0
    alike = sum(len(row) == width for row in rows)
    stray_quotes = sum(cell.count('"') % 2 for row in rows for cell in row)
    return width > 1 and 2 * alike > len(rows), alike - (stray_quotes > len(rows) / 2), width


def _first_full_row(rows: Sequence[Sequence[str]], width: int) -> int:
    """A title above the header fills a cell or two. A header may leave out one name, that of a row number."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = sorted(filled)[len(filled) // 2]
    for at, row in enumerate(rows[:HEADER_WITHIN]):
        unnamed_index = not row[0].strip() and filled[at] == usual - 1
        if len(row) >= width - 1 and (filled[at] >= usual or unnamed_index or (usual > 4 and filled[at] > usual * 0.7)):
            return at
    return 0


def _is_header(cells: Sequence[str], body: Sequence[Sequence[str]]) -> bool:
    """A tie counts as data, since a name is shown and a value must not be."""
    columns = ([row[at].strip() for row in body if at < len(row)] for at in range(len(cells)))
    return sum(map(_vote, cells, columns)) > 0


def _vote(cell: str, column: Sequence[str]) -> int:
    """Above zero for a header. Digits and punctuation tell more than the shape of a word does."""
    if is_placeholder(cell):
        return 0
    values = [value for value in column if not is_placeholder(value) and value != cell]
    shapes = {shape(value) for value in values}
    numbered = sum(any(map(str.isdigit, value)) or "@" in value for value in values) > 0.9 * len(values)
    if _YEAR.fullmatch(cell) and values and not any(map(_YEAR.fullmatch, values)):
        return 0  # a table with a column for each year
    if is_header_word(cell) and column.count(cell) * 10 <= len(column):
        return 3 if numbered else 2
    if re.search(r"\d{3}|^[-+]?\d[\d\W]*$|\w@\w", cell):
        return -3
    if shape(cell) in shapes or cell in column:
        return -3 if numbered else -1
    if numbered:
        return 3
    return int(bool(re.fullmatch(r"[^\W\d]\w*", cell)) and (cell.islower() or "_" in cell))
