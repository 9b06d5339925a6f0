"""The `deidsql` command. Commands import what is heavy only when they run, so that `--help` is instant."""

import atexit
import gc
import signal

# Each of these modules adds its commands to `cli`.
from deidsql.cli import building, develop, keys, lifecycle, project, release, review, scan  # noqa: F401
from deidsql.cli.group import cli


def main() -> None:
    # A scheduler's SIGTERM gets the same tidy end as Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Imports and pipelines make a million objects that live to the end. Going through them cost half a second.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    cli()
