"""Traces tests such as `a = b`. Each result lists in `holds` what is known of the rows where it is true."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from sqlglot import exp

from deidsql.compiler.render.parse import check_known, unknown
from deidsql.compiler.trace.conditions import as_test, compared, negated
from deidsql.compiler.trace.draft import Relation
from deidsql.compiler.trace.equalities import brought_together
from deidsql.compiler.trace.scope import Scope
from deidsql.errors import DeidsqlError
from deidsql.macros.values import (
    Condition,
    Form,
    Mark,
    Role,
    Trace,
    Value,
    computed,
    conditions_of,
    counted,
    holding,
    refuse_unchosen,
)
from deidsql.project.classes import IDENTIFIERS

_COMPARISONS = {
    exp.EQ: ("=", "="),
    exp.NEQ: ("<>", "<>"),
    exp.LT: ("<", "<"),
    exp.LTE: ("<=", "<"),
    exp.GT: (">", ">"),
    exp.GTE: (">=", ">"),
    exp.NullSafeEQ: ("<=>", "="),
    exp.NullSafeNEQ: ("IS DISTINCT FROM", "<>"),
}
_POSITIONS = ("instr", "locate", "find_in_set", "array_position")
_MATCHES: dict[type, str] = {exp.Like: "LIKE", exp.ILike: "ILIKE", exp.RegexpLike: "RLIKE"}


def comparison(sql: str, relation: str, left: Value, right: Value, scope: Scope) -> Value:
    scope.compare(left, right, for_equality=relation in ("=", "<>"))
    # Which of two dates came first, or whether two identifiers match, says nothing of either.
    harmless = {"date", *IDENTIFIERS} if relation in ("=", "<>") else {"date"}
    tells_nothing = any(_is_raw(left, class_) and _is_raw(right, class_) for class_ in harmless)
    result = (counted if tells_nothing else computed)(sql, [left, right], "boolean")
    if left.parts and right.parts and len(left.parts) == len(right.parts):
        pairs = list(zip(left.parts.values(), right.parts.values(), strict=True))
    else:
        pairs = [(left, right)]
    return replace(result, holds=(*result.holds, *(one for pair in pairs for one in compared(relation, *pair))))


def _is_raw(value: Value, class_: str) -> bool:
    own = [trace for trace in value.traces if trace.role is Role.OWN]
    whole = all(trace.class_ == class_ and trace.leaks and trace.form is Form.WHOLE for trace in own)
    return bool(own) and whole and not any(t.leaks and t.role is Role.CONDITION for t in value.traces)


def matched(values: Sequence[Value]) -> tuple[Condition, ...]:
    """For LIKE and searches: a value that is found inside a raw one counts as equal to a part of it."""
    first, *others = (computed("", [value]) for value in values)
    inside = (one for one in conditions_of(values) if one.either_way)
    return (*inside, *(condition for other in others for condition in compared("=", first, other)))


def _comparison(node: exp.Binary, scope: Scope) -> Value:
    operator, relation = _COMPARISONS[type(node)]
    left, right = scope.trace(node.left), scope.trace(node.right)
    # IS NOT DISTINCT FROM binds more loosely than <=>.
    loose = isinstance(node, exp.NullSafeEQ) and isinstance(node.right, exp.Binary) and right.type == "boolean"
    sql = scope.operator(operator, left.sql, scope.bracketed(right.sql) if loose else right.sql)
    result = comparison(sql, relation, left, right, scope)
    finds_nothing = operator == "=" and right.constant == "0" and _is_search(node.left)
    return replace(result, holds=negated(left.holds)) if finds_nothing else result


def _is_search(node: exp.Expr) -> bool:
    return isinstance(node, exp.StrPosition) or (isinstance(node, exp.Anonymous) and node.name.lower() in _POSITIONS)


def _test(node: exp.Expr, scope: Scope) -> Value:
    value = scope.trace(node)
    return value if type(node.unnest()) in HANDLERS else as_test(value)


def _boolean(sql: str, operands: Sequence[Value], negate: bool = False) -> Value:
    """It is true where its operands' conditions hold, or with `negate` where they do not."""
    holds = tuple(condition for operand in operands for condition in operand.holds)
    return replace(computed(sql, operands, "boolean"), holds=negated(holds) if negate else holds)


def _connective(node: exp.And | exp.Or, scope: Scope) -> Value:
    left, right = _test(node.left, scope), _test(node.right, scope)
    return _boolean(scope.operator(node.key.upper(), left.sql, right.sql), [left, right])


def _not(node: exp.Not, scope: Scope) -> Value:
    value = _test(node.this, scope)
    # sqlglot writes `a NOT IN b` as NOT over IN, which must stay one operand of what is around it.
    loose = isinstance(node.parent, exp.And | exp.Or | exp.Not | exp.Paren | exp.Where | exp.Alias)
    sql = scope.operator("NOT", None, value.sql)
    return _boolean(sql if loose else scope.bracketed(sql), [value], negate=True)


def _is(node: exp.Is, scope: Scope) -> Value:
    check_known(node, "this", "expression")
    if not isinstance(node.expression, exp.Null | exp.Boolean):
        raise unknown(node)
    value = _test(node.this, scope)
    sql = scope.operator("IS", value.sql, scope.trace(node.expression).sql)
    if isinstance(node.expression, exp.Null):
        return counted(sql, [value], "boolean")
    return _boolean(sql, [value], negate=not node.expression.this)


def _between(node: exp.Between, scope: Scope) -> Value:
    check_known(node, "this", "low", "high")
    value, low, high = (scope.trace(node.args[name]) for name in ("this", "low", "high"))
    sides = [comparison("", ">", value, low, scope), comparison("", "<", value, high, scope)]
    return _boolean(scope.operator("BETWEEN", value.sql, scope.operator("AND", low.sql, high.sql)), sides)


