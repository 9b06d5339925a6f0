"""Records what an expression does to its raw columns, such as testing them, for a later check or hint."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from deidsql.compiler.render.parse import as_written, string_value
from deidsql.compiler.trace.conditions import equalities_in
from deidsql.compiler.trace.expressions.functions import COMPARE_NO_PARTS, COMPARE_NOTHING
from deidsql.compiler.trace.scope import Scope
from deidsql.macros.hints.equivalents import equivalent
from deidsql.macros.sql import DATES
from deidsql.macros.values import Form, Mark, Role, Trace, Value, tells_raw
from deidsql.project.classes import MEASURED

_MIXING = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod, exp.IntDiv, exp.BitwiseXor, exp.BitwiseAnd, exp.BitwiseOr)
_WITH_KEYWORDS = (exp.Trim, exp.StrPosition, exp.Overlay)
_REWRITTEN = (exp.Anonymous, exp.Extract, exp.Substring, exp.Like, exp.ILike)


def marked(node: exp.Expr, operands: Sequence[Value], value: Value, scope: Scope) -> Value:
    if not any(map(tells_raw, value.traces)):
        return value
    if isinstance(node, exp.Column):
        return value if value.parts else _written_as(value, as_written(node), "", Form.WHOLE)
    name = node.name.lower() if isinstance(node, exp.Anonymous) else ""
    if isinstance(node, _MIXING + _WITH_KEYWORDS) or (name and name not in COMPARE_NOTHING):
        value = _mixed(operands, value, scope, within=bool(name) and _may_compare_parts(name, operands))
    elif isinstance(node, exp.RegexpLike) and _may_compare_parts("rlike", operands):
        value = _mixed(operands[:1], value, scope, within=True)
        value = replace(value, holds=(*value.holds, *equalities_in(value)))
    if name in ("parse_url", "try_parse_url") and _takes_host(node, operands):
        value = value.each(lambda trace: trace.marked(Mark.HOST) if trace.class_ == "url" else trace)
    if value.type == "boolean":
        value = _tested(operands, value)
    return _with_equivalent(node, operands, value, scope) if isinstance(node, _REWRITTEN) else value


def _tested(operands: Sequence[Value], test: Value) -> Value:
    fresh = [trace for one in operands for trace in one.own if trace.leaks and Mark.TESTED not in trace.marks]
    two_dates = len({trace.written for trace in fresh if trace.class_ == "date"}) > 1
    marks = {Mark.TESTED, Mark.TWO_DATES} if two_dates else {Mark.TESTED}
    return test.each(lambda trace: trace._replace(marks=trace.marks | marks) if trace.leaks else trace)


def _takes_host(node: exp.Expr, operands: Sequence[Value]) -> bool:
    return len(operands) == 2 and operands[0].whole and string_value(node.expressions[1]) == "HOST"


def _may_compare_parts(function: str, operands: Sequence[Value]) -> bool:
    if function.startswith(("regexp", "rlike")) or function == "split":
        return any(not one.constant or re.search(r"\\[1-9k]", one.constant) for one in operands[1:2])
    return function not in COMPARE_NO_PARTS


def _mixed(operands: Sequence[Value], value: Value, scope: Scope, within: bool) -> Value:
    """A test of `replace(email, city, '')` or of `array_distinct(array(email, city))` can find where they are equal.

    `within` says that the function can also do that inside one text, such as `concat(email, city)`.
    """

    def holds_both(one: Value) -> bool:
        joined = (t for t in one.traces if t.leaks and t.form >= Form.JOINED and t.class_ not in MEASURED)
        return one.kind == "array" or (within and any(joined))

    def can_equal(stored: Trace, raw: Trace) -> bool:
        if raw.class_ not in ("date", "birth_date") or not stored.source:
            return True
        return scope.draft.project.sources[stored.source].column(stored.column).data_type in DATES

    raws = [{t.class_: t for t in one.traces if tells_raw(t) and t.role is Role.OWN}.values() for one in operands]
    met = {
        (stored.label, stored.cell)
        for one in operands
        for other, raw in zip(operands, raws, strict=True)
        if raw and (one is not other or holds_both(one))
        for stored in one.traces
        if stored.role is Role.OWN and not tells_raw(stored) and any(can_equal(stored, trace) for trace in raw)
    }
    if not met:
        return value
    return value.each(lambda trace: trace.marked(Mark.MIXED) if (trace.label, trace.cell) in met else trace)


def _with_equivalent(node: exp.Expr, operands: Sequence[Value], value: Value, scope: Scope) -> Value:
    columns = [operand for operand in operands if operand.traces]
    if not columns or not all(operand.whole for operand in columns):
        return value
    if isinstance(node, exp.Anonymous):
        name, arguments = node.name.lower(), list(node.expressions)
    elif isinstance(node, exp.Extract):
        name, arguments = node.this.name.lower(), [node.expression]
    else:
        name, arguments = "not " * bool(node.args.get("negate")) + node.key, list(node.iter_expressions())
    if name == "split" and isinstance(indexed := node.parent, exp.Bracket):
        node, arguments = indexed, arguments + indexed.expressions
    if any(inner.name.lower() in scope.draft.rendered.calls for inner in node.find_all(exp.Anonymous)):
        return value
    instead = equivalent(name, [*map(as_written, arguments)], columns, bool(scope.draft.rendered.config.standard))
    return _written_as(value, as_written(node), instead, Form.CHANGED) if instead else value


def _written_as(value: Value, written: str, instead: str, form: Form) -> Value:
    def note(trace: Trace) -> Trace:
        applies = trace.leaks and trace.role is Role.OWN and trace.form is form
        return trace._replace(written=written, instead=instead) if applies else trace

    return value.each(note)
