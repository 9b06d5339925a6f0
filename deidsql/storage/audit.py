"""The table `<warehouse>/_audit`."""

import json
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import UTC, datetime
from operator import itemgetter
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import ArrayType

from deidsql.engine.failures import explain
from deidsql.results import PASSED, Outcome, Record
from deidsql.storage.store import AUDIT, Store
from deidsql.storage.table import Table

_TEXT, _COUNT, _COUNTS = pa.string(), pa.int64(), pa.map_(pa.string(), pa.int64())
_SCHEMA = pa.schema(
    {
        **dict.fromkeys(("id", "run_id", "action", "model", "status", "rule_version"), _TEXT),
        "table_version": _COUNT,
        "key_id": _TEXT,
        **dict.fromkeys(("rows_read", "rows_written", "rows_suppressed", "rows_quarantined"), _COUNT),
        **dict.fromkeys(("rows_superseded", "rows_total", "k", "k_required"), _COUNT),
        **dict.fromkeys(("group_sizes", "values_changed", "entities"), _COUNTS),
        "waivers": pa.list_(pa.struct(dict.fromkeys(("kind", "column", "reason"), _TEXT))),
        "tests": pa.list_(pa.struct(dict.fromkeys(("test", "status", "column", "detail"), _TEXT))),
        "counts": _COUNTS,
        "reason": _TEXT,
        "error": _TEXT,
        "notes": pa.list_(_TEXT),
        "user": _TEXT,
        "started_at": pa.timestamp("us", "UTC"),
        "seconds": pa.float64(),
    }
)


def _table(store: Store) -> Table:
    return store.table_at(store.warehouse / AUDIT)


def append(store: Store, records: Sequence[Record]) -> None:
    if not records:
        return
    # An argument may hold bytes that are no UTF-8.
    text = json.dumps([asdict(record) for record in records], ensure_ascii=False).encode(errors="replace").decode()
    rows = [row | {"started_at": datetime.fromisoformat(row["started_at"])} for row in json.loads(text)]
    with store.leases.turn(AUDIT):
        if not (table := _table(store)).append_without_spark(pa.Table.from_pylist(rows, _SCHEMA)):
            # Through JSON, so that no Python worker has to start.
            spark, shape = store.engine.spark, ArrayType(from_arrow_schema(_SCHEMA))
            table.append(
                spark.range(0, 1, 1, 1).select(F.inline(F.from_json(F.lit(text), shape, {"mode": "FAILFAST"})))
            )


@contextmanager
def disclosing(store: Store, *records: Record) -> Iterator[None]:
    """Audit first, so that nothing is given out unrecorded. A failure adds a second row for each."""
    for record in records:
        record.status = PASSED
    append(store, records)
    try:
        yield
    except Exception as error:
        failed = [replace(one, id=uuid.uuid4().hex, started_at=datetime.now(UTC).isoformat()) for one in records]
        for record in failed:
            record.fail(explain(error))
        append(store, failed)
        raise


def read(store: Store) -> list[Record]:
    """Oldest first."""
    table = _table(store)
    if not table.exists():
        return []
    if files := table.plain_files():
        return [_from_parquet(row) for row in sorted(_rows_of(files), key=itemgetter("started_at"))]
    rows = table.read().orderBy("started_at").select(F.to_json(F.struct("*"))).collect()
    return [from_json(json.loads(row[0])) for row in rows]


def _rows_of(files: Sequence[str]) -> Iterator[dict[str, Any]]:
    for path in files:
        with pq.ParquetFile(path, coerce_int96_timestamp_unit="us") as file:
            rows = file.read(use_threads=False).to_pylist()
        yield from (row | {"started_at": row["started_at"].replace(tzinfo=UTC)} for row in rows)


def _from_parquet(row: dict[str, Any]) -> Record:
    """The same as from Spark's JSON, which has milliseconds and leaves NULLs out."""
    row["started_at"] = row["started_at"].isoformat(timespec="milliseconds").replace("+00:00", "Z")
    row["waivers"] = list(map(_filled, row["waivers"]))
    maps = {field.name: dict(row.get(field.name) or ()) for field in _SCHEMA if field.type == _COUNTS}
    return from_json(_filled(row) | maps)


def _filled(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def known_ids(store: Store, ids: list[str]) -> set[str]:
    """Those of the records' ids that are in the audit."""
    if not ids or not (table := _table(store)).exists():
        return set()
    return {row.id for row in table.read().where(F.col("id").isin(ids)).select("id").collect()}


def from_json(fields: dict[str, Any]) -> Record:
    tests = [Outcome(**test | {"hints": tuple(test.get("hints", ()))}) for test in fields["tests"]]
    sizes = {int(size): groups for size, groups in fields["group_sizes"].items()}
    return replace(Record(**fields), tests=tests, group_sizes=sizes)
