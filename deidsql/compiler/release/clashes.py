"""Finds two columns that together reveal more of a source column than each alone, such as its week and weekday."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from deidsql.compiler.release.exposure import UNITS, Exposure, Part

SECOND_SCOPE = "or, if they go to different readers, make two releases: give one model config(scope='another')"


@dataclass(frozen=True)
class Clash:
    tables: tuple[str, ...]
    column: str  # of the last table
    message: str
    hints: tuple[str, ...]


def clashes(tables: Mapping[str, Exposure]) -> Iterator[Clash]:
    """Compares each part with the first column seen for every other form of the same source column."""
    seen: dict[tuple[str, str], dict[str, tuple[str, Part]]] = {}
    for table, exposure in tables.items():
        for part in exposure.parts:
            forms = seen.setdefault((exposure.scope, part.source_column), {})
            for other_table, other in forms.values():
                apart = other_table != table
                pairs = ((other_table, other), (table, part))
                names = {one.form: f"`{name}.{one.column}`" if apart else f"`{one.column}`" for name, one in pairs}
                if problem := _problem(names, part.source_column):
                    yield Clash((other_table, table), part.column, problem[0], (problem[1], *[SECOND_SCOPE] * apart))
            forms.setdefault(part.form, (table, part))
    yield from _through_intervals(tables)


def _through_intervals(tables: Mapping[str, Exposure]) -> Iterator[Clash]:
    """A stored start and the time from it give the end in the same form."""
    stored: dict[tuple[str, str], dict[str, tuple[str, str]]] = {}  # by scope and source column, then by form
    for table, exposure in tables.items():
        for part in exposure.dates:
            stored.setdefault((exposure.scope, part.source_column), {}).setdefault(part.form, (table, part.column))
    for table, exposure in tables.items():
        for one in exposure.intervals:
            start, end = (stored.get((exposure.scope, label), {}) for label in (one.start, one.end))
            unit = next((unit for unit in UNITS if unit in start and unit not in end), None)
            if "shifted" in start and "real" in end:
                others = [start["shifted"], end["real"]]
                gives = (
                    f"shifted, and `{'.'.join(end['real'])}` is made from the real date, so they give the shift away"
                )
                fix = "shift both dates, or drop one"
            elif one.to_known and unit:
                others = [start[unit]]
                gives = f"to the {unit}, which others know, and which k does not count so finely"
                fix = f"store less of {one.start}, or store {one.end} in the same way, so that k counts it"
            else:
                continue
            elsewhere = [name for name, _ in others if name != table]
            message = f"`{'.'.join(others[0])}` and `{table}.{one.column}` add up to {one.end} {gives}"
            yield Clash((*(elsewhere or [table]), table), one.column, message, (fix, *[SECOND_SCOPE] * bool(elsewhere)))


def _problem(columns: Mapping[str, str], source_column: str) -> tuple[str, str] | None:
    """What is wrong with two columns, given by their forms, and the fix."""
    if len(columns) == 2 and all(form.startswith("ends") for form in columns):
        masks = " and ".join(columns.values())
        return f"{masks} are different masks of {source_column}, which add up to more", "keep one of them"
    if len(columns) == 2 and all(form.startswith("shifted by") for form in columns):
        ways = ", but ".join(f"{form} in {column}" for form, column in columns.items())
        return f"{source_column} is {ways}", "shift it in one way throughout the release"
    if columns.keys() == {"shifted", "real"}:
        return (
            f"{columns['shifted']} is {source_column} shifted, and {columns['real']} is made from the real date, "
            "so together they give the shift away",
            "compute the second from the shifted date, or drop one",
        )
    if columns.keys() == {"week", "weekday"}:
        return (
            f"{columns['week']} is the week of {source_column} and {columns['weekday']} its weekday: "
            "together they are the day",
            "keep the month instead of the week, or drop one",
        )
    return None
