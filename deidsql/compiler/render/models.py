"""Renders a project's models, and puts them in the order of their dependencies."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from deidsql.compiler.render.jinja import Rendered, Renderer
from deidsql.errors import DeidsqlError, gathering
from deidsql.project.records import Project


@dataclass(frozen=True)
class RenderedModels:
    project: Project
    forms: Mapping[str, list[Rendered]]  # each model's first build, and its increments if `is_incremental()` changes it
    disabled: set[str]
    errors: list[DeidsqlError]

    @property
    def first_builds(self) -> dict[str, Rendered]:
        return {name: forms[0] for name, forms in self.forms.items()}

    def can_read(self, form: Rendered, traced: Container[str]) -> bool:
        """Whether the columns of all its inputs are known. If not, the error is that of the input."""
        for ref in (one for one in form.inputs.values() if one.kind == "ref" and one.name in self.disabled):
            raise DeidsqlError(f"the model `{ref.name}` is disabled", "enable it, or drop the ref", place=ref.place)
        classed = all(column.class_ for name in form.named("source") for column in self.project.sources[name].columns)
        return classed and all(name in traced for name in form.named("ref"))


def render_models(renderer: Renderer) -> RenderedModels:
    forms, disabled, errors = {}, set(), list[DeidsqlError]()
    for model in renderer.project.models.values():
        with gathering(errors, model.path):
            first = renderer.model(model) if model.config.enabled else None
            if first is None or not first.config.enabled:
                disabled.add(model.name)
                continue
            grows = first.asks_if_incremental and first.config.materialized == "incremental"
            again = renderer.model(model, incremental=True) if grows else first
            same = (again.sql, again.calls, again.inputs) == (first.sql, first.calls, first.inputs)
            forms[model.name] = [first] if same and not (grows and first.lacks_columns) else [first, again]
    return RenderedModels(renderer.project, _in_order(forms), disabled, errors)


def _in_order(forms: Mapping[str, list[Rendered]]) -> dict[str, list[Rendered]]:
    graph = {name: [ref for form in forms[name] for ref in form.named("ref")] for name in sorted(forms)}
    try:
        order = list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        cycle = error.args[1][::-1]
        refs = (named for form in forms[cycle[0]] for named in form.inputs.values() if named.kind == "ref")
        raise DeidsqlError(
            f"models read each other in a cycle: {' → '.join(cycle)}",
            "remove one of these refs; an incremental model reads its own table as << this >>",
            place=next(named.place for named in refs if named.name == cycle[1]),
        ) from None
    return {name: forms[name] for name in order if name in forms}
