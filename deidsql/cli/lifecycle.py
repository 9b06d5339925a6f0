"""`erase` and `purge`: each shows what it would delete, and deletes only with --yes."""

import click

from deidsql.cli.group import cli
from deidsql.cli.options import Chosen, OnProject, accept_loss_option, working_on
from deidsql.errors import DeidsqlError, StartError
from deidsql.results import count

_yes = click.option("--yes", is_flag=True, help="Do it. Without this, nothing is changed.")
_UNCHANGED = "Nothing was changed. To do it, add --yes."


@cli.command(cls=OnProject)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, allow_dash=True))
@click.option(
    "--subject", multiple=True, metavar="SOURCE.TABLE.COLUMN", help="Whose values these are. May be repeated."
)
@accept_loss_option
@_yes
def erase(chosen: Chosen, file: str, subject: tuple[str, ...], accept_loss: bool, yes: bool) -> None:
    """Forget the people in FILE (one a line, or - for standard input), now and in every later run."""
    from deidsql.lifecycle.erase import erase as erase_subjects
    from deidsql.lifecycle.subject_list import read_subjects

    plan = chosen.plan()
    try:
        with click.open_file(file, encoding="utf-8-sig") as lines:
            subjects = read_subjects(lines, file, plan.project, subject)
    except UnicodeDecodeError:
        raise StartError(f"{file} is not UTF-8", "save it as UTF-8") from None
    with working_on(plan) as workspace:
        result = erase_subjects(workspace, subjects, subject, yes, accept_loss)

    removed, rebuilt = ("removed", "rebuilt") if yes else ("to remove", "to rebuild")
    click.echo(f"{count(len(subjects), 'subject')} of {', '.join(result.sources)}")
    if result.other_sources:
        click.echo(f"Left alone, as being about other people: {', '.join(result.other_sources)} (see --subject)")
    for name, rows in (result.rows | result.private).items():
        mentions = f", and their mention in {count(n, 'row')}" if (n := result.mentions.get(name)) else ""
        if rows or name in result.rows:
            click.echo(f"  {name}: {count(rows, 'row')} {removed}{mentions}")
    for name in result.rebuilt:
        click.echo(f"  {name}: {rebuilt} without them")
    for name, why in result.withdrawn.items():
        click.echo(f"  {name}: {'withdrawn' if yes else 'to withdraw'}, since {why}")
    for name in result.deleted:
        click.echo(f"  {name}: {'deleted' if yes else 'to delete'}, as it cannot be searched for them")
    for line in result.out_of_reach if yes else [_UNCHANGED]:
        click.echo(line)
    if result.unreached:
        raise DeidsqlError("they may still be in these", *(f"{k}: {why}" for k, why in result.unreached.items()))


@cli.command(cls=OnProject)
@click.option("--accept-loss", is_flag=True, help="Delete a withdrawn table although it is the only copy of some rows.")
@_yes
def purge(chosen: Chosen, accept_loss: bool, yes: bool) -> None:
    """Delete what is older than its source's `retention_days`, and tables that were withdrawn a week ago."""
    from deidsql.lifecycle.purge import has_work
    from deidsql.lifecycle.purge import purge as purge_old

    plan = chosen.plan()
    with working_on(plan) as workspace:
        if not has_work(plan.project, workspace.store):
            click.echo("Nothing to purge: no source has `retention_days`, and no table is withdrawn.")
            return
        result = purge_old(workspace, yes, accept_loss)
    click.echo(f"{'Deleted' if yes else 'To delete'}: {count(len(result.files), 'landing file')}")
    lines = [*result.files, f"{count(result.quarantined, 'quarantined row')}"]
    lines += [
        f"{count(files, 'data file')} of old versions of {name}" for name, files in result.old_files.items() if files
    ]
    lines += [f"the withdrawn table {path}" for path in result.withdrawn]
    click.echo("\n".join([*(f"  {line}" for line in lines), *result.kept, *([] if yes else [_UNCHANGED])]))
    if result.only_copies:
        raise DeidsqlError("these withdrawn tables stay", *result.only_copies, "to delete them, add --accept-loss")
