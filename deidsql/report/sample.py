"""A bounded sample of a model's rows, with each macro's input beside its result. It lives in memory alone."""

from dataclasses import replace
from itertools import starmap
from typing import cast

import pandas as pd
from pyspark.sql import Column as Expression
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from deidsql.compiler.plan import HIDDEN, Column, CompiledModel, Query
from deidsql.engine.columns import named
from deidsql.engine.dialect import make_valid_utf8
from deidsql.project.classes import IDENTIFIERS
from deidsql.report.pairs import ORDERED, Kind, Pair, Sample, Values
from deidsql.runtime.coarsened import rows_of
from deidsql.runtime.inputs import Inputs

_SEED = 1
_PERSON = f"{HIDDEN}person"
_MOST_SCRUBBED_ROWS = 2000  # NER reads a few hundred a second
_LONGEST_TEXT = 2000
_SECONDS_A_DAY = 86400


def draw(inputs: Inputs, model: CompiledModel, most: int, expected: int) -> Sample:
    """At most `most` of the rows of a model that has about `expected`."""
    query = cast(Query, model.paired_query)
    scrubs = any(call.reads_text for call in query.udfs)
    most = min(most, _MOST_SCRUBBED_ROWS) if scrubs else most
    if model.coarsened:
        rows = _thinned(rows_of(inputs, model, query).rows, most, expected)
    elif model.row_by_row:
        whole = {name: inputs.relation(name) for name in (*query.sources, *query.models)}
        expected = sum(one.read for one in whole.values()) if model.projects else expected
        rows = inputs.frame(query, {name: _thinned(one.rows, most, expected) for name, one in whole.items()})
    elif scrubs:
        # Spark would scrub every row before it drew among them.
        rows, expected = inputs.frame(query), 0
    else:
        rows = _thinned(inputs.frame(query), most, expected)
    sample = _collect(model, rows.limit(most))
    return replace(sample, random=expected >= most or sample.rows < most)


def _thinned(rows: DataFrame, most: int, total: int) -> DataFrame:
    return rows.sample(fraction=most / total, seed=_SEED) if total > most else rows


def _collect(model: CompiledModel, rows: DataFrame) -> Sample:
    types = {field.name: field.dataType for field in rows.schema}
    kinds: dict[str, Kind] = {}  # of the columns to fetch
    sides: dict[str, tuple[str, str]] = {}  # by column: its names before and after
    for column in model.columns:
        name, raw = column.name, f"{HIDDEN}raw_{column.name}"
        if raw in types or model.config.utility_target:
            sides[name] = raw if raw in types else name, name
            kinds |= {side: _kind(column, types[side]) for side in sides[name]}
            if column.protection.hides and column.protection.one_to_one:
                kinds[name] = "label"
    subject = next((one.column for one in model.subjects if one.kind in ("stored", "hidden")), None)
    person = [_as_kind(subject, "label")] if subject in types else []

    fetched = rows.select(*starmap(_as_kind, kinds.items()), *person).collect()
    table = pd.DataFrame(map(tuple, fetched), columns=[*kinds, *[_PERSON] * len(person)])
    table = table.astype({name: float if kind in ORDERED else object for name, kind in kinds.items()})
    values = {name: Values(kind, table[name]) for name, kind in kinds.items()}
    pairs = {name: Pair(values[before], values[after], before != after) for name, (before, after) in sides.items()}
    return Sample(len(table), pairs, table.get(_PERSON))


def _kind(column: Column, type_: T.DataType) -> Kind:
    if column.protection.free_text:
        return "text"
    if column.class_ in IDENTIFIERS:
        return "label"
    if isinstance(type_, T.NumericType):
        return "number"
    if isinstance(type_, T.DateType | T.TimestampType | T.TimestampNTZType):
        return "time"
    return "label"


def _as_kind(name: str, kind: Kind) -> Expression:
    value = named(name)
    if kind == "number":
        return value.cast("double")
    if kind == "time":
        return value.cast("timestamp").cast("double") / _SECONDS_A_DAY
    text = value.cast("string")
    if kind == "text":
        return make_valid_utf8(F.substring(text, 1, _LONGEST_TEXT))
    # Labels need only be told apart, so names and emails never reach the driver. As text, for a NULL would turn
    # integers into floats.
    return F.when(value.isNotNull(), F.xxhash64(text).cast("string"))
