"""The distinct values of each coarsened column, with their labels on each rung."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from deidsql.coarsening.parts import Part
from deidsql.coarsening.problem import Floats, Ints, ladder_of
from deidsql.compiler.plan import HIDDEN
from deidsql.engine.arrow import from_arrow, to_arrow
from deidsql.engine.columns import union_of
from deidsql.macros.ladders import Labels, Ladder
from deidsql.project.hierarchies import TOP

MOST_VALUES = 100_000  # of one column


@dataclass(frozen=True)
class Values:
    ladder: Ladder
    values: Labels  # ends in `*` if the rarest values were left out, and then stands for them
    rungs: dict[str, Labels]

    @cached_property
    def numbers(self) -> tuple[Ints, Floats]:
        return ladder_of(list(self.rungs.values()), self.ladder.weight)

    def places(self, values: "pd.Series[str]", numbered: bool) -> Ints:
        """Where each stands among the values. `numbered` ones say so themselves, as text."""
        known = {str(at) if numbered else value: at for at, value in enumerate(self.values)}
        return np.array([known.get(value, len(known) - 1) for value in values], np.int64)

    def alike(self, level: int) -> Ints:
        """For each value, the first that has the same labels from that level up."""
        _, first, inverse = np.unique(self.numbers[0][level:], axis=1, return_index=True, return_inverse=True)
        return first[inverse.ravel()]

    def looked_up(self, rows: DataFrame, finest: str, **columns: pa.Array) -> DataFrame:
        """With these columns, which hold something for each value. They are NULL for a value that was left out."""
        key = f"{HIDDEN}value"
        table = from_arrow(rows.sparkSession, pa.table({key: pa.array(self.values, pa.string()), **columns}))
        return rows.join(F.broadcast(table), F.col(finest).eqNullSafe(F.col(key)), "left").drop(key)

    def labelled(self, rows: DataFrame, finest: str, level: Column, into: str) -> DataFrame:
        name = f"{HIDDEN}labels"
        labels = pa.array(list(zip(*self.rungs.values(), strict=True)), pa.list_(pa.string()))
        label = F.when(F.col(name).isNull() | level.isNull(), TOP).otherwise(F.get(name, level))
        return self.looked_up(rows, finest, **{name: labels}).withColumn(into, label).drop(name)


def count_values(parts: Sequence[Part], ladders: Sequence[Ladder]) -> tuple[list[Part], list[Values], pd.DataFrame]:
    """The last has the rows of each part, column and value. Values that are too many are made blunter in the parts."""
    parts, ladders = list(parts), list(ladders)
    while True:
        counts = to_arrow(union_of([one for n, part in enumerate(parts) for one in _counts(n, part)])).to_pandas()
        found = {at: set(counts.value[counts.ladder == at]) for at in range(len(ladders))}
        sizes = counts.groupby(["part", "name", "ladder"]).size()
        crowded = {at for (_, _, at), size in sizes.items() if size > MOST_VALUES}
        blunt = {at: ladders[at].blunted(sorted(found[at] - {None, TOP}), MOST_VALUES // 10) for at in crowded}
        if not (changed := {at: ladder for at, ladder in blunt.items() if ladder and ladder != ladders[at]}):
            break
        ladders = [changed.get(at, ladder) for at, ladder in enumerate(ladders)]
        for n, part in enumerate(parts):
            own = (one for one in part.varied if one.ladder in changed)
            starts = {one.finest: F.expr(changed[one.ladder].start(one.finest)) for one in own}
            parts[n] = replace(part, rows=part.rows.withColumns(starts)) if starts else part
    every = []
    for at, ladder in enumerate(ladders):
        values: Labels = [*found[at] & {None}, *sorted(found[at] - {None, TOP})]
        values += [TOP] * (TOP in found[at] or at in crowded or not values)
        every.append(Values(ladder, values, ladder.climb(values)))
    return parts, every, counts


def _counts(number: int, part: Part) -> list[DataFrame]:
    return [
        part.rows.groupBy(F.col(one.finest).alias("value"))
        .agg(F.count("*").alias("rows"))
        .orderBy(F.desc("rows"), "value")
        .limit(MOST_VALUES + 1)
        .withColumns({"part": F.lit(number), "name": F.lit(one.name), "ladder": F.lit(one.ladder)})
        for one in part.varied
    ]
