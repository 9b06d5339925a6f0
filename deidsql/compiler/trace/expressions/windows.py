"""A call with what may follow it: WITHIN GROUP, FILTER, IGNORE NULLS and OVER."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from sqlglot import exp

from deidsql.compiler.render.parse import check_known, unknown
from deidsql.compiler.trace import codes, tree
from deidsql.compiler.trace.draft import Figure
from deidsql.compiler.trace.equalities import brought_together
from deidsql.compiler.trace.expressions import calls
from deidsql.compiler.trace.expressions.functions import AGGREGATES, SUMMARIES
from deidsql.compiler.trace.expressions.predicates import note_picked, note_raw_use, trace_condition
from deidsql.compiler.trace.scope import Scope
from deidsql.errors import DeidsqlError, did_you_mean
from deidsql.macros.subjects import names_one_person, stands_for
from deidsql.macros.values import Mark, Role, Value, computed

CALLS = (exp.Anonymous, exp.Window, exp.Filter, exp.WithinGroup, exp.IgnoreNulls, exp.RespectNulls)
_NULLS = {exp.IgnoreNulls: "IGNORE", exp.RespectNulls: "RESPECT"}
_NEAREST = {"min": ">", "max": "<"}
_SETS = ("collect_set", "approx_count_distinct")
_LISTS = ("listagg", "string_agg")


def trace_call(node: exp.Expr, scope: Scope) -> Value:
    suffixes: dict[type, exp.Expr] = {}
    while not isinstance(node, exp.Anonymous):
        if type(node) not in CALLS or type(node) in suffixes:
            raise unknown(node)
        suffixes[type(node)], node = node, node.this
    arguments = list(node.expressions)
    if arguments and type(arguments[-1]) in _NULLS:
        suffixes[type(arguments[-1])], arguments[-1] = arguments[-1], arguments[-1].this
    name, over = node.name.lower(), suffixes.get(exp.Window)
    aggregate = name in AGGREGATES and over is None and name not in scope.draft.project.udfs
    if suffixes and (name in scope.draft.rendered.calls or name in map(str.lower, scope.draft.project.udfs)):
        raise DeidsqlError("a macro or UDF takes no OVER or FILTER", "put those inside its argument")
    scope = replace(scope, codes={}) if over else scope  # a window reads other rows than the CASE around it has tested
    inner = replace(scope, in_aggregate=True) if aggregate else scope
    condition = None
    order: tree.Refs = ()
    if filter_ := suffixes.get(exp.Filter):
        condition = trace_condition(filter_.expression.this, replace(inner, clause="filter"))
        inner = codes.branches([filter_.expression.this], inner)[0]
    first = len(scope.draft.operands)
    value = calls.trace_function(name, arguments, inner)
    sql = value.sql
    if within := suffixes.get(exp.WithinGroup):
        order, keys = ordering(within.expression.expressions, inner)
        value = value if name in _LISTS else computed("", [value, *keys])  # a percentile is one of the sorted values
    figure = Figure(name, scope.draft.operands[first:], condition)
    window, partition = _window_parts(over, scope) if over else {}, list[Value]()
    if suffixes:
        nulls = next((word for kind, word in _NULLS.items() if kind in suffixes), None)
        partition = [scope.trace(key) for key in window.get("partition_by", ())]
        frame = _window(window, partition, scope) if over else None
        sql = scope.add(tree.Aggregate(sql, order, condition.sql if condition else None, nulls, frame))
    if not aggregate and not over:
        return value if sql == value.sql else replace(value, sql=sql)
    scope.draft.equalities.hold(value.holds)  # `count_if(day = born)` by day is a join in all but name
    if name in ("count", "count_if", "approx_count_distinct"):
        for argument in figure.arguments:
            scope.draft.equalities.group_by(argument)
            if name == "count_if" or any(trace.role is Role.CONDITION for trace in argument.traces):
                note_picked(replace(scope, clause=f"`{name}`"), argument)
    if name in _SETS or any(isinstance(argument, exp.Distinct) for argument in arguments):
        scope.draft.equalities.hold(one for key in figure.arguments for one in brought_together(key, gaps=False))
    if name == "dense_rank" and "order" in window and not partition:
        # Where no day is missing, the rank counts the days since the first.
        keys = ordering(window["order"].expressions, scope)[1]
        days = [key for key in keys[:1] if key.kind == "date" and any(trace.leaks for trace in key.own)]
        value = computed(value.sql, [value, *days], value.type)
    if name in _NEAREST:
        value = scope.draft.equalities.at_bound(value, _NEAREST[name])
    varies = window.keys() & {"partition_by", "order"} if over else scope.select.has_groups
    if not varies and not scope.select.correlated:
        value = value.each(lambda trace: trace._replace(overall=True))
    if aggregate:
        scope.select.figures[sql] = figure
    if _shows_one_row(figure):
        value = _picked(value, figure, partition if over else None, scope)
    scope.select.needs_all_rows = scope.select.needs_all_rows or ("a window" if over else "an aggregate")
    scope.select.grouped |= aggregate
    contains = value.contains | {"window" if over else "aggregate"}
    return replace(value, sql=sql, contains=contains, holds=(), name=None, hidden_columns=None, copy_of=None)


def _shows_one_row(figure: Figure) -> bool:
    """Whether it can show one row's value. A median birth date does; a median of years or of days between does not."""
    if figure.function == "median" or "percentile" in figure.function:
        share = next((value.constant for value in figure.arguments if not value.traces), "0.5") or ""
        in_middle = re.fullmatch(r"0?\.\d+", share) and 0.25 <= float(share) <= 0.75
        return not in_middle or any(t.leaks and not t.instead for value in figure.arguments for t in value.traces)
    return figure.function == "nth_value" or (figure.function in AGGREGATES and figure.function not in SUMMARIES)


