"""No personal column is stored without a macro. The first fix that an error names keeps the query's meaning."""

from collections.abc import Iterator
from dataclasses import replace

from deidsql.compiler.trace.draft import Output
from deidsql.compiler.trace.facts import Facts
from deidsql.compiler.trace.statistics.breakdowns import can_pool, find_breakdowns
from deidsql.compiler.trace.statistics.suppression import suppress
from deidsql.errors import DeidsqlError
from deidsql.macros.catalog import MACROS
from deidsql.macros.defaults import TIME_BETWEEN, call_to_compute_from, default_call, default_macro
from deidsql.macros.sql import DATES
from deidsql.macros.values import Form, Mark, Role, Trace


def check_leaks(facts: Facts) -> Iterator[DeidsqlError]:
    leaking = [column for column in facts.columns if any(trace.leaks for trace in column.value.traces)]
    as_statistics = bool(leaking) and _would_pass_as_statistics(facts)
    return (_leak(column, facts.model.config.standard is not None, as_statistics) for column in leaking)


def _would_pass_as_statistics(facts: Facts) -> bool:
    config, form = facts.model.config, facts.forms[0]
    raw = (trace for column in facts.columns for trace in column.value.traces if trace.leaks)
    if config.aggregate or config.standard or not all(map(can_pool, raw)):
        return False
    try:
        breakdowns = find_breakdowns(form, config, facts.earlier)
        suppress(breakdowns, breakdowns.summaries, config, replace(form.draft, slots={}, rewritten={}))
    except DeidsqlError:
        return False
    return True


def _leak(column: Output, safe_harbor: bool, as_statistics: bool) -> DeidsqlError:
    trace = min((trace for trace in column.value.traces if trace.leaks), key=lambda t: (t.role, not t.instead))
    same = [f"for the same result, write {trace.instead} in place of `{trace.written}`"] * bool(trace.instead)
    if (
        (trace.role is Role.CONDITION or Mark.TESTED in trace.marks)
        and "aggregate" in column.value.contains
        and not same
    ):
        same.append("for the same result, move the condition: count_if(…), or sum(…) FILTER (WHERE …)")
    if as_statistics:
        same.append("for statistics, add << config(aggregate=true) >>: it leaves out groups of fewer than k people")
    first, *rest = same if trace.instead else [*same, *_other_ways(column, trace, safe_harbor)]
    return DeidsqlError(
        f"column `{column.name}` would store a raw {trace.class_}",
        " → ".join([*trace.path, column.name]),
        _why(trace),
        first,
        *(f"or {fix}" for fix in rest),
        place=column.place,
    )


def _why(trace: Trace) -> str:
    if trace.role is Role.CONDITION:
        return "that column decides which value is taken, so the result tells of it"
    if Mark.TESTED in trace.marks and trace.role is Role.OWN:
        return "the answer to a test of that column tells of it"
    if Mark.TWICE_EXCLUDED in trace.marks:
        return "one filter takes that column's values out of a list, and a second finds what is missing from the list"
    if Mark.BOUND in trace.marks:
        return "a join or filter keeps it between two raw values, so its first and last values give them away"
    if trace.role is Role.EQUAL and trace.form is Form.WHOLE:
        return "a join or filter sets it equal to that column, so it holds the same values"
    if trace.role is Role.EQUAL:
        return "a join or filter tests it against that column, so it can hold that column's values, or parts of them"
    return "SQL's own functions protect nothing, not even a hash" if trace.form is Form.CHANGED else ""


def _other_ways(column: Output, trace: Trace, safe_harbor: bool) -> list[str]:
    """The fixes that store less than the query asked for."""
    value, class_ = column.value, trace.class_
    hides = MACROS[default_macro(class_, safe_harbor)[0]].takes is None
    if column.reads and value.parts:
        return [
            f"select its fields one by one, and protect this one: {default_call(class_, trace.column, safe_harbor)}"
        ]
    if trace.role is Role.EQUAL and value.kind not in DATES and any(one.spells_day for one in value.own):
        return [f"it spells that day: leave it out, or join the calendar by << shift_date('{trace.column}') >>"]
    whole = trace.form is Form.WHOLE and trace.role is not Role.CONDITION
    if column.reads and (whole or (hides and trace.role is Role.EQUAL)):
        return [f"protect it: {default_call(class_, column.reads, safe_harbor)} as {column.name}"]
    if hides and trace.role is Role.EQUAL:
        return ["protect the column that it is made from, or leave it out"]
    macros = ", ".join(sorted(name for name, macro in MACROS.items() if class_ in (macro.takes or ())))
    partial = [f"use one of the macros that keep a part of it: {macros}"] * bool(macros and not whole)
    raw = [one for one in value.traces if one.leaks and one.role is trace.role and not one.instead]
    # The next two would compile with the macro put in place of the column, and give a wrong answer.
    dates = {t.written for t in raw if t.class_ == "date" and t.form is Form.CHANGED}
    if Mark.TWO_DATES in trace.marks or (trace.role is Role.OWN and len(dates) > 1):
        return [f"for the time between two dates, write {TIME_BETWEEN}", *partial]
    if hides and not whole:
        name = trace.written or trace.column
        waiver = [f"if the answer names nobody, waive the test: << reveal(\"{name} …\", reason='…') >>"]
        waiver *= Mark.TESTED in trace.marks and not safe_harbor
        store = f"store {default_call(class_, name, safe_harbor)}, and nothing that is made from `{name}`"
        return [*waiver, store, *partial]
    names = {one.written or one.column: one.class_ for one in raw}
    swaps = (f"{call_to_compute_from(own, name, safe_harbor)} in place of `{name}`" for name, own in names.items())
    return [f"protect it first, which changes the result: write {', and '.join(swaps)}", *partial]
