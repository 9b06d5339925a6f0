"""Dates and times in the usual spellings, or in a Spark datetime pattern."""

import re
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from fractions import Fraction
from functools import lru_cache

from deidsql.reading.fields import Unfit

EPOCH_FORMATS = {"epoch_seconds": 1_000_000, "epoch_millis": 1_000}  # microseconds in a unit

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: index for index, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 4, 9)}
_ZONE = r"(?P<zone>Z|UTC|GMT|(?:UTC|GMT)?[-+][01]?\d(?::?[0-5]\d)?)"
_HALF = r"(?P<half>[ap])\.?m\.?"
_CLOCK = (
    r"(?:(?:T|,? (?:at )?)(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    rf"|(?= ?[ap]))(?: ?{_HALF})?(?: ?{_ZONE})?)?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY, _NAMED, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?", r"(?P<month>[a-z]{3,9})\.?", r"(?P<year>\d{4}|\d\d)"
_USUAL = [
    re.compile(spelling, re.IGNORECASE | re.ASCII)
    for spelling in (
        rf"(?P<year>\d{{4}})(?P<gap>[-/.])(?P<month>\d\d?|[a-z]{{3}})(?P=gap)(?P<day>\d\d?){_CLOCK}",
        rf"{_WEEKDAY}(?P<first>\d\d?)(?P<gap>[-/.]) ?(?P<next>\d\d?)(?P=gap) ?{_YEAR}{_CLOCK}",
        rf"{_WEEKDAY}{_DAY}(?: of |[-/ ])?{_NAMED},?[-/ ]?{_YEAR}{_CLOCK}",
        rf"{_WEEKDAY}{_NAMED}[-/ ]{_DAY}(?:, ?|[-/ ]){_YEAR}{_CLOCK}",
        r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)"
        rf"(?:T?(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d)(?:\.(?P<fraction>\d+))?{_ZONE}?)?",
    )
]
_NUMERIC = {"M": "month", "L": "month", "d": "day", "H": "hour", "h": "hour", "m": "minute", "s": "second"}
_TOKEN = re.compile(r"'(?:[^']|'')*'|([A-Za-z])\1*|.")


@lru_cache(maxsize=256)
def compile_pattern(pattern: str) -> re.Pattern[str]:
    """Raises ValueError, saying why, for a pattern that cannot name a day."""
    tokens = [match[0] for match in _TOKEN.finditer(pattern)]
    packed = bool(re.search(r"(?i)([ymdhs])(?!\1)[ymdhs]", re.sub("MMM+", " ", pattern)))
    letters = {token[0] for token in tokens}
    body = "".join(_translate(token, packed) for token in tokens)
    if not letters & set("yu") or not letters & set("ML"):
        raise ValueError("it needs a year (yyyy) and a month (MM; mm is the minute)")
    if "h" in letters and "a" not in letters:
        raise ValueError("hh counts to 12 and needs `a` for AM or PM; HH counts to 23")
    try:
        return re.compile(body if letters & set("Hhms") else body + _CLOCK, re.IGNORECASE | re.ASCII)
    except re.error:
        raise ValueError("a part stands twice, or a bracket is not closed (MM is the month, mm the minute)") from None


def _translate(token: str, packed: bool) -> str:
    letter, size = token[0], len(token)
    if letter == "'":
        return re.escape(token[1:-1].replace("''", "'") or "'")
    if letter in "yu":
        return r"(?P<year>\d\d)" if size == 2 else r"(?P<year>\d{4})"
    if letter in "ML" and size > 2:
        return _NAMED
    if letter in _NUMERIC:
        # With nothing between the parts, only their widths tell them apart.
        return rf"(?P<{_NUMERIC[letter]}>\d\d{'' if packed else '?'})"
    if letter in "XxZOz":
        return _ZONE
    fixed = {"S": rf"(?P<fraction>\d{{1,{size}}})", "a": _HALF, "E": "[a-z]{3,9}", "[": "(?:", "]": ")?"}
    if letter.isascii() and letter.isalpha() and letter not in fixed:
        raise ValueError(f"`{token}` is not supported; the year is yyyy, the month MM and the day dd")
    return fixed.get(letter, re.escape(token))


