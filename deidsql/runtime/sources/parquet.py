"""Parquet files. Spark would fill a column that some files lack with NULL, so files that differ are read apart."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import reduce

from pyspark.errors import AnalysisException
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

from deidsql.errors import DeidsqlError
from deidsql.project.nesting import quote
from deidsql.project.records import SourceTable
from deidsql.reading.fields import Field
from deidsql.reading.names import candidates, fold
from deidsql.reading.options import Layout
from deidsql.runtime.sources.landing import binary_files, landed, load_paths, path_of, shown
from deidsql.runtime.sources.result import SourceRead, spark_schema
from deidsql.runtime.sources.typed import read_typed

_PARTITION = re.compile(r"/([^/=]+)=[^/]*(?=/)")
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def read_parquet(spark: SparkSession, table: SourceTable, layout: Layout, files: Sequence[str] | None) -> SourceRead:
    if files is None:
        _refuse_delta(spark, table)
    listing = binary_files(spark, table, files)
    paths = [file.path for file in landed(listing, table)]
    if not paths and files is None:
        raise DeidsqlError(f"{table.id} has no Parquet file at {path_of(table)}", "check `path`")
    if not paths:
        return SourceRead(spark.createDataFrame([], spark_schema(layout)), can_be_bad=False, costly=False)
    whole = files is None and len(listing.inputFiles()) == len(paths)  # a folder is listed faster than its files
    merged = _merged(spark, table, None if whole else paths)
    if merged and len({_partition_keys(path) for path in paths}) == 1:
        alike = len(paths) == 1 or all(
            _load(spark, table, [path]).schema == merged.schema for path in _all_null_somewhere(merged, layout)
        )
        if alike:
            return _read(merged, layout, paths)
    reads = [_read(_load(spark, table, group), layout, group) for group in _by_schema(spark, table, paths)]
    return SourceRead(
        reduce(lambda left, right: left.union(right), (read.frame for read in reads)),
        tuple(dict.fromkeys(name for read in reads for name in read.new_columns)),
        any(read.can_be_bad for read in reads),
        any(read.costly for read in reads),
    )


def _refuse_delta(spark: SparkSession, table: SourceTable) -> None:
    with suppress(AnalysisException):
        if spark.read.format("binaryFile").load(f"{path_of(table).rstrip('/')}/_delta_log/*.json").inputFiles():
            raise DeidsqlError(f"{table.id} is a Delta table, whose files hold deleted rows too", "set `format: delta`")


def _load(spark: SparkSession, table: SourceTable, files: Sequence[str] | None, merge: bool = False) -> DataFrame:
    return spark.read.options(recursiveFileLookup=True, mergeSchema=merge).parquet(*load_paths(table, files))


def _merged(spark: SparkSession, table: SourceTable, files: Sequence[str] | None) -> DataFrame | None:
    try:
        frame = _load(spark, table, files, merge=True)
        return frame if frame.columns else None
    except Exception as error:
        if "CANNOT_MERGE" not in str(error):
            raise
        return None


def _all_null_somewhere(frame: DataFrame, layout: Layout) -> list[str]:
    """The files in which a declared field is always NULL. Only those can lack it."""
    present = [
        F.bool_or(test)
        for one in frame.schema
        for test in _presence(F.col(quote(one.name)), one.dataType, _declared(one.name, layout.fields))
    ]
    counts = frame.groupBy(_file_path()).agg(F.lit(True), *present).collect()
    return [path for path, *seen in counts if not all(seen)]


def _declared(name: str, fields: Sequence[Field]) -> Field | None:
    return next((one for one in fields if fold(one.name) in (fold(name), fold(name.partition(".")[0]))), None)


def _presence(column: Column, source: T.DataType, one: Field | None) -> list[Column]:
    if one is None:
        return []
    if isinstance(source, T.StructType) and one.is_struct:
        return [
            test
            for inner in source
            for test in _presence(column.getField(inner.name), inner.dataType, _declared(inner.name, one.children))
        ]
    if isinstance(source, T.ArrayType) and one.is_list:
        return _presence(F.get(column, 0), source.elementType, one.children[0])
    return [column.isNotNull()]


def _by_schema(spark: SparkSession, table: SourceTable, paths: Sequence[str]) -> list[list[str]]:
    groups: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    with ThreadPoolExecutor(8) as pool:
        schemas = pool.map(lambda path: _load(spark, table, [path]).schema.simpleString(), paths)
        for path, schema in zip(paths, schemas, strict=True):
            groups.setdefault((schema, _partition_keys(path)), []).append(path)
    return list(groups.values())


def _read(frame: DataFrame, layout: Layout, paths: Sequence[str]) -> SourceRead:
    # Folder names are taken as text: Spark's own partition discovery turns zip=01234 into 1234.
    keys = [key for key in _partition_keys(paths[0]) if not candidates(key, frame.columns)]
    for key in keys:
        value = _unescape(F.regexp_extract(_file_path(), rf".*/\Q{key}\E=([^/]*)/", 1))
        frame = frame.withColumn(key, F.nullif(value, F.lit(_NULL_PARTITION)))
    file = F.regexp_replace(_file_path(), "^file:", "")
    return read_typed(frame, layout, shown(paths[0]), file, F.col("_metadata.row_index") + 1)


def _partition_keys(path: str) -> tuple[str, ...]:
    return tuple(_PARTITION.findall(path))


def _file_path() -> Column:
    return _unescape(F.col("_metadata.file_path"))


def _unescape(text: Column) -> Column:
    return F.coalesce(F.try_url_decode(F.replace(text, F.lit("+"), F.lit("%2B"))), text)
