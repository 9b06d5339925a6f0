"""Traces an expression. The tree is built from the operands that were traced, so what runs is what was checked.

A kind of node that is not listed here is refused.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from sqlglot import exp

from deidsql.compiler.render.parse import check_known, line_of, spelling, string_value, unknown
from deidsql.compiler.trace import codes, tree
from deidsql.compiler.trace.expressions import calls, predicates, windows
from deidsql.compiler.trace.expressions.casts import converted, ddl_of
from deidsql.compiler.trace.expressions.marks import marked
from deidsql.compiler.trace.scope import Scope, checked_name, member
from deidsql.errors import DeidsqlError
from deidsql.macros.sql import INTEGERS
from deidsql.macros.values import Form, Value, chosen, computed, refuse_unchosen

_OPERATORS = {
    exp.Add: "+",
    exp.Sub: "-",
    exp.Mul: "*",
    exp.Div: "/",
    exp.Mod: "%",
    exp.IntDiv: "DIV",
    exp.BitwiseAnd: "&",
    exp.BitwiseOr: "|",
    exp.BitwiseXor: "^",
    exp.BitwiseLeftShift: "<<",
    exp.BitwiseRightShift: ">>",
}
_SIGNS = {exp.Neg: "-", exp.Pos: "+", exp.BitwiseNot: "~"}
_LITERAL_TYPES = (
    (r"""r?['"]""", "string"),
    (r"date", "date"),
    (r"timestamp_ntz", "timestamp_ntz"),
    (r"timestamp", "timestamp"),
    (r"interval", "interval"),
    (r"\d{1,9}$", "int"),
    (r"\d{1,18}l?$", "bigint"),
)


def trace_expression(node: exp.Expr, scope: Scope) -> Value:
    try:
        scope.draft.count_expression()
        if (handler := _HANDLERS.get(type(node))) is None:
            raise unknown(node)
        compared, operands = len(scope.draft.comparisons), scope.draft.operands
        first = len(operands)
        value = codes.in_any_spelling(node, handler(node, scope), scope)
        value = marked(node, operands[first:], value, scope)
        operands[first:] = [value]
        scope.locate_comparisons(compared, node)
        item = node.parent if isinstance(node.parent, exp.Alias) else node
        if not isinstance(item.parent, exp.Select):
            refuse_unchosen(value)
        return value
    except DeidsqlError as error:
        if error.place is None and (line := line_of(node)):
            error.place = scope.locate(line)
        raise


def _column(node: exp.Column, scope: Scope) -> Value:
    check_known(node, "this", "table", "db", "catalog")
    if not all(isinstance(part, exp.Identifier) for part in node.parts):
        raise DeidsqlError("`*` stands only in a select list or among a function's arguments")
    return scope.resolve([checked_name(part.name) for part in node.parts])


def _dot(node: exp.Dot, scope: Scope) -> Value:
    if not isinstance(node.expression, exp.Identifier):
        raise unknown(node)
    return member(scope.trace(node.this), node.expression.name, scope)


def _bracket(node: exp.Bracket, scope: Scope) -> Value:
    check_known(node, "this", "expressions")
    if len(node.expressions) != 1:
        raise unknown(node)
    value, index = scope.trace(node.this), scope.trace(node.expressions[0])
    if value.type == "struct" and (name := string_value(node.expressions[0])):
        return member(value, name, scope)
    return calls.indexed(scope.add(tree.Index(value.sql, index.sql)), value, [index])


def _literal(node: exp.Literal, scope: Scope) -> Value:
    text = spelling(node)
    type_ = next((type_ for start, type_ in _LITERAL_TYPES if re.match(start, text, re.I)), None)
    return Value(scope.word(text), type=type_, constant=text)


def _operator(node: exp.Binary, scope: Scope) -> Value:
    left, right = scope.trace(node.left), scope.trace(node.right)
    type_, types = None, (left.type, right.type)
    if isinstance(node, exp.Add | exp.Sub | exp.Mul | exp.Mod) and set(types) <= set(INTEGERS):
        type_ = max(str(left.type), str(right.type), key=INTEGERS.index)
    elif isinstance(node, exp.Add | exp.Sub) and types in (("date", "int"), ("timestamp", "interval")):
        type_ = left.type
    return computed(scope.operator(_OPERATORS[type(node)], left.sql, right.sql), [left, right], type_)


def _sign(node: exp.Unary, scope: Scope) -> Value:
    value = scope.trace(node.this)
    if isinstance(node.this, exp.Cast) and node.this.this.is_number and value.type == "string":
        raise DeidsqlError("in `-1::string`, it is unclear whose sign that is", "write CAST(-1 AS string)")
    return computed(scope.operator(_SIGNS[type(node)], None, value.sql), [value], value.type)


def _concatenation(node: exp.DPipe, scope: Scope) -> Value:
    left, right = scope.trace(node.left), scope.trace(node.right)
    return calls.concatenated(scope.operator("||", left.sql, right.sql), [left, right])


