"""Macros for dates, ages and the time between events."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise
from typing import Any

from deidsql.errors import DeidsqlError
from deidsql.macros import parameters as check
from deidsql.macros.ladders import OLDEST
from deidsql.macros.macro import Edition, Site, macro
from deidsql.macros.protection import Leaves, Protection
from deidsql.macros.results import digest_params, keep, passed, require
from deidsql.macros.sql import DATES, NUMBERS, TIMESTAMPS, literal
from deidsql.macros.subjects import subject_for
from deidsql.macros.values import Form, Role, Value, chosen, contents_of, distinct
from deidsql.text.shift import UNKNOWN_DAYS

SHIFTED = "a shifted date keeps more than the year"
_WIDTH = 10
_TAKES = ("date", "birth_date", "public")
_UNITS = ("year", "quarter", "month", "week")
_EVENTS = ("date", "public", "quasi", "sensitive")
_A_DATE = "a date or timestamp"


def is_placeholder(site: Site, value: Value, more: tuple[str, ...] = ()) -> str:
    """SQL for whether a date stands for "open" or "unknown". Shifting such a known date would reveal the shift."""
    day = value.sql if value.type == "date" else f"CAST({value.sql} AS date)"
    days = ", ".join(f"DATE '{unknown}'" for unknown in (*UNKNOWN_DAYS, *more))
    # A database's -infinity or zero date is read as a day long ago.
    of_database = any(site.project.sources[trace.source].dialect for trace in value.own)
    early = f" OR {day} < DATE '0001-01-01'" if of_database else ""
    return f"({day} >= DATE '9000-01-01' OR {day} IN ({days}){early})"


def as_of(site: Site, hint: str = "") -> date:
    if site.settings.as_of is None:
        raise DeidsqlError(
            f"`{site.step.macro}` needs the day that ages are counted to", f"set `as_of:` in project.yml{hint}"
        )
    return site.settings.as_of


@macro(
    lambda given: Protection(
        f"Rounded to the {given.unit}",
        Leaves.PART,
        shows="week" if given.unit == "week" else None,
        safe_harbor=("birth_date", *_EVENTS) if given.unit == "year" else (),
        adapts_to_standard=True,
        tells=frozenset(_UNITS[: _UNITS.index(given.unit) + 1]),
    ),
    "SQL",
    _TAKES,
    unit=check.choice(*reversed(_UNITS)),
    edition=Edition(
        lambda: "2", "may hold years that show an age of 90 or more, which Safe Harbor does not allow", True
    ),
)
def generalize_date(site: Site, c: Value, unit: str) -> Value:
    """The start of the date's `week` (a Monday), `month`, `quarter` or `year`, in the column's type. With `'month'`,
    2025-03-14 becomes 2025-03-01.

    Under Safe Harbor, an early year must not show an age of 90 or more. So with an `as_of` in 2026, a person's birth or
    event in any year before 1936 is stored as 1936.
    """
    require(site, c, DATES, _A_DATE, known=True)
    sql = f"trunc({c.sql}, '{unit}')" if c.type == "date" else f"CAST(date_trunc('{unit}', {c.sql}) AS {c.type})"
    if site.step.under_standard and any(trace.class_ != "public" or trace.has_subject for trace in c.traces):
        earliest = f"CAST({literal(date(as_of(site).year - OLDEST, 1, 1))} AS {c.type})"
        sql = f"IF({c.sql} < {earliest}, {earliest}, {sql})"
    return keep(site, c, sql, c.type)


@macro(
    lambda given: Protection(
        f"Only the {given.part} kept", Leaves.PART, measures=True, shows=given.part, tells=frozenset([given.part])
    ),
    "SQL",
    _TAKES,
    part=check.choice("weekday", "hour"),
)
def date_part(site: Site, c: Value, part: str) -> Value:
    """The `weekday`, from 0 for Monday to 6 for Sunday, or the `hour` in UTC."""
    require(site, c, *((TIMESTAMPS, "a timestamp") if part == "hour" else (DATES, _A_DATE)))
    return keep(site, c, f"{part}({c.sql})", "int")


def _ages(value: Any) -> list[int]:
    ages = list(value) if isinstance(value, list | tuple | range) else []
    if not ages or any(type(age) is not int or not 0 <= age <= OLDEST for age in ages) or ages != sorted(set(ages)):
        raise ValueError(f"rising whole numbers up to {OLDEST}, such as [0, 18, 45, 65]: the last band has no end")
    return ages if ages[0] == 0 else [0, *ages]


@macro(
    lambda given: Protection(
        f"Age in bands from {', '.join(map(str, given.bins))}"
        if given.bins
        else f"Age in bands of {given.width} year{'s' * (given.width > 1)}",
        Leaves.PART,
        measures=True,
        safe_harbor=("birth_date", "age", *_EVENTS),
        tells=frozenset(given.bins or range(0, OLDEST, given.width)),
    ),
    "SQL",
    ("birth_date", "age"),
    width=check.integer(1, OLDEST),
    bins=_ages,
)
def age_band(
    site: Site,
    c: Value,
    width: int = _WIDTH,
    at: Value | None = None,
    bins: Sequence[int] | None = None,
    until: Value | None = None,
) -> Value:
    """`30-39` and so on, and `90+` from 90. In place of `width`, `bins=[0, 18, 65]` gives `0-17`, `18-64` and `65+`.

    A birth date is counted in completed years to the date `at`, else to the project's `as_of`. The age stops at
    `until`, such as a date of death, which the source's column may name once for all. A negative age gives NULL.
    """
    if bins and width != _WIDTH:
        raise DeidsqlError("`age_band` takes `width` or `bins`, not both")
    age, ends = years_old(site, c, at, until)
    edges = bins or [*range(0, OLDEST, width), OLDEST]
    labels = [literal(f"{low}-{high - 1}" if low < high - 1 else f"{low}") for low, high in pairwise(edges)]
    if bins:
        bands = reversed(list(zip(edges, labels, strict=False)))
        cases = " ".join(f"WHEN {age} >= {low} THEN {label}" for low, label in bands)
    else:
        cases = f"WHEN {age} >= 0 THEN get(array({', '.join(labels)}), CAST({age} / {width} AS INT))"
    band = keep(site, c, f"CASE WHEN {age} >= {edges[-1]} THEN '{edges[-1]}+' {cases} END", "string")
    return counted_by(site, band, c, ends)


def years_old(site: Site, c: Value, at: Value | None, until: Value | None) -> tuple[str, list[Value]]:
    """SQL for the age of a birth date or a number of years, and the dates that it is counted to, for `counted_by`."""
    born = any(trace.class_ == "birth_date" and not trace.steps for trace in c.traces) or c.kind in DATES
    require(site, c, *((DATES, _A_DATE) if born else (NUMBERS, "a birth date or a number of years")))
    if not born:
        if at or until:
            given = "at" if at else "until"
            raise DeidsqlError(f"`{given}` of `{site.step.macro}` goes with a birth date, not with an age")
        return (f"nanvl({c.sql}, NULL)" if c.kind in ("float", "double") else c.sql), []
    end = _digits(at.sql) if at else f"{as_of(site, ', or pass `at=`'):%Y%m%d}"
    if until := until or _declared_end(site, c, must=at is None):
        end = f"IF({_digits(until.sql)} < {end} AND NOT {is_placeholder(site, until)}, {_digits(until.sql)}, {end})"
    return f"(({end} - {_digits(c.sql)}) / 10000)", [day for day in (at, until) if day]


def _declared_end(site: Site, born: Value, must: bool) -> Value | None:
    """The column that the birth date's source names as `until`."""
    names = {f"{trace.source}.{trace.until}".lower() for trace in born.own if trace.until}

    def is_end(column: Value) -> bool:
        return bool(column.own) and column.whole and all(t.leaks and t.label.lower() in names for t in column.own)

    found = site.neighbours(born, lambda row: filter(is_end, row.fields.values())) if names else []
    if names and must and not found:
        raise DeidsqlError(
            "the source stops this age at another date, which is out of reach here",
            "keep that column beside the birth date through UNION and GROUP BY, or pass `until='column'`",
        )
    return next(iter(found), None)


