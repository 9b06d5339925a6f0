"""Tells an OpenLineage server of a run, if OPENLINEAGE_URL names one. Nothing here can fail the run."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from deidsql.compiler.plan import Plan
from deidsql.results import Record

if TYPE_CHECKING:
    from deidsql.lineage.outbox import Outbox

Note = Callable[[str], None]


@contextmanager
def reporting(
    plan: Plan, place_of: Callable[[str], str], run_id: str, note: Note
) -> Iterator[Callable[[Record], None]]:
    """Wraps a run, whose id in the audit is `run_id`. Any thread may call what it yields with a finished model."""
    if not (outbox := _open_outbox(note) if os.environ.get("OPENLINEAGE_URL") else None):
        yield lambda _: None
        return
    from openlineage.client.event_v2 import RunState

    from deidsql.lineage.events import JobRun, model_events, parent_from_environment

    namespace = os.environ.get("OPENLINEAGE_NAMESPACE") or "deidsql"
    run, state = JobRun(namespace, plan.project.settings.name, parent=parent_from_environment(note)), RunState.COMPLETE

    def finished(record: Record) -> None:
        nonlocal state
        if not record.ok:
            state = RunState.FAIL
        try:
            if record.model:
                outbox.put(model_events(plan, place_of, run, record))
        except Exception as error:
            note(f"No lineage is sent for {record.model} ({type(error).__name__})")

    outbox.put([run.event(RunState.START, {"run_id": run_id})])
    try:
        yield finished
    except BaseException as error:
        state = RunState.FAIL if isinstance(error, Exception) else RunState.ABORT
        raise
    finally:
        failure = "the run failed; its output says why" if state is RunState.FAIL else None
        outbox.put([run.event(state, {"run_id": run_id}, failure)])
        outbox.close()


def _open_outbox(note: Note) -> "Outbox | None":
    try:
        from openlineage.client.client import OpenLineageClient

        from deidsql.lineage.outbox import Outbox

        return Outbox(OpenLineageClient(), note)
    except ImportError:
        problem = "OPENLINEAGE_URL needs: pip install 'deidsql[openlineage]'"
    except Exception as error:  # its message may quote the URL
        problem = f"check OPENLINEAGE_URL, with its https://, and the client's settings ({type(error).__name__})"
    note(f"No lineage is sent: {problem}")
    return None
