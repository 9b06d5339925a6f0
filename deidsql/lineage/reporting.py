"""Tells an OpenLineage server of a run, if OPENLINEAGE_URL names one. Nothing here can fail the run."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from deidsql.compiler.plan import Plan
from deidsql.results import Record


def reporting(
    plan: Plan, place_of: Callable[[str], str], run_id: str, note: Callable[[str], None]
) -> AbstractContextManager[Callable[[Record], None]]:
    """Wraps a run, whose id in the audit is `run_id`. Any thread may call what it yields with a finished model."""
    try:
        if os.environ.get("OPENLINEAGE_URL"):
            from deidsql.lineage.events import events_of_run
            from deidsql.lineage.outbox import Outbox

            return events_of_run(plan, place_of, run_id, Outbox(note), note)
    except ImportError:
        note("No lineage is sent: OPENLINEAGE_URL needs: pip install 'deidsql[openlineage]'")
    except Exception as error:  # its message may quote the URL
        what = "OPENLINEAGE_URL, with its https://, and the client's settings"
        note(f"No lineage is sent: check {what} ({type(error).__name__})")
    return nullcontext(lambda _: None)
