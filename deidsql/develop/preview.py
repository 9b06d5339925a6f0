"""`deidsql show` and `dev`: a model's rows and its tests' verdicts, computed now and published nowhere."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from graphlib import TopologicalSorter
from typing import NamedTuple, cast

from pyspark.sql import DataFrame

from deidsql.compiler.plan import HIDDEN, CompiledModel, Plan, Query
from deidsql.compiler.release.circles import Circle
from deidsql.engine.columns import as_text, named
from deidsql.engine.failures import explained
from deidsql.errors import DeidsqlError, Place, StartError
from deidsql.results import FAILED, PASSED, Outcome, Record
from deidsql.runtime.coarsened import rows_of
from deidsql.runtime.inputs import Inputs
from deidsql.runtime.run import needs_a_key
from deidsql.runtime.shared_tests import shared_tests
from deidsql.runtime.workspace import Workspace
from deidsql.safety.groups import by_group_size
from deidsql.safety.leaks import check_leaks
from deidsql.safety.suite import examine
from deidsql.sources.bad_rows import Admitted
from deidsql.storage.key_check import check_key, settle_key
from deidsql.storage.provenance import rules
from deidsql.storage.store import Store

_FailingRows = dict[Outcome, Callable[[], DataFrame]]  # for each test that is a query


class Rows(NamedTuple):
    title: str
    columns: list[str]
    cells: list[tuple[str | None, ...]]


def first_rows(title: str, rows: DataFrame, limit: int) -> Rows:
    shown = as_text(rows.drop(*(name for name in rows.columns if name.startswith(HIDDEN))))
    return Rows(title, shown.columns, [tuple(row) for row in shown.take(limit)])


def preview(inputs: Inputs, store: Store, model: CompiledModel, limit: int) -> Rows:
    rows = published_form(inputs, model).limit(limit)
    rows = store.hold(inputs.scratch, rows)  # so that what is shown is what was tested
    outcomes = check_leaks(model, rows, partial(inputs.raw_values, keep=False))
    if failures := [str(outcome) for outcome in outcomes if outcome.status == FAILED]:
        raise DeidsqlError("its rows are not shown, as they failed a leak test", *failures)
    return first_rows(model.name, rows, limit)


@contextmanager
def previewing(workspace: Workspace, model: CompiledModel) -> Iterator[Inputs]:
    """The inputs from which to compute a model. One that it reads is computed too, unless its table is up to date."""
    plan, store = workspace.plan, workspace.store
    if not model.stored:
        raise StartError(f"`{model.name}` is ephemeral, so it may hold raw values", "show a model that reads it")
    models = _needed(plan, model)
    check_key(store, workspace.keyring)
    if any(needs_a_key(plan, one) for one in models):
        settle_key(store, workspace.keyring, workspace.listener)
    with workspace.inputs() as inputs, explained(Place(model.model.path)):
        for parent in models[:-1]:
            stored = store.table(parent.name).properties()
            if stored.get(rules.RULES) != parent.rules or not rules.is_as_modelled(parent, stored):
                rows = published_form(inputs, parent)
                inputs.staged[parent.name] = Admitted(rows.select(*(named(c.name) for c in parent.columns)), 0)
        yield inputs


def _needed(plan: Plan, model: CompiledModel) -> list[CompiledModel]:
    """What the model reads, and then itself. Models that are coarsened together need each other's inputs."""
    needs: dict[str, set[str]] = {}
    waiting = [model.name]
    while waiting:
        if (name := waiting.pop()) not in needs:
            circle = plan.circles.get(name, Circle((name,)))
            queries = (cast(Query, plan.models[one].query) for one in circle.chosen)
            needs[name] = {*circle.held, *(parent for query in queries for parent in query.models)} - {name}
            waiting += needs[name]
    return [plan.models[name] for name in TopologicalSorter(needs).static_order()]


def published_form(inputs: Inputs, model: CompiledModel) -> DataFrame:
    rows = rows_of(inputs, model, cast(Query, model.query)).rows
    if model.config.suppress_small_groups and model.quasi_identifiers:
        return by_group_size(inputs.scratch.cached(rows), model, small=False)
    return rows


def tested(inputs: Inputs, model: CompiledModel, rows: DataFrame) -> tuple[Record, _FailingRows]:
    """The tests' outcomes, in a record that goes in no audit."""
    record, at_fault = Record("", "test", model.name), _FailingRows()
    examine(model, record, rows, rows, partial(inputs.raw_values, keep=True))
    given = {model.name: rows.select(*(named(column.name) for column in model.columns))}
    for test in (test for test in shared_tests(inputs.plan) if model.name in test.guards):
        record.tests.append(outcome := test.run(inputs, given))
        at_fault[outcome] = partial(test.failing, inputs, given)
    record.status = FAILED if record.failures else PASSED
    return record, at_fault
