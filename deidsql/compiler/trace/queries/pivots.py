"""PIVOT and UNPIVOT. Their input is selected again, so that no hidden column becomes a key, and their columns are
named by position, so that Spark's own naming does not matter."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from deidsql.compiler.render.parse import check_known, spelling, string_value, unknown
from deidsql.compiler.trace import codes, tree
from deidsql.compiler.trace.draft import Relation
from deidsql.compiler.trace.equalities import brought_together
from deidsql.compiler.trace.expressions.predicates import note_raw_use
from deidsql.compiler.trace.queries.tables import enter, outputs
from deidsql.compiler.trace.scope import From, FromColumn, Scope, checked_name, unique_names
from deidsql.macros.values import Value, chosen

_Columns = list[tuple[str, Value]]
_Clause = tuple[tree.Refs, tree.Ref, tree.Refs]  # what stands before FOR, after it, and after IN


def trace_pivot(node: exp.Expr, table: From, scope: Scope) -> From:
    check_known(node, "expressions", "fields", "unpivot", "include_nulls", "alias", "columns", "pivot_column_naming")
    choices = node.args["fields"][0]
    if len(node.args["fields"]) != 1 or not isinstance(choices, exp.In) or not choices.expressions:
        raise unknown(node)
    visible = [field for field in table.fields if not field.merged]
    names = unique_names([field.name for field in visible])
    selected = tuple((field.value.sql, name) for field, name in zip(visible, names, strict=True))
    fields = tuple(
        FromColumn(field.name, replace(scope.draft.equalities.apply(field.value), sql=scope.name(name)), field.table)
        for field, name in zip(visible, names, strict=True)
    )
    inside = replace(scope.fresh(None), from_=From("", fields), clause="from")
    unpivot = bool(node.args.get("unpivot"))
    read = choices.expressions if unpivot else [choices.this, *node.expressions]
    taken = {inside.resolve([part.name for part in c.parts][:2]).sql for n in read for c in n.find_all(exp.Column)}
    taken = {part for sql in taken for part in scope.draft.tree.under(sql)}
    for field in fields:
        if not unpivot and field.value.sql not in taken:  # PIVOT groups by the columns that it does not name
            scope.draft.equalities.hold(brought_together(field.value))
    (results, key, listed), made = (_unpivot if unpivot else _pivot)(node, choices, inside)
    kept = [(f.name, scope.draft.equalities.apply(f.value)) for f in fields if f.value.sql not in taken]
    columns = outputs([name for name, _ in kept + made], [value for _, value in kept + made], scope.locate(None))
    nulls = bool(node.args.get("include_nulls"))
    sql = scope.add(tree.Pivot(selected, scope.tables(table), unpivot, nulls, results, key, listed))
    reads = table.reads if unpivot else dict.fromkeys(table.reads, "PIVOT")
    return enter(Relation(sql, columns, reads=reads), node.alias or None, scope, lists_columns=True)


def _items(node: exp.Expr) -> Sequence[exp.Expr]:
    return node.expressions if isinstance(node, exp.Tuple) else [node.unnest()]


def _listed(values: Sequence[tree.Ref], scope: Scope) -> tree.Ref:
    return values[0] if len(values) == 1 else scope.bracketed(*values)


def _pivot(node: exp.Expr, choices: exp.In, scope: Scope) -> tuple[_Clause, _Columns]:
    aggregates = [(item.alias, scope.trace(item.unalias())) for item in node.expressions]
    keys = [scope.trace(key) for key in _items(choices.this)]
    for key in keys:
        note_raw_use(replace(scope, clause="group by"), key)
    values, columns = [], []
    for number, choice in enumerate(choices.expressions):
        constant = choice.this if isinstance(choice, exp.PivotAlias) else choice
        values.append(scope.operator("AS", scope.trace(constant).sql, scope.word(f"v{number}")))
        spelled = spelling(constant) if isinstance(constant, exp.Literal) else constant.sql("spark").lower()
        name = choice.alias if isinstance(choice, exp.PivotAlias) else string_value(constant) or spelled
        within = codes.branches([exp.EQ(this=choices.this.copy(), expression=constant.copy())], scope)[0]
        for position, (suffix, value) in enumerate(aggregates):
            value = within.trace(node.expressions[position].unalias()) if within.codes else value
            columns.append((checked_name(name) + f"_{suffix or position}" * (len(aggregates) > 1), value))
    results = (scope.operator("AS", value.sql, scope.word(f"a{n}")) for n, (_, value) in enumerate(aggregates))
    return (tuple(results), _listed([key.sql for key in keys], scope), tuple(values)), columns


def _unpivot(node: exp.Expr, choices: exp.In, scope: Scope) -> tuple[_Clause, _Columns]:
    targets = [checked_name(target.name) for target in _items(node.expressions[0])]
    groups, entries = [], []
    for choice in choices.expressions:
        aliased = isinstance(choice, exp.PivotAlias)
        group = [scope.trace(column) for column in _items(choice.this if aliased else choice)]
        if len(group) != len(targets):
            raise unknown(node)
        label = choice.alias if aliased else "_".join(str(value.name) for value in group)
        groups.append(group)
        entries.append(scope.operator("AS", _listed([value.sql for value in group], scope), scope.name(label)))
    columns = [(checked_name(choices.this.name), Value("", type="string"))]
    columns += [(name, chosen("", values)) for name, values in zip(targets, zip(*groups, strict=True), strict=True)]
    results = _listed([scope.name(name) for name in targets], scope)
    return ((results,), scope.name(choices.this.name), tuple(entries)), columns
