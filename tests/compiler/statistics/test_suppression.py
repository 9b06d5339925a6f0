"""The SQL of an aggregate model, on Spark. town.py says who lives where."""

import re
from itertools import product
from random import Random

import numpy as np
import pytest

from tests.compiler.compiling import plan_of, statements
from tests.compiler.running import Session, rows_of
from tests.compiler.statistics.town import (
    AGGREGATE,
    PARENTS,
    STAGED,
    collected,
    project,
    session_of,
    statistic,
    without_suppression,
)


@pytest.fixture(scope="module")
def session(spark):
    return session_of(spark)


# Cairo has 2 people, Eureka 6, Buffalo 8, Albany 10 and Davis 12. Customer 1 alone buys on 2021-02-01.
STORED = {
    "select city, count(*) from @customers group by 1": [("Albany", 10), ("Buffalo", 8), ("Davis", 12), ("Eureka", 6)],
    # People count, not rows.
    "select date(sold), count(*) from @sales where year(sold) = 2021 group by 1": [("2021-01-03", 26)],
    "<< config(k_counts='rows') >> select count(*) from @sales where month(sold) = 2": [(6,)],
    "select count(*) from (select ticket, sum(price) from @sales where month(sold) = 2 group by 1)": [],
    "select count(*) from (select nullif(customer, 5) as customer, city from @customers where customer < 6 "
    "union all select customer, city from @customers where false)": [],
    # An earlier GROUP BY only prepares rows, and loses none.
    "select sum(n) from (select date(sold), count(*) as n from @sales group by 1)": [(102,)],
    "select count(*), avg(m) from (select max(income) as m from @customers group by lower(email)) where m > 33000": [
        (5, 36000)
    ],
    # One email has one `max`, however many customers share it.
    "select avg(m) from (select max(c.income) as m from @customers c join @customers r on r.customer = 1 "
    "group by r.email)": [],
    # A window or a later sum sees only the groups that are stored.
    "select city, sum(count(*)) over (order by city) from @customers where city < 'E' group by 1": [
        *(("Albany", 10), ("Buffalo", 18), ("Davis", 30))
    ],
    "with c as (select city, count(*) as n from @customers where state = 'NY' group by 1) "
    "select city, (select sum(n) from c) from c": [("Albany", 18), ("Buffalo", 18)],
    # A figure of a few people in a large group.
    "select count(*), sum(income) filter (where city = 'Cairo'), avg(if(customer = 7, income, null)), "
    "sum(income * int(income < 3000)), count_if(state = 'NY'), count_if(state = 'TX') from @customers": [
        (38, None, None, None, 20, 0)
    ],
    "select sum(income), sum(income) filter (where customer <> 7) from @customers": [(741000, None)],
    "select count(*), count_if(city = 'Albany'), count_if(city = 'Buffalo') from @customers where state = 'NY'": [
        (20, None, None)
    ],
    "select sum(x), sum(n) from (select state, sum(if(customer = 7, income, 0)) as x, count(*) as n "
    "from @customers group by 1)": [(None, 38)],
    "select city, count(r.ticket) from @customers c left join @returns r using (customer) where city < 'E' "
    "group by 1": [*(("Albany", 10), ("Buffalo", None), ("Davis", 0))],
    # Nor can such a figure choose groups, or hide in a generator.
    "select state from @customers group by 1 having count_if(income > 37000) > 0": [],
    "select state from @customers group by 1 having count_if(income > 30000) > 0": [("CA",)],
    "select stack(1, count(*), sum(price) filter (where ticket = 7)) from @sales": [(102, None)],
    # A day with nobody tells of nobody.
    "select day, count(ticket) from @days left join @sales on date(sold) = day and day <> '2021-01-03' "
    "where year = 2021 group by 1": [("2021-01-03", 0)],
    # Four people referred all the others.
    "select r.city, count(*) from @customers c join @customers r on r.customer = c.referrer group by 1": [],
    # Beside a total, the next smallest group goes too.
    "select state, city, count(*) from @customers group by rollup (1, 2)": [
        *(("CA", "Davis", 12), ("CA", "Eureka", 6), ("NY", "Albany", 10)),
        *(("CA", None, 18), ("NY", None, 20), (None, None, 38)),
    ],
    "select state, city, count(*) from @customers group by grouping sets ((state, city), (state))": [
        *(("CA", "Davis", 12), ("CA", "Eureka", 6), ("NY", "Albany", 10), ("CA", None, 18), ("NY", None, 20))
    ],
    # Only the data says that cities lie in states.
    "select state, city, count(*) from @customers group by grouping sets (state, city)": [
        *((None, "Davis", 12), (None, "Albany", 10), ("CA", None, 18), ("NY", None, 20))
    ],
    # To Spark, these two keys are one.
    "select city, count(*) from @customers group by grouping sets ((upper(state), city), upper((state)))": [],
    "select city, count(*) from @customers group by 1 union all select 'all', count(*) from @customers": [
        *(("Albany", 10), ("Buffalo", 8), ("Davis", 12), ("all", 38))
    ],
}


