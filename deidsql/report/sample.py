"""A bounded sample of a model's rows, with each macro's input beside its result. It lives in memory alone."""

from dataclasses import dataclass, replace

import pandas as pd
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql import types as T

from deidsql.compiler.plan import HIDDEN, SUBJECT, CompiledModel, Query
from deidsql.report.pairs import Kind, Pair, Sample, Values
from deidsql.runtime.fields import named
from deidsql.runtime.inputs import Inputs

_SEED = 1
_MOST_SCRUBBED_ROWS = 2000  # NER reads a few hundred a second
_LONGEST_TEXT = 2000
_SECONDS_A_DAY = 86400


@dataclass(frozen=True)
class _Wanted:
    name: str  # in the query
    kind: Kind


def draw(inputs: Inputs, model: CompiledModel, query: Query, most: int, expected: int) -> Sample:
    """At most `most` of the rows of `query`, of which there are about `expected`."""
    scrubs = any(call.kind == "scrub" for call in query.udfs)
    most = min(most, _MOST_SCRUBBED_ROWS) if scrubs else most
    random = True
    if model.row_by_row:
        whole = {name: inputs.relation(name) for name in (*query.sources, *query.models)}
        total = sum(one.read for one in whole.values()) if model.projects else expected
        rows = inputs.frame(query, {name: _thinned(one.rows, most, total) for name, one in whole.items()})
    elif scrubs:
        # Spark would scrub every row before it drew among them.
        rows, random = inputs.frame(query), expected <= most
    else:
        rows = _thinned(inputs.frame(query), most, expected)
    return replace(_collect(model, rows.limit(most)), random=random)


def _thinned(rows: DataFrame, most: int, total: int) -> DataFrame:
    return rows.sample(fraction=most / total, seed=_SEED) if total > most else rows


def _collect(model: CompiledModel, rows: DataFrame) -> Sample:
    types = {field.name: field.dataType for field in rows.schema}
    sides: dict[str, list[_Wanted]] = {}
    for column in model.columns:
        names = [name for name in (f"{HIDDEN}raw_{column.name}", column.name) if name in types]
        if len(names) > 1 or model.config.utility_target:
            # A code has no order, even where it is a number.
            coded = column.macro in ("pseudonymize", "encrypt_format", "tokenize", "hash", "encrypt")
            text = column.macro in ("scrub", "scrub_patterns")
            sides[column.name] = [_Wanted(name, "label" if coded else _kind(types[name], text)) for name in names]
    subject = model.subjects.column or (SUBJECT if model.subjects.kind == "hidden" else None)
    person = _Wanted(subject, "label") if subject in types else None

    wanted = list(dict.fromkeys([*(one for pair in sides.values() for one in pair), *filter(None, [person])]))
    selected = rows.select(*(_as_kind(one, types[one.name]).alias(f"c{at}") for at, one in enumerate(wanted)))
    table = pd.DataFrame(selected.collect(), columns=selected.columns)
    values = {one: _values(one.kind, table[f"c{at}"]) for at, one in enumerate(wanted)}
    pairs = {name: Pair(values[pair[0]], values[pair[-1]], len(pair) > 1) for name, pair in sides.items()}
    return Sample(len(table), pairs, values[person].cells if person else None)


def _kind(type_: T.DataType, text: bool) -> Kind:
    if isinstance(type_, T.NumericType):
        return "number"
    if isinstance(type_, T.DateType | T.TimestampType | T.TimestampNTZType):
        return "time"
    return "text" if text else "label"


def _as_kind(wanted: _Wanted, type_: T.DataType) -> Column:
    value = named(wanted.name)
    if wanted.kind == "number":
        return value.cast("double")
    if wanted.kind == "time":
        return value.cast("timestamp").cast("double") / _SECONDS_A_DAY
    text = value.cast("string")
    if wanted.kind == "text":
        return F.make_valid_utf8(F.substring(text, 1, _LONGEST_TEXT))
    # Labels need only be told apart, so names and emails never reach the driver. As text, for a NULL would turn
    # integers into floats.
    return F.when(value.isNotNull(), F.xxhash64(text).cast("string"))


def _values(kind: Kind, cells: pd.Series) -> Values:
    return Values(kind, cells.astype("float64") if kind in ("number", "time") else cells.astype(object))
