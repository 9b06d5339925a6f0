"""What all macros share: which inputs they accept, and what their results are made from."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from deidsql.errors import DeidsqlError
from deidsql.macros.defaults import default_call
from deidsql.macros.macro import Site
from deidsql.macros.sql import NESTED
from deidsql.macros.values import Form, HiddenColumns, Role, Step, Trace, Value, distinct
from deidsql.project.classes import NUMBERED, STORED_AS_IS
from deidsql.project.records import DEFAULT_ENTITY


def hide(site: Site, value: Value, sql: str, type_: str | None, **facts: Any) -> Value:
    """The result of a macro that replaces its whole input, and so accepts any class."""
    step = replace(site.step, of_nested=value.kind in NESTED, **facts)
    traces = distinct(passed(trace, step) for trace in value.traces)
    return _result(value, sql, type_, traces, step)


def keep(site: Site, value: Value, sql: str, type_: str | None, most: Form = Form.TIDIED, **facts: Any) -> Value:
    """The result of a macro that keeps a part of its input, and so must know which part that is."""
    step = replace(site.step, **facts)
    raw = [trace for trace in value.own if trace.leaks]
    raw = raw or [trace for trace in value.traces if trace.leaks and trace.role is Role.EQUAL]
    for trace in raw + [t for t in value.own if not t.steps and not t.leaks and not (raw and t.class_ == "public")]:
        _check_accepted(site, trace, most)
    # `if(zip = '', null, zip)` only cleans the column. A condition on a column of another class stays unprotected.
    classes = {trace.class_ for trace in raw}
    traces = (
        trace if trace.role is Role.CONDITION and trace.class_ not in classes else passed(trace, step)
        for trace in value.traces
    )
    return _result(value, sql, type_, distinct(traces), step)


def passed(trace: Trace, step: Step) -> Trace:
    step = step if trace.form is Form.WHOLE else replace(step, given=trace.form)
    return trace._replace(steps=(*trace.steps, step), form=Form.WHOLE)


def _result(value: Value, sql: str, type_: str | None, traces: tuple[Trace, ...], step: Step) -> Value:
    changed = None
    if not step.keyed and not any(one.keyed for trace in value.traces for one in trace.steps):
        alike = type_ == value.type and type_ is not None and type_ not in NESTED
        changed = f"NOT ({sql} <=> {value.sql})" if alike else f"{value.sql} IS NOT NULL"
    # A macro over a constant leaves a trace too, so that its column says how it was made.
    traces = traces or (Trace("", "", "public", steps=(step,)),)
    earlier = value.hidden_columns
    inner = earlier if earlier and not earlier.route else HiddenColumns(value.sql)
    return Value(sql, traces, type_, None, value.name, value.contains, hidden_columns=inner._replace(changed=changed))


def _check_accepted(site: Site, trace: Trace, most: Form) -> None:
    name = site.step.macro
    if site.takes is not None and trace.class_ not in site.takes:
        fix = default_call(trace.class_, trace.column, site.step.under_standard)
        raise DeidsqlError(
            f"`{name}` does not take {trace.label}, whose class is `{trace.class_}`",
            f"it takes: {', '.join(sorted(site.takes))}",
            "correct the column's class" if trace.class_ in STORED_AS_IS else f"for this class use {fix}",
        )
    if trace.form > most and trace.class_ not in STORED_AS_IS:
        raise DeidsqlError(
            f"`{name}` keeps a part of its input, and {trace.label} was changed before it, so that could be any part",
            "apply the macro to the column itself and compute from its result",
            "a column may first be renamed, trimmed, cast without loss, or chosen by coalesce, CASE, min or max",
        )


def require(site: Site, value: Value, kinds: Collection[str], what: str, known: bool = False) -> None:
    """Refuses a wrong type; with `known`, also one that the compiler cannot tell."""
    if value.kind in kinds or (value.kind in (None, "void") and not known):
        return
    subject = f"`{value.name}`" if value.name else "its input"
    found = f"{subject} is {value.type}" if value.type else f"the type of {subject} is not known"
    raise DeidsqlError(
        f"`{site.step.macro}` takes {what}, but {found}",
        "explode it, or name one field" if value.kind in NESTED else "set the source column's `data_type`, or cast it",
    )


def entity_of(site: Site, value: Value) -> str | None:
    """The entity of the ids in a value, or None for the default space."""
    entities = {t.entity or DEFAULT_ENTITY for t in value.own if t.class_ == "id" and not t.hidden}
    if len(entities) > 1:
        raise DeidsqlError(
            f"the input of `{site.step.macro}` mixes the entities {' and '.join(sorted(entities))}",
            "protect each column by itself, or give them one `entity` if they name the same things",
        )
    return next(iter(entities - {DEFAULT_ENTITY}), None)


def text_if_id(site: Site, value: Value) -> str:
    """The value as text: an id of 42.00 becomes 42, but an amount keeps its decimal places."""
    return site.key_text(value) if any(trace.class_ in NUMBERED for trace in value.own) else value.text


def in_space(entity: str | None) -> dict[str, str]:
    """The UDF parameter that keeps one entity's codes apart from those of others."""
    return {"entity": entity} if entity else {}


def digest_params(site: Site, value: Value) -> dict[str, str]:
    """The parameters of a UDF that derives its result from the value's keyed digest."""
    return {"class": class_of(site, value), **in_space(entity_of(site, value))}


def class_of(site: Site, value: Value, kind: str | None = None) -> str:
    """The class by which a value is normalised. `id` changes nothing but outer spaces."""
    if kind:
        return kind
    own = value.own
    if value.kind in NESTED or any(trace.hidden for trace in own):
        return "id"
    classes = {trace.class_ for trace in own}
    if len(classes - STORED_AS_IS) > 1:
        raise DeidsqlError(
            f"the input of `{site.step.macro}` mixes the classes {' and '.join(sorted(classes - STORED_AS_IS))}",
            "protect each column by itself; `pseudonymize` also takes a list, or `kind=` to name the class",
        )
    if len(classes) > 1:
        # Normalising a computed mixture as a phone, say, would drop the rest and make different values collide.
        return min(classes - STORED_AS_IS, default="id") if value.whole else "id"
    return min(classes, default="public")
