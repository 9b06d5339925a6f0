"""What compiles, and what does not. test_on_spark.py runs what does."""

import pytest

from tests.compiler.compiling import EPHEMERAL, LEAKS, cases, compiled, refusal, statements
from tests.compiler.hunt.forms import ANTI_JOINS


def _verdicts(verdict):
    return [pytest.param(case["sql"], id=case["id"]) for case in LEAKS if case["verdict"] == verdict]


def _short(sql):
    return sql[:80]


@pytest.mark.parametrize(
    "sql", _verdicts("accept") + statements("accepted.sql") + statements("analytics.sql"), ids=_short
)
def test_ordinary_sql_compiles_with_no_raw_column(sql):
    model = compiled(sql)
    stored_raw = {origin.class_ for column in model.columns for origin in column.origins if origin.macro is None}
    assert stored_raw <= {"public", "quasi", "age", "sensitive"}


@pytest.mark.parametrize("sql", _verdicts("refuse"))
def test_a_known_way_to_leak_is_refused_at_its_file(sql):
    assert refusal(sql).startswith("models/m.sql")


@pytest.mark.parametrize(("sql", "says"), cases("leaking.sql") + cases("refused.sql"), ids=_short)
def test_a_refusal_gives_its_reason(sql, says):
    message = refusal(sql)
    assert message.startswith("models/m.sql")
    assert says in message


@pytest.mark.parametrize("sql", ["select min(day) as x from @@b group by id", "select day from @@b where day <= born"])
def test_a_bound_that_an_ephemeral_model_sets_holds_in_those_that_read_it(sql):
    later = f"{EPHEMERAL} select id, day, born from @t join @cal on day >= born"
    assert "would store a raw birth_date" in refusal(sql, a=later, b=f"{EPHEMERAL} select * from @@a")


@pytest.mark.parametrize("config", ["", EPHEMERAL])
def test_a_second_anti_join_is_refused_in_another_model(config):
    quiet = f"{config} select day from @cal anti join @t on day = born"
    assert "would store a raw birth_date" in refusal("select day from @cal anti join @@quiet using (day)", quiet=quiet)


def test_a_calendar_may_be_joined_to_daily_statistics():
    daily = "<< config(aggregate=true) >> select day, count(person) as n from @cal "
    daily += "left join @visits on day = date(start) group by day"
    assert compiled("select c.day, n from @cal c left join @@daily d on d.day = c.day", daily=daily).stored


@pytest.mark.parametrize(
    "match", ["p.a = q.a", "p.a between q.a and q.a", "map(coalesce(q.a, ''), 1)[p.a] is not null"]
)
@pytest.mark.parametrize("form", ANTI_JOINS, ids=lambda form: form[-60:])
def test_any_spelling_of_an_anti_join_counts_as_the_first_and_as_the_second(form, match):
    listed, raw, plain = "(select tok as a from @safe)", "(select email as a from @p)", ANTI_JOINS[0]
    for first, second in ((form, plain), (plain, form)):
        rest = first.format(p=listed, q=raw, match=match)
        assert "would store a raw email" in refusal(second.format(p=listed, q=f"({rest})", match=match))


@pytest.mark.parametrize("columns", ["d.day_key, d.day", "<< shift_date('start') >>, d.week, d.weekday"])
def test_a_calendar_that_is_joined_by_a_shifted_date_may_spell_that_day(columns):
    model = compiled(f"select {columns} from @visits v join @days d on d.day = date(<< shift_date('v.start') >>)")
    assert len(model.columns) == len(columns.split(", "))
