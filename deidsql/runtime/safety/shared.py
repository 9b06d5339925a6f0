"""The tests that can read several models: `relationships` and SQL tests."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from pyspark.sql import DataFrame

from deidsql.compiler.plan import Plan, SqlTest
from deidsql.errors import DeidsqlError, Place
from deidsql.project.records import ColumnTest
from deidsql.runtime.failures import explained
from deidsql.runtime.inputs import Inputs
from deidsql.runtime.results import FAILED, NOT_CHECKED, Outcome
from deidsql.runtime.safety.generic import check_relationship, check_sql

Given = Mapping[str, DataFrame]


@dataclass(frozen=True)
class SharedTest:
    name: str
    place: Place
    reads: frozenset[str]  # stored models
    guards: frozenset[str]  # those that are not published if it fails
    check: Callable[[Inputs, Given], Outcome]

    def run(self, inputs: Inputs, given: Given | None = None) -> Outcome:
        """`given` stands in for models."""
        given = given or {}
        for name in sorted(self.reads - given.keys() - inputs.staged.keys()):
            if not inputs.workspace.table(name).exists():
                return Outcome(self.name, NOT_CHECKED, detail=f"`{name}` has not been built")
        try:
            with explained(self.place):
                return self.check(inputs, given)
        except DeidsqlError as error:
            return Outcome(self.name, FAILED, detail=f"{error.place}: {error.message}", hints=error.hints)


def shared_tests(plan: Plan) -> list[SharedTest]:
    tests = [
        SharedTest(test.test, test.place, frozenset({name, test.to}), frozenset({name}), partial(_related, name, test))
        for name, model in plan.models.items()
        for test in model.model.tests
        if test.to and model.stored
    ]
    for sql in plan.sql_tests:
        models = frozenset(sql.query.models)
        tests.append(SharedTest(sql.name, sql.place, models, models, partial(_sql, sql)))
    return tests


def _related(name: str, test: ColumnTest, inputs: Inputs, given: Given) -> Outcome:
    child, parent = (given[one] if one in given else inputs.relation(one).rows for one in (name, str(test.to)))
    return check_relationship(test, child, parent)


def _sql(test: SqlTest, inputs: Inputs, given: Given) -> Outcome:
    return check_sql(test, inputs.frame(test.query, given))
