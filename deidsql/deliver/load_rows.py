"""A published table's rows as Arrow, with no more nesting than a database's column has."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import Column as SparkColumn
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from deidsql.databases.catalog import Column
from deidsql.engine.arrow import arrow_tables
from deidsql.engine.columns import named
from deidsql.runtime.inputs import Inputs
from deidsql.storage.table import Table

_OLD_CALENDAR = b"org.apache.spark.legacy"  # marks a file whose early dates Spark alone reads right


class Rows(NamedTuple):
    columns: tuple[str, ...]
    number: int
    read: Callable[[Mapping[str, Column]], Iterator[pa.Table]]


def open_rows(inputs: Inputs, name: str, table: Table) -> Rows:
    """Straight from the files where those are plain, which halves the time of a load."""
    columns, paths = tuple(column.name for column in inputs.plan.models[name].columns), table.plain_files()
    footers = list(map(pq.read_metadata, paths))
    if footers and all(_is_plain(footer, columns) for footer in footers):
        return Rows(columns, sum(footer.num_rows for footer in footers), partial(_from_files, paths))
    published = inputs.relation(name)
    return Rows(columns, published.read, partial(through_spark, published.rows))


def _is_plain(footer: pq.FileMetaData, columns: Sequence[str]) -> bool:
    flat = {field.name for field in footer.schema.to_arrow_schema() if not pa.types.is_nested(field.type)}
    return flat.issuperset(columns) and not any(key.startswith(_OLD_CALENDAR) for key in footer.metadata or ())


def _from_files(paths: Sequence[str], columns: Mapping[str, Column]) -> Iterator[pa.Table]:
    for path in paths:
        with pq.ParquetFile(path, coerce_int96_timestamp_unit="us") as file:
            for batch in file.iter_batches(10_000):
                yield pa.Table.from_batches([batch]).select(list(columns))


def through_spark(rows: DataFrame, columns: Mapping[str, Column]) -> Iterator[pa.Table]:
    cells = (_flat(named(name), rows.schema[name].dataType, column.is_array) for name, column in columns.items())
    return arrow_tables(rows.select(*(cell.alias(f"c{number}") for number, cell in enumerate(cells))))


def _flat(value: SparkColumn, kind: T.DataType, into_array: bool) -> SparkColumn:
    """What is nested becomes JSON, but for the array of a column that is one."""
    if into_array and isinstance(kind, T.ArrayType):
        is_record = isinstance(kind.elementType, T.StructType | T.MapType)
        return F.transform(value, lambda element: F.to_json(element)) if is_record else value
    return F.to_json(value) if isinstance(kind, T.StructType | T.ArrayType | T.MapType) else value
