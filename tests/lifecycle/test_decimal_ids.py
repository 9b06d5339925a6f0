"""An id that arrives as DECIMAL is the same integer, and a warehouse from before that goes on."""

from datetime import date
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from deidsql.compiler.compile import compile_project
from deidsql.compiler.edits.first_release import first_queries
from deidsql.errors import DeidsqlError
from deidsql.keys.key import parse_key
from deidsql.project.load import load_project
from deidsql.project.records import Settings
from deidsql.sources.decimals import refuse_old_form
from deidsql.storage.provenance.rules import WHOLE_DECIMALS
from deidsql.udfs.bind import UdfContext, bind
from deidsql.udfs.call import UdfCall
from deidsql.udfs.digests import shift_days, value_digests
from tests.lifecycle.test_erase_ids import code
from tests.projects import KEY, write_project
from tests.shop import bytes_under

SOURCES = """
    sources:
      - name: landing
        tables:
          - name: users
            path: data/users
            format: parquet
            subject: user_id
            columns:
              - {name: n, class: public, data_type: int}
              - {name: user_id, class: id, data_type: "decimal(38,18)"}
              - {name: user_no, class: id, entity: default}
              - {name: user_key, class: id, entity: default, data_type: bigint}
              - {name: paid, class: sensitive, data_type: "decimal(8,2)"}
              - {name: day, class: date, data_type: date}
"""
FROM = "from << source('landing', 'users') >>"
GROWING = "<< config(materialized='incremental') >>"


def land(shop, name, *numbers):
    """`user_id` and `user_no` as PostgreSQL's `numeric` gives them; only the first is declared so."""
    ids = pa.array(map(Decimal, numbers), pa.decimal128(38, 18))
    paid = pa.array([Decimal(5)] * len(numbers), pa.decimal128(8, 2))
    day = pa.array([20000] * len(numbers), pa.date32())
    table = pa.table({"n": numbers, "user_id": ids, "user_no": ids, "user_key": numbers, "paid": paid, "day": day})
    (shop.root / "data/users").mkdir(parents=True, exist_ok=True)
    pq.write_table(table, shop.root / f"data/users/{name}.parquet")


def each(*calls, ids):
    return ", ".join(f"<< {call.format(name)} >> as {name}{n}" for n, call in enumerate(calls) for name in ids)


def test_every_keyed_macro_takes_a_whole_decimal_for_the_integer(shop):
    shop.write({"models/sources.yml": SOURCES})
    land(shop, "a", 0, 100, 1234567)
    calls = (
        "pseudonymize('{}')",
        "pseudonymize(['n', '{}'])",
        "pseudonymize('{} + 0')",
        "tokenize('{}')",
        "encrypt('{}', deterministic=true)",
        "fake('{}', 'random_int')",
        "sample('{}', 0.5)",
        "noise('n', 1000, subject='{}')",
    )
    columns = f"{each(*calls, ids=('user_id', 'user_key'))}, << pseudonymize('user_no') >>"
    shop.model("codes", f"select n, {columns}, << shift_date('day') >> {FROM}")
    shop("run")
    rows = shop.table("codes").orderBy("n").collect()
    assert [(row.user_id0, row.user_no) for row in rows] == [(code(n), code(n)) for n in ("0", "100", "1234567")]
    for row, n in ((row, n) for row in rows for n in range(len(calls))):
        assert row[f"user_id{n}"] == row[f"user_key{n}"], calls[n]
    subkey = parse_key(KEY, "a test").subkey("shift", "")
    days = [shift_days(digest, 365) for digest in value_digests(subkey, "id", ["0", "100", "1234567"], "US")]
    assert [(row.day - date(2024, 10, 4)).days for row in rows] == days


def test_scrub_knows_a_decimal_id_by_its_digits():
    scrub = bind(UdfCall("scrub", "scrub", {"known": ["id"]}), UdfContext(Settings("test"), None)).function
    texts, days = pd.Series(["We counted 48213 again."] * 2), pd.Series([None] * 2)
    theirs, others = scrub(texts, days, pd.Series(["48213.000", "99999.000"]))["text"]
    assert "48213" not in theirs and "48213" in others


