"""The order of a published table's rows. In the source's order, the nth row would be customer number n."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from deidsql.compiler.plan import CompiledModel
from deidsql.engine.columns import named
from deidsql.storage.delta import ORDERED

ROWS_A_FILE = 1_000_000
_SORTS = {  # by whether it descends, and whether NULLs come first
    (False, True): F.asc_nulls_first,
    (False, False): F.asc_nulls_last,
    (True, True): F.desc_nulls_first,
    (True, False): F.desc_nulls_last,
}


def in_own_order(model: CompiledModel, rows: DataFrame, count: int) -> DataFrame:
    """Each file is sorted by its stored values. No row changes files, so they are few, or each would be a group."""

    def key(name: str) -> Column:
        return named(name) if isinstance(rows.schema[name].dataType, ORDERED) else named(name).cast("string")

    # Spark sorts by the partition columns before it writes, and would drop a sort that does not begin with them.
    keys = [*map(named, model.config.partition_by), *(_SORTS[down, nulls](key(c)) for c, down, nulls in model.order)]
    return rows.coalesce(max(1, count // ROWS_A_FILE)).sortWithinPartitions(*keys, *map(key, rows.columns))
