"""What the columns of a public table, by their names and types, tell of a date by which its rows are joined."""

import re

from deidsql.macros.sql import DATES
from deidsql.project.records import SourceColumn, SourceTable
from deidsql.reading.names import fold

# The day of the month counts, since the month and the year beside it do not.
_DAY_NUMBER = re.compile(
    r"(date|day|dt)(key|id|sk|num|number|no|code|int|(of|in)(month|year))$|yyyymmdd|^d?(day|dom|doy)$"
)
_DATE_AS_TEXT = re.compile(r"^(cal|calendar|full|the|iso|d)?date$|^date(string|text|iso)$|^dt$")
_OTHER_DAY = re.compile(r"same(day|date)|(prior|previous|next)(year|month|week)(overyear)?(date|day)")
_OF_A_PERIOD = re.compile(r"week|month|quarter|year|period|season|^(fy|qtr|wk)|first|last")
_OF_THE_ROW = re.compile(r"load|creat|updat|insert|modif|sync")  # when it was written
_UNIT = re.compile(r"week|month|quarter|year|season|holiday|^(yr|mon|qtr|wk)$")
_WEEKDAY = re.compile(r"weekday|day(of|in)week|dayname|^d?dow$")


def unit_of(name: str) -> str | None:
    """What a calendar's column of that name shows of the day: `weekday`, `week` or some `other` part."""
    if re.search(r"^is_?week|weekend(?!ing|_?date)", name.lower()):  # a flag, unlike `week_end`
        return "other"
    if _WEEKDAY.search(name := fold(name)):
        return "weekday"
    return ("week" if re.search("week|^wk$", name) else "other") if _UNIT.search(name) else None


def spells_day(table: SourceTable, column: SourceColumn) -> bool:
    """Once one such column is set equal to a raw date, all the others of its row give that date too."""
    if table.subject or column.class_ != "public":
        return False
    if fold(column.name) in ("id", "key", "sk"):  # of a table of days, and not of shops with an `opened_on`
        return any(_is_day(one) and re.search("^d?da(te|y)|^dt|(date|day)$", fold(one.name)) for one in table.columns)
    return _is_day(column)


def _is_day(column: SourceColumn) -> bool:
    name = fold(column.name)
    if column.data_type == "boolean" or _OF_THE_ROW.search(name):
        return False
    if found := _DAY_NUMBER.search(name):
        return not _OF_A_PERIOD.search(name[: found.start()])
    is_date = column.data_type in DATES or (column.data_type == "string" and bool(_DATE_AS_TEXT.search(name)))
    return is_date and bool(_OTHER_DAY.search(name) or not _OF_A_PERIOD.search(name))
