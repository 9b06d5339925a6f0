"""The graph of sources and models, and each column's paths through it."""

from collections.abc import Collection, Iterable, Mapping

from deidsql.compiler.plan import Column, CompiledModel, Origin, Plan
from deidsql.project.records import SourceTable
from deidsql.report import wording
from deidsql.report.records import Field, Lineage, Node


def trace_lineage(plan: Plan, selected: Collection[str]) -> Lineage:
    """Of the selected models and all that they read."""
    models = _with_ancestors(plan, selected)
    read = {name for model in models for name in model.direct_sources}
    everything = len(models) == len(plan.models)
    sources = [table for table in plan.project.sources.values() if everything or table.id in read]

    # A fate is told of the whole project: a column that only an unselected table holds is not "left out".
    fates = _fates(model for model in plan.models.values() if model.stored)
    source_at = {table.id: number for number, table in enumerate(sources)}
    model_at = {model.name: number for number, model in enumerate(models, len(sources))}
    nodes = [_source(table, fates) for table in sources]
    source_places, model_places = _places(nodes, 0), {}
    macros: dict[str, str | None] = {}
    for model in models:
        parents = [source_at[name] for name in model.direct_sources]
        parents += [model_at[name] for name in model.refs if name != model.name]
        fields = tuple(_field(model, column, macros) for column in model.columns)
        macros |= {f"{model.name}.{column.name}".lower(): column.macro for column in model.columns}
        nodes.append(Node(model.name, model.config.materialized, fields, model.model.owner, tuple(parents)))
        model_places |= _places(nodes[-1:], model_at[model.name])

    def path(origin: Origin) -> tuple[tuple[int, int], ...]:
        first = source_places[f"{origin.source}.{origin.column}".lower()]
        # An increment that reads its own table passes a column twice.
        return first, *dict.fromkeys(model_places[label.lower()] for label in origin.path[1:])

    paths = (path(origin) for model in models for column in model.columns for origin in column.origins)
    return Lineage(tuple(nodes), tuple(dict.fromkeys(paths)))


def _with_ancestors(plan: Plan, selected: Collection[str]) -> list[CompiledModel]:
    wanted = set(selected)
    for model in reversed(list(plan.models.values())):
        if model.name in wanted:
            wanted.update(model.refs)
    return [model for model in plan.models.values() if model.name in wanted]


def _places(nodes: Iterable[Node], start: int) -> dict[str, tuple[int, int]]:
    return {
        f"{node.name}.{field.name}".lower(): (number, position)
        for number, node in enumerate(nodes, start)
        for position, field in enumerate(node.fields)
    }


def _source(table: SourceTable, fates: Mapping[tuple[str, str], str]) -> Node:
    def fate(name: str, class_: str | None) -> str | None:
        return None if class_ == "public" else fates.get((table.id, name.lower()), "left_out")

    fields = tuple(Field(one.name, one.class_, fate=fate(one.name, one.class_)) for one in table.columns)
    return Node(table.id, "source", fields, table.owner)


def _field(model: CompiledModel, column: Column, macros: Mapping[str, str | None]) -> Field:
    """`macros` has those of the models before this one, by column."""
    paths = [origin.path for origin in column.origins if origin.macro == column.macro]
    inherited = bool(paths) and all(macros.get(path[-2].lower()) == column.macro for path in paths)
    return Field(
        column.name,
        column.class_,
        column.macro,
        wording.protection(column.macro, column.params),
        applied_here=bool(column.macro) and not inherited,
        waived=column.macro == "reveal" or any(waiver.column == column.name for waiver in model.waivers),
        quasi=column.quasi,
    )


def _fates(models: Iterable[CompiledModel]) -> dict[tuple[str, str], str]:
    """For each source column that is stored in some form, the form that shows most."""
    order = list(wording.FATES)
    fates: dict[tuple[str, str], str] = {}
    for model in models:
        waived = {(waiver.column, waiver.macro) for waiver in model.waivers}
        for column in model.columns:
            for origin in column.origins:
                if (column.name, origin.macro) in waived:
                    fate = "waived"
                else:
                    fate = "replaced" if origin.macro in wording.REPLACING else "reduced" if origin.macro else "kept"
                key = origin.source, origin.column.lower()
                fates[key] = max(fate, fates.get(key, fate), key=order.index)
    return fates
