"""Traces a whole query: its CTEs, its set operations and their SELECTs."""

from collections.abc import Hashable
from dataclasses import replace

from sqlglot import exp

from deidsql.compiler.render.parse import check_known, line_of
from deidsql.compiler.trace import tree
from deidsql.compiler.trace.conditions import compared
from deidsql.compiler.trace.draft import Output, Relation
from deidsql.compiler.trace.equalities import excepted
from deidsql.compiler.trace.queries.joins import trace_values
from deidsql.compiler.trace.queries.selects import MODIFIERS, modifiers, trace_select, with_revealed, without_duplicates
from deidsql.compiler.trace.queries.tables import renamed
from deidsql.compiler.trace.scope import Scope, Select, by_name, checked_name
from deidsql.errors import DeidsqlError
from deidsql.macros.values import Role, Value, chosen

_MOST_ROUNDS = 50


def trace_query(node: exp.Expr, scope: Scope) -> Relation:
    try:
        return _query(node, _with_ctes(node.args["with_"], scope) if node.args.get("with_") else scope)
    except DeidsqlError as error:
        error.place = error.place or scope.locate(line_of(node))
        raise


def _query(node: exp.Expr, scope: Scope) -> Relation:
    if isinstance(node, exp.Select):
        return trace_select(node, scope)
    if isinstance(node, exp.Values):
        check_known(node, "expressions", "alias")
        values = trace_values(node, scope)
        return replace(values, columns=renamed(values.columns, node.args.get("alias")))
    if isinstance(node, exp.Subquery):
        check_known(node, "this", *MODIFIERS)
        relation = trace_query(node.this, scope)
        relation = replace(relation, sql=scope.bracketed(relation.sql))
    elif isinstance(node, exp.SetOperation):
        relation = _set_operation(node, scope)
    else:
        raise DeidsqlError("a model is one SELECT, and this is not", "deidsql creates and writes the table itself")
    tail = modifiers(node, replace(scope, select=Select(), outputs=by_name(relation.columns)))
    if node.args.get("limit") or node.args.get("offset"):
        relation = replace(relation, reads=dict.fromkeys(relation.reads, "LIMIT"), projects=None)
    return replace(relation, sql=scope.add(tree.Modified(relation.sql, tail)))


def _set_operation(node: exp.SetOperation, scope: Scope) -> Relation:
    check_known(node, "this", "expression", "distinct", *MODIFIERS)
    left, right = trace_query(node.this, scope), trace_query(node.expression, scope)
    operator = node.key.upper() + ("" if node.args.get("distinct") else " ALL")
    if len(left.columns) != len(right.columns):
        raise DeidsqlError(
            f"{operator} has {len(left.columns)} columns on its left and {len(right.columns)} on its right",
            place=right.columns[0].place,
        )
    first, ours = len(scope.draft.comparisons), left.columns
    if isinstance(node, exp.Intersect):
        tests = [Value("", holds=compared("=", a.value, b.value)) for a, b in zip(ours, right.columns, strict=True)]
        ours = with_revealed(ours, tests, scope)
    columns = tuple(_combined(node, a, b, scope) for a, b in zip(ours, right.columns, strict=True))
    if operator == "UNION":
        columns = without_duplicates(columns)
    scope.locate_comparisons(first, node)
    reads = {name: left.reads.get(name) or right.reads.get(name) for name in {**left.reads, **right.reads}}
    if operator != "UNION ALL":
        reads = dict.fromkeys(reads, operator)
    return Relation(scope.add(tree.SetOperation(operator, left.sql, right.sql)), columns, reads=reads)


def _combined(node: exp.SetOperation, left: Output, right: Output, scope: Scope) -> Output:
    a, b = (replace(one.bare(), constant=one.constant) for one in (left.value, right.value))
    # Dropping the cells lets equal traces of a long UNION merge. Only a range join needs them later.
    if not scope.draft.equalities.bounds:
        a, b = (side.each(lambda trace: trace._replace(cell=None)) for side in (a, b))
    if isinstance(node, exp.Union):
        leaks = [any(trace.leaks for trace in side.traces) for side in (a, b)]
        blamed = right if leaks[1] > leaks[0] else left
        return replace(left, value=chosen(scope.name(left.sql_name), [a, b]), place=blamed.place, reads=blamed.reads)
    scope.compare(a, b)
    if isinstance(node, exp.Intersect):
        tied = [trace._replace(role=max(trace.role, Role.EQUAL)) for trace in b.traces]
        a = a.map(lambda traces: [*traces, *tied])
    else:
        a = excepted(a, b)
    return replace(left, value=replace(a, sql=scope.name(left.sql_name), constant=None), reads=None)


def _with_ctes(node: exp.With, scope: Scope) -> Scope:
    """CTEs move to the top of the query under names of their own, so none can hide a table or another CTE."""
    check_known(node, "expressions", "recursive")
    ctes, names = dict(scope.ctes), set()
    for cte in node.expressions:
        check_known(cte, "this", "alias")
        name = checked_name(cte.alias).lower()
        if name in names:
            raise DeidsqlError(f"two CTEs are called `{cte.alias}`", place=scope.locate(line_of(cte.args["alias"])))
        names.add(name)
        inside, sql_name = replace(scope.fresh(None), ctes=ctes), scope.name(scope.draft.unique(cte.alias))
        recursive = node.args.get("recursive") and any(t.name.lower() == name for t in cte.this.find_all(exp.Table))
        outside, scope.draft.inlinings = scope.draft.inlinings, []
        try:
            relation = _recursive(cte, sql_name, inside) if recursive else trace_query(cte.this, inside)
        except DeidsqlError as error:
            if scope.outer and error.message.startswith("there is no column"):
                error.hints += ("if it is a column of the query around the CTE, move that CTE into FROM as a subquery",)
            raise
        scope.draft.ctes.append((sql_name, relation.sql))
        relation, scope.draft.inlinings = replace(relation, inlining=scope.draft.inlining), outside
        ctes[name] = replace(relation, sql=sql_name, columns=renamed(relation.columns, cte.args["alias"]))
    return replace(scope, ctes=ctes)


def _recursive(cte: exp.CTE, sql_name: str, scope: Scope) -> Relation:
    """Traced again and again, until a round brings no column a new origin."""
    union = cte.this
    if not isinstance(union, exp.Union) or any(inner.args.get("with_") for inner in union.walk()):
        raise DeidsqlError("a recursive CTE is a first SELECT, UNION ALL and a step, without CTEs of its own")
    scope.draft.recursive = True
    relation = trace_query(union.this, scope)
    unlinked = tuple(replace(column, value=replace(column.value, coded=None)) for column in relation.columns)
    relation = replace(relation, columns=unlinked)
    for _ in range(_MOST_ROUNDS):
        so_far = Relation(sql_name, renamed(relation.columns, cte.args["alias"]))
        before = _origins(relation)
        relation = trace_query(union, replace(scope, ctes={**scope.ctes, cte.alias.lower(): so_far}))
        if _origins(relation) == before:
            return replace(relation, reads=dict.fromkeys(relation.reads, "a recursive CTE"))
    raise DeidsqlError(f"the leak check cannot follow the recursion of `{cte.alias}`", "apply macros outside it")


def _origins(relation: Relation) -> list[set[Hashable]]:
    def origins(value: Value) -> set[Hashable]:
        if value.parts:
            return {(name, origin) for name, part in value.parts.items() for origin in origins(part)}
        return {
            (t.label, t.codes, t.class_, t.form, t.role, bool(t.gaps), *(s.place for s in t.steps))
            for t in value.traces
            if t.source
        }

    return [origins(column.value) for column in relation.columns]
