"""The rows of a source that are new by their watermark, and the latest of each key."""

from dataclasses import dataclass

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from deidsql.compiler.plan import HIDDEN, WATERMARK, CompiledModel
from deidsql.errors import DeidsqlError
from deidsql.project.records import SourceColumn, SourceTable
from deidsql.runtime.bad_rows import LATE, fault
from deidsql.runtime.fields import as_json, field_of
from deidsql.runtime.increments.state import State, state_folder
from deidsql.runtime.locations import Location
from deidsql.runtime.results import count
from deidsql.runtime.sealing import seal, unseal
from deidsql.runtime.sources.read import BAD
from deidsql.runtime.workspace import Scratch, Workspace
from deidsql.transforms.sql import DATES

PURPOSE = "watermark"
_MARK, _KEY, _RANK = f"{HIDDEN}mark", f"{HIDDEN}key", f"{HIDDEN}rank"


@dataclass(frozen=True)
class Watermark:
    workspace: Workspace
    model: CompiledModel
    table: SourceTable
    state: State

    @property
    def column(self) -> SourceColumn:
        return self.table.column(str(self.model.config.watermark))

    def new_rows(self, rows: DataFrame) -> DataFrame:
        """Those at or after the mark less `lookback`, and the bad ones. Of a stream, all: the late ones become bad."""
        config, value = self.model.config, field_of(self.column)
        record = as_json(name for name in rows.columns if name != BAD)
        faults = F.when(value.isNull(), fault(self.table, self.column.name, "is NULL, but is the watermark", record))
        wanted = F.lit(True)
        if self.state.mark:
            rows = rows.crossJoin(F.broadcast(self._mark()))
            if config.max_lateness:
                late = value < F.col(_MARK) - F.lit(config.max_lateness)
                faults = faults.when(late, fault(self.table, self.column.name, LATE, record))
            if config.materialized == "incremental":
                wanted = value >= (F.col(_MARK) - F.lit(config.lookback) if config.lookback else F.col(_MARK))
        rows = rows.withColumn(BAD, F.coalesce(BAD, faults))
        return rows.where(wanted | F.col(BAD).isNotNull()).drop(_MARK)

    def advanced(self, rows: DataFrame) -> str | None:
        """The sealed mark after these rows."""
        highest = F.max(field_of(self.column))
        # One mistyped year must not hide all the rows that follow it.
        if self.column.data_type in DATES:
            highest = F.when(highest.isNotNull(), F.least(highest, F.current_timestamp().cast(self.column.data_type)))
        marks = rows.agg(highest.alias(_MARK))
        marks = marks.union(self._mark()) if self.state.mark else marks
        mark = marks.agg(F.max(_MARK).cast("string")).collect()[0][0]
        return mark and self.workspace.cipher(PURPOSE).encrypt(mark)

    def latest(self, scratch: Scratch, rows: DataFrame) -> tuple[DataFrame, DataFrame]:
        """The model's rows that no later one supersedes, here or in the table; and their marks, for `remember`."""
        rows = rows.withColumn(_KEY, F.sha2(as_json(self.model.config.unique_key), 256))
        ranked = rows.withColumn(_RANK, F.rank().over(Window.partitionBy(_KEY).orderBy(F.desc(WATERMARK))))
        rows = scratch.cached(ranked.where(F.col(_RANK) == 1).drop(_RANK))
        self._refuse_ties(rows)
        rows = rows.dropDuplicates([_KEY])
        newer = F.lit(True)
        if self._marks.exists():
            stored = read_marks(self.workspace, self._marks).join(rows.select(F.col(_KEY).alias("key")), "key", "semi")
            opened = unseal(self.workspace, PURPOSE)("mark").cast(self.column.data_type)
            known = (
                stored.select(F.col("key").alias(_KEY), opened.alias(_MARK))
                .groupBy(_KEY)
                .agg(F.max(_MARK).alias(_MARK))
            )
            rows = rows.join(known, _KEY, "left").where(F.coalesce(F.col(WATERMARK) >= F.col(_MARK), F.lit(True)))
            newer = F.coalesce(F.col(WATERMARK) > F.col(_MARK), F.lit(True))
        rows = scratch.cached(rows)
        sealed = seal(self.workspace, PURPOSE)(F.col(WATERMARK).cast("string"))
        return rows.drop(_KEY, _MARK, WATERMARK), rows.where(newer).select(
            F.col(_KEY).alias("key"), sealed.alias("mark")
        )

    def remember(self, marks: DataFrame) -> None:
        """Before the commit: if that never comes, the same rows are read again, and an equal mark lets them in."""
        marks.write.mode("append").parquet(self._marks.uri)

    @property
    def _marks(self) -> Location:
        return marks_folder(self.workspace, self.model.name, self.state)

    def _mark(self) -> DataFrame:
        """As a row: a literal would show in the plan."""
        mark = self.workspace.cipher(PURPOSE).decrypt(str(self.state.mark))
        row = self.workspace.spark.createDataFrame([(mark,)], f"{_MARK} string")
        return row.select(F.col(_MARK).cast(self.column.data_type))

    def _refuse_ties(self, rows: DataFrame) -> None:
        steady = [
            column.name
            for column in self.model.columns
            if column.params.get("consistent", True)
            and (column.macro != "encrypt" or column.params.get("deterministic"))
        ]
        versions = rows.groupBy(_KEY).agg(F.count_distinct(as_json(steady)).alias("versions"))
        if ties := versions.where("versions > 1").count():
            raise DeidsqlError(
                f"for {count(ties, 'key')}, different rows have the same `{self.column.name}`, so none is the latest",
                "use a finer watermark, or add the column that tells them apart to `unique_key`",
            )


def marks_folder(workspace: Workspace, model: str, state: State) -> Location:
    """Each key's sealed marks, so that a row which comes late never overwrites a later one."""
    return state_folder(workspace, model) / state.generation / "marks"


def read_marks(workspace: Workspace, folder: Location) -> DataFrame:
    return workspace.spark.read.schema("key string, mark string").parquet(folder.uri)
