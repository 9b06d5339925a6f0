"""The table `<warehouse>/_audit`."""

import json
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Any

from pyspark.sql import functions as F

from deidsql.runtime.failures import explain
from deidsql.runtime.results import PASSED, Outcome, Record
from deidsql.runtime.tables import Table
from deidsql.runtime.workspace import Workspace

NAME = "_audit"
_SCHEMA = """array<struct<
    id: string, run_id: string, action: string, model: string, status: string,
    rule_version: string, table_version: bigint, key_id: string,
    rows_read: bigint, rows_written: bigint, rows_suppressed: bigint, rows_quarantined: bigint,
    rows_superseded: bigint, rows_total: bigint,
    k: bigint, k_required: bigint, group_sizes: map<string, bigint>,
    values_changed: map<string, bigint>, entities: map<string, bigint>,
    waivers: array<struct<kind: string, column: string, reason: string>>,
    tests: array<struct<test: string, status: string, column: string, detail: string>>,
    counts: map<string, bigint>, reason: string, error: string, notes: array<string>,
    user: string, started_at: timestamp, seconds: double
>>"""


def audit_table(workspace: Workspace) -> Table:
    return Table(workspace.spark, workspace.warehouse / NAME)


def append(workspace: Workspace, records: Sequence[Record]) -> None:
    if records:
        # Through JSON, so that no Python worker has to start.
        text = F.lit(json.dumps([asdict(record) for record in records]))
        rows = workspace.spark.range(0, 1, 1, 1).select(F.inline(F.from_json(text, _SCHEMA, {"mode": "FAILFAST"})))
        with workspace.leases.turn(NAME):
            audit_table(workspace).append(rows)


@contextmanager
def disclosing(workspace: Workspace, record: Record) -> Iterator[None]:
    """Audit first, so that nothing is given out unrecorded. A failure adds a second row."""
    record.status = PASSED
    append(workspace, [record])
    try:
        yield
    except Exception as error:
        failed = replace(record, id=uuid.uuid4().hex, started_at=datetime.now(UTC).isoformat())
        failed.fail(explain(error))
        append(workspace, [failed])
        raise


def read(workspace: Workspace) -> list[Record]:
    """Oldest first."""
    table = audit_table(workspace)
    if not table.exists():
        return []
    rows = table.read().orderBy("started_at").select(F.to_json(F.struct("*"))).collect()
    return [from_json(json.loads(row[0])) for row in rows]


def from_json(fields: dict[str, Any]) -> Record:
    tests = [Outcome(**test | {"hints": tuple(test.get("hints", ()))}) for test in fields["tests"]]
    sizes = {int(size): groups for size, groups in fields["group_sizes"].items()}
    return replace(Record(**fields), tests=tests, group_sizes=sizes)
