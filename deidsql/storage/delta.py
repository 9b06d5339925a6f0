"""What a Delta table does in the same way whether SQL names it by its path or in a catalog."""

import re
from abc import abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from pyspark.sql import Column, DataFrame, DataFrameWriterV2, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T

from deidsql.engine.engine import Scratch
from deidsql.macros.sql import literal
from deidsql.project.nesting import quote
from deidsql.storage.location import Location
from deidsql.storage.table import Table

# Without this, each file's least and greatest values would stay in `_delta_log`.
NO_STATISTICS = {"delta.dataSkippingNumIndexedCols": "0"}
# Some platforms turn them on by default. A replaced row then stays in its file, where no VACUUM reaches it.
_NO_DELETION_VECTORS = {"delta.enableDeletionVectors": "false"}
DEFAULTS = NO_STATISTICS | _NO_DELETION_VECTORS
RETENTION = "delta.deletedFileRetentionDuration"
_MAPPING = "delta.columnMapping.mode"
ORDERED = (T.NumericType, T.StringType, T.DateType, T.TimestampType)


def statistics_of(schema: T.StructType, names: Collection[str]) -> dict[str, str]:
    """The property that lets readers skip files by those columns, as far as Delta can."""
    kept = [one.name for one in schema if one.name in names and isinstance(one.dataType, ORDERED)]
    listed = ",".join(quote(name) for name in kept if re.fullmatch(r"\w+", name))
    return {"delta.dataSkippingStatsColumns": listed} if listed else {}


@dataclass
class SqlTable(Table):
    _session: Callable[[], SparkSession]  # not called for what the log alone can tell
    location: Location

    @property
    def spark(self) -> SparkSession:
        return self._session()

    @property
    @abstractmethod
    def sql(self) -> str:
        """Its name in a statement."""

    def set_properties(self, properties: Mapping[str, str]) -> None:
        pairs = ", ".join(f"{literal(name)} = {literal(value)}" for name, value in properties.items())
        self.spark.sql(f"ALTER TABLE {self.sql} SET TBLPROPERTIES ({pairs})")

    def version_tagged(self, tag: str) -> int | None:
        if not self.exists():
            return None
        commits = self._history().where(self._has_tag(tag)).collect()
        return int(commits[0]["version"]) if commits else None

    def changed_since(self, version: int) -> bool:
        if self.version() == version:
            return False
        later = self._history().where(F.col("version") > version)
        return not later.where(~F.col("operation").rlike("VACUUM|OPTIMIZE|TBLPROPERTIES")).isEmpty()

    def create(self, rows: DataFrame, properties: Mapping[str, str]) -> None:
        self._writer(rows, properties).create()

    def replace(
        self, rows: DataFrame, properties: Mapping[str, str], partition_by: Sequence[str] = (), tag: str = ""
    ) -> None:
        writer = self._writer(rows, properties).option("userMetadata", tag)
        if partition_by:
            # Spark parses these names twice.
            writer = writer.partitionedBy(*(F.col(quote(quote(name))) for name in partition_by))
        writer.createOrReplace()

    def insert_new(self, rows: DataFrame, keys: Sequence[str]) -> None:
        self._merge(rows, keys, "")

    def appended_since(self, version: int, tag: str) -> bool:
        later = self._history().where((F.col("version") > version) & (F.col("operationParameters")["mode"] == "Append"))
        return not later.where(F.col("userMetadata").rlike("^[0-9a-f]{32}$") & (F.col("userMetadata") != tag)).isEmpty()

    def _has_tag(self, tag: str) -> Column:
        return F.col("userMetadata") == tag

    def _put_back(self, passing: Mapping[str, str], before: Mapping[str, str]) -> None:
        """Undo properties that were set for a moment. Where `before` has one too, a killed run left it."""
        own = {name: before[name] for name, value in passing.items() if before.get(name, value) != value}
        if own:
            self.set_properties(own)
        if others := [literal(name) for name in passing if name not in own]:
            self.spark.sql(f"ALTER TABLE {self.sql} UNSET TBLPROPERTIES IF EXISTS ({', '.join(others)})")

    def _history(self) -> DataFrame:
        return self.spark.sql(f"DESCRIBE HISTORY {self.sql}")

    def _writer(self, rows: DataFrame, properties: Mapping[str, str]) -> DataFrameWriterV2:
        properties = {**DEFAULTS, **properties}
        odd_names = re.search(r'"name":"[^"]*([ ,;{}()=]|\\[nt])', rows.schema.json())
        if odd_names or _MAPPING in self.properties():
            properties[_MAPPING] = "name"
        writer = rows.writeTo(self.sql).using("delta")
        for name, value in properties.items():
            writer = writer.tableProperty(name, value)
        return writer

    def _merge(self, rows: DataFrame, keys: Sequence[str], when_matched: str) -> None:
        same = " AND ".join(f"old.{quote(key)} <=> new.{quote(key)}" for key in keys)
        with Scratch() as scratch:
            merge = f"MERGE INTO {self.sql} old USING {scratch.view(rows)} new ON {same}"
            self.spark.sql(f"{merge} {when_matched} WHEN NOT MATCHED THEN INSERT *").collect()
