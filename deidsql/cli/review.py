"""`show`, `audit` and `report`: the commands that only look."""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import click

from deidsql.cli.group import cli
from deidsql.cli.options import Chosen, OnModels, working_on
from deidsql.errors import StartError

# The columns of `audit`, each with the field that it shows.
_VERSIONS = {"version": "table_version", "rules": "rule_version"}
_HISTORY = dict(
    run="run_id", user="user", action="action", model="model", status="status", **_VERSIONS, reason="reason"
)
_TABLES = dict(model="model", state="state", **_VERSIONS, run="run_id", user="user", rows="rows_total", k="k")


@cli.command(cls=OnModels)
@click.option("--limit", type=click.IntRange(1, 10_000), default=10, show_default=True, help="Rows to show.")
@click.option("--reveal", is_flag=True, help="Show the rows that fail a test, and each raw text beside its finds.")
@click.option("--reason", help="Why raw values must be seen. It goes in the audit.")
@click.option("--to-pipe", is_flag=True, help="Let --reveal print where the output is no terminal.")
def show(chosen: Chosen, limit: int, reveal: bool, reason: str | None, to_pipe: bool) -> None:
    """Preview a model's protected rows, and publish nothing."""
    from deidsql.cli.tables import print_table

    if reveal != bool(reason and reason.strip()):
        raise click.UsageError("--reveal shows raw values, and goes with --reason, which is audited")
    # Some CI systems give a job a terminal, and log it all the same.
    is_logged = not sys.stdout.isatty() or os.environ.get("CI", "").lower() not in ("", "0", "false")
    if reveal and is_logged and not to_pipe:
        raise StartError(
            "--reveal would print raw values into a pipe, a file or a CI log", "run it in a terminal, or add --to-pipe"
        )
    plan, model = chosen.one_model()

    from deidsql.develop.preview import preview, previewing
    from deidsql.develop.reveal import reveal as reveal_rows

    with working_on(plan, quiet=True) as workspace, previewing(workspace, model) as inputs:
        store, keyring = workspace.store, workspace.keyring
        failing, texts = reveal_rows(inputs, store, keyring, model, limit, str(reason)) if reveal else ([], [])
        shown = [*failing, *texts] if reveal else [preview(inputs, store, model, limit)]
    if reveal and not failing:
        click.echo("No row fails a test.")
    for rows in shown:
        print_table(rows.title, rows.columns, rows.cells)


@cli.command(cls=OnModels)
@click.option("--history", is_flag=True, help="List every audited action instead, oldest first.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with all that is recorded.")
def audit(chosen: Chosen, history: bool, as_json: bool) -> None:
    """Say which run and rules made each table, and which tables need rebuilding."""
    plan, names = chosen.models()

    from deidsql.storage.audit import read
    from deidsql.storage.provenance.freshness import CURRENT, freshness_of_tables

    with working_on(plan, quiet=True) as workspace:
        records = read(workspace.store)
        standing = {} if history else freshness_of_tables(plan, workspace.store, workspace.keyring, records)
    tables = [table for name, table in standing.items() if name in names]
    if chosen.select or chosen.exclude:
        records = [record for record in records if record.model in names]
    if as_json:
        click.echo(json.dumps([asdict(one) for one in (records if history else tables)], indent=2))
    elif history:
        _print(_HISTORY, [asdict(record) for record in records])
    else:
        _print(_TABLES, [(asdict(table.made_by) if table.made_by else {}) | asdict(table) for table in tables])
        if behind := [table for table in tables if table.state != CURRENT]:
            click.echo("".join(f"{table.model}: {table.why}\n" for table in behind if table.why), nl=False)
            click.echo(f"To rebuild: deidsql run -s {' '.join(table.model for table in behind)}")


def _print(columns: Mapping[str, str], rows: Sequence[Mapping[str, object]]) -> None:
    from deidsql.cli.tables import print_table

    cells = [["" if row.get(name) is None else str(row[name]) for name in columns.values()] for row in rows]
    print_table("", list(columns), cells)


@cli.command(cls=OnModels)
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="By default, target/report.html.")
@click.option(
    "--sample",
    type=click.IntRange(0, 1_000_000),
    default=20_000,
    show_default=True,
    metavar="ROWS",
    help="Rows of each table to measure utility on; with 0, no source is read.",
)
def report(chosen: Chosen, output: Path | None, sample: int) -> None:
    """Write one HTML file of lineage, tests, risk and utility. It holds no value."""
    plan, names = chosen.models()
    output = output or plan.project.root / "target" / "report.html"
    output.parent.mkdir(parents=True, exist_ok=True)

    from deidsql.report.gather import gather
    from deidsql.report.render import render

    with working_on(plan) as workspace:
        gathered = gather(workspace, names, sample)
    output.write_text(render(gathered), encoding="utf-8", newline="")
    click.echo(f"Wrote {output}")
