"""A Delta table in a folder."""

import hashlib
import json
import re
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame

from deidsql.engine.session import setting
from deidsql.project.nesting import quote
from deidsql.storage.by_path.files import LocalLocation
from deidsql.storage.by_path.history import delete_log_before, delete_unused_files, require_checkpoint
from deidsql.storage.by_path.log import Plain, before_first, plain
from deidsql.storage.delta import DEFAULTS, RETENTION, SqlTable

_TAG = "spark.databricks.delta.commitInfo.userMetadata"
# A commit under these writes a checkpoint with no trace of removed files.
_CHECKPOINT_NOW = {"delta.checkpointInterval": "1", RETENTION: "interval 0 seconds"}
_SESSION_TAG = threading.Lock()


class DeltaTable(SqlTable):
    @property
    def sql(self) -> str:
        return f"delta.{quote(self.location.uri)}"

    def version(self) -> int | None:
        names = (file.name for file in (self.location / "_delta_log").children())
        return max((int(name[:20]) for name in names if re.fullmatch(r"[0-9]{20}\.json", name)), default=None)

    def read(self) -> DataFrame:
        return self.spark.read.format("delta").option("versionAsOf", str(self.version())).load(self.location.uri)

    def properties(self) -> dict[str, str]:
        if (version := self.version()) is None:
            return {}
        if metadata := self._summary(version).get("metadata"):
            return dict(metadata.get("configuration", {}))
        # SHOW TBLPROPERTIES would redact a value that names a column such as `token`.
        return dict(self.spark.sql(f"DESCRIBE DETAIL {self.sql}").collect()[0]["properties"])

    def plain_files(self) -> list[str]:
        return found.files if (found := self._plain()) else []

    def append_without_spark(self, rows: pa.Table) -> bool:
        if isinstance(self.location, LocalLocation) and not self.exists():
            return before_first(Path(self.location.path), rows.schema, DEFAULTS).append(rows)
        return found.append(rows) if (found := self._plain()) else False

    def _plain(self) -> Plain | None:
        version = self.version() if isinstance(self.location, LocalLocation) else None
        return None if version is None else plain(Path(self.location.path), version)

    def _summary(self, version: int) -> Any:
        """Delta sums each version up in this file, but need not. Reading it saves a Spark job."""
        return json.loads((self.location / "_delta_log" / f"{version:020}.crc").read() or "{}")

    def vacuum(self, days: int, dry_run: bool) -> int:
        statement = f"VACUUM {self.sql} RETAIN {days * 24} HOURS"
        with (
            # The check guards writers that are under way, and the caller holds the table's lease.
            setting(self.spark, "spark.databricks.delta.retentionDurationCheck.enabled", "false"),
            # From Delta 4.1 on, RETAIN is otherwise passed over, and a week is kept.
            setting(self.spark, "spark.databricks.delta.vacuum.retentionWindowIgnore.enabled", "false"),
        ):
            files = self.spark.sql(f"{statement} DRY RUN").count()
            if files and not dry_run:
                self.spark.sql(statement).collect()
        return files

    def overwrite(self, rows: DataFrame, tag: str = "") -> None:
        rows.write.format("delta").mode("overwrite").option("userMetadata", tag).save(self.location.uri)

    def append(self, rows: DataFrame, tag: str = "") -> None:
        if not self.exists():
            return self.create(rows, {})
        writer = rows.write.format("delta").mode("append").option("mergeSchema", "true")
        return writer.option("userMetadata", tag).save(self.location.uri)

    def upsert(self, rows: DataFrame, keys: Sequence[str], tag: str) -> None:
        # MERGE takes its tag from the session alone.
        with _SESSION_TAG, setting(self.spark, _TAG, tag):
            self._merge(rows, keys, "WHEN MATCHED THEN UPDATE SET *")

    def fingerprint(self) -> str:
        return hashlib.sha256(str([self.version(), sorted(self.read().inputFiles())]).encode()).hexdigest()[:16]

    def forget_history(self) -> None:
        before = self.properties()
        self.set_properties(_CHECKPOINT_NOW)
        kept = self.version() or 0
        require_checkpoint(self.location, kept)
        self._put_back(_CHECKPOINT_NOW, before)
        delete_log_before(self.spark, self.location, kept)
        delete_unused_files(self.location, self.read().inputFiles())
