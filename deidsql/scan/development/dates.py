"""Chooses by whom each date moves, and how far back it may go, so that keys, order and partitions hold."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple

from deidsql.scan.development.schema import Field, Table

JOINED = "_subject"  # the subject that a model fetches from a parent table
_BIRTH_DAYS = 365  # a birth date may move further than the row's other dates
MONTH = "month"
_UNMOVABLE = "unmovable"
_MOMENT = r"'(\d{4}-\d\d-\d\d)([^']*)'"
_RANGE = re.compile(rf"FROM \((?:{_MOMENT}|MINVALUE)[^)]*\) TO \((?:{_MOMENT}|MAXVALUE)")
_PARTS_OF_A_DATE = re.compile(r"(?i)\b(date_trunc|extract|date_part|dayof\w+|weekday|day|last_day)\(")


class Shift(NamedTuple):
    """The arguments of `backdate`."""

    subject: str | None  # a column; with None, all rows move alike
    max_days: int | None = None
    not_before: str | None = None
    anchor: str | None = None


def keep_unmovable(tables: Iterable[Table]) -> None:
    for field in (one for table in tables for one in _dates(table) if one.is_new):
        parent = field.ends[0]
        if (parent.name,) in parent.table.keys and not parent.table.is_personal:
            field.keep("it is the key of a calendar")
        elif _floor(field) == _UNMOVABLE:
            field.keep("another day might break its CHECK or partitions")


def shifts(table: Table) -> dict[str, Shift]:
    """The shift of each date column. A row's dates move by the same number of days, so they stay in order."""
    dates = _dates(table)
    found = {one.name: Shift(_partner(one), not_before=_floor(one)) for one in dates if one.group}
    subject = next(iter(found.values())).subject if found else row_subject(table)
    events = [one for one in dates if one.class_ != "birth_date" or any(len(c.columns) > 1 for c in one.checks)]
    bounded = sorted((one for one in events if _floor(one)), key=lambda one: not one.group)
    for field in (one for one in dates if not one.group):
        if field not in events or _floor(field) or not bounded:
            found[field.name] = Shift(subject, None if field in events else _BIRTH_DAYS, _floor(field))
        else:
            found[field.name] = Shift(subject, not_before=_floor(bounded[0]), anchor=bounded[0].name)
    return found


def row_subject(table: Table) -> str | None:
    """The column by which a row's dates move: the person, or the other column of a unique key that has a date."""
    dates = {one.name for one in _dates(table)}
    keys = [key for key in table.keys if dates.intersection(key)]
    own = [table.subject, *[JOINED] * bool(table.way_to_subject), *table.catalog.primary_key]
    own += [name for name, one in table.fields.items() if one.class_ == "id" or any(name in key for key in keys)]
    usable = (name for name in own if name == JOINED or (name in table.fields and _is_flat(table.fields[name])))
    return next((name for name in usable if name not in dates and all(name in key for key in keys)), None)


def _is_flat(field: Field) -> bool:
    return not field.found.typed.is_opaque and (bool(field.table.finding.catalog) or "[]" not in field.name)


def _dates(table: Table) -> list[Field]:
    return [field for field in table.fields.values() if field.how == "date"]


def _partner(field: Field) -> str | None:
    """For a date in a foreign key: another column of that key, by which the date moves alike in all its tables."""
    beside: dict[Field, list[Field]] = {}
    for end in field.group:
        for link in (link for link in end.table.links if end.name in link.columns):
            for table, names in ((end.table, link.columns), (link.parent, link.parent_columns)):
                date_there = table.fields[names[link.columns.index(end.name)]]
                beside.setdefault(date_there, [table.fields[one] for one in names if table.fields[one].how != "date"])
    for candidate in beside.get(field.group[0], ()):
        if all(set(candidate.group).intersection(others) for others in beside.values()):
            return next((one.name for one in beside.get(field, ()) if one in candidate.group), None)
    return None


def _floor(field: Field) -> str | None:
    """The earliest day that it may move to, or MONTH or _UNMOVABLE. Dates only move back, so there is no ceiling."""
    floors = [one for end in field.ends for one in (_of_partitions(end), *_of_checks(end)) if one]
    return next((one for one in (_UNMOVABLE, MONTH) if one in floors), max(floors, default=None))


def _of_checks(field: Field) -> list[str]:
    own = " ".join(check.sql for check in field.checks if len(check.columns) == 1)
    if _PARTS_OF_A_DATE.search(own):
        return [_UNMOVABLE]
    return [_day_after(day) for day, _ in re.findall(rf"(?i)(?:>=?|between) *\(*(?:date|timestamp)? *{_MOMENT}", own)]


def _of_partitions(field: Field) -> str | None:
    table = field.table.catalog
    bounds = " ".join(table.partition_bounds)
    if field.name not in table.partition_columns:
        return None
    # A start at another time than midnight in UTC is rounded up to the next day.
    ranges = sorted(
        (_day_after(start) if re.search("[1-9]", time) else start, start + time, (end + end_time) or "~")
        for start, time, end, end_time in _RANGE.findall(bounds)
    )
    monthly = all(day.endswith("-01") and not re.search("[1-9]", time) for day, time in re.findall(_MOMENT, bounds))
    if not ranges:  # MySQL's ranges have no lower bound, and a hash takes anything
        listed = re.search(r"LIST|VALUES (IN|FROM)", bounds)
        return None if not listed else _UNMOVABLE if re.search(_MOMENT, bounds) else MONTH
    has_gaps = any(start > max(end for *_, end in ranges[:at]) for at, (_, start, _) in enumerate(ranges) if at)
    # Dates that stop at the first partition's start could become equal, and break a unique key.
    may_meet = bool(ranges[0][0]) and monthly and any(field.name in key for key in field.table.keys)
    if (has_gaps and "DEFAULT" not in bounds) or may_meet:
        return MONTH if monthly else _UNMOVABLE
    return ranges[0][0] or None


def _day_after(day: str) -> str:
    return str(date.fromisoformat(day) + timedelta(1))
