"""`diff` and `dev`: the commands for a change in the making."""

from contextlib import suppress
from pathlib import Path

import click

from deidsql.cli.group import cli
from deidsql.cli.options import EXISTING_PATH, Chosen, OnModels, OnProject


@cli.command(cls=OnProject)
@click.argument("ref", required=False)
@click.option("--state", type=EXISTING_PATH, help="Compare with a manifest, not with git.")
@click.option("--format", "kind", type=click.Choice(["text", "markdown", "json"]), default="text", show_default=True)
def diff(chosen: Chosen, ref: str | None, state: Path | None, kind: str) -> None:
    """Say what has changed for privacy since the git REF, by default where this branch left the main one.

    Needs no Spark, data or key. Exits 1 if anything is weaker, or cannot be compared.
    """
    from deidsql.develop.diff.formats import FORMATS
    from deidsql.develop.diff.targets import diff_with_manifest, diff_with_ref

    if ref and state:
        raise click.UsageError("give a REF or --state, not both")
    root, variables = chosen.folder(), chosen.variables()
    if state:
        found = diff_with_manifest(root, state, chosen.target, variables)
    else:
        found = diff_with_ref(root, ref, chosen.target, variables)
    click.echo(FORMATS[kind](found))
    click.get_current_context().exit(found.fails)


@cli.command(cls=OnModels)
@click.option("--limit", type=click.IntRange(1, 10_000), default=10, show_default=True, help="Rows to show.")
def dev(chosen: Chosen, limit: int) -> None:
    """At each save, compile, and preview the changed or selected models with their tests. Ctrl-C ends it.

    It keeps one Spark session, and publishes nothing.
    """
    from deidsql.cli.screen import PrintingScreen
    from deidsql.develop.watch import watch

    if not chosen.exists():
        chosen.project()  # raises the usual error
    compile_ = chosen.models if chosen.select or chosen.exclude else lambda: (chosen.plan(), None)
    with suppress(KeyboardInterrupt):
        watch(chosen.folder(), compile_, limit, PrintingScreen())