@pytest.mark.parametrize(
    ("sql", "stops"),
    [
        (f"select << pseudonymize('user_id') >> {FROM}", True),
        (f"select << shift_date('day') >> {FROM}", True),
        (f"select n {FROM} where << sample('user_id', 0.5) >>", True),
        ("select user_id from << ref('parent') >>", True),
        ("select n from << ref('parent') >>", False),
        (f"select << tokenize('user_id') >> {FROM}", False),
        (f"select << pseudonymize('cast(user_id as bigint)') >> as id {FROM}", False),
        (f"select << encrypt('user_id') >>, << fake('paid', 'random_int') >> {FROM}", False),
    ],
)
def test_only_an_increment_whose_codes_change_is_stopped(tmp_path, sql, stops):
    parent = f"{GROWING} select n, << pseudonymize('user_id') >> {FROM}"
    files = {"models/sources.yml": SOURCES, "models/parent.sql": parent, "models/m.sql": f"{GROWING} {sql}"}
    plan = compile_project(load_project(write_project(tmp_path, files)))
    assert not any("regexp_replace" in one.sql for forms in first_queries(plan, "m").values() for one in forms)
    refuse_old_form(None, plan, plan.models["m"], WHOLE_DECIMALS)
    if stops:
        with pytest.raises(DeidsqlError, match="user_id is a DECIMAL"):
            refuse_old_form(None, plan, plan.models["m"], {})
    else:
        refuse_old_form(None, plan, plan.models["m"], {})


def test_after_the_upgrade_tokens_stay_old_codes_are_not_mixed_and_erase_finds_both(shop, monkeypatch):
    shop.write({"models/sources.yml": SOURCES})
    land(shop, "a", 1, 2, 3)
    shop.model("declared", f"{GROWING} select n, << pseudonymize('user_id') >> {FROM}")
    shop.model("as_text", f"{GROWING} select n, << pseudonymize('user_no') >>, << tokenize('user_id') >> {FROM}")
    tokens = f"{GROWING} select n, {each('tokenize({!r})', ids=('user_id', 'user_no'))} {FROM}"
    shop.model("tokens", tokens)
    with monkeypatch.context() as first_release:
        first_release.setattr("deidsql.compiler.trace.expressions.macros._Site._digested", lambda *_: ())
        first_release.setattr("deidsql.reading.fields.NUMBERED", ())
        first_release.delitem(WHOLE_DECIMALS, *WHOLE_DECIMALS)
        shop("run")
    old_form = code("2." + "0" * 18)
    assert shop.rows("declared")[1] == (2, old_form) == shop.rows("as_text")[1][:2]
    before = shop.rows("tokens")

    land(shop, "b", 1, 4)
    shop.model("integers", f"select distinct n, << tokenize('user_key') >> {FROM}")
    output = shop("run", status=1)
    assert "user_id is a DECIMAL" in output and "user_no is a DECIMAL" in output
    assert "deidsql run -s declared+ --full-refresh" in output
    *after, new = shop.rows("tokens")
    assert after == [before[0], *before] and new[1] == new[2]
    assert shop.rows("integers") == [row[:2] for row in [*before, new]]
    assert shop("decrypt", before[0][1]) == "1\n"

    shop.model("child", f"{GROWING} select user_id from << ref('declared') >>")
    assert "deidsql run -s declared+ --full-refresh" in shop("run", "-s", "child", status=1)
    shop("run", "-s", "declared", "--full-refresh")
    assert (2, code("2")) in shop.rows("declared")
    shop("erase", "-", "--yes", stdin="2")
    assert shop.column("as_text", "n") == [1, 3] and shop.column("declared", "n") == [1, 1, 3, 4]
    kept = bytes_under(shop.root / "warehouse") + bytes_under(shop.root / ".deidsql")
    assert not any(trace.encode() in kept for trace in (old_form, code("2"), before[1][1]))
