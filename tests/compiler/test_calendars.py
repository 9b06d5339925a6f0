"""Which columns of a public table give away the date by which it was joined."""

import pytest

from tests.compiler.compiling import columns, compiled, project_of, refusal

ORDERS = {
    "orders": columns("n public int, customer id int, ordered date date, sent date timestamp, got date timestamp")
}
JOINED = "from @orders join @days on date_day = ordered"


def with_calendar(*more):
    declared = [f"{name} public {kind}" for name, kind in (one.split() for one in ("date_day date", *more))]
    return project_of(ORDERS | {"days": columns(", ".join(declared))}, {"orders": "customer"})


@pytest.mark.parametrize(
    "column", ["id int", "day_of_year int", "next_date_day date", "prior_year_date_day date", "same_day_last_year date"]
)
def test_a_column_with_one_value_a_day_is_raw(column):
    assert "would store a raw date" in refusal(f"select {column.split()[0]} {JOINED}", with_calendar(column))


def test_the_ends_of_a_period_and_the_time_of_loading_are_not():
    dates = ["first_day_of_month", "last_day_of_year", "prior_year_month_start_date", "period_start", "fy_start"]
    declared = [*(f"{name} date" for name in dates), "loaded_at timestamp", "is_day_of_month boolean"]
    names = [one.split()[0] for one in declared]
    assert len(compiled(f"select {', '.join(names)} {JOINED}", with_calendar(*declared)).columns) == len(names)


def test_a_week_goes_with_whether_it_is_a_weekday_but_not_with_which():
    project = with_calendar("week_end date", "is_weekday boolean", "day_name string", "week_start date")
    assert compiled(f"select week_start, is_weekday {JOINED}", project).query
    assert "together they are the day" in refusal(f"select week_start, day_name {JOINED}", project)
    assert "together they are the day" in refusal(f"select week_end, day_name {JOINED}", project)


def test_the_id_of_a_table_that_is_not_of_days_is_no_date():
    project = project_of(ORDERS | {"shops": columns("id public int, opened_on public date")}, {"orders": "customer"})
    assert compiled("select id from @orders join @shops on ordered between opened_on and opened_on + 90", project).query


def test_an_hour_at_the_end_of_an_interval_tells_nothing_of_a_shift():
    calls = "<< shift_date('sent') >>, << time_between('sent', 'got') >> as days, << date_part('got', 'hour') >>"
    assert compiled(f"select {calls} from @orders", with_calendar()).query
