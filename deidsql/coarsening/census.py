"""Counts the kinds of people in Spark, so that the search needs only those counts, and then gives rows their levels.

People are of one kind if they have the same values in every part. Where there are more kinds than the driver should
hold, columns start higher on their ladders until there are few enough.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import takewhile
from math import prod

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from deidsql.coarsening.local import Choice
from deidsql.coarsening.parts import PERSON, Part, problem_of
from deidsql.coarsening.problem import Problem
from deidsql.coarsening.values import count_values
from deidsql.compiler.plan import HIDDEN
from deidsql.engine.arrow import from_arrow, to_arrow
from deidsql.engine.columns import named, union_of
from deidsql.errors import DeidsqlError
from deidsql.macros.ladders import Ladder

MOST_CELLS = 250_000  # distinct rows that the driver is given
MOST_RECORDS = 1_000_000  # the same, once each person's rows are joined
_MOST_BROADCAST = 2_000_000  # people, at two numbers each
_KIND, _NODE, _ORDER, _RANK, _WHO = (f"{HIDDEN}{name}" for name in ("kind", "node", "order", "rank", "who"))
_SPLIT, _DROPPED = -1, -2  # in place of a node


class TooVaried(DeidsqlError):
    """No ladder is high enough to bring the kinds of people within the limit."""


class Census:
    def __init__(
        self, parts: Sequence[Part], ladders: Sequence[Ladder], keep: Callable[[DataFrame], DataFrame]
    ) -> None:
        """`keep` caches rows for as long as the results are in use."""
        self.parts, self.values, self.counts = count_values(parts, ladders)
        self._keep = keep
        steps = self._steps()
        many = self.counts.groupby(["part", "name"]).rows.sum().max() > MOST_CELLS
        self._by_row = len(parts) == 1 and (PERSON not in parts[0].rows.columns or (many and self._one_row_each()))
        for floors in steps[self._first_to_fit(steps) if many else 0 :]:
            self.floors = floors  # the level at which each ladder starts
            if problem := self._count():
                self.problem = problem
                return
        raise TooVaried(
            f"the people differ in more than {MOST_CELLS:,} ways even with every coarsened column at `*`",
            "coarsen the other quasi-identifiers too, or round the columns that l_diversity and t_closeness measure",
        )

    def _steps(self) -> list[list[int]]:
        """The levels to start from: first all 0, and then each time one more for the column with the most labels."""
        sizes = [[len(set(rung)) / one.ladder.weight for rung in one.rungs.values()] for one in self.values]
        levels = [0] * len(sizes)
        steps = [levels.copy()]
        while below_top := [at for at, own in enumerate(sizes) if levels[at] < len(own) - 1]:
            levels[max(below_top, key=lambda at: sizes[at][levels[at]])] += 1
            steps.append(levels.copy())
        return steps

    def _first_to_fit(self, steps: Sequence[list[int]]) -> int:
        """Each try is a pass over the rows. Where nothing else tells people apart, the labels bound their kinds."""
        part, sizes = self.parts[0], [[len(set(rung)) for rung in one.rungs.values()] for one in self.values]
        last = len(steps) - 1
        if len(self.parts) == 1 and not part.held and not part.asked:
            bounds = (prod(sizes[one.ladder][step[one.ladder]] for one in part.varied) for step in steps)
            last = next(at for at, bound in enumerate(bounds) if bound <= MOST_CELLS)
            if not last or not self._may_fit(steps[last - 1]):
                return last
        return 0 if self._may_fit(steps[0]) else bisect_left(steps, True, 1, last, key=self._may_fit)

    def _one_row_each(self) -> bool:
        counts = self.parts[0].rows.groupBy(PERSON).count()
        return counts.where(F.col(PERSON).isNotNull() & (F.col("count") > 1)).isEmpty()

    def _may_fit(self, floors: Sequence[int]) -> bool:
        cells = union_of([self._cells(n, floors).select(_KIND) for n in range(len(self.parts))])
        return bool(cells.agg(F.approx_count_distinct(_KIND, 0.02)).collect()[0][0] <= 0.95 * MOST_CELLS)

    @cached_property
    def _fields(self) -> list[str]:
        """The columns that `problem_of` reads. `nobody` is true for a row without a subject."""
        varied, asked = (max(len(getattr(part, name)) for part in self.parts) for name in ("varied", "asked"))
        return ["part", "nobody", "held", *(f"v{at}" for at in range(varied)), *(f"s{at}" for at in range(asked))]

    def _marked(self, number: int, floors: Sequence[int]) -> DataFrame:
        """The part's rows with the `_fields` under hidden names, a hash of those, and whose rows they are."""
        part = self.parts[number]
        rows, keyed = part.rows, PERSON in part.rows.columns
        fields = {
            name: F.lit(None).cast("string") if name[0] == "v" else F.lit(-1).cast("long") for name in self._fields
        }
        fields |= {"part": F.lit(number), "nobody": F.isnull(PERSON) if keyed else F.lit(False)}
        fields["held"] = _hashed([named(column) for _, column in sorted(part.held.items())])
        for at, one in enumerate(part.varied):
            fields[f"v{at}"], values = F.col(one.finest), self.values[one.ladder]
            if floors[one.ladder]:
                alike = pa.array(values.alike(floors[one.ladder])).cast(pa.string())
                rows = values.looked_up(rows, one.finest, **{f"{HIDDEN}alike{at}": alike})
                fields[f"v{at}"] = F.col(f"{HIDDEN}alike{at}")
        fields |= {f"s{at}": F.coalesce(one.column, F.lit(-1)).cast("long") for at, one in enumerate(part.asked)}
        kind = _hashed(list(fields.values()))
        # Rows without a subject that are alike go together.
        who = F.coalesce(PERSON, kind) if keyed else kind
        return rows.withColumns({HIDDEN + name: value for name, value in fields.items()} | {_KIND: kind, _WHO: who})

    def _cells(self, number: int, floors: Sequence[int]) -> DataFrame:
        return self._marked(number, floors).select(_WHO, _KIND, *(F.col(HIDDEN + n).alias(n) for n in self._fields))

    def _count(self) -> Problem | None:
        cells = union_of([self._cells(n, self.floors) for n in range(len(self.parts))])
        totals = [f"rows{n}" for n in range(len(self.parts))]
        if self._by_row:
            counted = cells.groupBy(_KIND, *self._fields).agg(F.count("*").alias("people"))
            counted = counted.withColumns({"rows": F.lit(1), "rows0": F.col("people")})
        else:
            # How often a person has a value matters to t_closeness alone.
            weighed = any(one.distance is not None for part in self.parts for one in part.asked)
            rows = F.col("count") if weighed else F.lit(1)
            distinct = cells.select(_WHO, _KIND, "part").repartition(_WHO).groupBy(_WHO, _KIND, "part").count()
            in_part = (
                F.sum(F.col("count") * (F.col("part") == n).cast("int")).alias(name) for n, name in enumerate(totals)
            )
            self._people = self._keep(
                distinct.groupBy(_WHO).agg(F.bit_xor(F.xxhash64(_KIND, rows)).alias(_KIND), *in_part)
            )
            sums = (F.sum(name).alias(name) for name in totals)
            kinds = self._people.groupBy(_KIND).agg(F.min(_WHO).alias(_WHO), F.count("*").alias("people"), *sums)
            # One person of each kind stands for all.
            counted = cells.drop(_KIND).join(F.broadcast(kinds.limit(MOST_CELLS + 1)), _WHO)
            counted = counted.groupBy(_KIND, "people", *totals, *self._fields).count().withColumn("rows", rows)
        found = to_arrow(counted.limit(MOST_CELLS + 1)).to_pandas()
        if len(found) > MOST_CELLS:
            return None
        for at, name in enumerate(name for name in self._fields if name[0] == "v"):
            places = np.full(len(found), -1)
            for n, part in enumerate(self.parts):
                if at < len(part.varied):
                    own, ladder = (found.part == n).to_numpy(), part.varied[at].ladder
                    places[own] = self.values[ladder].places(found[name][own], numbered=self.floors[ladder] > 0)
            found[name] = places
        found = found.sort_values([_KIND, *self._fields], ignore_index=True)
        found["unit"], self._kinds = pd.factorize(found[_KIND])
        units = found.drop_duplicates("unit")
        self.rows = units[totals].to_numpy(np.int64)  # [unit, part]
        people = np.where(units.nobody, 0, units.people)
        ladders = [(one.numbers[0][n:], one.numbers[1][n:]) for one, n in zip(self.values, self.floors, strict=True)]
        return problem_of(self.parts, found, people, ladders, MOST_RECORDS)

    def coarsened(self, choice: Choice, order: Callable[[int], Column]) -> list[DataFrame]:
        """The rows of the parts with varied columns, which come first. `order` sorts those of one without people."""
        nodes, node_of = np.unique(choice.levels + np.array(self.floors), axis=0, return_inverse=True)
        pieces = pd.DataFrame({"unit": choice.unit, "people": choice.people})
        pieces[_NODE] = np.where(choice.dropped, _DROPPED, node_of.ravel())
        pieces = pieces.groupby(["unit", _NODE], as_index=False).sum()
        pieces[_KIND] = np.asarray(self._kinds)[pieces.unit]
        levels = {f"{HIDDEN}level{at}": nodes[:, at].astype(np.int32) for at in range(len(self.values))}
        levels_of = self._broadcast(pd.DataFrame({_NODE: np.arange(len(nodes)), **levels}))
        people = None if self._by_row else self._placed(self._people.select(_WHO, _KIND), pieces, F.col(_WHO))
        found = []
        for n, part in enumerate(takewhile(lambda part: part.varied, self.parts)):
            rows = self._marked(n, self.floors)
            if people is not None:
                rows = rows.join(_to_join(people.select(_WHO, _NODE), pieces), _WHO, "left")
            elif PERSON in rows.columns:
                rows = self._placed_by_person(rows, pieces)
            else:
                rows = self._placed(rows, pieces, order(n))
            rows = rows.where(~F.col(_NODE).eqNullSafe(_DROPPED)).join(levels_of, _NODE, "left")
            for one in part.varied:
                level = F.col(f"{HIDDEN}level{one.ladder}")
                rows = self.values[one.ladder].labelled(rows, one.finest, level, one.name)
            found.append(rows.select(*map(named, part.rows.columns)))
        return found

    def _placed_by_person(self, rows: DataFrame, pieces: pd.DataFrame) -> DataFrame:
        """Ranking needs just two numbers of each row, so the other columns are read once."""
        split = pieces.duplicated("unit", keep=False)
        placed = self._placed(rows, pieces[~split], F.col(_WHO))
        if not split.any():
            return placed
        ranked = self._placed(rows.select(_WHO, _KIND), pieces[split], F.col(_WHO)).dropna()
        placed = placed.join(_to_join(ranked.select(_WHO, F.col(_NODE).alias(_RANK)), pieces[split]), _WHO, "left")
        return placed.withColumn(_NODE, F.coalesce(_NODE, _RANK))

    def _placed(self, people: DataFrame, pieces: pd.DataFrame, order: Column) -> DataFrame:
        """With each one's node. Only those of a kind that the search has split are ranked."""
        split = pieces.duplicated("unit", keep=False)
        kinds = pieces[[_KIND, _NODE]].assign(**{_NODE: pieces[_NODE].mask(split, _SPLIT)}).drop_duplicates()
        people = people.join(self._broadcast(kinds), _KIND, "left")
        if not split.any():
            return people
        ends = pieces[split].groupby("unit").people.cumsum()
        # A kind's last piece has no end, so that no row is lost if a source has grown since it was counted.
        open_ends = ends.where(pieces[split].duplicated("unit", keep="last"), 2**62)
        ranges = {f"{_RANK}_from": ends - pieces.people[split], f"{_RANK}_to": open_ends}
        is_split = F.col(_NODE).eqNullSafe(_SPLIT)
        ranked = people.where(is_split).drop(_NODE).withColumn(_ORDER, order)
        ranked = ranked.withColumn(_RANK, F.row_number().over(Window.partitionBy(_KIND).orderBy(_ORDER)))
        ranked = ranked.join(self._broadcast(pieces[split][[_KIND, _NODE]].assign(**ranges)), _KIND)
        ranked = ranked.where(f"{_RANK} > {_RANK}_from AND {_RANK} <= {_RANK}_to")
        return people.where(~is_split).unionByName(ranked.select(*map(named, people.columns)))

    def _broadcast(self, table: pd.DataFrame) -> DataFrame:
        rows = pa.Table.from_pandas(table, preserve_index=False)
        return F.broadcast(from_arrow(self.parts[0].rows.sparkSession, rows))


def _to_join(people: DataFrame, pieces: pd.DataFrame) -> DataFrame:
    return people.hint("broadcast" if pieces.people.sum() <= _MOST_BROADCAST else "shuffle_hash")


def _hashed(values: Sequence[Column]) -> Column:
    """xxhash64 would skip a NULL, which is a value here."""
    return F.xxhash64(F.lit(0), *(part for value in values for part in (value.isNull(), value)))
