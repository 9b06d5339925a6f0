"""A hash of what the user wrote for a model, with nothing in it that deidsql generates.

The rule version changes with an edit and with an upgrade alike. This changes only with an edit, so the two together
tell which it was. Tables store it: a release that changes it for an unchanged project stops that project's increments.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from functools import lru_cache
from typing import Any

from deidsql.compiler.plan import CompiledModel, Plan
from deidsql.compiler.render.jinja import MacroCall, Rendered, Renderer
from deidsql.project.records import Project, Settings


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:16]


@lru_cache(1)  # the manifest and each table ask for it
def written_rules(plan: Plan) -> dict[str, str]:
    """By model. Each covers the models that it reads."""
    project, hashes = plan.project, dict[str, str]()
    renderer = Renderer(project, project.settings.vars, plan.column_names)
    for name, model in plan.models.items():
        forms = [renderer.model(model.model)]
        if model.config.materialized == "incremental":
            forms.append(renderer.model(model.model, incremental=True))
        sources = [project.sources[source] for source in model.direct_sources]
        hashes[name] = digest(
            [_text(project, form) for form in forms],
            _guarantees(model),
            _settings(project.settings),
            {table.id: [table.subject, _not_default(table.columns)] for table in sources},
            {parent: hashes[parent] for parent in model.refs},
        )
    return hashes


def waived(model: CompiledModel, column: str) -> list[tuple[str, tuple[str, ...]]]:
    """A `true_to_class` waiver only confirms a class, so adding one changes no rule."""
    own = (one for one in model.model.waivers if one.column.lower() == column.lower())
    return [(one.test, one.values) for one in own if one.test != "true_to_class"]


def _text(project: Project, form: Rendered) -> list[Any]:
    udfs = {name: udf.code for name, udf in project.udfs.items() if name.lower() in form.sql.lower()}
    inputs = [named.name for named in form.inputs.values() if named.kind != "this"]
    return [form.sql, [given_arguments(call) for call in form.calls.values()], inputs, udfs]


def given_arguments(call: MacroCall) -> list[Any]:
    """After the macro's name. Defaults are left out, as a later release may add parameters."""
    parameters = call.macro.signature.parameters
    given = {name: value for name, value in call.arguments.arguments.items() if value not in ([], (), {})}
    return [call.macro.name, {name: value for name, value in given.items() if value != parameters[name].default}]


def _guarantees(model: CompiledModel) -> list[Any]:
    config = model.config
    waivers = {one.column: found for one in model.model.waivers if (found := waived(model, one.column))}
    return [config.k_anonymity, config.l_diversity, config.standard, model.scope, waivers]


def _settings(settings: Settings) -> Any:
    # A pipeline's folder moves with the project, so only its name counts.
    text = replace(settings.text, model=settings.text.model.rpartition("/")[2])
    chosen = _not_default(replace(settings, text=text))
    return {name: chosen[name] for name in ("scope", "as_of", "phone_region", "text") if name in chosen}


def _not_default(value: Any) -> Any:
    """A record's fields that are not at their default, so that a field which a later release adds changes nothing."""
    if isinstance(value, tuple | list):
        return [_not_default(item) for item in value]
    if isinstance(value, Mapping):
        return {name: _not_default(item) for name, item in value.items()}
    if not is_dataclass(value):
        return value
    given = ((one, getattr(value, one.name)) for one in fields(value) if one.name != "place")
    return {one.name: _not_default(item) for one, item in given if item != one.default and item != {}}