def _digits(day: str) -> str:
    """20260131 for that day. The difference of two, over 10,000, is the completed years."""
    return f"(year({day}) * 10000L + month({day}) * 100 + day({day}))"


def counted_by(site: Site, age: Value, born: Value, ends: Sequence[Value]) -> Value:
    """The age, with the origins of the dates that it was counted to."""
    name = site.step.macro
    for end in ends:
        require(site, end, DATES, f"{_A_DATE} for `at` and `until`")
        for trace in end.traces:
            if trace.leaks and (trace.class_ not in _TAKES or trace.form is not Form.WHOLE):
                raise DeidsqlError(f"`{name}` counts to a date column as it is, which {trace.label} is not")
        if end.own and _shifted(born) != _shifted(end):
            raise DeidsqlError(f"`{name}` would count between a shifted date and a real one", "give it both real dates")
    deciding = (passed(trace, site.step)._replace(role=Role.CONDITION) for end in ends for trace in end.traces)
    return replace(age, traces=distinct([*age.traces, *deciding]), contains=contents_of([age, *ends]))


def _shifted(value: Value) -> bool:
    return any(trace.shift for trace in value.own)


@macro(
    lambda given: Protection(
        f"Only the {given.unit}s between two dates kept",
        Leaves.PART,
        measures=True,
        shows="interval",
        safe_harbor=_EVENTS,
        blur=(("minute", "hour", "day").index(given.unit),),
    ),
    "SQL",
    _TAKES,
    unit=check.choice("day", "hour", "minute"),
    edition=Edition(lambda: "2", "were counted to dates such as 9999-12-31 too, which gives the other date away"),
)
def time_between(site: Site, a: Value, b: Value, unit: str = "day") -> Value:
    """The time from `a` to `b`, such as a length of stay. For `day` it counts the midnights passed, and for `hour` or
    `minute` the completed ones.

    If one date is personal, both must be: the days since a constant, a public date or a generalised one would give the
    date away. For the same reason, the result is NULL if either is a placeholder such as 1900-01-01 (see `shift_date`).
    """
    for value in (a, b):
        require(site, value, DATES, _A_DATE)
    both = chosen(f"struct({a.sql}, {b.sql})", [a, b])
    personal = [trace for trace in both.traces if trace.leaks and trace.role is not Role.CONDITION]
    known = [trace for trace in both.traces if trace.role is Role.OWN and not trace.leaks]
    if personal and len({trace.overall for trace in both.own}) > 1:
        raise DeidsqlError(
            f"`time_between` would give {personal[0].label} away: the other date is the same in every row",
            "take the other date from the same subject, as in `min(…) over (partition by …)`",
        )
    if personal and known:
        raise DeidsqlError(
            f"`time_between` would give {personal[0].label} away: the other date is a constant, public or protected",
            "give it two raw `date` columns, with no constant in a coalesce",
            "for an age use `age_band`, and for the time up to a study's end `follow_up`",
        )
    sql = f"datediff({b.sql}, {a.sql})" if unit == "day" else f"timestampdiff({unit}, {a.sql}, {b.sql})"
    if personal:
        sql = f"IF({is_placeholder(site, a)} OR {is_placeholder(site, b)}, NULL, {sql})"
    # The time to a known date, such as a death, is a quasi-identifier only if the other date is known too.
    if not all(trace.quasi or trace.class_ == "birth_date" for trace in personal):
        both = both.each(lambda trace: trace._replace(quasi=False))
    return replace(keep(site, both, sql, "int" if unit == "day" else "bigint"), hidden_columns=None)


