"""OpenLineage's events for a run, and for each of its models."""

import os
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from openlineage.client.event_v2 import Job, OutputDataset, Run, RunEvent, RunState
from openlineage.client.generated import parent_run
from openlineage.client.generated.base import RunFacet
from openlineage.client.generated.error_message_run import ErrorMessageRunFacet
from openlineage.client.generated.job_type_job import JobTypeJobFacet
from openlineage.client.generated.tags_run import TagsRunFacet, TagsRunFacetFields

from deidsql.compiler.plan import Plan
from deidsql.lineage.datasets import PRODUCER, inputs_of, output_of, read_by
from deidsql.lineage.names import name_of_place, name_of_source
from deidsql.lineage.outbox import Outbox
from deidsql.results import SKIPPED, Record


@dataclass(frozen=True)
class JobRun:
    namespace: str
    job: str
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    parent: "JobRun | None" = None
    kind: str = "JOB"  # or MODEL

    @property
    def root(self) -> "JobRun":
        return self.parent.root if self.parent else self

    def event(self, state: RunState, facts: Mapping[str, object], error: str | None = None, **more: Any) -> RunEvent:
        """`more` goes to the event as it is: its datasets, or another time than now."""
        tags = [TagsRunFacetFields(f"deidsql_{key}", str(one), "INTEGRATION") for key, one in facts.items() if one]
        facets: dict[str, RunFacet] = {"tags": TagsRunFacet(tags, producer=PRODUCER)}
        if parent := self.parent:
            top = self.root
            root = parent_run.Root(parent_run.RootRun(top.id), parent_run.RootJob(top.namespace, top.job))
            above = parent_run.Run(parent.id), parent_run.Job(parent.namespace, parent.job)
            facets["parent"] = parent_run.ParentRunFacet(*above, root, producer=PRODUCER)
        if error:
            facets["errorMessage"] = ErrorMessageRunFacet(error, "SQL", producer=PRODUCER)
        kind = JobTypeJobFacet("BATCH", "DEIDSQL", self.kind, producer=PRODUCER)
        job, run = Job(self.namespace, self.job, {"jobType": kind}), Run(self.id, facets)
        more.setdefault("eventTime", datetime.now(UTC).isoformat())
        return RunEvent(eventType=state, run=run, job=job, producer=PRODUCER, **more)


@contextmanager
def events_of_run(
    plan: Plan, place_of: Callable[[str], str], run_id: str, outbox: Outbox, note: Callable[[str], None]
) -> Iterator[Callable[[Record], None]]:
    namespace = os.environ.get("OPENLINEAGE_NAMESPACE") or "deidsql"
    run, state = JobRun(namespace, plan.project.settings.name, parent=_orchestrator(note)), RunState.COMPLETE

    def finished(record: Record) -> None:
        nonlocal state
        state = state if record.ok else RunState.FAIL
        try:
            if record.model:
                outbox.put(_model_events(plan, place_of, run, record))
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


def _orchestrator(note: Callable[[str], None]) -> JobRun | None:
    """The orchestrator's task that started this run, from the variables that Airflow sets."""
    parent = None
    for name in filter(os.environ.get, ("OPENLINEAGE_ROOT_PARENT_ID", "OPENLINEAGE_PARENT_ID")):
        try:
            namespace, job, run_id = os.environ[name].strip().rsplit("/", 2)
            parent = JobRun(namespace, job, str(uuid.UUID(run_id)), parent)
        except ValueError:
            note(f"OpenLineage: {name} is left out, as it is not of the form NAMESPACE/JOB/RUN_ID")
    return parent


def _model_events(plan: Plan, place_of: Callable[[str], str], parent: JobRun, record: Record) -> list[RunEvent]:
    """The start and the end of a model that has just finished. `place_of` says where a model's table is."""
    model, project = plan.models[str(record.model)], plan.project
    used = (*read_by(model), model.name)
    names = {one: name_of_source(project.sources[one], project.settings.name) for one in used if one not in plan.models}
    names |= {one: name_of_place(place_of(one)) for one in used if one in plan.models}
    run = JobRun(parent.namespace, f"{parent.job}.{model.name}", str(uuid.UUID(record.id)), parent, "MODEL")
    inputs, bare = inputs_of(plan, model, names), OutputDataset(*names[model.name])
    tags = {"run_id": record.run_id}
    start = run.event(RunState.START, tags, eventTime=record.started_at, inputs=inputs, outputs=[bare])

    state = RunState.COMPLETE if record.ok else RunState.ABORT if record.status == SKIPPED else RunState.FAIL
    # After a failure the table is still as its old rules made it, so nothing is said of its columns.
    output = output_of(plan, model, names, record) if record.ok else bare
    facts = tags | {"status": record.status, "rule_version": record.rule_version, "k": record.k}
    error = _failure(record) if state is RunState.FAIL else None
    return [start, run.event(state, facts, error, inputs=inputs, outputs=[output])]


def _failure(record: Record) -> str:
    """Not the error's own text, which may quote SQL or name a file."""
    tests = dict.fromkeys(one.test + (f" of `{one.column}`" if one.column else "") for one in record.failures)
    return f"failed tests: {', '.join(tests)}" if tests else "the model could not be built; the audit says why"
