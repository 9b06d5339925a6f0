"""Refuse a rebuild that would drop rows because what they were made from is gone."""

import json
from collections.abc import Iterable

from deidsql.compiler.plan import CompiledModel
from deidsql.errors import DeidsqlError
from deidsql.runtime.increments.ledger import FILE_FORMATS, ledger_name
from deidsql.runtime.increments.state import load_state
from deidsql.runtime.locations import Location
from deidsql.runtime.results import count
from deidsql.runtime.sources.read import list_files
from deidsql.runtime.workspace import Workspace


def _mark(workspace: Workspace, model: str) -> Location:
    return workspace.mark("purged") / model


def note_purge(workspace: Workspace, models: Iterable[str], source: str) -> None:
    for model in models:
        sources = json.loads(_mark(workspace, model).read() or "[]")
        _mark(workspace, model).write(json.dumps(sorted({*sources, source})))


def refuse_loss(workspace: Workspace, model: CompiledModel) -> None:
    if lost := _would_be_lost(workspace, model):
        raise DeidsqlError(f"rebuilding `{model.name}` would lose {lost}", "to go on without them, add --accept-loss")


def clear_loss(workspace: Workspace, model: str) -> None:
    _mark(workspace, model).delete()


def _would_be_lost(workspace: Workspace, model: CompiledModel) -> str | None:
    if sources := _mark(workspace, model.name).read():
        return f"the rows whose files were purged from {', '.join(json.loads(sources))}"
    table = workspace.project.sources.get(str(model.feed))
    state = load_state(workspace, model.name) if table else None
    if table is None or state is None or not workspace.table(model.name).exists():
        return None
    if table.format == "kafka" and state.batch >= 0:
        return "any messages that Kafka no longer holds"
    if table.format in FILE_FORMATS:
        gone = state.files.keys() - {ledger_name(table, file) for file in list_files(workspace.spark, table)}
        return f"the rows of {count(len(gone), 'file')} no longer in {table.id}, such as {min(gone)}" if gone else None
    return None
