"""The verdict on a stored model's columns."""

import re
from collections.abc import Iterator, Sequence

from deidsql.compiler.draft import Output
from deidsql.errors import DeidsqlError, Place
from deidsql.transforms.catalog import MACROS
from deidsql.transforms.defaults import default_call
from deidsql.transforms.values import Form, Role, Trace

# For each shifted source column: by which subject, by how many days at most, and where.
Shifts = dict[str, tuple[tuple[str | None, int], Place]]


def judge(columns: Sequence[Output], safe_harbor: bool) -> list[DeidsqlError]:
    errors = [_leak(column, safe_harbor) for column in columns if any(t.leaks for t in column.value.traces)]
    return errors or [*_two_masks(columns), *_shifted_and_not(columns), *_week_and_weekday(columns)]


def _leak(column: Output, safe_harbor: bool) -> DeidsqlError:
    trace = min((trace for trace in column.value.traces if trace.leaks), key=lambda trace: trace.role)
    plain = re.fullmatch(r"`[^`]+`\.`([^`]+)`", column.value.sql)
    name = plain[1] if plain and trace.form is Form.WHOLE else trace.path[-1].rpartition(".")[2]
    call = default_call(trace.class_, name if column.value.parts is None else trace.column, safe_harbor)
    why = {
        Role.OWN: "SQL's own functions protect nothing, not even a hash" if trace.form is Form.CHANGED else "",
        Role.TIED: "a join or filter sets it equal to that column, so it holds the same values",
        Role.CONDITION: "that column decides which value is taken, so the result tells of it",
    }
    whole = trace.form is Form.WHOLE and trace.role is not Role.CONDITION and column.value.parts is None
    return DeidsqlError(
        f"column `{column.name}` would store a raw {trace.class_}",
        " → ".join([*trace.path, column.name]),
        why[trace.role],
        f"protect it: {call} as {column.name}" if whole else f"protect it first, and compute from that: {call}",
        "" if whole else _other_ways(column, trace),
        place=column.place,
    )


def _other_ways(column: Output, trace: Trace) -> str:
    if trace.role is Role.CONDITION and "aggregate" in column.value.marks:
        return "a filter may use it as it is: count_if(…), or sum(…) FILTER (WHERE …)"
    partial = sorted(name for name, macro in MACROS.items() if trace.class_ in (macro.takes or ()))
    return f"macros that keep a part of it: {', '.join(partial)}"


def _readable(columns: Sequence[Output]) -> Iterator[tuple[Output, Trace]]:
    for column in columns:
        for trace in column.value.traces:
            if trace.source and trace.role is not Role.CONDITION and not trace.hidden:
                yield column, trace


def _two_masks(columns: Sequence[Output]) -> Iterator[DeidsqlError]:
    seen: dict[str, tuple[Output, tuple[int, int]]] = {}
    for column, trace in _readable(columns):
        if mask := trace.step("mask"):
            shown = (mask.params["prefix"], mask.params["suffix"])
            first, first_shown = seen.setdefault(trace.label, (column, shown))
            if shown != first_shown:
                yield DeidsqlError(
                    f"`{first.name}` and `{column.name}` are different masks of {trace.label}, which add up to more",
                    "keep one of them",
                    place=column.place,
                )


def _shifted_and_not(columns: Sequence[Output]) -> Iterator[DeidsqlError]:
    # The time between two dates is the same before and after a shift, so it tells nothing of it.
    forms = [(column, trace) for column, trace in _readable(columns) if not trace.step("time_between")]
    shifted = {trace.label: column for column, trace in forms if trace.step("shift_date")}
    for column, trace in forms:
        if not trace.step("shift_date") and (other := shifted.pop(trace.label, None)):
            yield DeidsqlError(
                f"`{other.name}` is {trace.label} shifted, and `{column.name}` is made from the real date, "
                "so together they give the shift away",
                "compute the second from the shifted date, or drop one",
                place=column.place,
            )


def _week_and_weekday(columns: Sequence[Output]) -> Iterator[DeidsqlError]:
    def made_by(macro: str, parameter: str, choice: str) -> dict[str, Output]:
        first = ((column, trace, trace.steps[0]) for column, trace in _readable(columns) if trace.steps)
        return {
            trace.label: column
            for column, trace, step in first
            if trace.class_ != "public" and step.macro == macro and step.params[parameter] == choice
        }

    weeks = made_by("generalize_date", "unit", "week")
    for label, column in made_by("date_part", "part", "weekday").items():
        if label in weeks:
            yield DeidsqlError(
                f"`{weeks[label].name}` is the week of {label} and `{column.name}` its weekday: "
                "together they are the day",
                "keep the month instead of the week, or drop one",
                place=column.place,
            )


def check_shifts(columns: Sequence[Output], shifts: Shifts) -> None:
    """Two shifts of one date narrow it down, and its intervals would differ from table to table."""
    for _, trace in _readable(columns):
        step = trace.step("shift_date")
        if step and trace.role is Role.OWN:
            how = (step.subject, step.params["max_days"])
            first, place = shifts.setdefault(trace.label, (how, step.place))
            if how != first:
                raise DeidsqlError(
                    f"{trace.label} is shifted by {how[0]} with max_days={how[1]} here, "
                    f"but by {first[0]} with max_days={first[1]} at {place}",
                    "shift it in one way throughout the project",
                    place=step.place,
                )
