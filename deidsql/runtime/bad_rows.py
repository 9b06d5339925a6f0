"""Rows that cannot be read: they fail the run, or go to the quarantine."""

import threading
from dataclasses import dataclass

from pyspark.sql import Column, DataFrame, Row
from pyspark.sql import functions as F

from deidsql.errors import DeidsqlError
from deidsql.project.records import SourceTable
from deidsql.runtime.fields import field_of
from deidsql.runtime.locations import Location
from deidsql.runtime.results import count
from deidsql.runtime.sealing import seal
from deidsql.runtime.sources.read import BAD
from deidsql.runtime.tables import Table
from deidsql.runtime.workspace import Workspace

QUARANTINE = "quarantine"
LATE = "is later than `max_lateness` allows"
IDENTITY = ("source", "file", "position", "reason", "record")
_SHOWN = 3
_WRITING = threading.Lock()


@dataclass(frozen=True)
class Admitted:
    rows: DataFrame  # the good ones
    read: int
    quarantined: int = 0
    bad: int = 0  # of those, the ones that count toward `max_bad_rows`


def fault(table: SourceTable, column: str, reason: str, record: Column) -> Column:
    """A value for BAD, for a row that was read but cannot be used."""
    parts = {"file": F.lit(table.id), "position": F.lit(None).cast("bigint"), "column": F.lit(column)}
    return F.struct(
        *(value.alias(name) for name, value in (parts | {"reason": F.lit(reason), "record": record}).items())
    )


def admit(
    workspace: Workspace,
    table: SourceTable,
    rows: DataFrame,
    quarantine: Location | None,
    streaming: bool = False,
    earlier: tuple[float, float] = (0, 0),
) -> Admitted:
    """Set the bad rows aside, in `quarantine` if there is one. `earlier` is the bad and all rows just before these."""
    bad = F.col(BAD)
    first = F.min(F.struct(bad.file, bad.position)).alias("first")
    kinds = rows.groupBy(bad.getField("column").alias("column"), bad.reason.alias("reason"))
    tallies = kinds.agg(F.count("*").alias("rows"), first).collect()
    read = sum(tally.rows for tally in tallies)
    set_aside = sum(tally.rows for tally in tallies if tally.reason)
    faults = sorted((tally for tally in tallies if tally.reason not in (None, LATE)), key=lambda tally: -tally.rows)
    faulty = sum(tally.rows for tally in faults)

    if faults:
        head = f"{table.id} has {count(faulty, 'bad row')} of {read:,}"
        lines = [_describe(tally) for tally in faults[:_SHOWN]]
        if (table.on_bad_row or (QUARANTINE if streaming else "fail")) == "fail":
            way_out = "or set such rows aside: `on_bad_row: quarantine`"
            raise DeidsqlError(head, *lines, way_out, place=table.place)
        if faulty + earlier[0] > table.max_bad_rows * (read + earlier[1]):
            limit = f"{head}, more than `max_bad_rows` ({table.max_bad_rows * 100:g}%)"
            raise DeidsqlError(limit, *lines, "or raise that limit", place=table.place)
    if set_aside and quarantine:
        _keep(workspace, table, rows.where(bad.isNotNull()), quarantine)
    return Admitted(rows.where(bad.isNull()).drop(BAD), read, set_aside, faulty)


def _describe(tally: Row) -> str:
    file, position = tally.first
    place = file.removeprefix("file:") + (f":{position}" if position is not None else "")
    what = f"`{tally.column}`" if tally.column else "the row"
    others = f" (and {tally.rows - 1:,} more)" if tally.rows > 1 else ""
    return f"{place}: {what} {tally.reason}{others}"


def _keep(workspace: Workspace, table: SourceTable, rows: DataFrame, place: Location) -> None:
    # Sealed the same way each time, so that a row which is read again is kept once.
    sealed = seal(workspace, QUARANTINE, deterministic=True)
    has_subject = table.subject and table.column(table.subject).path[0] in rows.columns
    subject = field_of(table.column(str(table.subject))) if has_subject else F.lit(None)
    kept = rows.select(
        F.lit(table.id).alias("source"),
        *(F.col(BAD).getField(name).alias(name) for name in ("file", "position", "column", "reason")),
        sealed(F.col(BAD).record).alias("record"),
        sealed(subject.cast("string")).alias("subject"),
        F.lit(workspace.run_id).alias("run_id"),
        F.current_timestamp().alias("quarantined_at"),
    )
    quarantine = Table(workspace.spark, place)
    with _WRITING, workspace.leases.turn(f"_{QUARANTINE}"):
        if quarantine.exists():
            quarantine.insert_new(kept, IDENTITY)
        else:
            quarantine.create(kept, {})
