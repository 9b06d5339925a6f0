"""`deidsql scan`."""

import json
from importlib import import_module

import click

from deidsql.cli.group import cli
from deidsql.cli.options import Chosen, OnProject, to_stderr

# Each is a module of deidsql.scan whose `propose` turns findings into a `Proposal`.
_PURPOSES = ("development", "research")


@cli.command(cls=OnProject)
@click.argument("what", metavar="[PATH|URL|SOURCE]", required=False)
@click.option("--write", is_flag=True, help="Draft a source and a model for each new table.")
@click.option("--for", "purpose", type=click.Choice(_PURPOSES), help="What the draft is for.")
@click.option("--rows", type=click.IntRange(1), default=50_000, show_default=True, help="Rows to sample of each table.")
@click.option("--option", "pairs", multiple=True, metavar="NAME=VALUE", help="A source option.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def scan(
    chosen: Chosen, what: str | None, write: bool, purpose: str | None, rows: int, pairs: tuple[str, ...], as_json: bool
) -> None:
    """Say what each column holds, without showing a value. With no argument, check every declared source."""
    from deidsql.databases.address import is_database_url
    from deidsql.project.records import Project, Settings
    from deidsql.scan import summary
    from deidsql.scan.database.draft import draft_database
    from deidsql.scan.database.findings import scan_database
    from deidsql.scan.draft import with_usual_macros, write_drafts
    from deidsql.scan.scan import scan_tables
    from deidsql.scan.tables import endings_passed_over, find_tables

    if any("=" not in pair for pair in pairs):
        raise click.BadParameter("write NAME=VALUE, as in encoding=cp1252", param_hint="'--option'")
    if purpose and not write:
        raise click.UsageError("--for says what a draft is for, so it goes with --write")
    propose = import_module(f"deidsql.scan.{purpose}").propose if purpose else with_usual_macros
    # A scan may come before there is a project.
    root = chosen.folder()
    project = chosen.project() if chosen.exists() else Project(root, Settings(root.name or "project"), {}, {})
    safe_harbor = project.settings.standard == "safe_harbor"
    if what and is_database_url(what):
        if pairs:
            raise click.UsageError("--option is for files; a database says itself how it is read")
        scanned, draft = scan_database(project, what, rows, to_stderr), draft_database
    else:
        options = dict(pair.split("=", 1) for pair in pairs)
        scanned, draft = scan_tables(project, find_tables(project, what, options), rows, to_stderr), write_drafts
    findings = []
    for finding in scanned:
        findings.append(finding)
        if finding.error:
            needs_option = "`options" in str(finding.error) and not finding.is_declared
            hint = "\n    to a scan, give an option as `--option NAME=VALUE`" * needs_option
            to_stderr(f"{finding.table.id}: {finding.error}{hint}\n")
        elif not as_json:
            click.echo("\n".join(summary.as_lines(finding, safe_harbor, purpose != "development")) + "\n")
    if endings := endings_passed_over(what):
        to_stderr(
            f"Files that end in {', '.join(endings)} were not scanned: save tables as CSV, .xlsx, JSON or Parquet."
        )
    drafts = draft(project, propose(project, findings)) if write else None
    changed = [*drafts.written, *drafts.edited] if drafts else []
    if as_json:
        tables = [summary.as_json(finding, safe_harbor) for finding in findings]
        click.echo(json.dumps({"tables": tables, "written": changed}, indent=2))
    if drafts:
        lines = [f"wrote {path}" for path in drafts.written] + [f"added to {path}" for path in drafts.edited]
        last = "Check the classes, then run `deidsql compile`." if changed else "Nothing was drafted."
        click.echo("\n".join([*lines, *drafts.notes, last]), err=as_json)
    if any(finding.error or any(column.contradiction for column in finding.columns) for finding in findings):
        raise click.exceptions.Exit(1)
