"""Expands `*`, `table.*`, `struct.*` and `* EXCEPT (…)`."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from deidsql.compiler.render.parse import check_known, unknown
from deidsql.compiler.trace import tree
from deidsql.compiler.trace.scope import FromColumn, Scope, member
from deidsql.errors import DeidsqlError, did_you_mean
from deidsql.macros.sql import literal
from deidsql.macros.values import Value, holding
from deidsql.project.records import EACH


def is_star(node: exp.Expr) -> bool:
    return isinstance(node, exp.Star) or (isinstance(node, exp.Column) and isinstance(node.this, exp.Star))


def expand_star(node: exp.Expr, scope: Scope) -> list[Value]:
    star = node if isinstance(node, exp.Star) else node.this
    check_known(star, "except_")
    names = [part.name for part in node.parts[:-1]] if isinstance(node, exp.Column) else []
    columns = _all(names, scope)
    for left_out in star.args.get("except_") or ():
        if not isinstance(left_out, exp.Column):
            raise unknown(left_out)
        columns = _without(columns, [part.name for part in left_out.parts], scope)
    return [column.value for column in columns]


def _all(names: Sequence[str], scope: Scope) -> list[FromColumn]:
    table = names[0].lower() if len(names) == 1 else None
    fields = [f for f in scope.from_.fields if (f.table == table and table if names else not f.merged)]
    if fields:
        return [replace(f, value=replace(scope.draft.equalities.apply(f.value), name=f.name)) for f in fields]
    if not names:
        raise DeidsqlError("`*` needs a FROM")
    struct = scope.resolve(names)
    if not struct.parts or EACH in struct.parts:
        raise DeidsqlError(f"the fields of `{'.'.join(names)}` are not known", "name the ones that you want")
    return [FromColumn(name, member(struct, name, scope), None) for name in struct.parts]


def _without(columns: list[FromColumn], path: Sequence[str], scope: Scope) -> list[FromColumn]:
    lower = [name.lower() for name in path]
    found = [column for column in columns if [column.table, column.name.lower()] == lower[:2]]
    rest = path[2:] if found else path[1:]
    found = found or [column for column in columns if column.name.lower() == lower[0]]
    if len(found) > 1:
        raise DeidsqlError(f"`{path[0]}` in EXCEPT is ambiguous", "put its table's name before it")
    if not found:
        names = [column.name for column in columns]
        raise DeidsqlError(f"there is no column `{'.'.join(path)}` to leave out", did_you_mean(path[-1], names))
    if rest:
        return [replace(one, value=_drop_field(one.value, rest, scope)) if one in found else one for one in columns]
    return [one for one in columns if one not in found]


def _drop_field(struct: Value, path: Sequence[str], scope: Scope) -> Value:
    inner = member(struct, path[0], scope)
    if not struct.parts or EACH in struct.parts:
        raise DeidsqlError(f"EXCEPT cannot take a field out of `{struct.name}`", "rebuild it with named_struct")
    parts = {}
    for name in struct.parts:
        if name.lower() != path[0].lower():
            parts[name] = member(struct, name, scope)
        elif path[1:]:
            parts[name] = _drop_field(inner, path[1:], scope)
    fields = tuple(sql for name, part in parts.items() for sql in (scope.word(literal(name)), part.sql))
    return replace(holding(scope.add(tree.Call("named_struct", fields)), parts), name=struct.name)
