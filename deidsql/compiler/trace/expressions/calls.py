"""Traces function calls. A result has the origins of all its arguments, unless this file has a rule for it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from deidsql.compiler.render.parse import check_known, string_value
from deidsql.compiler.trace import codes, tree
from deidsql.compiler.trace.conditions import as_test, is_mixture
from deidsql.compiler.trace.equalities import excepted
from deidsql.compiler.trace.expressions import functions, lambdas
from deidsql.compiler.trace.expressions.casts import converted, shaped
from deidsql.compiler.trace.expressions.macros import expand_macro, expand_udf
from deidsql.compiler.trace.expressions.predicates import comparison, matched, note_raw_use
from deidsql.compiler.trace.expressions.stars import expand_star, is_star
from deidsql.compiler.trace.scope import Scope
from deidsql.errors import DeidsqlError, did_you_mean
from deidsql.macros.catalog import MACROS
from deidsql.macros.sql import NESTED, literal
from deidsql.macros.values import CASELESS, Form, Role, Trace, Value, chosen, computed, counted, element, holding
from deidsql.project.classes import NUMBERED
from deidsql.project.records import EACH

_WITH_UNIT = ("timestampadd", "dateadd", "date_add", "timestampdiff", "datediff", "date_diff", "timediff")
_CLOCKS = ("current_date", "curdate", "current_timestamp", "localtimestamp", "now", "unix_timestamp")
_COUNTS = {
    **dict.fromkeys(("count", "count_if", "approx_count_distinct", "regr_count", "grouping_id"), "bigint"),
    **dict.fromkeys(("isnull", "isnotnull"), "boolean"),
    "grouping": "tinyint",
}
_CHOICES = ("coalesce", "nvl", "ifnull", "greatest", "least")
# These give their first argument's value, from this row or another; further arguments only choose which.
_PICKS = (
    *("min", "max", "first", "last", "first_value", "last_value", "any_value", "nth_value", "mode"),
    *("array_distinct", "array_compact", "sort_array", "array_sort", "slice"),
)
_TRIMS = ("ltrim", "rtrim", "btrim")
_CASES = ("lower", "lcase", "upper", "ucase", "initcap")
_NO_DIGITS = re.compile(r"""r?'([ -]|\[[ ()+.-]+\]\+?|(\[\^(0-9|\\+d)\]|\\+D|\\+s)\+?)'""")
_CASTS = {
    **{name: name for name in ("string", "tinyint", "smallint", "int", "bigint", "float", "double", "boolean")},
    **dict.fromkeys(("date", "to_date", "try_to_date"), "date"),
    **dict.fromkeys(("timestamp", "to_timestamp", "try_to_timestamp", "to_timestamp_ltz"), "timestamp"),
    **dict.fromkeys(("from_utc_timestamp", "to_utc_timestamp"), "timestamp"),
    "to_timestamp_ntz": "timestamp_ntz",
}
_SEARCHES = (
    *("contains", "startswith", "endswith", "instr", "locate", "find_in_set", "like", "ilike", "rlike", "regexp"),
    *("regexp_like", "array_contains", "array_position", "arrays_overlap", "map_contains_key", "levenshtein"),
    *("array_intersect", "regexp_instr", "regexp_count"),
)


def trace_function(name: str, nodes: Sequence[exp.Expr], scope: Scope) -> Value:
    if call := scope.draft.rendered.calls.get(name):
        return expand_macro(call, scope)
    if udf := next((udf for udf in scope.draft.project.udfs.values() if udf.name.lower() == name), None):
        return expand_udf(udf, trace_arguments(nodes, scope), scope)
    _check_allowed(name, scope)
    if any(isinstance(node, exp.Lambda) for node in nodes):
        return lambdas.trace_higher_order(name, nodes, scope)
    if name == "struct":
        return trace_struct(name, nodes, scope)
    scope.draft.clock_reads += name in _CLOCKS and not nodes
    distinct, unit = len(nodes) == 1 and isinstance(nodes[0], exp.Distinct), []
    if distinct:
        check_known(nodes[0], "expressions")
        nodes = nodes[0].expressions
    elif name == "count" and len(nodes) == 1 and isinstance(nodes[0], exp.Star):
        return Value(scope.add(tree.Call(name, (scope.word("*"),))), type="bigint")
    elif name in _WITH_UNIT and len(nodes) == 3 and isinstance(nodes[0], exp.Column) and nodes[0].name.isalpha():
        unit, nodes = [scope.word(nodes[0].name.upper())], nodes[1:]
    if name == "if" and len(nodes) == 3 and not any(is_star(node) or isinstance(node, exp.Kwarg) for node in nodes):
        values = [its.trace(node) for its, node in zip([scope, *codes.branches(nodes[:1], scope)], nodes, strict=True)]
    else:
        values = trace_arguments(nodes, scope, named=name == "arrays_zip")
    arguments = [*unit, *(_under_its_name(value, scope) if name == "arrays_zip" else value.sql for value in values)]
    arguments[:1] = [scope.operator("DISTINCT", None, first) if distinct else first for first in arguments[:1]]
    sql = scope.add(tree.Call(name, tuple(arguments)))
    if values and not any(isinstance(node, exp.Kwarg) for node in nodes):
        special = _selecting(name, sql, values, scope) or _building(name, sql, values, nodes)
        if special := special or _measuring(name, sql, values, scope):
            return special
    plain_date_add = name in ("date_add", "dateadd") and not unit
    result = computed(sql, values, "date" if plain_date_add else functions.RESULT_TYPES.get(name))
    if name == "array_except" and len(values) == 2:
        return excepted(result, values[1])
    return replace(result, contains=result.contains | {"abs"}) if name == "abs" else result


def trace_struct(keyword: str, nodes: Sequence[exp.Expr], scope: Scope) -> Value:
    """Spark calls a field after its column, which may have another name in the SQL that runs."""
    values = trace_arguments(nodes, scope, named=True)
    fields = (scope.operator("AS", one.sql, scope.name(one.name)) if one.name else one.sql for one in values)
    return _structured(scope.add(tree.Call(keyword, tuple(fields))), values)


def _under_its_name(value: Value, scope: Scope) -> tree.Ref:
    """Gives an argument of `arrays_zip` the name that the user wrote, since Spark calls the field after it."""
    node = scope.draft.tree.nodes[value.sql]
    if value.name is None or (isinstance(node, tree.Name) and node.name == value.name):
        return value.sql
    return scope.name(value.name, scope.add(tree.Call("named_struct", (scope.word(literal(value.name)), value.sql))))


def _check_allowed(name: str, scope: Scope) -> None:
    if name in functions.SCALARS or name in functions.AGGREGATES:
        return
    if name in functions.GENERATORS:
        raise DeidsqlError(f"`{name}` stands alone in a select list, in FROM or in LATERAL VIEW")
    if name in functions.REFUSED or name == "identifier":
        raise DeidsqlError(f"`{name}` reaches outside the row, where the leak check cannot follow", "do without it")
    known = [*functions.SCALARS, *functions.AGGREGATES, *scope.draft.project.udfs]
    hint = f"it is a macro: << {name}('column') >>" if name in MACROS else did_you_mean(name, known)
    raise DeidsqlError(f"there is no function `{name}`", hint)


def trace_arguments(nodes: Sequence[exp.Expr], scope: Scope, named: bool = False) -> list[Value]:
    values = []
    for node in nodes:
        if is_star(node):
            values += expand_star(node, scope)
        elif isinstance(node, exp.Kwarg):
            value = scope.trace(node.expression)
            values.append(replace(value, sql=scope.operator("=>", scope.name(node.name), value.sql)))
        elif named and isinstance(node, exp.Alias):
            values.append(replace(scope.trace(node.this), name=node.alias))
        else:
            value = scope.trace(node)
            values.append(replace(value, name=None) if named and isinstance(node, exp.Cast) else value)
    return values


def _selecting(name: str, sql: str, values: list[Value], scope: Scope) -> Value | None:
    """Functions that give one of their arguments as it is."""
    first, *rest = values
    if name in _CHOICES:
        return chosen(sql, values)
    if name in _PICKS:
        return chosen(sql, [first], rest)
    if name in ("lag", "lead"):
        return chosen(sql, [first, *rest[1:]], rest[:1])
    if name in ("if", "nvl2") and rest:
        return chosen(sql, rest, [first if name == "if" else counted("", [first], "boolean")])
    if name == "nullif" and len(rest) == 1:
        test = comparison("", "=", first, rest[0], scope)
        return replace(chosen(sql, [first], rest), holds=test.holds)
    if name in ("min_by", "max_by") and len(rest) == 1:
        note_raw_use(replace(scope, clause="order by"), rest[0])
        scope.draft.equalities.sort_by(rest[0], descending=name == "max_by")
        return replace(chosen(sql, [first]), contains=first.contains | rest[0].contains)
    if name in ("element_at", "try_element_at", "get", "array_min", "array_max"):
        return indexed(sql, first, rest)
    if name in (*_TRIMS, *_CASES) and not rest:
        result = computed(sql, values, "string", Form.WHOLE)
        return result.each(_recased) if name in _CASES else result
    if _tidies(name, first, [(value.constant or "").replace('"', "'") for value in rest]):
        return computed(sql, values, "string", Form.TIDIED)
    if name in _CASTS and not any(value.traces for value in rest):
        return replace(converted(sql, first, _CASTS[name]), name=None)
    return None


def _tidies(name: str, value: Value, constants: list[str]) -> bool:
    """Whether the call only removes a number's separators or pads a ZIP code, so that a mask still fits it."""
    classes = {trace.class_ for trace in value.traces if trace.leaks}
    if (name, constants) == ("lpad", ["5", "'0'"]):
        return classes == {"postal_code"}
    removes = name in ("replace", "regexp_replace") and constants[1:] == ["''"] and _NO_DIGITS.fullmatch(constants[0])
    return bool(removes and classes) and classes <= (NUMBERED - {"id"}) | {"postal_code"}


