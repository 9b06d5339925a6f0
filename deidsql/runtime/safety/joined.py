"""k for tables that join on one pseudonym: each may pass alone, and together single people out."""

from collections.abc import Collection, Iterator
from functools import reduce

from deidsql.compiler.plan import CompiledModel, Subjects
from deidsql.project.subjects import subject_kind
from deidsql.runtime.fields import named
from deidsql.runtime.inputs import Inputs
from deidsql.runtime.safety.groups import measure, quasi_identifiers
from deidsql.runtime.tables import holds_table


def joined_k(inputs: Inputs, built: Collection[str]) -> Iterator[tuple[list[str], int]]:
    """For each set of published tables with one subject column, if one of them was just built."""
    workspace = inputs.workspace
    sets: dict[str, list[CompiledModel]] = {}
    for model in workspace.plan.models.values():
        if model.stored and model.config.publish and model.subjects.kind == "stored" and quasi_identifiers(model):
            column = next(column for column in model.columns if column.name == model.subjects.column)
            kinds = {subject_kind(workspace.project.sources[source]) for source in column.subject_of}
            if model.name in built or holds_table(workspace.place_of(model.name)):
                sets.setdefault(repr((column.macro, column.params, sorted(map(str, kinds)))), []).append(model)

    for members in sets.values():
        models = list(_each_adding_something(members))
        if len(models) > 1 and any(model.name in built for model in members):
            parts = [
                inputs.relation(model.name)
                .rows.select(
                    named(str(model.subjects.column)).alias("subject"),
                    *(named(name).alias(f"{model.name} {name}") for name in quasi_identifiers(model)),
                )
                .distinct()
                for model in models
            ]
            rows = reduce(lambda left, right: left.join(right, "subject"), parts)
            if k := measure(rows, rows.columns[1:], Subjects("stored", "subject")).k:
                yield [model.name for model in models], k


def _each_adding_something(models: list[CompiledModel]) -> Iterator[CompiledModel]:
    """A table that only repeats the quasi-identifiers of earlier ones cannot lower k."""
    seen: set[str] = set()
    for model in models:
        quasi = set(quasi_identifiers(model))
        traits = {
            repr((sorted((o.source, o.column) for o in column.origins), column.macro, column.params))
            for column in model.columns
            if column.name in quasi
        }
        if not traits <= seen:
            seen |= traits
            yield model
