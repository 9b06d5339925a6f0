"""Reads and extends the log of a plain Delta table on this machine, which spares a command the start of Spark."""

import json
import os
import re
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql.pandas.types import from_arrow_schema

_CHECKPOINT_EVERY = 10  # commits


@dataclass(frozen=True)
class Plain:
    """A version of a table whose Parquet files hold its rows as they are."""

    folder: Path
    version: int
    protocol: dict[str, Any]
    metadata: dict[str, Any]
    files: list[str]

    def append(self, rows: pa.Table) -> bool:
        """False, with nothing changed, if it takes Delta: for other columns, newer rules, or a race that was lost."""
        same_columns = json.loads(self.metadata["schemaString"]) == from_arrow_schema(rows.schema).jsonValue()
        # Delta writes a checkpoint only with a commit of its own. Without any, readers would replay the whole log.
        needs_checkpoint = self.version >= 0 and (self.version + 1) % _CHECKPOINT_EVERY == 0
        if not same_columns or self.protocol["minWriterVersion"] > 2 or needs_checkpoint:
            return False
        sink, now = pa.BufferOutputStream(), time.time_ns() // 1_000_000
        pq.write_table(rows, sink, write_statistics=False)
        content, file = sink.getvalue().to_pybytes(), self.folder / f"part-00000-{uuid.uuid4()}-c000.snappy.parquet"
        commit = {"timestamp": now, "operation": "WRITE", "operationParameters": {"mode": "Append"}}
        add = {"path": file.name, "partitionValues": {}, "size": len(content), "modificationTime": now}
        actions = [{"commitInfo": commit | {"isBlindAppend": True}}, {"add": add | {"dataChange": True}}]
        if self.version < 0:
            (self.folder / "_delta_log").mkdir(parents=True, exist_ok=True)
            actions += [{"protocol": self.protocol}, {"metaData": self.metadata}]
        lines = "".join(f"{json.dumps(action)}\n" for action in actions)
        _write(file, content)
        if not (done := add_to_log(self.folder, f"{self.version + 1:020}.json", lines.encode())):
            file.unlink()
        return done


def before_first(folder: Path, schema: pa.Schema, properties: dict[str, str]) -> Plain:
    """A table that its first append makes."""
    metadata = {
        "id": str(uuid.uuid4()),
        "format": {"provider": "parquet", "options": {}},
        "schemaString": from_arrow_schema(schema).json(),
        "partitionColumns": [],
        "configuration": properties,
        "createdTime": time.time_ns() // 1_000_000,
    }
    return Plain(folder, -1, {"minReaderVersion": 1, "minWriterVersion": 2}, metadata, [])


def add_to_log(folder: Path, name: str, content: bytes) -> bool:
    """Whole or not at all. False if another writer was first, or the file system has no links."""
    aside = folder / "_delta_log" / f".{uuid.uuid4().hex}"
    try:
        _write(aside, content)
        with suppress(OSError):  # unlike a rename, a link never replaces a file
            os.link(aside, aside.with_name(name))
            return True
        return False
    finally:
        aside.unlink(missing_ok=True)


def plain(folder: Path, version: int) -> Plain | None:
    """None if it takes Delta to read that version."""
    latest: dict[str, Any] = {}
    files = set[str]()
    try:
        for action in _actions(folder / "_delta_log", version):
            latest |= action
            if "add" in action:
                files.add(action["add"]["path"])
            elif "remove" in action:
                files.discard(action["remove"]["path"])
    except FileNotFoundError:  # the log starts with another kind of checkpoint
        return None
    protocol, metadata = latest.get("protocol", {}), latest.get("metaData", {})
    # Other protocols rename columns or mark rows as deleted, and a partition's value is in no file.
    is_simple = protocol.get("minReaderVersion") == 1 or protocol.get("readerFeatures") == ["timestampNtz"]
    if is_simple and not metadata["partitionColumns"] and all(re.fullmatch(r"[\w.-]+", file) for file in files):
        return Plain(folder, version, protocol, metadata, [str(folder / file) for file in sorted(files)])
    return None


def _actions(log: Path, version: int) -> Iterator[dict[str, Any]]:
    """Those of the last checkpoint, and then those of each later commit."""
    checkpoints = (int(file.name[:20]) for file in log.glob(f"{'[0-9]' * 20}.checkpoint.parquet"))
    start = max((number for number in checkpoints if number <= version), default=-1)
    if start >= 0:
        with pq.ParquetFile(log / f"{start:020}.checkpoint.parquet") as checkpoint:
            for row in checkpoint.read(["protocol", "metaData", "add.path"]).to_pylist():
                yield {kind: action for kind, action in row.items() if action}
    for number in range(start + 1, version + 1):
        yield from map(json.loads, filter(bytes.strip, (log / f"{number:020}.json").read_bytes().splitlines()))


def _write(path: Path, content: bytes) -> None:
    with path.open("xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
