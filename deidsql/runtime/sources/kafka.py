"""Kafka topics whose values are JSON."""

from collections.abc import Iterable, Iterator

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from deidsql.project.records import SourceTable
from deidsql.reading.connections import kafka_options, with_secrets
from deidsql.reading.files import read_messages
from deidsql.reading.options import Layout
from deidsql.runtime.sources.result import on_executors


def load_kafka(spark: SparkSession, table: SourceTable, streaming: bool) -> DataFrame:
    reader = spark.readStream if streaming else spark.read
    return reader.format("kafka").options(**with_secrets(table, kafka_options(table))).load()


def parse_messages(messages: DataFrame, layout: Layout) -> DataFrame:
    """A bad row's file is `topic/partition`, and its position the offset. A tombstone is no row."""

    def read(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            yield from read_messages(zip(*(column.to_pylist() for column in batch.columns), strict=True), layout)

    place = F.concat_ws("/", "topic", F.col("partition").cast("string"))
    return on_executors(
        messages.where("value is not null").select(place.alias("place"), "offset", "value"), layout, read
    )
