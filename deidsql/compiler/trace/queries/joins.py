"""Traces a FROM clause."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial, reduce
from itertools import compress

from sqlglot import exp

from deidsql.compiler.render.parse import check_known, line_of, unknown
from deidsql.compiler.trace import codes, tree
from deidsql.compiler.trace.conditions import negated
from deidsql.compiler.trace.draft import Relation
from deidsql.compiler.trace.expressions.generators import trace_generator
from deidsql.compiler.trace.expressions.predicates import comparison, note_raw_use, trace_condition
from deidsql.compiler.trace.queries.pivots import trace_pivot
from deidsql.compiler.trace.queries.tables import enter, outputs, renamed
from deidsql.compiler.trace.scope import From, FromColumn, Scope, Select, checked_name
from deidsql.errors import DeidsqlError, did_you_mean
from deidsql.macros.values import chosen

_Reads = Mapping[str, str | None]


def trace_from(node: exp.Expr, scope: Scope) -> From:
    clause = node.args.get("from_")
    if node.args.get("sample"):
        raise DeidsqlError("TABLESAMPLE goes before the table's alias")
    table = _table(clause.this, scope) if clause else From()
    for join in node.args.get("joins") or ():
        table = _join(table, join, scope)
    for view in node.args.get("laterals") or ():
        table = _lateral_view(table, view, scope)
    return table


def _table(node: exp.Expr, scope: Scope) -> From:
    try:
        table = _plain_table(node, scope)
        for pivot in node.args.get("pivots") or ():
            table = trace_pivot(pivot, table, scope)
        for view in node.args.get("laterals") or ():
            table = _lateral_view(table, view, scope)
    except DeidsqlError as error:
        error.place = error.place or scope.locate(line_of(node))
        raise
    for join in node.args.get("joins") or ():
        table = _join(table, join, scope)
    return table


def _plain_table(node: exp.Expr, scope: Scope) -> From:
    alias, name, sample = node.args.get("alias"), checked_name(node.alias) or None, node.args.get("sample")
    if isinstance(node, exp.Values):
        relation = trace_values(node, scope)
        relation = replace(relation, sql=scope.bracketed(relation.sql))
    elif isinstance(node, exp.Table) and (node.args.get("db") or node.args.get("catalog")):
        raise _not_declared(".".join(part.name for part in node.parts), scope)
    else:
        check_known(node, "this", "alias", "joins", "pivots", "laterals", "sample")
        inner = node.this
        if isinstance(inner, exp.Anonymous) and not sample:
            return _generated(inner, alias, replace(scope, clause="from", from_=From()))[0]
        if isinstance(node, exp.Table) and isinstance(inner, exp.Identifier):
            relation, default = _named(inner.name, scope)
            name = name or default
            scope.draft.inlinings.append(relation.inlining)
        elif isinstance(node, exp.Subquery) and _is_join(inner) and not sample:
            return _bracketed(_table(inner, scope), alias, scope)
        elif isinstance(node, exp.Subquery | exp.Lateral):
            query = inner.this if isinstance(node, exp.Lateral) and not inner.args.get("alias") else inner
            relation = scope.passes.query(query, scope.fresh(scope.outer))
            relation = replace(relation, sql=scope.bracketed(relation.sql))
        else:
            raise unknown(node)
    if sample:
        relation = _sampled(relation, sample, scope)
    return enter(replace(relation, columns=renamed(relation.columns, alias)), name, scope)


def _is_join(node: exp.Expr) -> bool:
    if isinstance(node, exp.Subquery):
        return bool(node.args.get("joins") or node.alias) or _is_join(node.this)
    return isinstance(node, exp.Table)


def _named(name: str, scope: Scope) -> tuple[Relation, str]:
    if name.lower() in scope.ctes:
        return scope.ctes[name.lower()], name
    if named := scope.draft.rendered.inputs.get(name.lower()):
        return scope.passes.read(scope.draft, named), named.name.rpartition(".")[2]
    raise _not_declared(name, scope)


def _not_declared(name: str, scope: Scope) -> DeidsqlError:
    project = scope.draft.project
    ways = {cte: cte for cte in scope.ctes} | {model: f"<< ref('{model}') >>" for model in project.models}
    for table in project.sources.values():
        ways[table.name] = ways[table.id] = f"<< source('{table.source}', '{table.name}') >>"
    near = did_you_mean(name, ways)
    return DeidsqlError(
        f"`{name}` is no CTE, and tables are read only through << ref() >> and << source() >>",
        f"did you mean {ways[near.split('`')[1]]}?" if near.startswith("did") else "",
    )


def _bracketed(table: From, alias: exp.Expr | None, scope: Scope) -> From:
    """`(a JOIN b)`, whose columns all belong to its alias if it has one."""
    fields = table.fields
    if alias:
        visible = [field for field in fields if not field.merged]
        columns = outputs([field.name for field in visible], [field.value for field in visible], scope.locate(None))
        names = [column.name for column in renamed(columns, alias)]
        fields = tuple(replace(f, name=n, table=alias.name.lower()) for f, n in zip(visible, names, strict=True))
    return replace(table, fields=fields)


def _sampled(relation: Relation, node: exp.Expr, scope: Scope) -> Relation:
    check_known(node, "percent", "size", "seed")
    amount, unit = (node.args["percent"], "PERCENT") if node.args.get("percent") else (node.args["size"], "ROWS")
    seed = scope.trace(node.args["seed"]).sql if node.args.get("seed") else None
    reads = dict.fromkeys(relation.reads, "TABLESAMPLE") if unit == "ROWS" else relation.reads
    sql = scope.add(tree.Sampled(relation.sql, scope.trace(amount).sql, unit, seed))
    return replace(relation, sql=sql, projects=None, reads=reads)


def trace_values(node: exp.Values, scope: Scope) -> Relation:
    inside = replace(scope.fresh(scope.outer), clause="from")
    rows = [[inside.trace(item) for item in row.expressions] for row in node.expressions]
    if len({len(row) for row in rows}) != 1:
        raise DeidsqlError("the rows of VALUES differ in length")
    values = [chosen("", column) for column in zip(*rows, strict=True)]
    sql = scope.add(tree.Values(tuple(scope.bracketed(*(value.sql for value in row)) for row in rows)))
    columns = outputs([f"col{number + 1}" for number in range(len(values))], values, scope.locate(line_of(node)))
    return Relation(sql, columns, reads=inside.select.reads)


def _generated(call: exp.Expr, alias: exp.Expr | None, scope: Scope) -> tuple[From, tree.LateralView]:
    """A call such as `explode(…)` in both of its forms: as a table of FROM, and as a LATERAL VIEW."""
    names = [column.name for column in alias.columns] if isinstance(alias, exp.TableAlias) else []
    sql, values = trace_generator(call, names, scope)
    columns = outputs([str(value.name) for value in values], values, scope.locate(None))
    name, listed = checked_name(alias.name) or None if alias else None, tuple(column.sql_name for column in columns)
    table = enter(Relation(sql, columns), name, scope, same_rows=True, lists_columns=True)
    return table, tree.LateralView(sql, str(table.fields[0].alias), listed, outer=False)


def _lateral_view(left: From, node: exp.Expr, scope: Scope) -> From:
    check_known(node, "this", "view", "outer", "alias")
    if not node.args.get("view") or not isinstance(node.this, exp.Anonymous):
        raise unknown(node)
    table, view = _generated(node.this, node.args.get("alias"), replace(scope, from_=left, clause="from"))
    views = (*left.views, scope.add(view._replace(outer=bool(node.args.get("outer")))))
    return replace(left, fields=left.fields + table.fields, projects=None, views=views)


def _join(left: From, node: exp.Join, scope: Scope) -> From:
    check_known(node, "this", "on", "using", "side", "kind", "method", "pivots")
    side, kind, lateral = node.side, node.kind, isinstance(node.this, exp.Lateral)
    if node.method not in ("", "NATURAL") or kind not in ("", "INNER", "OUTER", "CROSS", "SEMI", "ANTI"):
        raise unknown(node)
    first_condition = len(scope.draft.equalities.log)
    beside_left = replace(scope, from_=left, clause="from")
    right = _table(node.this, replace(scope, outer=beside_left) if lateral else scope)
    joined = From("", left.fields + right.fields)
    inside = replace(scope, from_=joined, select=Select(), clause="join", sides=(left, right))
    fields, condition = joined.fields, None
    compared = len(scope.draft.comparisons)
    if node.args.get("on"):
        condition = trace_condition(node.args["on"], inside, holds=kind != "ANTI").sql
    elif node.args.get("using") or node.method:
        fields, condition = _using(node, left, right, inside)
    scope.locate_comparisons(compared, node)
    filtering, left_kept, right_kept = kind in ("SEMI", "ANTI"), side in ("LEFT", "FULL"), side in ("RIGHT", "FULL")
    for kept_side in () if filtering else compress((left, right), (left_kept or lateral, right_kept)):
        scope.draft.equalities.keep_unmatched(first_condition, kept_side.cells, _looks_for_nulls(node))
    scope.select.correlated |= inside.select.correlated
    if filtering:
        fields = tuple(field for field in fields if field not in right.fields)
    first, second = _operand(left, inside), _operand(right, inside, nested=True)
    words = tuple(filter(None, [side, kind]))
    sql = scope.add(tree.Join(first, words, lateral, second, condition, tuple(left.reads), tuple(right.reads)))
    reads = _joined_reads(left.reads, right.reads, side, filtering) | inside.select.reads
    rows = left.rows if filtering else left.rows + right.rows
    table = From(sql, fields, rows, reads, is_join=True)
    if node.args.get("on") and kind != "ANTI":
        # An outer join keeps the rows of its own side whatever their codes.
        whole = left.fields * left_kept + right.fields * right_kept
        kept = {field.value.coded.key for field in whole if field.value.coded}
        met = codes.possible(node.args["on"], inside)
        table = codes.filtered(table, {key: met[key] for key in met.keys() - kept})
    for pivot in node.args.get("pivots") or ():
        table = trace_pivot(pivot, table, scope)
    return table


def _looks_for_nulls(join: exp.Join) -> bool:
    """Whether its SELECT has `WHERE … IS NULL`, the usual way to keep the rows that an outer join did not match."""
    where = join.parent_select and join.parent_select.args.get("where")
    return any(not isinstance(test.parent, exp.Not) for test in where.find_all(exp.Is)) if where else False


def _operand(table: From, condition: Scope, nested: bool = False) -> str:
    """One side of a join, with the look-ups that macros in its condition need."""
    lookups = [join for key, (join, _) in condition.select.joins.items() if condition.side_of(key[0]) is table]
    sql = condition.tables(table, lookups, in_join=True)
    return condition.bracketed(sql) if nested and (lookups or table.views or table.is_join) else sql


def _joined_reads(left: _Reads, right: _Reads, side: str, filtering: bool) -> dict[str, str | None]:
    reads = {**left, **right}
    if side in ("RIGHT", "FULL"):
        reads |= dict.fromkeys(left, "the optional side of an outer join")
    if side in ("LEFT", "FULL") or filtering:
        reads |= dict.fromkeys(right, "the right side of a LEFT, FULL, SEMI or ANTI join")
    return reads | dict.fromkeys(left.keys() & right.keys(), "a join with itself")


def _using(node: exp.Join, left: From, right: From, scope: Scope) -> tuple[tuple[FromColumn, ...], str | None]:
    """The columns in Spark's order, keys first, and the condition written out."""
    names = [name.name for name in node.args.get("using") or ()]
    if node.method:
        shared = {field.name.lower() for field in right.fields if not field.merged}
        names = [field.name for field in left.fields if not field.merged and field.name.lower() in shared]
    keys, replaced, conditions = [], [], []
    for name in names:
        a, b = _key(name, left, "left"), _key(name, right, "right")
        equal = comparison(scope.operator("=", a.value.sql, b.value.sql), "=", a.value, b.value, scope)
        scope.draft.equalities.hold(negated(equal.holds) if node.kind == "ANTI" else equal.holds)
        note_raw_use(scope, equal)
        conditions.append(equal.sql)
        either = chosen(scope.call("coalesce", [a.value, b.value]), [a.value, b.value])
        keys.append({"RIGHT": b, "FULL": FromColumn(a.name, either, None)}.get(node.side, a))
        replaced += [field for field in (a, b) if field is not keys[-1]]
    if node.kind in ("SEMI", "ANTI"):
        replaced = []
    rest = [field for field in left.fields + right.fields if field not in keys and field not in replaced]
    hidden = [replace(field, merged=True) for field in replaced]
    fields = (*hidden, *(f for f in rest if f.merged), *keys, *(f for f in rest if not f.merged))
    return fields, reduce(partial(scope.operator, "AND"), conditions) if conditions else None


def _key(name: str, table: From, side: str) -> FromColumn:
    found = [field for field in table.by_name.get(name.lower(), ()) if not field.merged]
    if len(found) != 1:
        hint = "" if found else did_you_mean(name, [field.name for field in table.fields])
        raise DeidsqlError(f"USING needs one column `{name}` on the {side} side, and there are {len(found)}", hint)
    return found[0]
