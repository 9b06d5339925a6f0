"""The identifiers of the sources, which no unprotected cell may equal."""

from collections.abc import Mapping
from dataclasses import dataclass

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from deidsql.project.records import SourceColumn, SourceTable
from deidsql.runtime.failures import explained
from deidsql.runtime.fields import field_of, union_of
from deidsql.runtime.inputs import Inputs
from deidsql.runtime.safety.cells import SHORTEST, cells, folded
from deidsql.runtime.sources.read import list_files

_CLASSES = frozenset({"email", "phone", "address", "name", "national_id", "card", "account"})


@dataclass(frozen=True)
class RawValues:
    values: DataFrame | None  # (cell, origin); None where no source has any
    origins: tuple[str, ...]  # source columns, by `origin`


def gather(tables: Mapping[str, SourceTable], rows: Mapping[str, DataFrame]) -> RawValues:
    """From `rows`, by source id."""
    parts, origins = [], list[str]()
    for name, frame in rows.items():
        columns = _identifiers(tables[name])
        if columns and (found := cells(frame, [field_of(column) for column in columns], SHORTEST)) is not None:
            parts.append(
                found.select(folded(found.cell).alias("cell"), (F.col("position") + len(origins)).alias("origin"))
            )
            origins += [f"{name}.{column.name}" for column in columns]
    return RawValues(union_of(parts) if parts else None, tuple(origins))


def of_all_sources(inputs: Inputs, keep: bool) -> RawValues:
    """Of every declared batch source, whether or not a model reads it. `keep` them if several models will ask."""

    def collect() -> RawValues:
        workspace, rows = inputs.workspace, {}
        models = workspace.plan.models.values()
        streamed = {model.feed for model in models if model.config.materialized == "streaming"}
        streamed -= {name for model in models if model.config.materialized == "table" for name in model.direct_sources}
        for table in workspace.project.sources.values():
            if _identifiers(table) and table.format != "kafka" and table.id not in streamed:
                with explained(table.place):
                    purged = table.retention_days is not None and table.path and table.format != "delta"
                    if not purged or list_files(workspace.spark, table):
                        rows[table.id] = inputs.whole(table).frame
        raw = gather(workspace.project.sources, rows)
        return (
            RawValues(inputs.lasting.scratch.cached(raw.values), raw.origins)
            if keep and raw.values is not None
            else raw
        )

    return inputs.once("raw values", collect)


def _identifiers(table: SourceTable) -> list[SourceColumn]:
    return [column for column in table.columns if column.class_ in _CLASSES]
