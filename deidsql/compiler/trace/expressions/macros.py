"""Turns a macro's placeholder, or a call of a project's UDF, into the SQL that protects."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlglot import exp

from deidsql.compiler.plan import Digested, VaultLookup
from deidsql.compiler.render.jinja import MacroCall
from deidsql.compiler.render.parse import parse
from deidsql.compiler.trace import tree
from deidsql.compiler.trace.draft import carry
from deidsql.compiler.trace.expressions.casts import shaped
from deidsql.compiler.trace.scope import Scope
from deidsql.errors import DeidsqlError
from deidsql.macros.catalog import OWN_FUNCTION
from deidsql.macros.macro import Site
from deidsql.macros.parameters import TRACED
from deidsql.macros.protection import Leaves
from deidsql.macros.results import in_space, passed
from deidsql.macros.values import Form, HiddenColumns, Row, Step, Value, computed, distinct
from deidsql.project.records import ProjectUdf
from deidsql.project.sources.data_types import decimal_places

_NO_JOIN_ON = {
    "aggregate": "an aggregate",
    "window": "a window",
    "alias": "an alias of the same SELECT",
    "outer": "a column of an outer query",
}
# These need no brackets when a macro writes its SQL around them.
_CLOSED = (exp.Column, exp.Anonymous, exp.Literal, exp.Paren, exp.Cast, exp.Subquery, exp.Dot, exp.Bracket)


@dataclass(frozen=True)
class _Site(Site):
    scope: Scope

    def udf(self, kind: str, params: Mapping[str, Any], *arguments: str, once: bool = False) -> str:
        _check_outside_lambda(self.scope, self.step.macro)
        return self.scope.draft.udf(kind, params, arguments, once)

    def key_text(self, value: Value) -> str:
        self.scope.draft.digested += (origins := self._digested(value))
        if not any(one.as_decimal for one in origins):
            return value.text
        whole = f"regexp_replace({value.text}, '[.]0+$', '')"
        return whole if value.type else f"IF(typeof({value.sql}) LIKE 'decimal%', {whole}, {value.text})"

    def _digested(self, value: Value) -> tuple[Digested, ...]:
        """The source columns of a keyed macro's input that are, or at their source may be, DECIMALs with a fraction."""
        declared = (self.project.sources[trace.source].column(trace.column).data_type for trace in value.own)
        if any(map(decimal_places, [value.type] if value.type else declared)):
            return tuple(Digested(trace.source, trace.column, as_decimal=True) for trace in value.own)
        raw = (trace for trace in value.own if not trace.steps and trace.form is Form.WHOLE)
        return tuple(Digested(trace.source, trace.column) for trace in raw if value.type in ("string", None))

    def neighbours(self, value: Value, wanted: Callable[[Row], Iterable[Value]]) -> list[Value]:
        rows = {trace.row for trace in value.own}
        row = rows.pop() if len(rows) == 1 else None
        if row is None or "outer" in value.contains:
            return []
        select = self.scope.select
        # Next to an aggregate or a key of GROUP BY, only the other keys can be read.
        if "aggregate" in value.contains or (value.sql in select.keys and self._after_grouping):
            return [key for column in wanted(row) if (key := self._key_for(column))]
        return [
            replace(column, sql=carry(self.scope.draft.tree, self.scope.draft.slots, column.sql, row.route))
            for column in wanted(row)
        ]

    @property
    def _after_grouping(self) -> bool:
        return self.scope.clause in ("select", "having", "order by") and not self.scope.in_aggregate

    def _key_for(self, column: Value) -> Value | None:
        def origin(value: Value) -> list[object]:
            return [(trace.label, trace.steps, trace.form) for trace in value.own]

        keys = (field.value for field in self.scope.from_.fields if field.value.sql in self.scope.select.keys)
        return next((key for key in keys if origin(key) == origin(column)), None)

    def vault_token(self, value: Value, class_: str, entity: str | None, fake: Mapping[str, Any] | None) -> str:
        draft, params = self.scope.draft, {"class": class_, **in_space(entity)}

        def join(alias: tree.Ref, tables: tree.Ref, where: tree.Ref | None) -> tree.Node:
            name, values = draft.unique("vault"), f"SELECT {value.text} AS value FROM {tables}{where or ''}"
            lookup = VaultLookup("", class_, values, fake, entity, draft.key_scope, self._digested(value))
            draft.lookups[name] = lookup, len(draft.ctes)
            return tree.VaultJoin(alias, name, self.udf("vault_digest", params, value.text))

        return self._joined(value, (class_, str(entity), str(fake)), join, "token")

    def among(self, value: Value, size: str, at_least: int, top: int | None) -> str:
        def join(alias: tree.Ref, tables: tree.Ref, where: tree.Ref | None) -> tree.Node:
            return tree.CommonValuesJoin(alias, value.sql, size, tables, where, at_least, top)

        if self.scope.clause == "join":
            raise DeidsqlError(f"`{self.step.macro}` cannot stand in a join's condition", "apply it in a CTE first")
        self.scope.select.needs_all_rows = f"`{self.step.macro}`"
        matched = self._joined(value, (size, str(at_least), str(top)), join, "key")
        return self.scope.operator("IS NOT", matched, self.scope.word("NULL"))

    def _joined(self, value: Value, about: tuple[str, ...], join: Callable[..., tree.Node], column: str) -> str:
        """A column of a table that is joined to FROM by the value. `join` gets an alias, FROM and WHERE."""
        scope, select = self.scope, self.scope.select
        _check_outside_lambda(scope, self.step.macro)
        what = next((_NO_JOIN_ON[name] for name in sorted(value.contains & _NO_JOIN_ON.keys())), None)
        if what or select.correlated or not scope.from_.fields or scope.clause == "from":
            raise DeidsqlError(
                f"`{self.step.macro}` runs as a join, so it cannot take {what or 'a value in this place'}",
                "select the value in a CTE, and apply the macro to that column",
            )
        key = (value.sql, select.where or "", *about)
        if key not in select.joins:
            tables, where = scope.tables(scope.from_, (join for join, _ in select.joins.values())), select.where
            if scope.clause == "join":
                tables, where = scope.side_of(value.sql).sql, None
            alias = scope.draft.alias(self.step.macro)
            select.joins[key] = scope.add(join(alias, tables, where)), scope.add(tree.Hidden(column, table=alias))
        sql = select.joins[key][1]
        if self._after_grouping:
            select.more_keys[sql] = value.sql
        return sql


