"""Which files of a folder a model has loaded."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from deidsql.project.records import SourceTable
from deidsql.runtime.sources.landing import binary_files
from deidsql.runtime.sources.read import LandedFile, list_files

FILE_FORMATS = ("csv", "json", "parquet")
_MOST_CHECKSUM_BYTES = 1 << 28


@dataclass(frozen=True)
class Arrivals:
    new: list[LandedFile]
    changed: list[LandedFile]
    ledger: dict[str, list[Any]]  # once they are loaded


def ledger_name(table: SourceTable, file: LandedFile) -> str:
    """From the source's folder down, so that a project which is moved does not load everything again."""
    steps = [step for step in str(table.path).partition(":/")[2 if ":/" in str(table.path) else 0].split("/") if step]
    fixed = next((n for n, step in enumerate(steps) if re.search(r"[*?\[{]", step)), len(steps))
    own = [step for step in unquote(file.path).partition(":/")[2].split("/") if step]
    return "/".join(own[min(fixed, len(own) - 1) :])


def stamp(file: LandedFile) -> list[Any]:
    return [file.size, file.modified.isoformat()]


def arrivals(spark: SparkSession, table: SourceTable, loaded: Mapping[str, list[Any]]) -> Arrivals:
    files = {ledger_name(table, file): file for file in list_files(spark, table)}
    touched = {name: file for name, file in files.items() if loaded.get(name, [])[:2] != stamp(file)}
    # A file that was only copied or sent again has a new time and the same bytes.
    sums = _checksums(spark, table, list(touched.values()))
    entries = {name: [*stamp(file), sums.get(file.path)] for name, file in touched.items()}
    return Arrivals(
        new=[file for name, file in touched.items() if name not in loaded],
        changed=[
            file for name, file in touched.items() if name in loaded and sums.get(file.path, "") != loaded[name][2]
        ],
        ledger={**loaded, **entries},
    )


def _checksums(spark: SparkSession, table: SourceTable, files: Sequence[LandedFile]) -> dict[str, str]:
    paths = [file.path for file in files if file.size <= _MOST_CHECKSUM_BYTES]
    if not paths:
        return {}
    return dict(map(tuple, binary_files(spark, table, paths).select("path", F.hex(F.xxhash64("content"))).collect()))
