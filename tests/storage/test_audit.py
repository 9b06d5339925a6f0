"""On this machine the audit is read and added to without Spark. Delta must see the same table."""

from dataclasses import replace

import pyarrow as pa
import pytest

from deidsql.engine.engine import Engine
from deidsql.project.records import Project, Settings
from deidsql.results import Outcome
from deidsql.storage import audit
from deidsql.storage.by_path.delta import DeltaTable
from deidsql.storage.by_path.files import LocalLocation
from deidsql.storage.by_path.log import plain
from deidsql.storage.by_path.store import FolderStore
from deidsql.storage.delta import DEFAULTS


@pytest.fixture
def store(spark, tmp_path):
    settings = Settings("shop", warehouse=f"{tmp_path}/warehouse", private=f"{tmp_path}/private")
    with Engine(Project(tmp_path, settings, {}, {}), print, spark) as engine:
        yield FolderStore(settings, {}, engine)


def test_spark_and_arrow_write_and_read_the_same_records(store, monkeypatch):
    table = store.table_at(store.warehouse / "_audit")
    full = store.record(
        "run",
        "people",
        table_version=3,
        rows_read=2**40,
        group_sizes={5: 2},
        counts={"mentions": 1},
        waivers=[{"kind": "keep", "column": None, "reason": "Zoë's\n"}],
        tests=[Outcome("k", "failed", hints=("raise k",))],
        reason="no UTF-8: \udceb",
        notes=["a"],
        started_at="2024-01-02T04:04:05.678901+01:00",
        seconds=1.5,
    )
    records = [full, store.record("load")]
    with monkeypatch.context() as through_spark:
        through_spark.setattr(DeltaTable, "append_without_spark", lambda *_: False)
        audit.append(store, records)
    table.set_properties({"delta.checkpointInterval": "1"})
    with monkeypatch.context() as without_spark:
        without_spark.delattr(Engine, "spark")
        audit.append(store, records)
        ours = audit.read(store)
    assert ours[0] == ours[1] != ours[2] == ours[3]
    assert ours[0] == replace(
        full,
        waivers=[{"kind": "keep", "reason": "Zoë's\n"}],
        tests=[Outcome("k", "failed")],
        reason="no UTF-8: ?",
        started_at="2024-01-02T03:04:05.678Z",
    )
    assert len({str(row) for row in table.read().collect()}) == 2

    table.append(table.read().limit(0))
    assert audit.read(store) == ours
    monkeypatch.setattr(DeltaTable, "plain_files", lambda _: [])
    assert audit.read(store) == ours


def test_delta_makes_every_tenth_commit_so_that_the_log_has_checkpoints(store):
    for _ in range(12):
        audit.append(store, [store.record("load")])
    log = store.warehouse / "_audit/_delta_log"
    assert [file.name for file in log.children() if file.name.endswith(".parquet")] == [f"{10:020}.checkpoint.parquet"]
    assert len(audit.read(store)) == 12


def test_what_takes_delta_is_left_to_it(spark, tmp_path):
    table, rows = DeltaTable(lambda: spark, LocalLocation(str(tmp_path))), pa.table({"id": [3]})
    assert table.append_without_spark(rows) and table.read().collect() == [(3,)] and table.properties() == DEFAULTS
    table.replace(spark.sql("select 1L as id"), {})
    table.overwrite(spark.sql("select 2L as id"))
    assert not table.append_without_spark(pa.table({"other": [3]}))

    loser = plain(tmp_path, table.version())
    assert table.append_without_spark(rows)
    before = set(tmp_path.rglob("*"))
    assert not loser.append(rows) and set(tmp_path.rglob("*")) == before
    assert len(table.plain_files()) == 2 and sorted(row.id for row in table.read().collect()) == [2, 3]

    spark.sql(f"alter table {table.sql} add constraint small check (id < 4)")
    assert not table.append_without_spark(rows) and table.plain_files()
    table.set_properties({"delta.enableDeletionVectors": "true"})
    assert table.plain_files() == []
