"""`deidsql report`."""

from pathlib import Path

import click

from deidsql.cli.options import Chosen, Selecting, Selection, project_options, selection_options, working_on


@click.command(cls=Selecting)
@project_options
@selection_options
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="By default, target/report.html.")
@click.option(
    "--sample",
    type=click.IntRange(0, 1_000_000),
    default=20_000,
    show_default=True,
    metavar="ROWS",
    help="Rows of each table to measure utility on; with 0, no source is read.",
)
def report(chosen: Chosen, selection: Selection, output: Path | None, sample: int) -> None:
    """Write one HTML file of lineage, tests, risk and utility. It holds no value."""
    plan = chosen.plan()
    names = selection.of(plan)
    output = output or plan.project.root / "target" / "report.html"
    output.parent.mkdir(parents=True, exist_ok=True)

    from deidsql.report.gather import gather
    from deidsql.report.render import render

    with working_on(plan) as workspace:
        gathered = gather(workspace, names, sample)
    output.write_text(render(gathered), encoding="utf-8", newline="")
    click.echo(f"Wrote {output}")
