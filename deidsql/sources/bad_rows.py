"""Rows that cannot be read: they fail the run, or go to the quarantine."""

import threading
from dataclasses import dataclass

from pyspark.sql import Column, DataFrame, Row
from pyspark.sql import functions as F

from deidsql.engine.columns import field_of
from deidsql.errors import DeidsqlError
from deidsql.project.records import SourceTable
from deidsql.reading.convert import BAD
from deidsql.results import count
from deidsql.storage.keyring import Keyring
from deidsql.storage.store import QUARANTINE, Store
from deidsql.storage.table import Table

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


def admit(table: SourceTable, rows: DataFrame, streaming: bool, earlier: tuple[float, float]) -> Admitted:
    """The good rows, unless the bad ones are more than the source allows."""
    bad = F.col(BAD)
    read, set_aside = rows.agg(F.count("*"), F.count(bad)).collect()[0]
    faults = _faults(rows) if set_aside else []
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
    return Admitted(rows.where(bad.isNull()).drop(BAD), read, set_aside, faulty)


def _faults(rows: DataFrame) -> list[Row]:
    """For each column and reason, how many rows and the first of them. The commonest come first."""
    bad = F.col(BAD)
    kinds = rows.where(bad.reason != LATE).groupBy(bad.getField("column").alias("column"), bad.reason.alias("reason"))
    tallies = kinds.agg(F.count("*").alias("rows"), F.min(F.struct(bad.file, bad.position)).alias("first"))
    return sorted(tallies.collect(), key=lambda tally: -tally.rows)


def _describe(tally: Row) -> str:
    file, position = tally.first
    place = file.removeprefix("file:") + (f":{position}" if position is not None else "")
    what = f"`{tally.column}`" if tally.column else "the row"
    others = f" (and {tally.rows - 1:,} more)" if tally.rows > 1 else ""
    return f"{place}: {what} {tally.reason}{others}"


def keep_bad_rows(store: Store, keyring: Keyring, table: SourceTable, rows: DataFrame, quarantine: Table) -> None:
    # Sealed the same way each time, so that a row which is read again is kept once.
    sealed = keyring.seal(QUARANTINE, deterministic=True)
    has_subject = table.subject and table.column(table.subject).path[0] in rows.columns
    subject = field_of(table.column(str(table.subject))) if has_subject else F.lit(None)
    kept = rows.where(F.col(BAD).isNotNull()).select(
        F.lit(table.id).alias("source"),
        *(F.col(BAD).getField(name).alias(name) for name in ("file", "position", "column", "reason")),
        sealed(F.col(BAD).record).alias("record"),
        sealed(subject.cast("string")).alias("subject"),
        F.lit(store.run_id).alias("run_id"),
        F.current_timestamp().alias("quarantined_at"),
    )
    with _WRITING, store.leases.turn(f"_{QUARANTINE}"):
        if quarantine.exists():
            quarantine.insert_new(kept, IDENTITY)
        else:
            quarantine.create(kept, {})
