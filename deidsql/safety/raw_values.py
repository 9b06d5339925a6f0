"""The identifiers of the sources, which no unprotected cell may equal."""

from collections.abc import Mapping
from dataclasses import dataclass

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from deidsql.compiler.plan import Plan
from deidsql.engine.columns import field_of, union_of
from deidsql.project.records import SourceColumn, SourceTable
from deidsql.project.sources.class_by import folded as folded_code
from deidsql.safety.cells import SHORTEST, cells, folded

_CLASSES = frozenset({"email", "phone", "address", "name", "national_id", "card", "account"})


@dataclass(frozen=True)
class RawValues:
    values: DataFrame | None  # (cell, origin), as they are spelled; None where no source has any
    origins: tuple[str, ...]  # source columns, by `origin`


def gather(tables: Mapping[str, SourceTable], rows: Mapping[str, DataFrame]) -> RawValues:
    """From `rows`, by source id."""
    parts, origins = [], list[str]()
    for name, frame in rows.items():
        columns = _identifiers(tables[name])
        if (
            columns
            and (found := cells(frame, [_identifying(tables[name], column) for column in columns], SHORTEST))
            is not None
        ):
            parts.append(found.select("cell", (F.col("position") + len(origins)).alias("origin")))
            origins += [f"{name}.{column.name}" for column in columns]
    return RawValues(union_of(parts) if parts else None, tuple(origins))


def _identifiers(table: SourceTable) -> list[SourceColumn]:
    return [column for column in table.columns if not _CLASSES.isdisjoint(column.classes)]


def _identifying(table: SourceTable, column: SourceColumn) -> Column:
    """Under `class_by`, only the rows of some codes hold identifiers."""
    if not (by := column.class_by):
        return field_of(column)
    code, by_default = table.column(by.column), column.class_ in _CLASSES
    others = [one for one, class_ in by.values if (class_ in _CLASSES) != by_default]
    spelled = [folded_code(one, code.data_type != "string") for one in others]
    is_other = F.coalesce(folded(field_of(code).cast("string")).isin(spelled), F.lit(False))
    return F.when(is_other != F.lit(by_default), field_of(column))


def compared_sources(plan: Plan) -> list[SourceTable]:
    """Every declared source of identifiers that is not only streamed, whether or not a model reads it."""
    models = plan.models.values()
    streamed = {model.feed for model in models if model.config.materialized == "streaming"}
    streamed -= {name for model in models if model.config.materialized == "table" for name in model.direct_sources}
    tables = plan.project.sources.values()
    return [table for table in tables if _identifiers(table) and table.format != "kafka" and table.id not in streamed]
