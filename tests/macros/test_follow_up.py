"""Ages that stop at death, censored follow-up, and dates that others know."""

from datetime import date, timedelta
from functools import cache

import pytest

from deidsql.errors import DeidsqlError
from tests.compiler.compiling import columns, compiled, plan_of, project_of, refusal

COHORT = "who id, born birth_date date, begun date date, died date date"


def cohort(born=None, died=None):
    who, birth, begun, death = columns(COHORT)
    return project_of({"v": [who, birth | (born or {}), begun, death | (died or {})]}, {"v": "who"})


@cache
def known():
    return cohort({"until": "died"}, {"quasi": True})


def test_an_age_falls_in_its_bin_and_stops_at_death(apply):
    lives = [
        ("1973-10-28", "1976-07-25"),
        ("1973-10-28", None),
        ("1973-10-28", "9999-12-31"),
        ("1973-10-28", "1900-01-01"),
        ("2008-01-01", "2030-01-01"),
        ("2008-01-02", None),
        ("1920-01-01", None),
        ("2027-01-01", None),
        (None, "2000-01-01"),
    ]
    calls = [f"age_band('born', at='2026-01-01', until='died', {how})" for how in ("bins=[0, 18, 45, 65]", "width=10")]
    assert apply.columns(calls, "born birth_date date, died date date", lives) == [
        ["0-17", "45-64", "45-64", "45-64", "18-44", "0-17", "65+", None, None],
        ["0-9", "50-59", "50-59", "50-59", "10-19", "10-19", "90+", None, None],
    ]


@pytest.mark.parametrize("bins", ["[]", "[18, 18]", "[0, 65, 120]", "[0, 1.5]", "'18'"])
def test_bins_are_rising_ages(bins):
    assert "rising whole numbers up to 90" in refusal(f"select << age_band('age', bins={bins}) >> from @people")


def test_the_source_may_say_where_an_age_stops():
    for sql in ("<< age_band('born') >> from @v", "<< age_band('b') >> from (select born as b, who from @v)"):
        assert {origin.column for origin in compiled(f"select {sql}", known()).columns[0].origins} == {"born", "died"}
    lost = "select << age_band('born') >> from (select born, who from @v union all select born, who from @v)"
    assert "pass `until='column'`" in refusal(lost, known())


@pytest.mark.parametrize(
    ("column", "counts"),
    [
        ("<< generalize_date('died', 'year') >>", True),
        ("<< shift_date('died') >>", True),
        ("died is not null", True),
        ("if(died is null, 'alive', 'dead')", True),
        ("<< follow_up('begun', 'died', gives='event') >>", True),
        ("<< time_between('born', 'died') >>", True),
        ("<< time_between('begun', 'died') >>", False),
        ("<< follow_up('begun', 'died') >>", False),
        ("<< shift_date('begun') >>", False),
    ],
)
def test_a_date_that_others_know_counts_for_k(column, counts):
    assert compiled(f"select {column} as x from @v", known()).quasi_identifiers == ["x"] * counts


@pytest.mark.parametrize(
    ("born", "died", "says"),
    [
        ({"quasi": True}, None, "goes with `class: date`"),
        (None, {"until": "born"}, "goes with `class: birth_date`"),
        ({"until": "dead"}, None, "no other listed column"),
        ({"until": "who"}, None, "of the class `date`"),
    ],
)
def test_settings_on_the_wrong_column_are_refused(born, died, says):
    with pytest.raises(DeidsqlError, match=says):
        cohort(born, died)


def test_follow_up_in_months_ends_with_the_study(apply):
    rows = [
        ("a", "2020-01-15", "2020-07-14"),
        ("b", "2020-01-15", None),
        ("c", "2020-01-15", "2022-01-01"),
        ("d", "2020-01-15", "2021-12-31"),
        ("e", "2020-01-15", "9999-12-31"),
        ("f", "2022-01-01", None),
        ("g", "2020-01-15", "2019-01-01"),
        ("h", None, "2020-01-01"),
    ]
    calls = [f"follow_up('begun', 'died', '2021-12-31', 'month', '{gives}')" for gives in ("time", "event")]
    assert apply.columns(calls, "who id, begun date date, died date date", rows) == [
        [5, 23, 23, 23, 23, None, None, None],
        [True, False, False, True, False, None, None, None],
    ]