def _in(node: exp.In, scope: Scope) -> Value:
    check_known(node, "this", "expressions", "query")
    value = scope.trace(node.this)
    if not (query := node.args.get("query")):
        items = [scope.trace(item) for item in node.expressions]
        sql = scope.operator("IN", value.sql, scope.bracketed(*(item.sql for item in items)))
        return _boolean(sql, [comparison("", "=", value, item, scope) for item in items])
    relation, conditions = _tested_subquery(query.this, scope)
    columns = {str(number): column.value for number, column in enumerate(relation.columns)}
    if len(columns) > 1 and len(columns) != len(value.parts or ()):
        raise DeidsqlError(f"the subquery of IN gives {len(columns)} columns, which is not what it is compared with")
    other = holding("", columns) if len(columns) > 1 else columns["0"]
    sql = scope.operator("IN", value.sql, scope.bracketed(relation.sql))
    result = comparison(sql, "=", value, replace(other, contains=frozenset(), holds=()), scope)
    return replace(result, holds=result.holds + conditions)


def _exists(node: exp.Exists, scope: Scope) -> Value:
    check_known(node, "this")
    relation, conditions = _tested_subquery(node.this, scope)
    return Value(scope.operator("EXISTS", None, scope.bracketed(relation.sql)), type="boolean", holds=conditions)


def _tested_subquery(query: exp.Expr, scope: Scope) -> tuple[Relation, tuple[Condition, ...]]:
    """The subquery of IN or EXISTS. Its equalities are handed to the caller, since a NOT around it may undo them."""
    before = scope.draft.equalities.copy()
    relation = scope.subquery(query)
    after, outside = scope.draft.equalities, scope.cells()
    conditions = tuple(after.completed(condition, outside) for condition in after.log[len(before.log) :])
    if scope.clause == "select":
        after.keep_unmatched(len(before.log), outside)
    else:
        scope.draft.equalities = before
    return relation, conditions


def _match(node: exp.Expr, scope: Scope, escape: exp.Expr | None = None) -> Value:
    check_known(node, "this", "expression", "negate")
    value, pattern = scope.trace(node.this), node.expression
    if isinstance(pattern, exp.Any | exp.All):
        items = pattern.this.expressions if isinstance(pattern.this, exp.Tuple) else [pattern.this.unnest()]
        patterns = [scope.trace(item) for item in items]
        sql = scope.operator(pattern.key.upper(), None, scope.bracketed(*(item.sql for item in patterns)))
    else:
        patterns = [scope.trace(pattern)]
        sql = patterns[0].sql
    negate = node.args.get("negate")
    sql = scope.operator("NOT " * bool(negate) + _MATCHES[type(node)], value.sql, sql)
    sql = scope.operator("ESCAPE", sql, scope.trace(escape).sql) if escape else sql
    for item in patterns:
        scope.compare(value, item)
    conditions = matched([value, *patterns])
    return replace(computed(sql, [value, *patterns], "boolean"), holds=negated(conditions) if negate else conditions)


def _escape(node: exp.Escape, scope: Scope) -> Value:
    if type(node.this) not in _MATCHES or not isinstance(node.expression, exp.Literal):
        raise unknown(node)
    return _match(node.this, scope, node.expression)


HANDLERS: dict[type, Callable[[Any, Scope], Value]] = {
    **dict.fromkeys(_COMPARISONS, _comparison),
    **dict.fromkeys(_MATCHES, _match),
    exp.And: _connective,
    exp.Or: _connective,
    exp.Not: _not,
    exp.Is: _is,
    exp.Between: _between,
    exp.In: _in,
    exp.Exists: _exists,
    exp.Escape: _escape,
}


def trace_condition(node: exp.Expr, scope: Scope, holds: bool = True) -> Value:
    """A filter or a join's condition; `holds` is false where the rows that meet it are dropped."""
    clock_reads, first = scope.draft.clock_reads, len(scope.draft.equalities.log)
    value = _test(node, scope)
    scope.draft.filters_by_clock |= scope.clause in ("where", "join") and scope.draft.clock_reads > clock_reads
    scope.draft.equalities.hold(value.holds if holds else negated(value.holds))
    if scope.clause == "filter":
        scope.draft.equalities.keep_unmatched(first, scope.cells())
    note_raw_use(scope, value)
    return value


def note_raw_use(scope: Scope, value: Value) -> None:
    """Filters, joins, groups and orders may use raw columns; the manifest says which do."""
    refuse_unchosen(value)
    if scope.clause in ("order by", "partition by", "group by"):
        scope.draft.equalities.group_by(value)
    if scope.clause in ("partition by", "group by"):
        scope.draft.equalities.hold(brought_together(value))
    note_picked(scope, value)
    for trace in _read_by(value):
        if trace.leaks and trace.role is not Role.EQUAL:
            scope.draft.raw_uses[scope.clause, trace.label] = None


def note_picked(scope: Scope, value: Value) -> None:
    """Notes where one person's value, such as a group's `max(pay)`, decides which rows come, or in which order.

    Rows may be compared with it, as in `pay < max(pay) over (…)`, or with a date or the whole table's `max`.
    """
    traces, of_groups = _read_by(value), "aggregate" in value.contains
    of_rows = {"date", *(trace.class_ for trace in traces if Mark.PICKED not in trace.marks)}
    for trace in traces:
        if Mark.OF_MANY in trace.marks and (of_groups or not (trace.overall or trace.class_ in of_rows)):
            scope.draft.picked.append((trace, scope.clause))


def _read_by(value: Value) -> list[Trace]:
    return [*value.traces, *(trace for condition in value.holds for trace in (*condition.left, *condition.right))]