def indexed(sql: str, value: Value, keys: Sequence[Value]) -> Value:
    """An element of an array or a map. Looking a key up in a map of raw values is a test of equality."""
    result = chosen(sql, [element(value)], keys)
    is_built = not value.whole or any(trace.gaps for trace in value.traces)
    return replace(result, holds=matched([value, *keys])) if value.type == "map" and is_built else result


def _recased(trace: Trace) -> Trace:
    return trace if trace.class_ in CASELESS and not trace.steps else trace._replace(recased=True)


def _building(name: str, sql: str, values: list[Value], nodes: Sequence[exp.Expr]) -> Value | None:
    """Functions that put their arguments together."""
    if name in ("array", "collect_list", "collect_set", "array_agg"):
        return holding(sql, {EACH: chosen("", values)})
    if name == "concat":
        return concatenated(sql, values)
    if name in ("concat_ws", "array_join", "listagg", "string_agg"):
        flat = all(element(value).kind not in NESTED if value.parts else value.kind not in NESTED for value in values)
        return computed(sql, values, "string", Form.JOINED if flat else Form.CHANGED)
    if name == "named_struct" and len(nodes) == len(values) and len(values) % 2 == 0:
        names = [string_value(node) for node in nodes[::2]]
        fields = [replace(value, name=key) for key, value in zip(names, values[1::2], strict=True)]
        return _structured(sql, fields) if all(names) else None
    if name in ("from_json", "from_csv") and len(nodes) > 1 and (schema := string_value(nodes[1])):
        result = computed(sql, values)
        ddl = schema if schema.lower().startswith(tuple(f"{kind}<" for kind in NESTED)) else f"struct<{schema}>"
        return replace(shaped(sql, ddl, result.traces), contains=result.contains)
    if name == "split":
        return holding(sql, {EACH: computed("", values, "string")})
    if name == "sequence":
        return holding(sql, {EACH: computed("", values, values[0].type)})
    return None