def test_follow_up_in_days_tells_only_the_shifted_start(apply):
    start, end = date(2020, 1, 1), date(2021, 12, 31)
    deaths = [None] * 20 + [end - timedelta(days) for days in range(-5, 75)]
    calls = [f"follow_up('begun', 'died', '{end}', gives='{gives}', max_days=30)" for gives in ("time", "event")]
    rows = [(f"p{n}", start, died) for n, died in enumerate(deaths)]
    found = apply.columns([*calls, "shift_date('begun', max_days=30)"], "who id, begun date date, died date date", rows)
    for died, days, event, shifted in zip(deaths, *found, strict=True):
        followed = (end - timedelta(30) - date.fromisoformat(shifted)).days
        assert start + timedelta(followed) <= end
        assert event == (died is not None and (died - start).days <= followed)
        assert days == ((died - start).days if event else followed)
    assert 20 < sum(found[1]) < 70


@pytest.mark.parametrize(
    ("columns", "says"),
    [
        ("<< shift_date('begun') >> as a, << follow_up('begun', 'died', unit='month') >>", "give the shift away"),
        ("<< generalize_date('begun', 'month') >> as a, << follow_up('begun', 'died') >>", "give the shift away"),
        ("<< shift_date('begun', max_days=9) >> as a, << follow_up('begun', 'died') >>", "shift it in one way"),
        ("""<< follow_up("date '2020-01-01'", 'died') >>""", "own two dates"),
        ("""<< follow_up('begun', "coalesce(died, date '2020-01-01')") >>""", "own two dates"),
        ("<< follow_up(shift_date('begun'), 'died') >>", "own two dates"),
        ("<< follow_up('born', 'died') >>", "does not take s.v.born"),
        ("<< follow_up('begun', 'died', until='soon') >>", "must be a date"),
        ("<< config(standard='safe_harbor') >> << follow_up('begun', 'died', unit='month') >>", "Safe Harbor"),
    ],
)
def test_follow_up_gives_no_date_away(columns, says):
    assert says in refusal(f"select {columns} as b from @v", known())


DAYS, MONTHS = "follow_up('begun', 'died')", "follow_up('begun', 'died', unit='month')"
BEGUN, DIED, YEAR_OF_DEATH = "shift_date('begun')", "shift_date('died')", "generalize_date('died', 'year')"


@pytest.mark.parametrize("apart", [False, True])
@pytest.mark.parametrize(
    ("calls", "says"),
    [
        ([DAYS, BEGUN, YEAR_OF_DEATH], "give the shift away"),
        (["time_between('begun', 'died')", DIED, "generalize_date('begun', 'month')"], "give the shift away"),
        ([DAYS, BEGUN, "coarsen(shift_date('died'))"], "s.v.died to the day"),
        (["time_between('begun', 'died')", BEGUN], "s.v.died to the day"),
        ([MONTHS, "generalize_date('begun', 'month')", YEAR_OF_DEATH], "s.v.died to the month"),
        ([DAYS, BEGUN, DIED], None),
        ([DAYS, YEAR_OF_DEATH], None),
        ([DAYS, "coarsen(shift_date('died'))"], None),
        (["follow_up('begun', 'died', gives='event')", BEGUN, "coarsen(shift_date('died'))"], None),
        ([MONTHS, "generalize_date('begun', 'year')", YEAR_OF_DEATH], None),
    ],
)
def test_an_interval_carries_what_is_stored_of_one_date_over_to_the_other(calls, says, apart):
    selected = [f"<< {call} >> as c{number}" for number, call in enumerate(calls)]
    lists = selected if apart else [", ".join(selected)]
    models = {f"m{n}": f"select << pseudonymize('who') >>, {one} from @v" for n, one in enumerate(lists)}
    if says:
        with pytest.raises(DeidsqlError, match=says):
            plan_of(known(), **models)
    else:
        assert plan_of(known(), **models).models.keys() == models.keys()
