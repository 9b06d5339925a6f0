"""One pass over the chosen models: stage and test each, then publish it once all the tests that read it have passed.

A model reads its parents as they are staged, so a test over several models can hold all of them back.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import product

from deidsql.compiler.copies import joined_groups, links
from deidsql.compiler.plan import CompiledModel
from deidsql.compiler.release.circles import Circle
from deidsql.engine.columns import named
from deidsql.engine.engine import Scratch
from deidsql.engine.failures import explain
from deidsql.errors import DeidsqlError, Place
from deidsql.results import FAILED, NOT_CHECKED, PASSED, PUBLISHED, SKIPPED, UNCHANGED, Listener, Outcome, Record
from deidsql.runtime import loss
from deidsql.runtime.candidate import Candidate, build_table, publish
from deidsql.runtime.coarsened import holders, refuse_a_part
from deidsql.runtime.increments.feeds import build_increment
from deidsql.runtime.increments.increment import Arrived, Increment
from deidsql.runtime.increments.start import Start, find_start, from_scratch
from deidsql.runtime.increments.streams import drain, is_stream
from deidsql.runtime.inputs import Inputs
from deidsql.runtime.release import Release, adds_to_release
from deidsql.runtime.schedule import Schedule
from deidsql.runtime.shared_tests import SharedTest, shared_tests
from deidsql.runtime.totals import outdated_beside, refuse_new_total
from deidsql.sources.bad_rows import Admitted
from deidsql.sources.decimals import refuse_old_parents
from deidsql.storage.keyring import Keyring
from deidsql.storage.provenance import rules
from deidsql.storage.store import Store

_BY_KEYS, _BY_CHOICE = "foreign keys join it to", "it shares coarsened values with"
_BY_TOTALS = "its statistics must change together with those of"


@dataclass(frozen=True)
class Options:
    action: str = "run"
    full_refresh: bool = False
    keep_old_rows: bool = False
    accept_loss: bool = False
    forget: bool = False  # remove older versions, whatever has changed
    quiet: bool = False  # say nothing of a model with no new rows
    report: Callable[[Record], None] | None = None  # is told of each finished model, as the listener is


class _TestsFailed(Exception):
    """The record has the outcomes."""


class Builder:
    def __init__(
        self,
        inputs: Inputs,
        store: Store,
        keyring: Keyring,
        schedule: Schedule,
        listener: Listener,
        names: Sequence[str],
        options: Options,
    ) -> None:
        self.inputs, self.plan, self.schedule, self.options = inputs, inputs.plan, schedule, options
        self._store, self._keyring, self._listener = store, keyring, listener
        inputs.accept_loss, inputs.databases.stopping = options.accept_loss, schedule.stopping
        self.models = {name: self.plan.models[name] for name in names}
        self.records = {name: self._record(model) for name, model in self.models.items()}
        self.finished: list[Record] = []
        self.streams = {name for name, model in self.models.items() if is_stream(self.plan.project, model)}
        self._candidates: dict[str, Candidate] = {}
        self._in_stream: dict[str, list[SharedTest]] = {name: [] for name in self.streams}

        for name, model in self.models.items():
            # A stream commits as it goes, so what it reads must be published first.
            waits = [("publish" if name in self.streams else "stage", parent) for parent in self._parents(model)]
            self.schedule.add(("stage", name), f"building {name}", partial(self._stage, model), waits)
            waits = [("stage", name), *(("publish", parent) for parent in self._parents(model))]
            self.schedule.add(("publish", name), f"publishing {name}", partial(self._publish, model), waits)
        self._release = Release(self.plan, store)
        releases = self._add_release_tests()
        for number, test in enumerate(shared_tests(self.plan)):
            guarded = test.guards & self.models.keys()
            # While following, a stream's source is not read whole again for each poll.
            if options.quiet and not test.reads & self.models.keys() and guarded <= self.streams:
                continue
            if guarded or (not test.guards and options.action == "run"):
                self._add_test(("test", number), test)
                # A table that this test holds back keeps its old rows in the release.
                for step in releases:
                    self.schedule.hold(step, ("test", number))
        groups = set(joined_groups(links(self.plan)).values())
        self._joined = [([name for name in self.models if name in one - self.streams], _BY_KEYS) for one in groups]
        for circle in dict.fromkeys(self.plan.circles.values()):
            self._stage_together(circle)
            self._joined.append(([name for name in holders(self.plan, circle) if name in self.models], _BY_CHOICE))
        self._outdated = outdated_beside(self.plan, store, self.models.values())
        if changing := set(self._outdated).union(*self._outdated.values()) - self.streams:
            self._joined.append(([name for name in self.models if name in changing], _BY_TOTALS))
        for number, joined in enumerate(self._joined):
            self._publish_together(("joined", number), *joined)

    def pause_before_publishing(self, act: Callable[[], None]) -> None:
        """Publish nothing unless all that can be staged first has passed, and then only after `act`."""

        def gate() -> None:
            if failed := [name for name, record in self.records.items() if not record.ok]:
                for record in self.records.values():
                    if record.ok:
                        record.status = SKIPPED
                        record.error = f"`{failed[0]}` cannot be rebuilt, so nothing was changed"
            else:
                act()

        steps = list(self.schedule.steps)
        self.schedule.add("gate", "checking", gate)
        for kind, name in (step for step in steps if isinstance(step, tuple)):
            if kind == "publish" or name in self.streams:
                self.schedule.hold((kind, name), "gate")
        for step in steps:
            self.schedule.hold("gate", step)

    def _stage_together(self, circle: Circle) -> None:
        """Whichever of its models comes first chooses for all, so each waits for what any of them reads."""
        names = [name for name in circle.chosen if name in self.models]
        needs = [need for name in names for need in self.schedule.steps["stage", name].needs]
        for name, need in product(names, [*needs, *(("stage", one) for one in circle.held if one in self.models)]):
            self.schedule.hold(("stage", name), need)

    def _publish_together(self, step: tuple[str, int], names: Sequence[str], why: str) -> None:
        """These tables wait for all that could hold any of them back."""
        needs = {need for name in names for need in self.schedule.steps["publish", name].needs}
        self.schedule.add(step, "checking", partial(self._keep_in_step, names, why))
        for name in names:
            self.schedule.hold(("publish", name), step)
        for need in needs:
            self.schedule.hold(step, need)

    def _keep_in_step(self, names: Sequence[str], why: str) -> None:
        if held := [name for name in names if not self._may_go_on(self.models[name])]:
            cause = min(held, key=lambda name: self.records[name].status != FAILED)
            for record in (self.records[name] for name in names if name not in held):
                record.status, record.error = SKIPPED, f"{why} `{cause}`, which was not published"

    def _parents(self, model: CompiledModel) -> set[str]:
        queries = filter(None, (model.query, model.incremental_query))
        return {name for query in queries for name in query.models if name in self.models} - {model.name}

    def _record(self, model: CompiledModel) -> Record:
        record = self._store.record(self.options.action, model.name)
        record.rule_version = rules.rule_version(self._keyring, model)
        record.key_id, record.waivers = rules.key_id(self._keyring, model), rules.waivers(model)
        return record

    def _add_release_tests(self) -> list[tuple[str, int]]:
        """Tables are judged together, but a stream needs its parents published, so those below it are judged later."""
        streams_above: dict[str, int] = {}
        waves: dict[int, list[str]] = {}
        for name, model in self.models.items():
            parents = self._parents(model)
            streams_above[name] = max((streams_above[one] + (one in self.streams) for one in parents), default=0)
            if name not in self.streams and adds_to_release(model):
                waves.setdefault(streams_above[name], []).append(name)
        for wave, names in waves.items():
            staged = [("stage", name) for name in names]
            self.schedule.add(("release", wave), "testing the release", partial(self._test_release, names), staged)
            for name in names:
                self.schedule.hold(("publish", name), ("release", wave))
        return [("release", wave) for wave in waves]

    def _test_release(self, names: Sequence[str]) -> None:
        """When one is refused its old table stays, so the others are judged again."""
        while True:
            for joined in self._joined:
                self._keep_in_step(*joined)
            going = [name for name, model in self.models.items() if name in self._candidates and self._may_go_on(model)]
            if not (staged := {name: self._candidates[name].whole for name in names if name in going}):
                return
            try:
                if self._release.admit(staged, self.records):
                    return
            except Exception as error:
                for name in staged:
                    self.records[name].fail(explain(error, Place(self.models[name].model.path)))

    def _add_test(self, step: tuple[str, int], test: SharedTest) -> None:
        reads, guards = test.reads & self.models.keys(), sorted(test.guards & self.models.keys())
        last = max(reads, key=list(self.models).index, default="")
        if guards == [last] and last in self.streams:
            self.schedule.steps["stage", last].needs |= {("publish", name) for name in reads - {last}}
            self._in_stream[last].append(test)
            return
        held: list[str] = []
        self.schedule.add(step, f"testing {test.name}", partial(self._test, test, held), (("stage", n) for n in reads))
        for name in guards:
            # A test of what a model reads comes before the model is built.
            before = self.schedule.hold(("stage", name), step)
            if before or (name not in self.streams and self.schedule.hold(("publish", name), step)):
                held.append(name)

    @contextmanager
    def _timed(self, model: CompiledModel) -> Iterator[None]:
        began = time.monotonic()
        try:
            yield
        except _TestsFailed:
            self.records[model.name].fail()
        except Exception as error:
            interrupted = DeidsqlError("interrupted") if self.schedule.stopping.is_set() else error
            self.records[model.name].fail(explain(interrupted, Place(model.model.path)))
        self.records[model.name].seconds += time.monotonic() - began

    def _may_go_on(self, model: CompiledModel) -> bool:
        record = self.records[model.name]
        if record.ok and (broken := sorted(name for name in self._parents(model) if not self.records[name].ok)):
            record.status, record.error = SKIPPED, f"`{broken[0]}` was not published"
        return record.ok

    def _stage(self, model: CompiledModel) -> None:
        if not self._may_go_on(model):
            return
        record = self.records[model.name]
        with self._timed(model):
            refuse_new_total(self.plan, self._outdated.get(model.name, ()), self.models)
            if model.config.materialized == "table":
                self._start(model)
                refuse_a_part(self.plan, self._store, model, self.models)
                candidate: Candidate | None = build_table(
                    self.inputs,
                    self._store,
                    self._keyring,
                    model,
                    record,
                    partial(self.inputs.raw_values, keep=len(self.models) > 1),
                    self.models,
                )
            elif model.name in self.streams:
                record.status = UNCHANGED
                commit = partial(self._commit_batch, model)
                drain(
                    self.inputs,
                    self._store,
                    self._keyring,
                    model,
                    self._start(model),
                    commit,
                    self.options.keep_old_rows,
                )
                return
            else:
                candidate = build_increment(
                    self.inputs,
                    self._store,
                    self._keyring,
                    model,
                    record,
                    self._start(model),
                    self.options.keep_old_rows,
                )
            if record.failures:
                raise _TestsFailed
            if candidate is None:
                record.status = UNCHANGED
                return
            if candidate.write == "replace" and not self.options.accept_loss:
                loss.refuse_emptied(self._store, model.name, self._empty_sources(model))
            self._candidates[model.name] = candidate
            rows = candidate.whole.select(*(named(column.name) for column in model.columns))
            self.inputs.staged[model.name] = Admitted(rows, record.rows_total or 0)

    def _empty_sources(self, model: CompiledModel) -> set[str]:
        def is_empty(name: str) -> bool:
            if name == model.feed:
                return not self.records[model.name].rows_read
            # One whose people were all erased still has its rows.
            table = self.plan.project.sources[name]
            return not self.inputs.relation(name).read and self.inputs.whole(table).frame.isEmpty()

        return set(filter(is_empty, model.query.sources if model.query else ()))

    def _start(self, model: CompiledModel) -> Start:
        unselected = (model.query.models.keys() if model.query else set()) - self.models.keys()
        parents = {name: self._store.table(name).properties for name in unselected}
        refuse_old_parents(self.inputs.spark, self.plan, model, parents)
        anew = self.options.full_refresh or model.config.materialized == "table"
        start = (
            from_scratch(model)
            if anew
            else find_start(
                self.plan,
                self.inputs.spark,
                self._store,
                self._keyring,
                self._listener,
                model,
                self.options.keep_old_rows,
            )
        )
        if start.old is None and not self.options.accept_loss:
            loss.refuse_loss(self.plan.project, self.inputs.spark, self._store, model)
        return start

    def _commit_batch(self, model: CompiledModel, arrived: Arrived, start: Start) -> None:
        record, began = self._record(model), time.monotonic()
        previous, self.records[model.name] = self.records[model.name], record
        if previous.status == PUBLISHED:
            self._finish(previous)
        with Scratch() as scratch:
            inputs = self.inputs.within(scratch)
            candidate = Increment(inputs, self._store, self._keyring, model, record, start).build(arrived)
            record.tests += [test.run(inputs, {model.name: candidate.whole}) for test in self._in_stream[model.name]]
            if not record.failures and adds_to_release(model):
                self._release.admit({model.name: candidate.whole}, self.records)
            if record.failures:
                raise _TestsFailed
            record.seconds = time.monotonic() - began
            self._commit(model, candidate)
        record.seconds = 0
        self._store.staging(model.name).delete()

    def _test(self, test: SharedTest, held: list[str]) -> None:
        broken = sorted(name for name in test.reads & self.models.keys() if not self.records[name].ok)
        outcome = Outcome(test.name, NOT_CHECKED, detail=f"`{broken[0]}` failed") if broken else test.run(self.inputs)
        for record in (self.records[name] for name in held if self.records[name].ok):
            record.tests.append(outcome)
            if broken:
                record.status, record.error = SKIPPED, f"its test {test.name} also reads `{broken[0]}`, which failed"
            elif outcome.status == FAILED:
                record.fail()
        if not held and not broken:
            status = FAILED if outcome.status == FAILED else PASSED
            self._finish(self._store.record("test", status=status, tests=[outcome]))

    def _publish(self, model: CompiledModel) -> None:
        if self._may_go_on(model) and (candidate := self._candidates.get(model.name)):
            with self._timed(model):
                self._commit(model, candidate)
        self._finish(self.records[model.name])

    def _commit(self, model: CompiledModel, candidate: Candidate) -> None:
        try:
            publish(
                self.plan, self._store, self._keyring, model, self.records[model.name], candidate, self.options.forget
            )
        finally:
            self._release.settle(model.name)
        if candidate.write == "replace":
            loss.note_rebuild(self._store, model.name, self._empty_sources(model))

    def _finish(self, record: Record) -> None:
        if record.table_version is None:
            record.rows_written, record.rows_total = 0, None
        self.finished.append(record)
        if record.status != UNCHANGED or not self.options.quiet:
            self._listener.finished(record)
            if self.options.report:
                self.options.report(record)
