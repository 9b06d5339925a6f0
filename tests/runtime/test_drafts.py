"""A large table is staged as its own next version. Here a file is full at ten rows, so that sixty are many."""

import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from deidsql.engine.session import cores
from deidsql.runtime import candidate, row_order
from deidsql.safety import groups
from deidsql.storage.by_path.delta import DeltaTable
from deidsql.storage.by_path.draft import FolderDraft
from deidsql.storage.by_path.files import LocalLocation
from tests.shop import FROM_PEOPLE, KEYED, person, pseudonym

MODEL = f"{KEYED}, << mask('card', suffix=4) >>, job, remark {FROM_PEOPLE}"


@pytest.fixture
def drafts(shop, monkeypatch):
    """Whether each draft was published as it was."""
    outcomes, publish = [], FolderDraft.publish
    monkeypatch.setattr(FolderDraft, "publish", lambda draft: outcomes.append(publish(draft)) or outcomes[-1])
    for module in (candidate, row_order):
        monkeypatch.setattr(module, "ROWS_A_FILE", 60 // cores(shop.spark))
    monkeypatch.setattr(groups, "_MANY_ROWS", 60)
    monkeypatch.setattr(groups, "_ROWS_A_TASK", 20)
    shop.land("a", *range(30))
    shop.land("b", *range(30, 60))
    return outcomes


def described(shop):
    table, record = DeltaTable(lambda: shop.spark, LocalLocation(f"{shop.root}/warehouse/m")), shop.results()["m"]
    assert table.version_tagged(record["id"]) == record["table_version"] == table.version()
    counts = {name: record[name] for name in ("rows_written", "values_changed", "k", "group_sizes", "tests")}
    return shop.rows("m"), table.read().schema.json(), table.properties(), counts


def test_a_draft_gives_the_table_that_writing_twice_gives(shop, drafts, monkeypatch):
    shop.model("m", MODEL)
    shop.model("child", "select person from << ref('m') >>")
    shop("run", "-s", "m")
    shop("run")
    assert drafts == [True] * 3 and shop.versions("m") == [0, 1]
    drafted = described(shop)
    assert drafted[3]["values_changed"] == {"person": 60, "card": 60} and drafted[3]["k"] == 60
    assert shop.column("child", "person") == sorted(map(pseudonym, range(60)))
    for file in shop.table("m").inputFiles():
        stored = pq.read_table(file)
        assert stored.column_names == shop.table("m").columns and stored["id"].to_pylist() == sorted(
            stored["id"].to_pylist()
        )
    added = Path(shop.root, f"warehouse/m/_delta_log/{1:020}.json").read_text().splitlines()
    statistics = [json.loads(action["add"]["stats"]) for action in map(json.loads, added) if "add" in action]
    assert {name for one in statistics for name in one["minValues"]} == {"id", "remark"}
    assert shop.spark.read.format("delta").option("versionAsOf", 0).load(f"{shop.root}/warehouse/m").count() == 60

    monkeypatch.setattr(candidate, "ROWS_A_FILE", 1000)
    shop("run", "-s", "m")
    assert len(drafts) == 3 and described(shop) == drafted


def test_a_draft_that_fails_a_test_leaves_no_file_in_the_warehouse(shop, drafts):
    shop.model("m", MODEL)
    shop("run")
    before = set((shop.root / "warehouse/m").rglob("*"))
    shop.land("c", person(60, remark="Canary Person7"))
    assert "`remark` holds 1 value of landing.people.name" in shop("run", status=1)
    assert drafts == [True] and set((shop.root / "warehouse/m").rglob("*")) == before
    assert not list((shop.root / ".deidsql").rglob("*.parquet"))


def test_suppressed_rows_are_not_published_with_the_draft(shop, drafts):
    shop.model("m", f"<< config(suppress_small_groups=true) >> {MODEL}")
    shop.land("c", person(60, job="astronaut"))
    shop("run")
    assert drafts == [] and shop.column("m", "id") == list(range(60))


def test_few_rows_of_many_go_in_one_file(shop, drafts):
    shop.model("m", f"{MODEL} where id % 5 = 0")
    shop("run")
    assert len(shop.table("m").inputFiles()) == 1 and shop.column("m", "id") == list(range(0, 60, 5))


def test_a_draft_yields_to_another_writer_and_to_a_checkpoint(spark, tmp_path):
    table, *twins = (DeltaTable(lambda: spark, LocalLocation(f"{tmp_path}/{name}")) for name in "tabc")
    late, odd, tenth = (FolderDraft(table, twin) for twin in twins)
    late.write(spark.sql("select 1 as id"), {}, "")
    table.replace(spark.sql("select 2 as id"), {})
    assert not late.publish()

    # Delta stores such a column under another name.
    assert odd.write(spark.sql("select 3 as `a b`"), {}, "").collect() == [(3,)]
    assert not odd.publish() or table.read().collect() == [(3,)]

    version = table.version()
    tenth.write(spark.sql("select 4 as id"), {"delta.checkpointInterval": "1"}, "")
    assert not tenth.publish() and table.version() == version
