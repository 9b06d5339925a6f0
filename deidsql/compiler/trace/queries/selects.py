"""Traces one SELECT."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from sqlglot import exp

from deidsql.compiler.render.parse import check_known, line_of, unknown
from deidsql.compiler.trace import codes, tree
from deidsql.compiler.trace.draft import Grouping, Output, Relation
from deidsql.compiler.trace.equalities import brought_together
from deidsql.compiler.trace.expressions.functions import AGGREGATES
from deidsql.compiler.trace.expressions.generators import is_generator, trace_generator
from deidsql.compiler.trace.expressions.predicates import note_raw_use, trace_condition
from deidsql.compiler.trace.expressions.stars import expand_star, is_star
from deidsql.compiler.trace.expressions.windows import ordering
from deidsql.compiler.trace.queries.joins import trace_from
from deidsql.compiler.trace.queries.looked_up import with_lookup_keys
from deidsql.compiler.trace.scope import Scope, Select, by_name, checked_name
from deidsql.errors import DeidsqlError, together
from deidsql.macros.values import Role, Row, Trace, Value

MODIFIERS = ("with_", "order", "distribute", "sort", "cluster", "limit", "offset")
_CLAUSES = ("expressions", "hint", "distinct", "from_", "joins", "laterals", "sample", "where", "group", "having")
_ORDERS = {"order": "ORDER BY", "cluster": "CLUSTER BY", "distribute": "DISTRIBUTE BY", "sort": "SORT BY"}
_GROUPINGS: dict[type, str] = {exp.Rollup: "ROLLUP", exp.Cube: "CUBE", exp.GroupingSets: "GROUPING SETS", exp.Tuple: ""}
_WITH_TOTALS = (exp.Rollup, exp.Cube, exp.GroupingSets)
_MOST_ERRORS = 30


def trace_select(node: exp.Select, scope: Scope) -> Relation:
    check_known(node, *_CLAUSES, "qualify", "windows", *MODIFIERS)
    if distinct := node.args.get("distinct"):
        check_known(distinct)
    select = Select(windows={window.name.lower(): window for window in node.args.get("windows") or ()})
    scope, earlier = replace(scope, select=select), len(scope.draft.equalities.log)
    scope = replace(scope, from_=trace_from(node, scope))
    if where := node.args.get("where"):
        scope = replace(scope, from_=codes.filtered(scope.from_, codes.possible(where.this, scope)))
        condition = trace_condition(where.this, replace(scope, clause="where"))
        select.where = scope.add(tree.Where(condition.sql, tuple(scope.from_.reads)))
    if node.args.get("group") and node.args["group"].find(*_WITH_TOTALS):
        scope = replace(scope, from_=codes.unlinked(scope.from_))
    select.grouped = select.has_groups = bool(node.args.get("group"))
    keys_written = list(_keys_written(node, scope))
    key_names = ([part.name for part in key.parts] for key, _ in keys_written if isinstance(key, exp.Column))
    select.keys = {found[0].sql for names in key_names if (found := scope.column(names))}
    select.partition = [value for key, in_all in keys_written if in_all for value in _traced_early(key, scope)]
    # HAVING, QUALIFY or a subquery may set a column equal to another after the select list has read it.
    for _ in range(2):
        before = _equalities_here(scope)
        items, columns = _select_list(node.expressions, scope)
        after = replace(scope, outputs=by_name(columns))
        keys, group = _group_by(node.args.get("group"), columns, replace(after, clause="group by"))
        tail = (*_after_grouping(node, after), *modifiers(node, after))
        if _equalities_here(scope) == before:
            break
    columns = codes.links_kept(columns, scope.from_)
    columns = with_revealed(columns, [column.value for column in columns], scope)
    columns = without_duplicates(columns) if distinct else columns
    columns = with_lookup_keys(columns, scope.draft.equalities.log[earlier:], scope)
    if group and not node.args["group"].args.get("all"):
        group = group._replace(macro_keys=_more_keys(scope, keys))
    slot = None if distinct else scope.draft.unique("select")
    tables = scope.tables(scope.from_, (join for join, _ in select.joins.values())) if scope.from_.sql else None
    clauses = (*filter(None, [select.where, scope.add(group) if group else None]), *tail)
    sql = scope.add(tree.Select(_hints(node, scope), bool(distinct), tuple(items), slot, tables, clauses))
    relation = _relation(node, scope, Relation(sql, columns, slot, keys=keys))
    if relation.grouped:
        place = scope.locate(line_of(node))
        scope.draft.groupings[sql] = Grouping(relation, select.key_values, select.figures, select.correlated, place)
    return relation


def _after_grouping(node: exp.Select, scope: Scope) -> Iterator[tree.Ref]:
    for clause in filter(node.args.get, ("having", "qualify")):
        condition = trace_condition(node.args[clause].this, replace(scope, clause=clause))
        yield scope.add(tree.Clause(clause.upper(), (condition.sql,)))


def _relation(node: exp.Select, scope: Scope, relation: Relation) -> Relation:
    select, table = scope.select, scope.from_
    named = {"distinct": "DISTINCT", "group": "GROUP BY", "having": "HAVING", "limit": "LIMIT", "offset": "OFFSET"}
    whole = select.needs_all_rows or next((words for clause, words in named.items() if node.args.get(clause)), None)
    reads = {name: reason or whole for name, reason in table.reads.items()} | select.reads
    grouped = select.grouped or bool(node.args.get("having"))
    filtered = any(node.args.get(clause) for clause in (*named, "where", "qualify"))
    plain = not filtered and not grouped and not any(is_generator(_unaliased(item)) for item in node.expressions)
    rows: dict[object, Row] = {}
    for row in table.rows:
        rows.setdefault(row.input or id(row.fields), row)  # once each, or a join of joins would double the list
    projects = table.projects if plain else None
    return replace(relation, rows=tuple(rows.values()), grouped=grouped, reads=reads, projects=projects)


def _equalities_here(scope: Scope) -> int:
    known = scope.draft.equalities
    return sum(len(found.get(cell, ())) for found in (known.equal, known.gaps) if found for cell in scope.from_.cells)


def with_revealed(columns: Sequence[Output], tests: Sequence[Value], scope: Scope) -> tuple[Output, ...]:
    """If a test such as `day = born` shows which rows match, the unprotected columns take the raw origin."""
    known = scope.draft.equalities
    if not known.hold_revealed(tests):
        return tuple(columns)
    return tuple(c if any(t.steps for t in c.value.traces) else replace(c, value=known.apply(c.value)) for c in columns)


def without_duplicates(columns: Sequence[Output]) -> tuple[Output, ...]:
    """DISTINCT groups by every column, so it too brings the rows together in which a public value equals a raw one."""
    met = [one for column in columns for one in brought_together(column.value, gaps=False)]
    equal = {t.label: [raw._replace(role=Role.EQUAL, row=None) for raw in one.right] for one in met for t in one.left}

    def with_equal(traces: Sequence[Trace]) -> list[Trace]:
        plain = (trace for trace in traces if trace.role is Role.OWN and not trace.steps)
        return [*traces, *(raw for trace in plain for raw in equal.get(trace.label, ()))]

    return tuple(replace(column, value=column.value.map(with_equal)) if equal else column for column in columns)


def _unaliased(item: exp.Expr) -> exp.Expr:
    return item.this if isinstance(item, exp.Alias | exp.Aliases) else item


def _select_list(nodes: Sequence[exp.Expr], scope: Scope) -> tuple[list[tree.Ref], tuple[Output, ...]]:
    items: list[str] = []
    columns: list[Output] = []
    earlier: dict[str, list[Output]] = {}
    scope = replace(scope, outputs=earlier)
    errors, failed = list[DeidsqlError](), set[str]()
    for node in nodes:
        place = scope.locate(line_of(node))
        try:
            generator, values = _item(node, scope)
        except DeidsqlError as error:
            error.place = error.place or place
            # An item that uses the alias of a failed one is not reported too.
            errors += [error] * failed.isdisjoint(column.name.lower() for column in node.find_all(exp.Column))
            failed.add(node.alias.lower())
            if len(errors) > _MOST_ERRORS:
                break
            continue
        for value in values:
            name = value.name or f"_c{len(columns)}"
            sql_name = f"{name}#{len(columns)}" if name.lower() in earlier else name
            value = replace(value, sql=scope.name(sql_name)) if generator else value
            columns.append(Output(name, sql_name, value, place, scope.from_.names.get(value.sql)))
            earlier.setdefault(name.lower(), []).append(columns[-1])
            items += [] if generator else [scope.add(tree.Item(value.sql, (sql_name,)))]
        if generator:
            names = tuple(column.sql_name for column in columns[-len(values) :])
            items.append(scope.add(tree.Item(generator, names, generates=True)))
    if errors:
        raise together(errors)
    if not columns:
        raise DeidsqlError("this SELECT gives no column")
    return items, tuple(columns)


def _item(node: exp.Expr, scope: Scope) -> tuple[str | None, list[Value]]:
    """The columns of one item, and the call that gives them all if it is a generator."""
    inner = _unaliased(node)
    names = [node.alias] if isinstance(node, exp.Alias) else [a.name for a in node.expressions] * (inner is not node)
    if is_generator(inner):
        return trace_generator(inner, names, scope)
    if isinstance(node, exp.Aliases):
        raise unknown(node)
    if is_star(node):
        return None, expand_star(node, scope)
    if isinstance(node, exp.Subquery) and node.alias:
        inner, names = exp.Subquery(this=node.this.copy()), [node.alias]
    value = scope.trace(inner)
    return None, [replace(value, name=checked_name(names[0])) if names else value]


def _keys_written(node: exp.Select, scope: Scope) -> Iterator[tuple[exp.Expr, bool]]:
    """The expression behind each key of GROUP BY, and whether every group has that key, unlike a ROLLUP's totals.

    Macros and aggregates must know them before the select list is traced.
    """
    group = node.args.get("group")
    if not group:
        return
    items = [_unaliased(item) for item in node.expressions]
    aliased = {item.alias.lower(): item.this for item in node.expressions if isinstance(item, exp.Alias)}
    lists = (exp.Group, exp.Paren, *_GROUPINGS)
    keys = [key for key in group.walk(prune=lambda key: not isinstance(key, lists)) if not isinstance(key, lists)]
    has_suffix = any(group.args.get(name) for name in ("rollup", "cube", "grouping_sets"))
    for key in items if group.args.get("all") else keys:
        in_all = not has_suffix and not isinstance(key.find_ancestor(exp.Select, *_WITH_TOTALS), _WITH_TOTALS)
        if key.is_int and 0 < int(key.name) <= len(items):
            key = items[int(key.name) - 1]
        elif isinstance(key, exp.Column) and key.name.lower() not in scope.from_.by_name:
            key = aliased.get(key.name.lower(), key)
        yield key, in_all


def _traced_early(key: exp.Expr, scope: Scope) -> Iterator[Value]:
    """Gives nothing for an aggregate under GROUP BY ALL, or for a key whose error the select list will report."""
    calls = (call.name.lower() for call in key.find_all(exp.Anonymous))
    if AGGREGATES.isdisjoint(calls) and not key.find(exp.Window, exp.Select):
        with suppress(DeidsqlError):
            yield scope.trace(key)


def _group_by(
    node: exp.Expr | None, columns: Sequence[Output], scope: Scope
) -> tuple[tree.Refs | None, tree.GroupBy | None]:
    """The keys with aliases and positions resolved (None with grouping sets), and the GROUP BY clause."""
    if node is None:
        return None, None
    check_known(node, "expressions", "all", "rollup", "cube", "grouping_sets")
    suffixes = [item for name in ("rollup", "cube", "grouping_sets") for item in node.args.get(name) or ()]
    plain = not suffixes and not any(type(item) in _GROUPINGS for item in node.expressions)
    keys: list[str] = []

    def key(item: exp.Expr) -> str:
        if type(item) in _GROUPINGS:
            return scope.add(tree.Call(_GROUPINGS[type(item)], tuple(map(key, item.expressions))))
        value = scope.trace(item)
        meant = columns[int(item.name) - 1].value if item.is_int and 0 < int(item.name) <= len(columns) else value
        if "alias" in value.contains and isinstance(item, exp.Column):
            meant = scope.outputs[item.parts[0].name.lower()][0].value
        note_raw_use(scope, meant)
        keys.append(meant.sql)
        scope.select.key_values[value.sql] = meant if plain else _without_brackets(meant, scope)
        return value.sql

    if node.args.get("all"):
        grouping = [column.value for column in columns if "aggregate" not in column.value.contains]
        for value in grouping:
            note_raw_use(scope, value)
            scope.select.key_values[value.sql] = value
        return tuple(value.sql for value in grouping), tree.GroupBy((scope.word("ALL"),), (), ())
    listed = tuple(map(key, node.expressions))
    groupings = tuple(key(s) if s.expressions else scope.word(f"WITH {_GROUPINGS[type(s)]}") for s in suffixes)
    return tuple(keys) if plain else None, tree.GroupBy(listed, groupings, ())


def _without_brackets(key: Value, scope: Scope) -> Value:
    """`GROUPING SETS ((state, city), (state))` has two keys, not three."""
    while isinstance(node := scope.draft.tree.nodes[key.sql], tree.Bracketed) and len(node.items) == 1:
        if isinstance(scope.draft.tree.nodes[node.items[0]], tree.Select | tree.SetOperation | tree.Modified):
            break
        key = replace(key, sql=node.items[0])
    return key


def _more_keys(scope: Scope, keys: Sequence[str] | None) -> tree.Refs:
    """A macro such as `tokenize` joins its result in. If its input is a key of GROUP BY, so must the result be."""
    select = scope.select
    if keys is None and select.keys & set(select.more_keys.values()):
        raise DeidsqlError(
            "a macro that runs as a join cannot take a key of ROLLUP, CUBE or GROUPING SETS", "apply it in a CTE first"
        )
    spellings = {spelling for key in keys or () for spelling in (key, scope.bracketed(key))}
    return tuple(column for column, value in select.more_keys.items() if value in spellings)


def modifiers(node: exp.Expr, scope: Scope) -> tree.Refs:
    """ORDER BY, LIMIT and the like, which may also follow a UNION."""
    scope, clauses = replace(scope, clause="order by"), []
    for name, words in _ORDERS.items():
        if clause := node.args.get(name):
            clauses.append(tree.Clause(words, ordering(clause.expressions, scope, bool(node.args.get("limit")))[0]))
    for name in ("limit", "offset"):
        if clause := node.args.get(name):
            check_known(clause, "expression")
            amount = clause.expression
            everything = isinstance(amount, exp.Var) and amount.name == "ALL"
            clauses.append(tree.Clause(name.upper(), (scope.word("ALL") if everything else scope.trace(amount).sql,)))
    return tuple(map(scope.add, clauses))


def _hints(node: exp.Select, scope: Scope) -> tree.Refs:
    """The query's hints, with each table's name replaced by its alias in the generated SQL."""
    hints, traced = node.args.get("hint"), []

    def argument(item: exp.Expr, of_join: bool) -> tree.Ref:
        if isinstance(item, exp.Literal) and not item.is_string:
            return scope.word(item.name)
        aliases = [column.alias for column in scope.from_.fields if of_join and column.table == item.name.lower()]
        return (aliases[-1] if aliases else None) or scope.name(item.name)

    for hint in hints.expressions if hints else ():
        if not isinstance(hint, exp.Expr) or not hint.name.isidentifier():
            raise unknown(node.args["hint"])
        arguments = tuple(argument(item, isinstance(hint, exp.JoinHint)) for item in hint.expressions)
        traced.append(scope.add(tree.Call(hint.name, arguments)) if arguments else scope.word(hint.name))
    return tuple(traced)
