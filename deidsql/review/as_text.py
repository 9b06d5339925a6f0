"""Cells as people read them."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from deidsql.runtime.fields import named


def spelled(field: T.StructField) -> Column:
    value = named(field.name)
    if isinstance(field.dataType, T.StructType | T.ArrayType | T.MapType):
        return F.to_json(value)
    return F.hex(value) if isinstance(field.dataType, T.BinaryType) else value.cast("string")


def as_text(rows: DataFrame) -> DataFrame:
    return rows.select(*(spelled(field).alias(field.name) for field in rows.schema))
