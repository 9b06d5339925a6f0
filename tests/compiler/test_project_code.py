"""A project's own Jinja, macros and UDFs."""

import pytest

from deidsql.errors import DeidsqlError
from tests.compiler.compiling import compiled, refusal, with_files

UDFS = """
    import deidsql

    @deidsql.udf()
    def tidy(values):
        return values

    @deidsql.udf(protects=["email"], reason="gives one of two words")
    def provider(values):
        return values
"""
MACROS = """
    <% macro key_of(column) %><< pseudonymize(cleaned(column)) >><% endmacro %>
    <% macro cleaned(column) %>nullif(<< column >>, 'n/a')<% endmacro %>
    <% macro own_hash(column) %>sha2(<< column >>, 256)<% endmacro %>
    <% macro forever() %><< forever() >><% endmacro %>
"""


@pytest.fixture(scope="module")
def project():
    files = {"udfs/mine.py": UDFS, "macros/mine.sql": MACROS, "project.yml": "name: test\nvars: {least: 3}"}
    return with_files(files)


def test_a_macro_protects_as_far_as_it_calls_built_in_ones(project):
    [column] = compiled("select\n<< key_of('email') >> as k from @p", project).columns
    assert (column.macro, column.class_, column.place.line) == ("pseudonymize", "email", 2)
    assert "raw email" in refusal("select << own_hash('email') >> as k from @p", project)


def test_a_fault_inside_a_macro_is_shown_at_the_line_that_calls_it(project):
    assert refusal("select id,\n<< key_of('emial') >> from @p", project).startswith(
        "models/m.sql:2: there is no column"
    )
    assert "calls itself for ever" in refusal("select << forever() >>", project)


def test_a_built_in_macro_cannot_be_replaced():
    files = {"macros/mine.sql": "<% macro pseudonymize(c) %><< c >><% endmacro %>"}
    assert "already has a macro `pseudonymize`" in refusal("select 1", with_files(files))
    assert "raw email" in refusal("<% macro mask(c) %><< c >><% endmacro %> select << mask('email') >> from @p")


def test_a_udf_passes_its_arguments_origins_on(project):
    assert "raw email" in refusal("select tidy(email) as x from @p", project)
    assert "could be any part" in refusal("select << email_domain('tidy(email)') >> from @p", project)
    assert [call.kind for call in compiled("select << tidy('city') >> from @p", project).query.udfs] == ["project"]


def test_a_protective_udf_is_a_waiver_for_its_classes_alone(project):
    model = compiled("select provider(email) as x from @p", project)
    assert [waiver.reason for waiver in model.waivers] == ["gives one of two words"]
    assert model.columns[0].scrubbed
    assert "raw phone" in refusal("select provider(email || phone) as x from @people", project)


def test_vars_and_the_environment_reach_the_sql(project, monkeypatch):
    monkeypatch.setenv("MOST", "7")
    sql = "select id from @p where id between << var('least') >> and << env_var('MOST') >> + << var('more', 1) >>"
    assert "BETWEEN 3 AND 7 + 1" in compiled(sql, project).query.sql


def test_a_template_reaches_neither_python_nor_the_key(monkeypatch):
    monkeypatch.setenv("DEIDSQL_KEY", "canary")
    assert "unsafe" in refusal("select << ''.__class__.__mro__ >>")
    assert "canary" not in refusal("select '<< env_var('DEIDSQL_KEY') >>' as x")


def test_a_macros_argument_cannot_end_the_expression():
    for argument in ("email) as x, (email", "email; select 1", "email as x", "*"):
        with pytest.raises(DeidsqlError):
            compiled(f"select << pseudonymize('{argument}') >> as k from @p")
