"""An aggregate model from its source to its table."""

from datetime import date

from tests.shop import FROM_PEOPLE, Shop, person


def test_a_run_counts_the_groups_that_it_leaves_out_and_fails_if_none_is_left(tmp_path, spark):
    shop = Shop(tmp_path, spark)
    shop.land("a", *range(1, 7), person(7, seen="2025-01-02 00:00:00"))
    daily = f"<< config(aggregate=true) >> select date(seen) as day, count(*) as n {FROM_PEOPLE} group by 1"
    shop.model("daily", daily)
    shop.model("strict", daily.replace("true", "true, k_anonymity=7"))
    said = shop("run", status=1)
    assert shop.rows("daily") == [(date(2025, 1, 1), 6)]
    assert shop.results()["daily"]["rows_suppressed"] == 1
    assert "1 of 2 groups left out" in said
    assert "2 of 2 groups would be suppressed for covering fewer than 7 people" in said
    assert not (tmp_path / "warehouse/strict").exists()


def test_a_new_total_is_published_only_with_the_tables_that_it_could_be_subtracted_from(tmp_path, spark):
    shop = Shop(tmp_path, spark)
    rows = (person(n, remark="abc"[(n > 6) + (n > 11)]) for n in range(1, 13))
    shop.land("a", *rows)
    remarks = f"<< config(aggregate=true) >> select remark, count(*) as n {FROM_PEOPLE} group by 1"
    shop.model("remarks", remarks)
    shop("run")
    assert shop.rows("remarks") == [("a", 6), ("b", 5)]

    shop.model("total", f"<< config(aggregate=true) >> select count(*) as n {FROM_PEOPLE}")
    assert "add -s remarks" in shop("run", "-s", "total", status=1)
    shop.model("remarks", remarks.replace("true", "true, max_suppressed=0.5"))
    assert "must change together with those of `remarks`" in shop("run", status=1)
    assert not (tmp_path / "warehouse/total").exists()

    shop.model("remarks", remarks)
    shop("run")
    shop("run", "-s", "total")
    assert (shop.rows("remarks"), shop.rows("total")) == ([("a", 6)], [(12,)])

    (tmp_path / "models/total.sql").unlink()
    assert "`total`, which no model builds any more" in shop("run", "-s", "remarks", status=1)
