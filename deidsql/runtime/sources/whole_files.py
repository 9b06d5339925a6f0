"""Files that deidsql.reading reads on the executors, each from its start to its end.

A file on disk is streamed, whatever its size. From any other store, Spark fetches it in one piece.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

import pyarrow as pa
from pyspark.sql import DataFrame, Row, SparkSession

from deidsql.errors import DeidsqlError
from deidsql.project.records import SourceTable
from deidsql.reading.files import read_file, survey_file
from deidsql.reading.names import missing_columns, printable
from deidsql.reading.options import MEGABYTE, Layout
from deidsql.runtime.sources.landing import LandedFile, binary_files, landed, may_hold_rows, path_of, shown
from deidsql.runtime.sources.result import SourceRead, on_executors

_SURVEY = pa.schema(
    [("has_content", pa.bool_()), *((name, pa.list_(pa.string())) for name in ("absent", "present", "new", "error"))]
)
_SURVEY_DDL = "has_content boolean, absent array<string>, present array<string>, new array<string>, error array<string>"
_RECENT_FILES = 32


def read_whole_files(
    spark: SparkSession, table: SourceTable, layout: Layout, files: Sequence[str] | None
) -> SourceRead:
    listing = binary_files(spark, table, files)
    found = landed(listing, table)
    contents = _contents(listing, found, layout)
    surveys = _survey(contents, layout) if found else []
    if files is None and not any(survey.has_content for survey in surveys) and (layout.format == "csv" or not found):
        raise DeidsqlError(
            f"{table.id} has no file with anything in it at {path_of(table)}",
            "check `path`; names that begin with . or _ are left out",
        )
    if files is not None and _never_seen(surveys):
        surveys += _survey_earlier_files(spark, table, layout, surveys)
    new = [name for survey in surveys for name in survey.new]
    if missing := _never_seen(surveys):
        raise missing_columns(missing, new, table.id)

    def read(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for file, data in _opened(batches):
            yield from read_file(data, layout, file)

    return SourceRead(on_executors(contents, layout, read), printable(new))


def _contents(listing: DataFrame, files: Sequence[LandedFile], layout: Layout) -> DataFrame:
    if all(file.is_on_disk for file in files):
        return listing.select("path")
    for file in files:
        if file.size > layout.options.max_file_mb * MEGABYTE:
            raise DeidsqlError(
                f"{shown(file.path)} is larger than {layout.options.max_file_mb} MB",
                "compress it, split it, or raise `options: {max_file_mb: }` and give Spark four times that in memory",
            )
    return listing.select("path", "content")


def _survey(contents: DataFrame, layout: Layout) -> list[Row]:
    """One job over the headers, so that a fault of a file is told before any work is done."""

    def survey(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for file, data in _opened(batches):
            row: dict[str, Any]
            try:
                found = survey_file(data, layout, file)
                lists = {"absent": sorted(found.absent), "present": sorted(found.present), "new": list(found.new)}
                row = {"has_content": found.has_content, **lists}
            except DeidsqlError as error:
                row = {"error": [error.message, *error.hints]}
            yield pa.RecordBatch.from_pylist([row], _SURVEY)

    surveys = contents.mapInArrow(survey, _SURVEY_DDL).collect()
    if errors := sorted(survey.error for survey in surveys if survey.error):
        raise DeidsqlError(*errors[0], f"{len(errors)} files cannot be read" if len(errors) > 1 else "")
    return surveys


def _survey_earlier_files(spark: SparkSession, table: SourceTable, layout: Layout, surveys: list[Row]) -> list[Row]:
    """An optional key may be in none of an increment's few records, and that is no missing column."""
    listing = binary_files(spark, table)
    found = landed(listing, table)
    newest = binary_files(spark, table, [file.path for file in found[-_RECENT_FILES:]])
    recent = _survey(_contents(newest, found, layout), layout)
    if len(found) > _RECENT_FILES and _never_seen(surveys + recent):
        return _survey(_contents(listing, found, layout), layout)
    return recent


def _never_seen(surveys: Sequence[Row]) -> list[str]:
    present = {name for survey in surveys for name in survey.present}
    return sorted({name for survey in surveys for name in survey.absent} - present)


def _opened(batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[str, IO[bytes]]]:
    for batch in batches:
        fetched = "content" in batch.schema.names
        for row, path in enumerate(batch["path"].to_pylist()):
            if may_hold_rows(path):
                with pa.BufferReader(batch["content"][row].as_buffer()) if fetched else open(shown(path), "rb") as data:
                    yield shown(path), data
