"""The graph of sources and models, and each column's paths through it."""

from collections.abc import Collection, Iterable, Mapping

from deidsql.compiler.plan import Column, CompiledModel, Origin, Plan
from deidsql.project.records import SourceColumn, SourceTable
from deidsql.report import wording
from deidsql.report.records import GraphColumn, Lineage, Node, Stop


def trace_lineage(plan: Plan, selected: Collection[str]) -> Lineage:
    """Of the selected models and all that they read."""
    models = plan.with_ancestors(selected)
    read = {name for model in models for name in model.direct_sources}
    everything = len(models) == len(plan.models)
    sources = [table for table in plan.project.sources.values() if everything or table.id in read]

    # Fates are judged by the whole project: a column that only an unselected table holds is not "left out".
    fates = _fates(model for model in plan.models.values() if model.stored)
    node_at = {name: at for at, name in enumerate([*(one.id for one in sources), *(one.name for one in models)])}
    columns = {_label(model.name, column.name): column for model in models for column in model.columns}
    nodes = [_source(table, fates) for table in sources]
    for model in models:
        parents = tuple(node_at[name] for name in (*model.direct_sources, *model.refs) if name != model.name)
        fields = tuple(_field(model, column, columns, plan.project.sources) for column in model.columns)
        nodes.append(Node(model.name, model.config.materialized, fields, model.model.owner, parents))
    stop_at = {
        (node.kind == "source", _label(node.name, field.name)): Stop(number, position)
        for number, node in enumerate(nodes)
        for position, field in enumerate(node.fields)
    }

    def path(origin: Origin) -> tuple[Stop, ...]:
        # An increment that reads its own table passes a column twice.
        labels = list(dict.fromkeys(label.lower() for label in origin.path[1:]))
        stops = [stop_at[True, _label(origin.source, origin.column)]]
        before = None
        for label in labels:
            column, stop = columns[label], stop_at[False, label]
            macro = _macro_so_far(column, origin)
            again = macro == column.macro and nodes[stop.node].fields[stop.field].applied_here
            stops.append(stop._replace(macro=macro) if macro != before or again else stop)
            before = macro
        return tuple(stops)

    paths = (path(origin) for column in columns.values() for origin in column.origins)
    return Lineage(tuple(nodes), tuple(dict.fromkeys(paths)))


def _label(table: str, column: str) -> str:
    return f"{table}.{column}".lower()


def _macro_so_far(column: Column, origin: Origin) -> str | None:
    """The last macro that `origin` had passed at a column on its path. The column's other parts may have others."""
    macros = [one.macro for one in column.origins if (one.source, one.column) == (origin.source, origin.column)]
    return origin.macro if origin.macro in macros else next(iter(macros), None)


def _source(table: SourceTable, fates: Mapping[str, str]) -> Node:
    def field(column: SourceColumn) -> GraphColumn:
        fate = None if column.classes == ("public",) else fates.get(_label(table.id, column.name), "left_out")
        return GraphColumn(column.name, column.classes, fate=fate)

    return Node(table.id, "source", tuple(map(field, table.columns)), table.owner)


def _field(
    model: CompiledModel, column: Column, columns: Mapping[str, Column], sources: Mapping[str, SourceTable]
) -> GraphColumn:
    inputs = [columns.get(origin.path[-2].lower()) for origin in column.origins if origin.macro == column.macro]
    inherited = bool(inputs) and all(one and (one.macro, one.params) == (column.macro, column.params) for one in inputs)
    classes = dict.fromkeys(origin.class_ for origin in column.origins)
    read = (sources[origin.source].column(origin.column) for origin in column.origins)
    declared = dict.fromkeys(class_ for one in read if one.class_by for class_ in one.classes)
    return GraphColumn(
        column.name,
        tuple(one for one in classes if one != "public" or len(classes) == 1),  # a public part changes nothing
        column.macro,
        column.protection.says,
        applied_here=bool(column.macro) and not inherited,
        waived=bool(column.protection.waiver) or any(waiver.column == column.name for waiver in model.waivers),
        withheld=tuple(one for one in declared if one not in classes),
    )


def _fates(models: Iterable[CompiledModel]) -> dict[str, str]:
    """For each source column that is stored in some form, the form that shows most."""
    order = list(wording.FATES)
    fates: dict[str, str] = {}
    for model in models:
        waived = {(waiver.column, waiver.macro) for waiver in model.waivers}
        for column in model.columns:
            for origin in column.origins:
                if (column.name, origin.macro) in waived:
                    fate = "waived"
                else:
                    fate = "replaced" if origin.protection.hides else "reduced" if origin.macro else "kept"
                key = _label(origin.source, origin.column)
                fates[key] = max(fate, fates.get(key, fate), key=order.index)
    return fates
