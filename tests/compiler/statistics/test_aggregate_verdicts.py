"""What config(aggregate=true) lets through, and what other models may do with the result."""

import re

import pytest

from deidsql.errors import DeidsqlError
from tests.compiler.compiling import cases, compiled, plan_of, refusal, statements
from tests.compiler.statistics.town import AGGREGATE, project, refused, statistic

BY_AREA = AGGREGATE + "select left(zip, 3) as area, count(*) as n, avg(income) as income from @customers group by 1"


@pytest.mark.parametrize("sql", statements("statistics.sql"), ids=lambda sql: sql[:80])
def test_ordinary_statistics_compile_and_count_what_they_leave_out(sql):
    model = statistic(sql)
    assert model.tally_query
    assert not model.quasi_identifiers


@pytest.mark.parametrize(("sql", "says"), cases("statistics_refused.sql"), ids=lambda sql: sql[:80])
def test_what_a_group_cannot_hide_is_refused(sql, says):
    assert says in refused(sql)


def test_another_model_reads_statistics_as_they_are():
    for config in ("", AGGREGATE):
        model = compiled(f"{config}select area, income from @@areas", project(), areas=BY_AREA)
        assert (model.quasi_identifiers, model.tally_query) == ([], None)


def test_an_areas_figures_beside_a_person_are_quasi_identifiers():
    sql = "select << pseudonymize('customer') >>, n, a.income from @customers join @@areas a on area = {}"
    assert compiled(sql.format("<< postal_prefix('zip') >>"), project(), areas=BY_AREA).quasi_identifiers == [
        "n",
        "income",
    ]
    assert "raw postal_code" in refusal(sql.replace(" n,", " area,").format("left(zip, 3)"), project(), areas=BY_AREA)


def test_daily_counts_may_stand_beside_shifted_dates():
    daily = AGGREGATE + "select date(sold) as day, count(*) as n from @sales group by 1"
    assert len(plan_of(project(), daily=daily, sales="select << shift_date('sold') >> from @sales").models) == 2


def test_a_stored_parent_is_counted_by_its_pseudonyms():
    by_channel = "select channel, count(*) as n from @@kept group by 1"
    assert statistic(by_channel, kept="select << pseudonymize('customer') >>, channel from @sales").tally_query
    assert "no subject of kept" in refused(by_channel, kept="select channel from @sales")


def test_any_share_of_groups_may_be_suppressed_unless_the_model_says_otherwise():
    def limit(config):
        return statistic(f"<< config({config}) >> select count(*) as n from @sales").config.max_suppressed

    assert [limit(""), limit("max_suppressed=0.2"), limit("aggregate=false")] == [1, 0.2, 0.05]


@pytest.mark.parametrize(
    ("select", "joined", "counted"),
    [
        ("s.city", "on s.code = << pseudonymize('referrer') >>", ["city"]),
        ("max(s.born) as born", "on s.born <= c.born group by customer", ["born"]),
        ("s.mean", "on s.code = << pseudonymize('referrer') >>", []),
    ],
)
def test_a_groups_key_counts_for_k_beside_a_person(select, joined, counted):
    statistics = """
        << config(aggregate=true) >>
        select << pseudonymize('referrer') >> as code, city, born, avg(income) as mean from @customers group by 1, 2, 3
    """
    sql = f"select << pseudonymize('customer') >> as who, {select} from @customers c join @@s s {joined}"
    assert compiled(sql, s=statistics).quasi_identifiers == counted


def counts(*keys, figure="count(*)", rest=""):
    """One model for each GROUP BY."""
    sql = (
        f"select {re.sub(r'rollup|cube|[()]', '', own) or 1}, {figure} as n from @customers {rest}"
        + f" group by {own}" * bool(own)
        for own in keys
    )
    return {f"m{number}": AGGREGATE + one for number, one in enumerate(sql)}


@pytest.mark.parametrize(
    ("models", "way_on"),
    [
        (counts("state, gender", "state", "gender"), "CUBE"),
        (counts("state, gender", "state", "", "city", "gender"), "CUBE"),
        (counts("cube (state, gender)", "gender"), "CUBE"),
        (counts("city, state", "state", ""), r"ROLLUP \(state, city\)"),
        (counts("state, city", "rollup (state)", figure="sum(income)"), "ROLLUP"),
        (counts("state, city", "state", "gender", figure="count(distinct customer)"), "ROLLUP"),
    ],
)
def test_two_totals_that_together_give_a_group_away_are_refused(models, way_on):
    with pytest.raises(DeidsqlError, match=rf"(?s)m0.sql:1: with the totals of .*m1.sql.*GROUP BY {way_on}"):
        plan_of(project(), **models)


@pytest.mark.parametrize(
    "models",
    [
        counts("city", "state", "gender", ""),
        counts("state, city", "state, gender", "state"),
        counts("rollup (state, city)", "state", "gender"),
        counts("cube (state, gender)", "city") | {"by_gender": "select gender, n from @@m0 where state is null"},
        counts("state, gender", "state") | {"by_gender": "select gender, sum(n) as n from @@m0 group by 1"},
        counts("state, gender", "state") | {"theirs": "<< config(scope='other') >>" + counts("gender")["m0"]},
        counts("state, gender", "state", "gender", figure="avg(income)"),
        counts("state, gender", "state") | {"rich": counts("gender", rest="where income > 9")["m0"]},
    ],
)
def test_totals_that_give_no_group_away_compile(models):
    assert plan_of(project(), **models).models.keys() == models.keys()


def test_a_new_total_makes_the_models_that_it_bears_on_stale():
    models = counts("city") | {"copy": "select * from @@m0", "sold": AGGREGATE + "select count(*) as n from @sales"}
    before, after = (plan_of(project(), **models, **more).models for more in ({}, {"all": counts("")["m0"]}))
    assert [name for name in models if before[name].rules != after[name].rules] == ["m0", "copy"]


def test_the_refusal_names_all_the_models_that_must_change_and_no_other():
    with pytest.raises(DeidsqlError, match=r"totals of models/m1.sql:1, models/m4.sql:1, a reader"):
        plan_of(project(), **counts("state, gender", "state", "", "city", "gender"))
