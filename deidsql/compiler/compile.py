"""Compiles a project in four stages: render, trace, check, emit. It needs no Spark, data or key."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from deidsql.compiler.checks.all import CHECKS, NAME_CHECKS, PROJECT_CHECKS
from deidsql.compiler.checks.classes import unclassed_columns
from deidsql.compiler.checks.comparisons import check_comparisons
from deidsql.compiler.checks.leaks import check_leaks
from deidsql.compiler.compile_tests import DataTests
from deidsql.compiler.emit.assemble import assemble
from deidsql.compiler.emit.model import emit
from deidsql.compiler.emit.statistics import emit_among, released_together
from deidsql.compiler.plan import CompiledModel, Plan
from deidsql.compiler.render.jinja import Renderer
from deidsql.compiler.render.models import RenderedModels, render_models
from deidsql.compiler.trace.facts import Facts, find_facts, outline
from deidsql.compiler.trace.tracer import Tracer
from deidsql.errors import DeidsqlError, gathering, together
from deidsql.macros.values import Trace
from deidsql.project.load import FaultyProject, load_project
from deidsql.project.records import Project, UnitTest


def compile_project(project: Project) -> Plan:
    """Raises one error with all the faults that can be told. A model whose input has no columns yet is passed over."""
    errors = list(unclassed_columns(project))
    with gathering(errors, "models"):
        renderer = Renderer(project, project.settings.vars)
        rendered = render_models(renderer)
        errors += rendered.errors
        tracer = Tracer(renderer, rendered.first_builds)
        traced: dict[str, CompiledModel] = {}
        models = _compile_models(tracer, rendered, traced, errors)
        tests = DataTests(tracer, rendered, traced, errors)
        plan = Plan(project, models, tuple(tests.singular()), tuple(tests.generic()), dict(tests.freshness()))
        errors += [error for check in PROJECT_CHECKS for error in check(models)]
        errors += [error for check in NAME_CHECKS for error in check(traced)]
    if errors:
        raise together(errors)
    return plan


def compile_folder(root: Path | str, target: str | None = None, variables: Mapping[str, Any] | None = None) -> Plan:
    """If the YAML has faults, the error also names those of the SQL that does not rest on them."""
    try:
        project = load_project(root, target, variables)
    except FaultyProject as faults:
        errors: list[DeidsqlError] = []
        with gathering(errors, "models"):
            if faults.rest:
                compile_project(faults.rest)
        raise together([*faults.parts, *(one for one in errors if not faults.follows_from_it(one))]) from None
    return compile_project(project)


def _compile_models(
    tracer: Tracer, rendered: RenderedModels, traced: dict[str, CompiledModel], errors: list[DeidsqlError]
) -> dict[str, CompiledModel]:
    """Gives the sound models. `traced` also gets those that failed a check, and those that read them."""
    models: dict[str, CompiledModel] = {}
    sound: dict[str, Facts] = {}
    for name, forms in rendered.forms.items():
        with gathering(errors, forms[0].path):
            if not all(rendered.can_read(form, traced) for form in forms):
                continue
            facts = find_facts(tracer, forms, traced)
            traced[name] = facts.model
            if all(parent in models for parent in facts.model.refs):
                for checks in CHECKS if facts.model.stored else [[check_comparisons]]:
                    _refuse(error for check in checks for error in check(facts))
                models[name] = traced[name] = emit(facts) if facts.model.stored else facts.model
                sound[name] = facts
            elif facts.model.stored:
                # Any other fault may go away with that of the model which it reads.
                _refuse(check_leaks(_without_inherited_leaks(facts, traced.keys() - {*models, name})))
    together = released_together(models.values())
    for name, facts in sound.items():
        # Their readers too, whose rule versions rest on theirs.
        if facts.model.stored and any(one.model in together for one in facts.model.exposure.statistics):
            with gathering(errors, facts.model.model.path):
                models[name] = traced[name] = emit_among(facts, together.get(name, ()), sound)
    return models


def _without_inherited_leaks(facts: Facts, faulty: set[str]) -> Facts:
    """Without the columns that leak only what a faulty table does already: that is the place to protect it."""
    tables = {name for name in faulty if facts.earlier[name].stored}

    def is_new(trace: Trace) -> bool:
        return trace.leaks and tables.isdisjoint(step.partition(".")[0] for step in trace.path[1:])

    return replace(facts, columns=[column for column in facts.columns if any(map(is_new, column.value.traces))])


def compile_for_unit_test(project: Project, unit_test: UnitTest) -> CompiledModel:
    """The model as a first build, reading a view for each model whose rows are given."""
    _refuse(unclassed_columns(project))
    renderer = Renderer(project, {**project.settings.vars, **unit_test.vars})
    rendered = render_models(renderer)
    needed = {unit_test.model}
    for name, form in reversed(rendered.first_builds.items()):
        needed.update(form.named("ref") if name in needed else ())
    if missing := sorted(needed - rendered.forms.keys()):
        disabled = DeidsqlError(f"the model `{missing[0]}` is disabled", place=unit_test.place)
        raise together(rendered.errors or [disabled])
    tracer = Tracer(renderer, rendered.first_builds, views=set(unit_test.given))
    traced = {name: tracer.model(name) for name in rendered.forms if name in needed}[unit_test.model]
    model = outline(project, [traced.draft.rendered], traced.relation)
    if model.coarsened and model.stored:
        return emit(find_facts(tracer, [traced.draft.rendered], {}))
    return replace(model, query=assemble(traced))


def _refuse(found: Iterable[DeidsqlError]) -> None:
    if errors := list(found):
        raise together(errors)
