"""`keys`."""

import base64
from typing import TYPE_CHECKING

import click

from deidsql.cli.options import Chosen, project_options, working_on
from deidsql.errors import StartError

if TYPE_CHECKING:
    from deidsql.keys.key import Key
    from deidsql.project.records import Project


def _key_of(project: "Project") -> "Key":
    from deidsql.keys.sources import default_key, load_key

    spec = project.settings.key
    if key := load_key(spec, project.root) if spec else default_key(project.root):
        return key
    raise StartError("there is no key", "set DEIDSQL_KEY, or `key:` in project.yml")


@click.group()
def keys() -> None:
    """Make, name, share and change keys."""


@keys.command()
def new() -> None:
    """Print a new random key, for a secret manager or DEIDSQL_KEY."""
    from deidsql.keys.key import new_key

    click.echo(new_key())


@keys.command("id")
@project_options
def id_(chosen: Chosen) -> None:
    """Print the key's id, which is safe to show."""
    project = chosen.project()
    click.echo(_key_of(project).id)


@keys.command()
@project_options
@click.argument("purpose", type=click.Choice(["pseudonymize", "integer", "encrypt", "encrypt_format"]))
def export(chosen: Chosen, purpose: str) -> None:
    """Print the base64 subkey for one PURPOSE under the project's scope.

    A partner who has it can do that one thing, as docs/formats.md describes, and nothing else.
    """
    project = chosen.project()
    subkey = _key_of(project).subkey(purpose, project.settings.scope)
    click.echo(base64.b64encode(subkey).decode())


@keys.command()
@project_options
@click.option("--crosswalk", is_flag=True, help="Also write old and new pseudonyms side by side, under `private`.")
@click.option("--accept-loss", is_flag=True, help="Go on although some source files were purged.")
def rotate(chosen: Chosen, crosswalk: bool, accept_loss: bool) -> None:
    """Bring everything from the `previous_keys` under the current key."""
    plan = chosen.plan()

    from deidsql.cli.terminal import conclude
    from deidsql.lifecycle.rotate import rotate as rotate_keys

    with working_on(plan) as workspace:
        records = rotate_keys(workspace, crosswalk, accept_loss)
    conclude(records)
