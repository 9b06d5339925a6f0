"""`deidsql test --unit`: models over given rows, with no data, secret or warehouse."""

import base64
import json
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import StructType

from deidsql.compiler.compile import compile_for_unit_test
from deidsql.compiler.plan import HIDDEN, Plan, Query
from deidsql.compiler.release.circles import Circle
from deidsql.engine.columns import as_text, named
from deidsql.engine.dialect import rows_of_constants
from deidsql.engine.failures import recorded
from deidsql.errors import DeidsqlError, did_you_mean
from deidsql.keys.key import KEY_BYTES, Key
from deidsql.project.nesting import ddl, gather, quote
from deidsql.project.records import Project, UnitTest
from deidsql.results import FAILED, PASSED, SKIPPED, Listener, Outcome, Record
from deidsql.runtime.coarsened import choose
from deidsql.runtime.inputs import Inputs
from deidsql.runtime.workspace import open_workspace
from deidsql.storage.keyring import Keyring
from deidsql.storage.store import Store

# Public and fixed, so that a test gives the same pseudonyms, shifts and samples on every machine.
THROWAWAY_KEY = Key(bytes(range(KEY_BYTES)))
_ROWS_SHOWN = 5
Fixture = Sequence[Mapping[str, Any]]


def before_a_run(plan: Plan, store: Store, listener: Listener, selected: Sequence[str]) -> list[Record]:
    """The unit tests, and a record for each selected table that is skipped because one of them failed."""
    if not any(test.model in selected for test in plan.project.unit_tests):
        return []
    # In the run's own session: a JVM that was started for the tests alone would lack the sources' jars.
    records = run_unit_tests(plan, selected, listener, store.engine.spark)
    failed = {str(record.model) for record in records if not record.ok}
    for name in (name for name in selected if plan.models[name].stored and name not in failed):
        if cause := next((one.name for one in plan.with_ancestors([name]) if one.name in failed), None):
            records.append(store.record("run", name, status=SKIPPED, error=f"`{cause}` failed a unit test"))
            listener.finished(records[-1])
    return records


def run_unit_tests(
    plan: Plan, selected: Sequence[str], listener: Listener, session: SparkSession | None = None
) -> list[Record]:
    records = []
    with (
        tempfile.TemporaryDirectory() as folder,
        open_workspace(_cut_off(plan, folder), listener, session, THROWAWAY_KEY) as workspace,
    ):
        for test in (test for test in plan.project.unit_tests if test.model in selected):
            record, spark = workspace.store.record("test", test.model), workspace.engine.spark
            with recorded(record, test.place), workspace.inputs() as inputs:
                record.tests.append(_compare(spark, test, _rows(inputs, workspace.keyring, plan.project, test)))
            listener.finished(record)
            records.append(record)
    return records


def _cut_off(plan: Plan, folder: str) -> Plan:
    """The plan, set to run on this machine and with no way to the real sources, tables or keys."""
    places: dict[str, Any] = {"warehouse": f"{folder}/warehouse", "private": f"{folder}/private"}
    settings = replace(plan.project.settings, **places, previous_keys=(), master="local[*]", remote=None)
    return replace(plan, project=replace(plan.project, settings=settings, sources={}))


def _rows(inputs: Inputs, keyring: Keyring, project: Project, test: UnitTest, only_types: bool = False) -> DataFrame:
    model = compile_for_unit_test(project, test)
    spark, query = inputs.spark, cast(Query, model.query)
    given = {}
    for name in [*query.sources, *query.models]:
        if name not in test.given and not only_types:
            raise DeidsqlError(f"`{test.model}` reads `{name}`, which is not given", "add it, if only with `rows: []`")
        schema = inputs.once((name, repr(test.vars)), partial(_schema, inputs, keyring, project, test, name))
        given[name] = _typed(spark, schema, test.given.get(name, ()), f"`{name}`")
    for spec in {call.params.get("key") for call in query.udfs} - {None}:
        keyring.secret(str(spec), instead=base64.b64encode(THROWAWAY_KEY.material))
    rows = inputs.frame(query, given)
    if model.coarsened and not only_types:
        rows = choose(inputs, Circle((model.name,)), {model.name: model}, {model.name: rows})[model.name].rows
    return rows.drop(*(name for name in rows.columns if name.startswith(HIDDEN)))


def _schema(inputs: Inputs, keyring: Keyring, project: Project, test: UnitTest, name: str) -> StructType:
    """A source's is declared, and a model's is what Spark makes of its SQL."""
    if table := project.sources.get(name):
        fields = ", ".join(f"{quote(top)} {ddl(shape)}" for top, shape in gather(table.columns).items())
        return inputs.spark.createDataFrame([], fields).schema
    return _rows(inputs, keyring, project, replace(test, model=name, given={}), only_types=True).schema


def _typed(spark: SparkSession, schema: StructType, fixture: Fixture, what: str) -> DataFrame:
    """A column that a row leaves out is NULL."""
    names = {field.name.lower(): field.name for field in schema}
    rows = [{name.lower(): value for name, value in row.items()} for row in fixture]
    for name in (name for row in fixture for name in row if name.lower() not in names):
        raise DeidsqlError(f"{what} has no column `{name}`", did_you_mean(name, names.values()))
    typed = rows_of_constants(spark, [[row.get(name) for name in names] for row in rows], schema)
    for row, read in zip(rows, as_text(typed).collect() if rows else (), strict=True):
        for field, value in zip(schema, read, strict=True):
            if value is None and row.get(field.name.lower()) is not None:
                kind = field.dataType.simpleString()
                raise DeidsqlError(f"a value of `{field.name}` in {what} is no {kind}", "write it as Spark casts it")
    return typed


def _compare(spark: SparkSession, test: UnitTest, actual: DataFrame) -> Outcome:
    """As in dbt: in any order, and only in the columns that `expect` names."""
    expected = _typed(spark, actual.schema, test.expect, "`expect`")
    wanted = {name.lower() for row in test.expect for name in row}
    columns = [name for name in actual.columns if name.lower() in wanted or not wanted]
    ours, theirs = (Counter(as_text(rows.select(*map(named, columns))).collect()) for rows in (actual, expected))
    lines = [
        f"{label} {json.dumps(row.asDict(), ensure_ascii=False)}"
        for label, rows in (("expected:", theirs - ours), ("but gave:", ours - theirs))
        for row in list(rows.elements())[:_ROWS_SHOWN]
    ]
    if lines:
        return Outcome(test.name, FAILED, detail=f"{test.place}: the rows differ", hints=tuple(lines))
    return Outcome(test.name, PASSED)
