"""Brings a source, a model or a query into a FROM clause."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial

from sqlglot import exp

from deidsql.compiler.trace import tree
from deidsql.compiler.trace.calendars import spells_day
from deidsql.compiler.trace.codes import identifying_parts, with_codes
from deidsql.compiler.trace.draft import Output, Relation
from deidsql.compiler.trace.equalities import cell_of, table_of
from deidsql.compiler.trace.expressions.casts import shaped
from deidsql.compiler.trace.scope import From, FromColumn, Scope, checked_name, member, unique_names
from deidsql.errors import DeidsqlError, Place
from deidsql.macros.values import InnerSelect, Role, Row, Trace, Value, holding
from deidsql.project.nesting import Shape, gather
from deidsql.project.records import EACH, SourceColumn, SourceTable


def source_columns(table: SourceTable) -> tuple[Output, ...]:
    def value(shape: Shape) -> Value:
        if not isinstance(shape, SourceColumn):
            return holding("", {name: value(inner) for name, inner in shape.items()})
        is_subject = shape.name.lower() == (table.subject or "").lower()
        path = (f"{table.id}.{shape.name}",)
        trace = Trace(table.id, shape.name, str(shape.class_), path, is_subject, table.subject is not None)
        trace = trace._replace(entity=shape.entity, quasi=shape.quasi, until=shape.until)
        trace = trace._replace(spells_day=spells_day(table, shape))
        return with_codes(table, shape, shaped("", shape.data_type, (trace,)))

    return tuple(Output(name, name, value(shape), table.place) for name, shape in gather(table.columns).items())


def outputs(names: Sequence[str], values: Sequence[Value], place: Place) -> tuple[Output, ...]:
    return tuple(Output(*column, place) for column in zip(names, unique_names(names), values, strict=True))


def renamed(columns: Sequence[Output], alias: exp.Expr | None) -> tuple[Output, ...]:
    """The columns under the names that `AS t(a, b)` gives them, if it gives any."""
    names = [checked_name(name.name) for name in alias.columns] if isinstance(alias, exp.TableAlias) else []
    if names and len(names) != len(columns):
        raise DeidsqlError(f"`{alias and alias.name}` names {len(names)} columns of {len(columns)}")
    return tuple(replace(c, name=name) for c, name in zip(columns, names, strict=True)) if names else tuple(columns)


def enter(
    relation: Relation, name: str | None, scope: Scope, same_rows: bool = False, lists_columns: bool = False
) -> From:
    """The relation as a table of FROM, called `name`.

    `same_rows` is for a generator, whose values still belong to the input's rows. `lists_columns` writes `AS t(a, b)`.
    """
    alias = scope.draft.alias(name or "query")
    inner = InnerSelect(relation.slot, alias, relation.grouped) if relation.slot else None

    @cache  # rows are compared by identity
    def lift(row: Row, through: InnerSelect) -> Row:
        return replace(row, route=(*row.route, through))

    # After a UNION, DISTINCT or GROUP BY the input rows are gone, so its own columns make the row.
    siblings: dict[str, Value] = {}
    own_row = Row(relation.input, siblings, alias)
    plain = inner if inner and not inner.grouped else None
    # A lateral table's copy of another table's column keeps that column's cell, so an equality holds for both.
    beside_it = scope.cells()

    def cell(trace: Trace) -> Hashable:
        same = trace.cell in beside_it and trace.cell == cell_of(table_of(trace.cell), trace)
        return trace.cell if same else cell_of(alias, trace)

    def read(column: str, traces: Sequence[Trace]) -> list[Trace]:
        entered = [
            t._replace(
                cell=cell(t) if t.source or t.column else None,
                row=(t.row and lift(t.row, plain)) if plain else t.row if same_rows else own_row,
            )
            for t in traces
        ]
        for before, after in zip(traces, entered, strict=True):
            scope.draft.equalities.carry_bounds(before.cell, after.cell, scope.draft.equalities)
        if not any(t.cell and t.role is Role.OWN for t in entered):
            generated = Trace("", column, "public")  # a join can set a generated day equal to a personal date
            entered.append(generated._replace(cell=cell_of(alias, generated)))
        return entered

    fields = []
    for column in relation.columns:
        value = column.value.map(partial(read, f"{alias}.{column.sql_name}"))
        sql, hidden = scope.name(column.sql_name, alias), value.hidden_columns
        hidden = hidden._replace(route=(*hidden.route, plain)) if hidden and plain else None
        link = value.coded and value.coded._replace(key=(alias, value.coded.key))
        value = replace(value.bare(sql), hidden_columns=hidden, copy_of=value.copy_of, coded=link)
        fields.append(FromColumn(column.name, value, name and name.lower(), alias, column.sql_name))
        if not plain:
            siblings.update(flat_fields(column.name, value, scope))
    siblings.update(() if plain else identifying_parts(From(fields=tuple(fields)), scope))
    rows = [*([] if plain else [own_row]), *(lift(row, inner) for row in relation.rows if inner)]
    listed = tuple(column.sql_name for column in relation.columns if lists_columns)
    sql = scope.add(tree.Aliased(relation.sql, alias, listed))
    return From(sql, tuple(fields), tuple(rows), relation.reads, relation.projects)


def flat_fields(name: str, value: Value, scope: Scope | None = None) -> Iterable[tuple[str, Value]]:
    """The column, or each of its nested fields under a dotted name. A field inside an array is an array too."""
    fields = (value.parts or {}).get(EACH, value).parts
    if fields is None:
        yield name, value
    elif EACH not in fields:
        for key in fields:
            yield from flat_fields(f"{name}.{key}", member(value, key, scope), scope)