@pytest.fixture(scope="module")
def stored(session):
    return dict(zip(STORED, collected([session.stored(statistic(sql)) for sql in STORED]), strict=True))


@pytest.mark.parametrize("sql", STORED, ids=lambda sql: sql[:90])
def test_no_row_or_figure_is_of_fewer_than_k_people(stored, sql):
    assert stored[sql] == sorted(STORED[sql], key=repr)


BY_CITY, BY_DAY = "select city, count(*) from @customers group by 1", "select day, count(*) from @@stg_sales group by 1"
# A model, another of its release, and the first one's keys that are stored.
BESIDE = [
    (BY_CITY, "select gender, count(*) from @customers group by 1", ["Albany", "Buffalo", "Davis"]),
    (BY_CITY, "select lower(state), count(*) from @customers group by 1", ["Albany", "Davis", "Eureka"]),
    # Keys that the first model cannot compute.
    (
        BY_CITY,
        "select n, rand() > 2, count(*) from (select count(*) as n from @customers group by customer) group by 1, 2",
        ["Albany", "Buffalo", "Davis"],
    ),
    (BY_CITY, "select channel, count(*) from @sales group by 1", ["Albany", "Buffalo", "Davis", "Eureka"]),
    (BY_CITY, "select city, avg(income) from @customers group by 1", ["Albany", "Buffalo", "Davis", "Eureka"]),
    (BY_CITY, "<< config(publish=false) >> select count(*) from @customers", ["Albany", "Buffalo", "Davis", "Eureka"]),
    (
        BY_DAY,
        "with s as (select *, month(sold) - 1 as m from @sales) select m * 2 = 0, count(*) from s group by 1",
        ["2020-01-05", "2021-01-03"],
    ),
]


def test_a_total_in_another_model_does_not_give_a_row_away(session):
    plans = [plan_of(project(), **PARENTS, m=AGGREGATE + ours, z=AGGREGATE + other) for ours, other, _ in BESIDE]
    found = collected([session.stored(plan.models["m"]) for plan in plans])
    assert [[key for key, _ in rows] for rows in found] == [keys for *_, keys in BESIDE]


def test_the_tally_leaves_out_what_the_models_own_having_drops(session):
    sql = "select city, count(*), count_if(customer < 13) from @customers group by 1 having city <> 'Davis'"
    assert rows_of(session.run(statistic(sql).tally_query)) == [[4, 1, 1]]


def test_with_no_small_group_the_rows_are_those_of_the_sql_as_written(session):
    """For the models in which the rewriting has most to move."""
    moved = r"\) over \(\)|having|qualify|with rollup|grouping\(|explode|select distinct state|concat|@@"
    models = [sql for sql in statements("statistics.sql") if re.search(moved, sql)]
    ours = [session.stored(without_suppression(statistic(sql))) for sql in models]
    written = [session.as_written(sql.replace("@@stg_sales", f"({STAGED})")) for sql in models]
    assert [frame.columns for frame in ours] == [frame.columns for frame in written]
    assert dict(zip(models, collected(ours), strict=True)) == dict(zip(models, collected(written), strict=True))


@pytest.mark.parametrize(
    "sets", ["rollup (state, city, gender)", "cube (state, city, gender)", "grouping sets (state, city)"]
)
def test_no_sum_of_stored_rows_gives_a_small_group(spark, sets):
    """Each ZIP code is a random table. A group can be worked out if its cells are a linear mix of the stored rows'."""
    random, cells = Random(1), list(product("AB", "xyz", "FM"))
    mixes = [(0, 1, 2, 5, 6, 9, 9, 9), (1, *[7] * 9), (0, 0, 0, 1, 1, 6)]
    tables = {str(n): random.choices(mixes[n % 3], k=len(cells)) for n in range(30)}
    session = Session(spark, project())
    sizes = ", ".join(
        f"{(zip_, *cell, size)}" for zip_, sizes in tables.items() for cell, size in zip(cells, sizes, strict=True)
    )
    session.spark.sql(
        f"select hash(*) as customer, * from (values {sizes} t(zip, state, city, gender, size)) "
        "lateral view explode(slice(sequence(1, 9), 1, size)) as n"
    ).createOrReplaceTempView("customers")
    gender = "gender" if "gender" in sets else "null"
    sql = f"select zip, state, city, {gender}, count(*) from @customers group by zip, {sets}"
    stored, written = collected([session.stored(statistic(sql)), session.as_written(sql)])

    def vector(row):
        sizes = zip(cells, tables[row[0]], strict=True)
        return [
            size and all(key in (None, own) for key, own in zip(row[1:4], cell, strict=True)) for cell, size in sizes
        ]

    assert set(stored) < set(written)
    assert len(stored) > len(written) / 3
    for small in (row for row in written if row[-1] < 5):
        known = [vector(row) for row in stored if row[0] == small[0]]
        assert np.linalg.matrix_rank([*known, vector(small)]) > np.linalg.matrix_rank(known), small