def _paren(node: exp.Paren, scope: Scope) -> Value:
    value = scope.trace(node.this)
    return replace(value, sql=scope.bracketed(value.sql))


def _case(node: exp.Case, scope: Scope) -> Value:
    compared, tests = node.this, [branch.this for branch in node.args["ifs"]]
    if compared and codes.code_column(compared, scope):
        compared, tests = None, [exp.EQ(this=node.this.copy(), expression=exp.paren(one)) for one in tests]
    operand = scope.trace(compared) if compared else None
    *scopes, otherwise = [scope] * (len(tests) + 1) if operand else codes.branches(tests, scope)
    results = (branch.args["true"] for branch in node.args["ifs"])
    branches = [(scope.trace(test), its.trace(one)) for test, its, one in zip(tests, scopes, results, strict=True)]
    default = otherwise.trace(node.args["default"]) if node.args.get("default") else None
    conditions = [predicates.comparison("", "=", operand, when, scope) if operand else when for when, _ in branches]
    pairs = tuple((when.sql, then.sql) for when, then in branches)
    sql = scope.add(tree.Case(operand.sql if operand else None, pairs, default.sql if default else None))
    return chosen(sql, [*(then for _, then in branches), *filter(None, [default])], conditions)


def _cast(node: exp.Cast, scope: Scope) -> Value:
    check_known(node, "this", "to", "safe")
    value, ddl = scope.trace(node.this), ddl_of(node.to)
    return converted(scope.add(tree.Cast(value.sql, ddl, isinstance(node, exp.TryCast))), value, ddl)


def _collate(node: exp.Collate, scope: Scope) -> Value:
    value = scope.trace(node.this)
    sql = scope.operator("COLLATE", value.sql, scope.name(node.expression.name))
    return computed(sql, [value], "string", Form.WHOLE)


def _extract(node: exp.Extract, scope: Scope) -> Value:
    value = scope.trace(node.expression)
    part = scope.word(spelling(node.this)) if isinstance(node.this, exp.Literal) else scope.name(node.this.name)
    return computed(scope.add(tree.Call("extract", (scope.operator("FROM", part, value.sql),))), [value])


def _trim(node: exp.Trim, scope: Scope) -> Value:
    check_known(node, "this", "expression", "position")
    values = [scope.trace(part) for part in (node.this, node.expression) if part]
    side = scope.operator(node.args.get("position") or "BOTH", None, values[-1].sql if node.expression else "")
    sql = scope.add(tree.Call("trim", (scope.operator("FROM", side, values[0].sql),)))
    return computed(sql, values, "string", Form.CHANGED if node.expression else Form.WHOLE)


def _with_keywords(name: str, arguments: Sequence[str], type_: str | None) -> Callable[[exp.Expr, Scope], Value]:
    """A function that can be written with keywords, such as `substring(a FROM 2)`, as a plain call."""

    def trace(node: exp.Expr, scope: Scope) -> Value:
        check_known(node, *arguments, "zero_start")
        values = [scope.trace(node.args[argument]) for argument in arguments if node.args.get(argument)]
        result = computed(scope.call(name, values), values, type_)
        return replace(result, holds=predicates.matched(values)) if name == "position" else result

    return trace


def _scalar_subquery(node: exp.Subquery, scope: Scope) -> Value:
    check_known(node, "this")
    first = len(scope.draft.equalities.log)
    relation = scope.subquery(node.this)
    scope.draft.equalities.keep_unmatched(first, scope.cells(), whole_rows=scope.clause != "select")
    if len(relation.columns) != 1:
        raise DeidsqlError(f"a subquery that stands for a value must give one column, not {len(relation.columns)}")
    return relation.columns[0].value.bare(scope.bracketed(relation.sql)).each(lambda trace: trace._replace(row=None))


_HANDLERS: dict[type, Callable[[Any, Scope], Value]] = {
    exp.Column: _column,
    exp.Dot: _dot,
    exp.Bracket: _bracket,
    exp.Literal: _literal,
    exp.Null: lambda _node, scope: Value(scope.word("NULL"), type="void", constant="NULL"),
    exp.Boolean: lambda node, scope: Value(scope.word("TRUE" if node.this else "FALSE"), type="boolean"),
    **dict.fromkeys(_OPERATORS, _operator),
    **dict.fromkeys(_SIGNS, _sign),
    exp.DPipe: _concatenation,
    exp.Paren: _paren,
    exp.Tuple: lambda node, scope: calls.trace_struct("", node.expressions, scope),
    exp.Case: _case,
    exp.Cast: _cast,
    exp.TryCast: _cast,
    exp.Collate: _collate,
    exp.Extract: _extract,
    exp.Trim: _trim,
    exp.Substring: _with_keywords("substring", ("this", "start", "length"), "string"),
    exp.StrPosition: _with_keywords("position", ("substr", "this", "position"), "int"),
    exp.Overlay: _with_keywords("overlay", ("this", "expression", "from_", "for_"), "string"),
    exp.Subquery: _scalar_subquery,
    **dict.fromkeys(windows.CALLS, windows.trace_call),
    **predicates.HANDLERS,
}
