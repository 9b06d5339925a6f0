"""A table's next version, written under `private`. Publishing it copies its files, and computes no row again."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from pyspark.sql import DataFrame

from deidsql.storage.by_path.log import add_to_log
from deidsql.storage.table import Draft, Table

_LOG = "_delta_log"


class FolderDraft(Draft):
    """Delta writes the rows and their commit in `twin`, which starts as a copy of the table's log."""

    def __init__(self, table: Table, twin: Table) -> None:
        self._table, self._twin = table, twin
        self._folder, self._staged = Path(table.location.path), Path(twin.location.path)
        self._version: int | None = None  # of the table, when its log was copied

    def write(self, rows: DataFrame, properties: Mapping[str, str], tag: str) -> DataFrame:
        if self._table.exists():
            shutil.copytree(self._folder / _LOG, self._staged / _LOG)
        self._version = self._twin.version()
        self._twin.replace(rows, properties, tag=tag)
        # Through Delta, each test would wait for a job that lists the files.
        files = [f"file:{path}" for path in self._twin.plain_files()]
        return rows.sparkSession.read.schema(rows.schema).parquet(*files) if files else self._twin.read()

    def publish(self) -> bool:
        data, name = list(self._staged.glob("*.parquet*")), f"{self._twin.version():020}"
        commit, summary = (self._staged / _LOG / f"{name}.{kind}" for kind in ("json", "crc"))
        # A checkpoint, or what a table feature keeps beside the rows, is for Delta to write in place.
        is_plain = {*self._staged.iterdir(), *commit.parent.glob(f"{name}.*")} <= {
            *data,
            commit.parent,
            commit,
            summary,
        }
        if not is_plain or self._table.version() != self._version:
            return False
        (self._folder / _LOG).mkdir(parents=True, exist_ok=True)
        # Copies, since a moved file would not get the group and ACL of the warehouse's folder.
        copies = [shutil.copyfile(file, self._folder / file.name) for file in data]
        if not add_to_log(self._folder, commit.name, commit.read_bytes()):
            for copy in copies:
                copy.unlink()
            return False
        if summary.exists():
            add_to_log(self._folder, summary.name, summary.read_bytes())
        return True