def _measuring(name: str, sql: str, values: list[Value], scope: Scope) -> Value | None:
    """Functions that count or compare."""
    if name in _COUNTS:
        return counted(sql, [*map(as_test, values)] if "null" in name else values, _COUNTS[name])
    raw = [trace for trace in values[0].traces if trace.leaks]
    as_it_is = all(trace.form is Form.WHOLE and trace.role is Role.OWN for trace in raw)
    as_it_is &= not (raw and is_mixture(values[0]))
    if name in ("size", "cardinality", "array_size") and as_it_is:
        return counted(sql, values, "int")
    if name in ("length", "len", "char_length", "character_length") and as_it_is:
        if raw and all(trace.class_ == "text" for trace in raw):
            return counted(sql, values, "int")
    elif name == "equal_null" and len(values) == 2:
        return comparison(sql, "=", values[0], values[1], scope)
    elif name in ("datediff", "date_diff", "timestampdiff", "months_between") and len(values) > 1:
        scope.compare(values[0], values[1])
    elif name in _SEARCHES and len(values) > 1:
        scope.compare(element(values[0]), element(values[1]))
        return replace(computed(sql, values, functions.RESULT_TYPES.get(name)), holds=matched(values))
    return None


def concatenated(sql: str, values: Sequence[Value]) -> Value:
    if any(value.kind in NESTED for value in values):
        return computed(sql, values)
    return computed(sql, values, "string" if any(value.type == "string" for value in values) else None, Form.JOINED)


def _structured(sql: str, values: Sequence[Value]) -> Value:
    names = [value.name or f"col{number}" for number, value in enumerate(values, 1)]
    if len({name.lower() for name in names} - {EACH}) < len(names):
        names = [f"{name}#{number}" for number, name in enumerate(names)]
    return holding(sql, dict(zip(names, values, strict=True)))
