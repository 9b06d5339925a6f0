"""The files at a source's path."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from deidsql.errors import DeidsqlError
from deidsql.project.records import SourceTable

_NO_ROWS = re.compile(
    r"(^|/)(readme|license|licence)(\.\w+)?$|(^|/)(thumbs\.db|desktop\.ini|~\$[^/]*)$|\.(md|crc|md5|sha1|sha256|sha512)$",
    re.IGNORECASE,
)
_ENDINGS = {"csv": "csv|tsv|psv|tab", "json": "json|jsonl|ndjson", "parquet": "parquet|pq|parq"}
_OTHER_ENDINGS = "xlsx?|xlsm|ods|zip|7z|tar|tgz|bz2|xz|zst|avro|orc|xml|pdf|tmp|part|partial|crdownload|bak|orig"
_GLOB = re.compile(r"[\\*?\[\]{}]")
_LISTING = "path string, modificationTime timestamp, length bigint, content binary"


@dataclass(frozen=True)
class LandedFile:
    path: str  # as Spark spells it, with its scheme
    size: int
    modified: datetime  # in UTC

    @property
    def is_on_disk(self) -> bool:
        """Whether Python can open it as Spark would, at the same path on every machine."""
        return self.path.startswith("file:")


def path_of(table: SourceTable) -> str:
    if table.path is None:
        raise DeidsqlError(f"{table.id} has no `path`, so it has no files", place=table.place)
    return table.path


def load_paths(table: SourceTable, files: Sequence[str] | None) -> list[str]:
    """What to hand Spark's `load`, which takes every path for a glob."""
    return [path_of(table)] if files is None else [escape_glob(file) for file in files]


def escape_glob(path: Path | str) -> str:
    return _GLOB.sub(r"\\\g<0>", str(path))


def binary_files(spark: SparkSession, table: SourceTable, files: Sequence[str] | None = None) -> DataFrame:
    if files is not None and not files:
        return spark.createDataFrame([], _LISTING)
    return spark.read.format("binaryFile").option("recursiveFileLookup", True).load(load_paths(table, files))


def landed(listing: DataFrame, table: SourceTable) -> list[LandedFile]:
    """The files that may hold rows, oldest first. Spark leaves out hidden and empty ones."""
    rows = listing.select("path", "length", F.unix_micros("modificationTime")).collect()
    epoch = datetime(1970, 1, 1, tzinfo=UTC)
    files = [LandedFile(path, size, epoch + timedelta(microseconds=at)) for path, size, at in rows]
    files = [file for file in files if may_hold_rows(file.path)]
    for file in files:
        _refuse_other_kind(file.path, table)
    return sorted(files, key=lambda file: (file.modified, file.path))


def may_hold_rows(path: str) -> bool:
    name = path.rpartition("/")[2]
    return not _NO_ROWS.search(name) or bool(re.search(rf"^(?!~\$).*\.({'|'.join(_ENDINGS.values())})$", name))


def shown(path: str) -> str:
    return path.removeprefix("file:")


def _refuse_other_kind(path: str, table: SourceTable) -> None:
    others = "|".join([_OTHER_ENDINGS, *(endings for kind, endings in _ENDINGS.items() if kind != table.format)])
    ending = re.search(rf"\.({others})(\.gz)?$", path, re.IGNORECASE)
    if ending and not path_of(table).endswith(ending[0]):
        raise DeidsqlError(
            f"{shown(path)} is no {table.format} file, and may hold rows",
            f"move it away, or leave it out with a `path` that ends in *.{table.format}",
        )
