"""How far an incremental or streaming model has come. It is kept under `private`, and changes with the table."""

import json
import uuid
from dataclasses import dataclass, field
from typing import Any

from deidsql.runtime.locations import Location
from deidsql.runtime.workspace import Workspace

_FILE = "state.json"


@dataclass(frozen=True)
class State:
    # New at each full build. The table's properties hold it too, so a state cannot pass for another table's.
    generation: str = field(default_factory=lambda: uuid.uuid4().hex)
    merged_by: list[Any] = field(default_factory=list)  # the feed, unique_key and watermark that the rest is about
    mark: str | None = None  # the highest watermark, encrypted
    files: dict[str, list[Any]] = field(default_factory=dict)  # relative path -> size, time, checksum
    batch: int = -1  # the last micro-batch that was committed
    recent: tuple[float, float] = (0, 0)  # bad rows and all rows, of the latest ones


def state_folder(workspace: Workspace, model: str) -> Location:
    return workspace.private / "state" / model


def load_state(workspace: Workspace, model: str) -> State | None:
    text = (state_folder(workspace, model) / _FILE).read()
    return State(**json.loads(text)) if text else None


def save_state(workspace: Workspace, model: str, fields: dict[str, Any] | None) -> None:
    folder = state_folder(workspace, model)
    if fields is None:
        return folder.delete()
    (folder / _FILE).write(json.dumps(fields))
    for child, is_folder in folder.entries():
        if is_folder and child.name != fields["generation"]:
            child.delete()
    return None