def moved(how: str, max_days: int) -> Protection:
    says = f"{how} by up to {max_days} days"
    return Protection(says, Leaves.PART, keyed=True, shift=max_days, against_safe_harbor=SHIFTED, blur=(max_days,))


@macro(
    lambda given: moved("Moved", given.max_days),
    "UDF and SQL",
    _TAKES,
    edition=Edition(lambda: "2", "had dates such as 9999-12-31 shifted too, which gives a subject's shift away"),
)
def shift_date(site: Site, c: Value, subject: Value | None = None, max_days: int = 365) -> Value:
    """The date moved by whole days, at most `max_days` either way and never none. All of a subject's dates move alike,
    so the time between them stays. NULL for a NULL subject. Placeholders for "open" or "unknown" stay as they are:
    0001-01-01, 1753-01-01, 1899-12-30, 1900-01-01 and years from 9000, and a database's endless, zero and BC dates.

    `subject` defaults to that of the date's source. A project shifts a column by one subject and one `max_days`.
    """
    require(site, c, DATES, _A_DATE, known=True)
    check_no_constant(site, c)
    subject = subject_for(site, c, subject)
    days = shift_days(site, subject, max_days)
    sql = f"date_add({c.sql}, {days})" if c.type == "date" else f"timestampadd(DAY, {days}, {c.sql})"
    sql = f"IF({is_placeholder(site, c)}, {c.sql}, {sql})"
    return shifted_by(site, c, sql, subject, (f"max_days {max_days}",))


def check_no_constant(site: Site, c: Value) -> None:
    if not c.own or any(trace.role is Role.OWN and not trace.source for trace in c.traces):
        raise DeidsqlError(
            f"`{site.step.macro}` would move a constant or today's date too, which gives the subject's shift away",
            f"shift the column alone, and fill its gaps afterwards: coalesce(<< {site.step.macro}(…) >>, …)",
        )


def shifted_by(site: Site, c: Value, sql: str, subject: Value, details: tuple[str, ...], how: str = "") -> Value:
    """The result of a shift. It records the subject and `how`, so that no release shifts a column in two ways."""
    shifted = keep(site, c, sql, c.type, details=details)
    traces = (
        trace._replace(steps=(*trace.steps[:-1], replace(trace.steps[-1], subject=_name(subject, trace.source) + how)))
        if trace.role is Role.OWN
        else trace
        for trace in shifted.traces
    )
    return replace(shifted, traces=tuple(traces))


def shift_days(site: Site, subject: Value, max_days: int) -> str:
    return site.udf("shift_days", {**digest_params(site, subject), "max_days": max_days}, site.key_text(subject))


def _name(subject: Value, source: str) -> str:
    """The subject as the date's own source knows it, if it does: a join makes two columns one subject."""
    equal = [trace for trace in subject.traces if trace.source == source and trace.role is not Role.CONDITION]
    traces = [trace for trace in equal if trace.role is Role.OWN] or equal or subject.own
    names = {
        " after ".join([t.label, *(step.macro for step in t.steps), *["a change"] * (t.form is not Form.WHOLE)])
        for t in traces
    }
    return " or ".join(sorted(names))
