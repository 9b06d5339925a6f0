"""What belongs to the command line as a whole: its help, its errors and exit status, and the shell's completion."""

import traceback
from pathlib import Path
from typing import Any

import click
from click.shell_completion import get_completion_class

from deidsql.errors import DeidsqlError

INTERRUPTED = 130


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except KeyboardInterrupt:
            message, code = "interrupted; each table is whole, old or new", INTERRUPTED
        except DeidsqlError as error:
            message, code = str(error), error.exit_code
        except OSError as error:
            message, code = f"{error.filename or 'a file'}: {error.strerror}", 1
        except Exception as error:
            # No traceback and no message, for either may quote a value.
            frame = traceback.extract_tb(error.__traceback__)[-1]
            where = f"{Path(frame.filename).name}:{frame.lineno}"
            message, code = f"deidsql has a bug: {type(error).__name__} at {where}", 1
        click.echo(f"{click.style('error:', fg='red', bold=True)} {message}", err=True)
        raise click.exceptions.Exit(code)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="deidsql")
def cli() -> None:
    """Turn SQL models into tested, de-identified Delta tables.

    Exit status: 0, all is well; 1, a leak, a failed test or a failed model; 2, could not start.
    """


@cli.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that completes commands, options and models.

    \b
    In ~/.bashrc or ~/.zshrc:  eval "$(deidsql completion bash)"
    In fish's config.fish:     deidsql completion fish | source
    """
    script, root = get_completion_class(shell), click.get_current_context().find_root()
    if script:
        click.echo(script(root.command, {}, "deidsql", "_DEIDSQL_COMPLETE").source())
