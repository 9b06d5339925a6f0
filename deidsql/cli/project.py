"""`init`, `compile`, `ls`, `debug` and `pipelines`: the commands that touch no table."""

import json
import os
import shlex
from contextlib import suppress
from datetime import date
from pathlib import Path

import click

from deidsql.cli.group import cli
from deidsql.cli.options import PATH, Chosen, OnModels, OnProject, to_stderr, working_on
from deidsql.errors import StartError, each
from deidsql.results import count


@cli.command()
@click.argument("folder", type=PATH, default=".")
@click.option("--from-dbt", "dbt", type=PATH, metavar="PATH", help="Convert this dbt project.")
def init(folder: Path, dbt: Path | None) -> None:
    """Start a project in FOLDER, with invented data to try it on, or from a dbt project."""
    enter = "" if folder == Path() else f"cd {shlex.quote(str(folder))} && "
    if dbt:
        from deidsql.from_dbt.convert import NOTES, convert_project

        click.echo(convert_project(dbt, folder, date.today(), to_stderr))
        click.echo(f"Wrote the project, and that list as {NOTES}. Check each column's class. Next:")
        click.echo(f"    {enter}deidsql compile")
    else:
        from deidsql.project.scaffold import write_starter

        write_starter(folder)
        click.echo(f"Wrote a starter project. Next:\n    {enter}deidsql run")


@cli.command("compile", cls=OnModels)
def compile_(chosen: Chosen) -> None:
    """Check all models for leaks, with no Spark, data or key, and write their SQL to target/."""
    from deidsql.compiler.manifest import write_target
    from deidsql.project.schema import write_schemas
    from deidsql.reading.options import check_source

    # First, as an editor needs them most when the YAML is wrong.
    if chosen.exists():
        with suppress(OSError):  # `write_target` says so, after the checks
            write_schemas(chosen.folder())
    plan, names = chosen.models(may_be_empty=True)
    each(check_source, plan.project.sources.values())
    write_target(plan)
    for model in (plan.models[name] for name in names):
        for waiver in model.waivers:
            click.echo(f"{waiver.place}: waiver: {waiver.macro} on `{waiver.column}`: {waiver.reason}")
    click.echo(f"No leak in {count(len(names), 'model')}. The SQL is in target/compiled/.")


@cli.command(cls=OnModels)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with each model's columns.")
def ls(chosen: Chosen, as_json: bool) -> None:
    """List the models, in the order that they are built."""
    plan, names = chosen.models(may_be_empty=True)
    listed = [
        {
            "name": model.name,
            "path": model.model.path,
            "materialized": model.config.materialized,
            "tags": model.config.tags,
            "depends_on": [*model.direct_sources, *model.refs],
            "columns": [{"name": one.name, "class": one.class_, "macro": one.macro} for one in model.columns],
        }
        for model in (plan.models[name] for name in names)
    ]
    click.echo(json.dumps(listed, indent=2) if as_json else "\n".join(names))


@cli.command(cls=OnProject)
def debug(chosen: Chosen) -> None:
    """Check the project, Java, Spark, the key and each source, and change nothing."""
    from importlib.metadata import version

    plan = chosen.plan()

    from deidsql.develop.diagnose import diagnose

    click.echo(", ".join(f"{name} {version(name)}" for name in ("deidsql", "sqlglot")))
    with working_on(plan) as workspace:
        faults = diagnose(plan, workspace.store, workspace.keyring, workspace.listener.note)
    if faults:
        raise StartError(f"not ready: {', '.join(faults)}")


@cli.command(cls=OnProject)
@click.option("--to", "folder", type=click.Path(path_type=Path, file_okay=False), help="Instead of the user's cache.")
def pipelines(chosen: Chosen, folder: Path | None) -> None:
    """Download the spaCy pipeline of each language that `scrub` may meet, and print its licence.

    For a cluster or an offline machine: copy the folder there, and set DEIDSQL_PIPELINES to it.
    """
    from deidsql.pipelines import FOLDER_VARIABLE, gather, licence
    from deidsql.text import pipeline

    if folder:
        os.environ[FOLDER_VARIABLE] = str(folder.resolve())
    for language, model in pipeline.models(chosen.project().settings.text).items():
        found = gather(model, to_stderr)
        click.echo(f"{language}  {found}  ({licence(model)})")
