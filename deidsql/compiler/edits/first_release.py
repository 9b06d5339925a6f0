"""The rule versions that the first release, f02e5e9, gave to a project's models.

Its tables hold no hash of what the user wrote, only one of the SQL that it generated. So the one way to tell that a
model is as it was then is to generate that SQL again. tests/upgrade has that release's own answers.
"""

import hashlib
import json
from dataclasses import replace
from itertools import islice

from deidsql.compiler.emit.assemble import assemble
from deidsql.compiler.emit.rules import source_columns
from deidsql.compiler.plan import CompiledModel, Plan, Query
from deidsql.compiler.render.jinja import Rendered, Renderer
from deidsql.compiler.trace.draft import Traced
from deidsql.compiler.trace.tracer import Tracer
from deidsql.macros.versions.first_forms import as_first_released, first_releases, first_rested_on
from deidsql.project.records import Project


class _FirstTracer(Tracer):
    """Expands the macros to the SQL that they had then. It is only hashed, never run."""

    def trace(self, rendered: Rendered) -> Traced:
        calls = {name: replace(call, macro=as_first_released(call.macro)) for name, call in rendered.calls.items()}
        return super().trace(replace(rendered, calls=calls))


def first_editions(plan: Plan, name: str, rules: str) -> dict[str, str] | None:
    """The editions of the macros that the model had then, if `rules` was its rule version. None if it was edited."""
    queries = first_queries(plan, name)
    fakes = any(call.kind == "fake" for forms in queries.values() for query in forms for call in query.udfs)
    declared = {model: _declared(plan.project, plan.models[model]) for model in queries}
    for faker, editions in islice(first_releases(), None if fakes else 1):
        versions: dict[str, str] = {}
        for model, forms in queries.items():
            parents = sorted({parent for query in forms for parent in query.models} - {model})
            uses = [one for query in forms for one in _uses(query, plan.project, faker)]
            facts = [[query.sql for query in forms], declared[model], [(one, versions[one]) for one in parents], uses]
            versions[model] = hashlib.sha256(json.dumps(facts, default=repr).encode()).hexdigest()[:16]
        if versions[name] == rules:
            return editions
    return None


def first_queries(plan: Plan, last: str) -> dict[str, list[Query]]:
    """Of that model and the stored ones behind it, in dependency order: its first build and its increments."""
    project, needed = plan.project, plan.with_ancestors([last])
    renderer, queries = Renderer(project, project.settings.vars), {}
    tracer = _FirstTracer(renderer, {model.name: renderer.model(model.model) for model in needed})
    for model in needed:
        forms = [tracer.model(model.name)]
        if model.incremental_query:
            forms.append(tracer.trace(renderer.model(model.model, incremental=True)))
        if model.stored:
            queries[model.name] = [assemble(one) for one in forms]
    return queries


def _declared(project: Project, model: CompiledModel) -> list[object]:
    return [(column.class_, column.data_type, column.format) for column in source_columns(project, model.columns)]


def _uses(query: Query, project: Project, faker: str) -> list[object]:
    return [*first_rested_on(query.udfs, project, faker), *(lookup.fake for lookup in query.lookups)]
