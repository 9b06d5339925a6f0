"""What the columns of a public table, by their names and types, tell of a date by which its rows are joined."""

import re

from deidsql.macros.sql import DATES
from deidsql.project.records import SourceColumn, SourceTable
from deidsql.reading.names import fold

# The day of the month counts, since the month and the year beside it do not.
_DAY = re.compile(r"(date|day|dt)(key|id|sk|num|number|no|code|int|(of|in)(month|year))$|yyyymmdd|^d?(day|dom|doy)$")
_DATE = re.compile(r"^(cal|calendar|full|the|iso|d)?date$|^date(string|text|iso)$|^dt$")
_COARSER = re.compile(r"week|month|quarter|year")
_UNIT = re.compile(r"week|month|quarter|year|season|holiday|^(yr|mon|qtr|wk)$")
_WEEKDAY = re.compile(r"weekday|day(of|in)week|dayname|^d?dow$")


def unit_of(name: str) -> str | None:
    """What a calendar's column of that name shows of the day: `weekday`, `week` or some `other` part."""
    if _WEEKDAY.search(name := fold(name)):
        return "weekday"
    return ("week" if re.search("week(?!end)|^wk$", name) else "other") if _UNIT.search(name) else None


def spells_day(table: SourceTable, column: SourceColumn) -> bool:
    """Once one such column is set equal to a raw date, all the others of its row give that date too."""
    if table.subject or column.class_ != "public":
        return False
    if fold(column.name) in ("id", "key", "sk"):
        return any(map(_is_day, table.columns))
    return _is_day(column)


def _is_day(column: SourceColumn) -> bool:
    name = fold(column.name)
    if found := _DAY.search(name):
        return not _COARSER.search(name[: found.start()])
    is_date = column.data_type in DATES or (column.data_type == "string" and bool(_DATE.search(name)))
    return is_date and not _COARSER.search(name)