def parse_date(text: str, pattern: str | None, century_start: int) -> date:
    moment = _parse(text, pattern, century_start)
    if moment.time() != time():
        raise Unfit("has a time of day, which a date would lose; declare `data_type: timestamp`")
    return moment.date()


def parse_timestamp(text: str, pattern: str | None, century_start: int, zone: tzinfo) -> datetime:
    """The instant in UTC. `zone` is for a text that names none."""
    moment = _parse(text, pattern, century_start)
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=zone)
        if moment.utcoffset() != moment.replace(fold=1).utcoffset():
            raise Unfit("falls in an hour that the clocks of `time_zone` skip or repeat; export it with its offset")
    try:
        return moment.astimezone(UTC)
    except OverflowError:
        raise Unfit("is outside the years 1 to 9999 in UTC; correct it") from None


def _parse(text: str, pattern: str | None, century_start: int) -> datetime:
    text = " ".join(text.split())
    try:
        if pattern in EPOCH_FORMATS and re.fullmatch(r"-?[0-9]{1,18}(\.[0-9]{1,9})?", text):
            micros, finer = divmod(Fraction(text) * EPOCH_FORMATS[pattern], 1)
            if finer:
                raise Unfit("is finer than a microsecond; round it before it is exported")
            return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(microseconds=micros)
        parts = _parts(text, pattern)
        if "S" * 7 in (pattern or ""):  # to spell out more than six digits is to agree to lose them, as in Spark
            parts["fraction"] = parts.get("fraction", "")[:6]
        return _build(parts, century_start)
    except (ValueError, KeyError, OverflowError):
        raise Unfit("is no day or time of the calendar; correct it, or the column's `format`") from None


def _parts(text: str, pattern: str | None) -> dict[str, str]:
    if pattern and pattern not in EPOCH_FORMATS and (match := compile_pattern(pattern).fullmatch(text)):
        return match.groupdict("")
    match = next(filter(None, (spelling.fullmatch(text) for spelling in _USUAL)), None)
    if pattern and (not match or "first" in match.re.groupindex or len(match["year"]) == 2):
        raise Unfit("does not match the column's `format`; correct one of the two")
    if not match:
        raise Unfit("is not a date in a known spelling; correct it, or give the column a `format` such as dd/MM/yyyy")
    parts = match.groupdict("")
    if len(parts["year"]) == 2:
        raise Unfit("has a year of two digits; give the column a `format` such as dd/MM/yy or MM/dd/yy")
    if "first" in parts:
        month, day = sorted((int(parts["first"]), int(parts["next"])))
        if month < day <= 12:
            raise Unfit("could have its day or its month first; give the column a `format`: dd/MM/yyyy or MM/dd/yyyy")
        parts |= {"month": str(month), "day": str(day)}
    return parts


def _build(parts: dict[str, str], century_start: int) -> datetime:
    year, month, hour = int(parts["year"]), parts["month"], int(parts.get("hour") or 0)
    if len(parts["year"]) == 2:
        year = century_start + (year - century_start) % 100
    if half := parts.get("half"):
        if not 1 <= hour <= 12:
            raise ValueError
        hour = hour % 12 + (12 if half in "pP" else 0)
    fraction = parts.get("fraction", "")
    if fraction[6:].strip("0"):
        raise Unfit("is finer than a microsecond; to cut it there, give the column a `format` with SSSSSSSSS")
    return datetime(
        year,
        int(month) if month.isdigit() else _MONTHS[month.lower()],
        int(parts.get("day") or 1),
        hour,
        int(parts.get("minute") or 0),
        int(parts.get("second") or 0),
        int(fraction[:6].ljust(6, "0")),
        _offset(parts["zone"]) if parts.get("zone") else None,
    )


@lru_cache(maxsize=256)
def _offset(zone: str) -> tzinfo:
    match = re.search(r"([-+])(\d{1,2}?):?([0-5]\d)?$", zone)
    if not match:
        return UTC
    span = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
    return timezone(-span if match[1] == "-" else span)
