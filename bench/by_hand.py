"""The scripts that a competent engineer would write instead: no tests, no audit, one Delta write.

python bench/by_hand.py rows|tickets DATA TABLE JARS
"""

import hashlib
import hmac
import os
import sys
from functools import cache
from typing import Any

import pandas as pd
from pyspark.sql import SparkSession
from pyspark.sql.functions import pandas_udf

SECRET = bytes(range(32))
AGE = "floor(months_between(date'2026-01-01', born) / 12)"
BUILT_INS = f"""
    id, plan, amount,
    concat(repeat('*', length(card) - 4), right(card, 4)) as card,
    case when {AGE} >= 90 then '90+' else concat(floor({AGE} / 10) * 10, '-', floor({AGE} / 10) * 10 + 9) end as age,
    if(zip rlike '^[0-9]{{5}}(-[0-9]{{4}})?$', left(zip, 3), null) as region,
    date_trunc('month', at) as month
"""


def hmac_each(values: pd.Series) -> pd.Series:
    return values.map(
        lambda value: hmac.new(SECRET, value.strip().lower().encode(), hashlib.sha256).hexdigest()[:32],
        na_action="ignore",
    )


@cache
def _presidio(how: str) -> Any:
    import text_scrubbers

    return getattr(text_scrubbers, how)()


def presidio_by_row(texts: pd.Series) -> pd.Series:
    return pd.Series(_presidio("stock_by_row")(texts.tolist()))


def presidio_by_batch(texts: pd.Series) -> pd.Series:
    return pd.Series(_presidio("stock_by_batch")(texts.tolist()))


def register(spark: SparkSession) -> None:
    import by_hand  # by name, so that a worker keeps its engine from task to task

    for function in (by_hand.hmac_each, by_hand.presidio_by_row, by_hand.presidio_by_batch):
        spark.udf.register(function.__name__, pandas_udf(function, "string"))


def main(kind: str, data: str, table: str, jars: str) -> None:
    os.environ["PYSPARK_PYTHON"] = sys.executable
    conf = {
        "spark.driver.extraClassPath": jars,
        "spark.driver.memory": "6g",
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": str(os.cpu_count()),
        "spark.databricks.delta.snapshotPartitions": "1",
        "spark.ui.enabled": "false",
    }
    spark = SparkSession.builder.master("local[*]").config(map=conf).getOrCreate()
    register(spark)
    columns = BUILT_INS if kind == "rows" else "id, plan, presidio_by_row(notes) as notes"
    rows = spark.sql(f"select hmac_each(email) as person, {columns} from parquet.`{data}`")
    rows.write.format("delta").mode("overwrite").save(table)
    spark.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
