"""`run`, `build`, `test` and `source freshness`."""

import os
from fnmatch import fnmatchcase
from typing import Any

import click

from deidsql.cli.group import cli
from deidsql.cli.options import Chosen, OnModels, Selecting, accept_loss_option, working_on
from deidsql.errors import StartError, did_you_mean

_OLD_ROWS = {"full_refresh", "keep_old_rows"}


@cli.command(cls=OnModels)
@click.option("--full-refresh", is_flag=True, help="Rebuild incremental and streaming models from the start.")
@click.option("--keep-old-rows", is_flag=True, help="Apply an incremental model's changed rules from now on.")
@accept_loss_option
@click.option("--follow", is_flag=True, help="Go on taking what arrives for streaming models, until stopped.")
@click.option("--retry", is_flag=True, help="Only the models that the last run left unpublished.")
def run(chosen: Chosen, **given: bool) -> None:
    """Build the models, and publish each after its tests pass."""
    from deidsql.compiler.manifest import write_target
    from deidsql.runtime.retry import Attempt, last_attempt

    plan, names = chosen.models(may_be_empty=True)
    flags = {name for name, is_set in given.items() if is_set}
    root, settings, variables = plan.project.root, plan.project.settings, sorted(chosen.variables())
    if "retry" in flags:
        last = last_attempt(root, settings.target, variables)
        names = [name for name in names if name in last.models]
        # Either way of treating old rows, if it is given now, replaces that of the last run.
        flags |= set(last.flags) - (_OLD_ROWS if flags & _OLD_ROWS else set())
    if flags >= _OLD_ROWS:
        raise click.UsageError("--full-refresh keeps no old rows: give it or --keep-old-rows")
    write_target(plan)
    full_run = not (chosen.select or chosen.exclude or "retry" in flags)

    from deidsql.cli.terminal import conclude
    from deidsql.develop.unit_tests import before_a_run
    from deidsql.project.settings import CATALOG
    from deidsql.runtime.builder import Options
    from deidsql.runtime.run import run_models, write_results

    records = []
    attempt = Attempt(names, settings.target, variables, sorted(flags & {*_OLD_ROWS, "unit_tests"}))
    attempt.save(root)
    if names or full_run:
        with working_on(plan) as workspace:
            if "unit_tests" in flags:
                records = before_a_run(plan, workspace.store, workspace.listener, names)
            stopped = {record.model for record in records if not record.ok}
            options = Options("run", "full_refresh" in flags, "keep_old_rows" in flags, "accept_loss" in flags)
            names = [name for name in names if name not in stopped]
            records += run_models(workspace, names, options, "follow" in flags, full_run and not stopped)
    attempt.after(plan, records).save(root)
    write_results(plan, records)
    where = settings.warehouse.removeprefix(os.getcwd() + os.sep)
    where = where.removeprefix(CATALOG) if settings.governed else f"{where}/"
    built = any(record.ok and record.action == "run" for record in records)
    conclude(records, f" The tables are in {where}." if built else "")


@cli.command(cls=OnModels, params=run.params)
def build(**options: Any) -> None:
    """Run the unit tests, then the models. A model that fails one is left out, with those that read it."""
    click.get_current_context().invoke(run, **options, unit_tests=True)


@cli.command(cls=OnModels)
@click.option("--unit", is_flag=True, help="Run the unit tests instead: they need no data, key or warehouse.")
def test(chosen: Chosen, unit: bool) -> None:
    """Test the published tables."""
    plan, names = chosen.models(may_be_empty=True)

    from deidsql.cli.terminal import Terminal, conclude
    from deidsql.develop.unit_tests import run_unit_tests
    from deidsql.runtime.published import check_published
    from deidsql.runtime.run import write_results

    if unit:
        with Terminal(plan) as terminal:
            records = run_unit_tests(plan, names, terminal)
    else:
        with working_on(plan) as workspace:
            records = check_published(workspace, names)
    write_results(plan, records)
    conclude(records)


@cli.group()
def source() -> None:
    """Look at the sources."""


@source.command(cls=Selecting)
@click.option("-s", "--select", multiple=True, metavar="SOURCES", help="Such as landing or source:landing.orders.")
def freshness(chosen: Chosen, select: tuple[str, ...]) -> None:
    """Say which sources are older than their `freshness` allows."""
    plan = chosen.plan()
    watched = {name: table for name, table in plan.project.sources.items() if table.freshness}
    if not watched:
        raise StartError("no source has a `freshness`", "add: freshness: {error_after: {count: 2, period: day}}")
    wanted: set[str] = set()
    for word in [word.removeprefix("source:") for word in " ".join(select).split()] or ["*"]:
        if not (found := {name for name in watched if fnmatchcase(name, word) or watched[name].source == word}):
            raise StartError(f"`{word}` selects no source that has a `freshness`", did_you_mean(word, watched))
        wanted |= found

    from deidsql.cli.terminal import conclude
    from deidsql.runtime.freshness import check_freshness
    from deidsql.runtime.run import write_results

    tables = [table for name, table in watched.items() if name in wanted]
    with working_on(plan) as workspace, workspace.inputs() as inputs:
        records = check_freshness(inputs, workspace.store, workspace.listener, tables)
    write_results(plan, records)
    conclude(records)
