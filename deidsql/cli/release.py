"""`export`, `load` and `decrypt`: data leaves the warehouse, and the audit says so."""

import dataclasses
import os
from pathlib import Path

import click

from deidsql.cli.group import cli
from deidsql.cli.options import PATH, Chosen, OnModels, OnProject, working_on
from deidsql.errors import StartError
from deidsql.results import count

_overwrite = click.option("--overwrite", is_flag=True, help="Replace a file that exists.")


@cli.command(cls=OnModels)
@click.option("--format", "format_", type=click.Choice(["parquet", "csv"], False), help="By default, parquet.")
@click.option("-o", "--output", type=PATH, help="A .parquet or .csv file, or a folder; by default exports/.")
@_overwrite
def export(chosen: Chosen, format_: str | None, output: Path | None, overwrite: bool) -> None:
    """Write published tables as Parquet or CSV, a file each."""
    from deidsql.deliver.export import export as export_table
    from deidsql.deliver.export import files_for

    plan, names = chosen.models()
    files = files_for(plan, names, output or plan.project.root / "exports", format_, overwrite)
    with working_on(plan) as workspace, workspace.inputs() as inputs:
        for name, path in files.items():
            rows = export_table(inputs, workspace.store, name, path)
            workspace.listener.note(f"Wrote {count(rows, 'row')} of {name} to {path}")


@cli.command(cls=OnProject)
@click.argument("url")
@click.option("--create", is_flag=True, help="First copy the source's schema, and make the database if there is none.")
@click.option("--replace", is_flag=True, help="Discard the rows of a database that load filled before.")
@click.option("--source", metavar="NAME", help="Whose tables to fill, if several sources are databases.")
def load(chosen: Chosen, url: str, create: bool, replace: bool, source: str | None) -> None:
    """Fill a PostgreSQL, MariaDB or MySQL database with the published tables: all of them, or none.

    URL is such as postgresql://dev@localhost/shop_dev. Its password comes from DEIDSQL_LOAD_PASSWORD, or from where
    the database's own client looks.
    """
    from deidsql.databases.address import parse
    from deidsql.deliver.load import load as load_tables

    target = parse(url, password=os.environ.get("DEIDSQL_LOAD_PASSWORD"))
    with working_on(chosen.plan()) as workspace:
        rows = load_tables(workspace, target, source, create, replace)
    click.echo(f"Loaded {count(sum(rows), 'row')} of {count(len(rows), 'table')} into {target}")


@cli.command(cls=OnProject)
@click.argument("values", nargs=-1)
@click.option("-s", "--select", "model", metavar="MODEL", help="The model whose column it is.")
@click.option("--column", help="The column to turn back, or that VALUES are from.")
@click.option("-o", "--output", type=PATH, help="The .csv or .parquet file for a whole column.")
@click.option("--key", metavar="SPEC", help="The secret of encrypt(key=...), or an earlier key for encrypt_format.")
@click.option("--reason", help="Why. It goes in the audit.")
@_overwrite
def decrypt(
    chosen: Chosen,
    values: tuple[str, ...],
    model: str | None,
    column: str | None,
    output: Path | None,
    key: str | None,
    reason: str | None,
    overwrite: bool,
) -> None:
    """Turn encrypt, encrypt_format or tokenize back: for VALUES (- reads them a line each), or for a whole column.

    A text from scrub(replacement='encrypt') is restored too. Each use is audited.
    """
    if bool(model) != bool(column) or bool(values) == bool(output) or not (values or model):
        raise click.UsageError("give VALUES, or -s MODEL --column COLUMN --output FILE")
    if values == ("-",):
        values = tuple(click.open_file("-", encoding="utf-8-sig").read().splitlines())

    from deidsql.cli.tables import printable
    from deidsql.deliver.decrypt import decrypt_column, decrypt_values
    from deidsql.deliver.files import check_free

    plan, owner = dataclasses.replace(chosen, select=(model,)).one_model() if model else (chosen.plan(), None)
    if owner and not owner.stored:
        raise StartError(f"`{owner.name}` is ephemeral, so it has no table")
    origin = (owner.name, column) if owner and column else None
    if output:
        check_free(output, overwrite)
    with working_on(plan, quiet=True) as workspace:
        store, keyring = workspace.store, workspace.keyring
        if origin and output:
            rows = decrypt_column(plan, store, keyring, origin, output, key, reason)
            lines = [f"Wrote {count(rows, 'row')} to {output}. It holds raw values."]
        else:
            lines = decrypt_values(plan, store, keyring, [value.strip() for value in values], origin, key, reason)
    click.echo("\n".join(map(printable, lines)))
