"""The form of a model that a project's unit tests run."""

import pytest

from deidsql.compiler.compile import compile_for_unit_test
from deidsql.compiler.plan import HIDDEN
from deidsql.errors import DeidsqlError, Place
from deidsql.project.records import UnitTest
from tests.compiler.compiling import EPHEMERAL, with_files

MODELS = {
    "stg": f"{EPHEMERAL} select * from @people where id > << var('least', 0) >>",
    "m": """<< config(materialized='incremental', watermark='updated', unique_key='id') >>
        select << pseudonymize('id') >>, << postal_prefix('zip') >> from @@stg
        <% if is_incremental() %> where false <% endif %>""",
    "broken": "select nope from @p",
    "after_broken": "select * from @@broken",
    "off": "<< config(enabled=false) >> select 1 as x",
}


def _compile(model, given=(), **variables):
    project = with_files({f"models/{name}.sql": sql for name, sql in MODELS.items()})
    return compile_for_unit_test(project, UnitTest("t", model, Place("t.yml"), dict.fromkeys(given, ()), (), variables))


def test_it_is_a_first_build_with_the_tests_vars_and_no_hidden_column():
    query = _compile("m", least=7).query
    assert (list(query.sources), list(query.models)) == (["s.people"], [])
    assert "> 7" in query.sql and "FALSE" not in query.sql and f"AS {HIDDEN}" not in query.sql


def test_an_ephemeral_model_whose_rows_are_given_is_read_as_a_view_with_its_classes():
    model = _compile("m", given=["stg"])
    assert (list(model.query.sources), list(model.query.models)) == ([], ["stg"])
    assert [column.class_ for column in model.columns] == ["id", "postal_code"]


def test_an_ephemeral_model_can_itself_be_tested():
    assert list(_compile("stg").query.sources) == ["s.people"]


@pytest.mark.parametrize(("model", "says"), [("after_broken", "models/broken.sql:1"), ("off", "is disabled")])
def test_only_the_faults_of_the_model_and_what_it_reads_stop_it(model, says):
    with pytest.raises(DeidsqlError, match=says):
        _compile(model)
