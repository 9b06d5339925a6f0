"""`keys`."""

import base64

import click

from deidsql.cli.group import cli
from deidsql.cli.options import Chosen, OnProject, accept_loss_option, working_on


@cli.group()
def keys() -> None:
    """Make, name, share and change keys."""


@keys.command()
def new() -> None:
    """Print a new random key, for a secret manager or DEIDSQL_KEY."""
    from deidsql.keys.key import new_key

    click.echo(new_key())


@keys.command(cls=OnProject)
@click.argument("uri")
@click.option("--from", "taken_from", metavar="SPEC", help="Wrap the key that is there, and not a new one.")
def wrap(chosen: Chosen, uri: str, taken_from: str | None) -> None:
    """Have a hardware module wrap a new key, into the `wrapped-file` of a pkcs11: URI."""
    from deidsql.keys.sources import wrap_key

    key = wrap_key(uri, chosen.project().root, taken_from)
    click.echo(f"Wrapped the key {key.id}. Give the URI as `key`, and back up its file and the module's key.")


@keys.command("id", cls=OnProject)
def id_(chosen: Chosen) -> None:
    """Print the key's id, which is safe to show."""
    from deidsql.keys.sources import project_key, required

    click.echo(required(project_key(chosen.project())).id)


@keys.command(cls=OnProject)
@click.argument("purpose", type=click.Choice(["pseudonymize", "integer", "encrypt", "encrypt_format"]))
def export(chosen: Chosen, purpose: str) -> None:
    """Print the base64 subkey for one PURPOSE under the project's scope.

    A partner who has it can do that one thing, as docs/formats.md describes, and nothing else.
    """
    from deidsql.keys.sources import project_key, required

    project = chosen.project()
    subkey = required(project_key(project)).subkey(purpose, project.settings.scope)
    click.echo(base64.b64encode(subkey).decode())


@keys.command(cls=OnProject)
@click.option("--crosswalk", is_flag=True, help="Also write old and new pseudonyms side by side, under `private`.")
@accept_loss_option
def rotate(chosen: Chosen, crosswalk: bool, accept_loss: bool) -> None:
    """Bring everything from the `previous_keys` under the current key."""
    plan = chosen.plan()

    from deidsql.cli.terminal import conclude
    from deidsql.lifecycle.rotate import rotate as rotate_keys

    with working_on(plan) as workspace:
        records = rotate_keys(workspace, crosswalk, accept_loss)
    conclude(records)
