"""What the compiler can tell of the converted models before their columns are protected."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from deidsql.compiler.render.jinja import Renderer
from deidsql.compiler.render.models import render_models
from deidsql.compiler.trace.tracer import Tracer
from deidsql.errors import DeidsqlError, Place, gathering
from deidsql.from_dbt.original import TO_EDIT, Original
from deidsql.project.load import FaultyProject, load_project
from deidsql.project.records import Project


class Outline(NamedTuple):
    columns: dict[str, set[str]]  # by model that could be traced, in lower case
    public: set[str]  # the models that are known to hold nothing but public columns
    read: set[str]  # those that another model reads


def outline_models(root: Path, dbt: Original) -> Outline:
    """Each error is noted, and what can be read in spite of it is traced."""
    found, errors = Outline({}, set(), set()), list[DeidsqlError]()
    with gathering(errors, "models"):
        try:
            project: Project | None = load_project(root)
        except FaultyProject as faults:
            project = faults.rest
            errors += faults.parts
        if project:
            _trace(project, found, errors)
    for error in errors:
        dbt.note(TO_EDIT, error.message, error.place or Place("models"))
    return found


def _trace(project: Project, found: Outline, errors: list[DeidsqlError]) -> None:
    # A column with no class yet counts as personal.
    sources = {
        name: replace(table, columns=tuple(replace(one, class_=one.class_ or "sensitive") for one in table.columns))
        for name, table in project.sources.items()
    }
    renderer = Renderer(replace(project, sources=sources), project.settings.vars)
    rendered = render_models(renderer)
    errors += rendered.errors
    for test in project.sql_tests:
        with gathering(errors, test.path):
            renderer.test(test)
    tracer = Tracer(renderer, rendered.first_builds)
    for name, form in rendered.first_builds.items():
        found.read.update(form.named("ref"))
        with gathering(errors, form.path):
            if all(parent in found.columns for parent in form.named("ref")):
                columns = tracer.model(name).relation.columns
                found.columns[name] = {column.name.lower() for column in columns}
                if all(trace.class_ == "public" for column in columns for trace in column.value.traces):
                    found.public.add(name)