def _check_outside_lambda(scope: Scope, name: str) -> None:
    if scope.lambdas:
        raise DeidsqlError(
            f"Spark cannot run `{name}` inside a lambda",
            "explode the array, protect its elements and collect them again",
        )


def expand_macro(call: MacroCall, scope: Scope) -> Value:
    inside = replace(scope, place=call.place)
    checks, arguments = call.macro.checks, call.arguments.arguments
    params = {name: value for name, value in arguments.items() if checks[name] not in TRACED}
    config = scope.draft.rendered.config
    step = Step(
        **vars(call.macro.protection(params)),
        place=call.place,
        under_standard=bool(config.standard),
        scope=scope.draft.key_scope,
    )
    try:
        bound = call.macro.signature.bind_partial()
        for name, value in arguments.items():
            bound.arguments[name] = value if name in params or value is None else _traced(value, inside)
        site = _Site(scope.draft.project, step, call.macro.takes, inside)
        value = call.macro.build(site, *bound.args, **bound.kwargs)
    except DeidsqlError as error:
        error.place = call.place
        raise
    if value.sql not in scope.draft.tree.nodes:
        value = replace(value, sql=scope.add(tree.MacroResult(value.sql)))
    # A macro that gives a condition protects nothing: its arguments only choose rows.
    if value.type != "boolean":
        required = [name for name, one in call.macro.signature.parameters.items() if one.default is one.empty]
        _note_inputs(scope, value.sql, [bound.arguments[name] for name in required if name not in params])
    return value


def _note_inputs(scope: Scope, result: str, arguments: Iterable[Value | Sequence[Value]]) -> None:
    inputs = tuple(one.sql for given in arguments for one in ([given] if isinstance(given, Value) else given))
    if result not in inputs:
        scope.draft.tree.macro_inputs[result] = inputs


def _traced(argument: str | list[str], scope: Scope) -> Value | list[Value]:
    return _trace_text(argument, scope) if isinstance(argument, str) else [_trace_text(one, scope) for one in argument]


def _trace_text(text: str, scope: Scope) -> Value:
    """A column whose name has a space or a dash need not be quoted twice."""
    if text.lower() in scope.from_.by_name and (text.isidentifier() or not scope.lambdas):
        return scope.resolve([text])
    node = parse(text, scope.locate)
    value = scope.trace(node)
    scope.draft.equalities.hold_revealed([value])
    return value if isinstance(node, _CLOSED) else replace(value, sql=scope.bracketed(value.sql))


def expand_udf(udf: ProjectUdf, arguments: Sequence[Value], scope: Scope) -> Value:
    """It passes its arguments' origins on, but for the classes that it is declared to protect."""
    _check_outside_lambda(scope, udf.name)
    sql = scope.draft.udf("project", {"udf": udf.name}, [argument.sql for argument in arguments])
    operands = computed(sql, arguments)
    if udf.protects:
        _note_inputs(scope, sql, arguments)
    step = Step(OWN_FUNCTION, Leaves.PART, waiver=udf.reason, scrubs=True, macro=udf.name, place=udf.place)
    traces = distinct(passed(t, step) if t.class_ in udf.protects and not t.steps else t for t in operands.traces)
    name = arguments[0].name if arguments else None
    hidden = HiddenColumns(arguments[0].sql) if udf.protects and len(arguments) == 1 else None
    result = shaped(sql, udf.returns, traces)
    return replace(result, name=name, contains=operands.contains, holds=operands.holds, hidden_columns=hidden)
