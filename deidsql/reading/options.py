"""Check a source's `options`, `format`s and `jdbc:` or `kafka:` block, before anything starts."""

import codecs
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, tzinfo
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

from deidsql.errors import StartError, did_you_mean
from deidsql.project.records import SourceTable
from deidsql.reading.connections import jdbc_options, kafka_options
from deidsql.reading.names import fold

if TYPE_CHECKING:
    from deidsql.reading.fields import DeclaredField

MEGABYTE = 1 << 20
_LARGEST_FILE_MB = 2000  # Spark holds a file's bytes in one Java array


@dataclass(frozen=True)
class Options:
    encoding: str = "utf-8"
    sep: str | None = None
    quote: str = '"'
    escape: str | None = None
    header: bool = True
    skip_rows: int | None = None
    multi_line: bool | None = None
    null_value: str | None = None
    time_zone: tzinfo = UTC
    century_start: int = 1969
    max_file_mb: int = 256
    sheet: str | None = None


@dataclass(frozen=True)
class Layout:
    """All that reading needs to know of a source. It travels to the executors, so it holds no connection."""

    format: str
    fields: tuple["DeclaredField", ...]
    options: Options = Options()
    placed: bool = False  # each row also says where it stood


def _character(value: str) -> str:
    value = "\t" if value.lower() in ("\\t", "tab") else value
    if len(value) != 1 or value in "\r\n":
        raise ValueError
    return value


def _flag(value: str) -> bool:
    return {"true": True, "false": False}[value.lower()]


def _encoding(value: str) -> str:
    "".encode(value)  # refuses codecs that are not for text
    return codecs.lookup(value).name


def _between(low: int, high: int) -> tuple[Callable[[str], int], str]:
    return lambda value: low + range(low, high + 1).index(int(value)), f"a whole number from {low} to {high}"


_PARSERS: dict[str, tuple[Callable[[str], Any], str]] = {
    "encoding": (_encoding, "an encoding such as cp1252 or utf-16"),
    "sep": (_character, "one character"),
    "quote": (lambda value: value and _character(value), "one character, or '' for none"),
    "escape": (_character, "one character"),
    "header": (_flag, "true or false"),
    "skip_rows": _between(0, 1_000_000),
    "multi_line": (_flag, "true or false"),
    "null_value": (str, "a text"),
    "time_zone": (ZoneInfo, "a zone such as Europe/Berlin"),
    "century_start": _between(1, 9900),
    "sheet": (str, "a sheet's name"),
    "max_file_mb": _between(1, _LARGEST_FILE_MB),
}
_ALIASES = {"delimiter": "sep", "separator": "sep", "charset": "encoding"}
_FOR_VALUES = ("null_value", "time_zone", "century_start")
_FOR_FILES = ("max_file_mb", *_FOR_VALUES)
_OURS = {"csv": tuple(_PARSERS), "json": ("encoding", *_FOR_FILES), "parquet": _FOR_FILES}
_DELTA = (
    *("maxFilesPerTrigger", "maxBytesPerTrigger", "startingVersion", "startingTimestamp", "skipChangeCommits"),
    *("ignoreDeletes", "versionAsOf", "timestampAsOf"),
)
_SPARKS = {"delta": _DELTA, "table": _DELTA}


def check_source(table: SourceTable) -> None:
    """Raises StartError for a setting that reading would not understand. Needs no Spark, data or password."""
    _options_of(table)
    if any(column.format for column in table.columns):
        layout_of(table)
    if table.format == "jdbc":
        jdbc_options(table)
    elif table.format == "kafka":
        kafka_options(table)


def layout_of(table: SourceTable) -> Layout:
    # These import pyarrow, which `deidsql compile` needs only for a column with a `format`.
    from deidsql.reading.column_formats import check_formats
    from deidsql.reading.fields import fields_of

    options, fields = _options_of(table), fields_of(table)
    check_formats(table, fields)
    for column in table.columns:
        short_year = re.search(r"(?<![yu])(yy|uu)(?![yu])", column.format or "")
        if column.class_ == "birth_date" and short_year and "century_start" not in _named(table):
            raise StartError(
                f"`{column.name}` has years of two digits, and a birth in 55 could be in 1955 or 2055",
                "name the earliest year that they can mean: `options: {century_start: 1926}`",
                place=column.place,
            )
    return Layout(table.format, fields, options)


def _options_of(table: SourceTable) -> Options:
    options = Options(**{name: _parse(table, name, value) for name, value in _named(table).items() if name in _PARSERS})
    if options.sep and options.sep in (options.quote, options.escape):
        raise StartError("`sep` must differ from `quote` and `escape`", place=table.place)
    return options


def spark_options(table: SourceTable) -> dict[str, str]:
    """The options that are for Spark's own reader."""
    return {name: value for name, value in _named(table).items() if name not in _PARSERS}


def _named(table: SourceTable) -> Mapping[str, str]:
    allowed = (*_OURS.get(table.format, _FOR_VALUES), *_SPARKS.get(table.format, ()))
    by_fold = {fold(name): name for name in allowed}
    named = {}
    for key, value in table.options.items():
        name = by_fold.get(_ALIASES.get(fold(key), fold(key)))
        if name is None:
            hint = "give each column its own `format`" if fold(key).endswith("format") else did_you_mean(key, allowed)
            raise StartError(f"`{key}` is not an option of a {table.format} source", hint, place=table.place)
        named[name] = value
    return named


def _parse(table: SourceTable, name: str, value: str) -> Any:
    parser, expected = _PARSERS[name]
    try:
        return parser(value)
    except (ValueError, LookupError, OSError):
        raise StartError(f"the option `{name}` of {table.id} must be {expected}", place=table.place) from None
