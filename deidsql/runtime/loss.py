"""Remember which tables hold rows whose landing files are gone, so that no rebuild drops them unasked."""

import json
from collections.abc import Iterable

from deidsql.errors import DeidsqlError
from deidsql.runtime.locations import Location
from deidsql.runtime.workspace import Workspace


def _mark(workspace: Workspace, model: str) -> Location:
    return workspace.mark("purged") / model


def note_purge(workspace: Workspace, models: Iterable[str], source: str) -> None:
    for model in models:
        sources = json.loads(_mark(workspace, model).read() or "[]")
        _mark(workspace, model).write(json.dumps(sorted({*sources, source})))


def refuse_loss(workspace: Workspace, model: str) -> None:
    if sources := _mark(workspace, model).read():
        raise DeidsqlError(
            f"a rebuild would lose the rows whose files were purged from {', '.join(json.loads(sources))}",
            "to go on without them, add --accept-loss",
        )


def clear_loss(workspace: Workspace, model: str) -> None:
    _mark(workspace, model).delete()