def _picked(value: Value, figure: Figure, partition: Sequence[Value] | None, scope: Scope) -> Value:
    """Marks a `min`, a `max` or the like as one person's value, if it was picked from several people's rows."""
    select = scope.select
    if select.correlated or (partition is not None and select.grouped):
        return value
    if partition is None:
        partition = select.partition
        if any(map(names_one_person, partition)):  # statistics count such a group as one person
            return value
    if any(map(stands_for, partition)):
        return value
    if figure.function in ("min_by", "max_by"):
        ranked_by = (trace for key in figure.arguments[1:] for trace in key.own if trace.class_ != "date")
        scope.draft.picked += [(trace, f"`{figure.function}`") for trace in ranked_by]
    marks = {Mark.PICKED} if any(map(names_one_person, partition)) else {Mark.PICKED, Mark.OF_MANY}
    return value.each(lambda trace: trace._replace(marks=trace.marks | marks))


def ordering(nodes: Sequence[exp.Expr], scope: Scope, picks: bool = False) -> tuple[tree.Refs, list[Value]]:
    """The keys of an ORDER BY. With `picks`, a window or a LIMIT can single out the first rows."""
    pieces, values = [], []
    for node in nodes:
        ordered = isinstance(node, exp.Ordered)
        if ordered:
            check_known(node, "this", "desc", "nulls_first")
        key = node.this if ordered else node
        value = Value(scope.word("ALL")) if isinstance(key, exp.Var) and key.name == "ALL" else scope.trace(key)
        note_raw_use(replace(scope, clause="order by"), value)
        descending, first = (bool(node.args.get(name)) for name in ("desc", "nulls_first"))
        if picks:
            scope.draft.equalities.sort_by(value, descending)
        pieces.append(scope.add(tree.Sorted(value.sql, descending, first)) if ordered else value.sql)
        values.append(value)
    return tuple(pieces), values


def _window_parts(node: exp.Expr, scope: Scope) -> dict[str, Any]:
    """The clauses of an OVER, including those of the named windows that it builds on."""
    parts, seen = dict[str, Any](), set()
    while True:
        check_known(node, "this", "partition_by", "order", "spec", "alias", "over")
        parts = {name: part for name, part in node.args.items() if part} | parts
        if not (name := node.text("alias").lower()):
            return parts
        if name not in scope.select.windows or name in seen:
            raise DeidsqlError(f"there is no window `{name}`", did_you_mean(name, scope.select.windows))
        seen.add(name)
        node = scope.select.windows[name]


def _window(parts: Mapping[str, Any], keys: Sequence[Value], scope: Scope) -> tree.Ref:
    for key in keys:
        note_raw_use(replace(scope, clause="partition by"), key)
    order = ordering(parts["order"].expressions, scope, picks=True)[0] if "order" in parts else ()
    frame, bounds = None, []
    if spec := parts.get("spec"):
        check_known(spec, "kind", "start", "start_side", "end", "end_side")
        frame = spec.text("kind").upper()
        for end, amount in ((end, spec.args[end]) for end in ("start", "end") if spec.args.get(end)):
            sql = scope.word(amount) if isinstance(amount, str) else scope.trace(amount).sql
            bounds.append((sql, spec.text(f"{end}_side").upper()))
    return scope.add(tree.Window(tuple(key.sql for key in keys), order, frame, tuple(bounds)))
