"""Stage and test the next rows of an incremental or streaming model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from deidsql.compiler.plan import SUBJECT, WATERMARK, CompiledModel, Query
from deidsql.errors import DeidsqlError
from deidsql.project.records import SourceTable
from deidsql.runtime.bad_rows import Admitted, admit, fault
from deidsql.runtime.candidate import Candidate
from deidsql.runtime.fields import any_of, as_json, named
from deidsql.runtime.increments.ledger import FILE_FORMATS
from deidsql.runtime.increments.start import Start
from deidsql.runtime.increments.state import State
from deidsql.runtime.increments.watermark import Watermark
from deidsql.runtime.inputs import Inputs
from deidsql.runtime.results import FAILED, Outcome, Record, count
from deidsql.runtime.safety.generic import repeated
from deidsql.runtime.safety.raw_values import RawValues, gather, of_all_sources
from deidsql.runtime.safety.suite import check_row_count, examine
from deidsql.runtime.sources.read import BAD
from deidsql.runtime.staging import park, stage

# `max_bad_rows` is judged over so many earlier rows too, or one bad message in a batch of three would stop a stream.
_RECENT_ROWS = 1000


@dataclass
class Increment:
    inputs: Inputs
    model: CompiledModel
    record: Record
    start: Start
    state: State  # as it will be after the commit

    def build(self, fed: DataFrame) -> Candidate:
        """`fed` is the new rows of the feed: of a source, with BAD."""
        model, record, old = self.model, self.record, self.start.old
        query = (old is not None and model.incremental_query) or cast(Query, model.query)
        feed = self._admit(fed)
        others = {
            name: self.inputs.relation(name) for name in {*query.sources, *query.models} - {model.feed, model.name}
        }
        record.rows_read = sum(relation.read for relation in [feed, *others.values()])
        record.rows_quarantined = sum(relation.quarantined for relation in [feed, *others.values()])
        given = {str(model.feed): feed.rows} | ({model.name: old} if old is not None else {})

        rows, keyless, remember = self._one_a_key(self.inputs.frame(query, given))
        staged = stage(self.inputs.workspace, model, rows)
        record.rows_written, record.values_changed, record.entities = staged.count, staged.changed, staged.entities
        whole = staged.rows if old is None else self._with_old_rows(staged.rows, old)
        record.rows_total = staged.count if old is None else whole.count()

        read = {name: relation.rows for name, relation in {**others, str(model.feed): feed}.items()}
        # Old rows that are kept under new rules may have relied on a waiver that is gone.
        examine(model, record, whole if self.start.new_rules else staged.rows, whole, partial(self._raw_values, read))
        if model.config.unique_key and (twice := repeated(staged.rows, model.config.unique_key)):
            hint = "give a `watermark`, so that the latest wins"
            record.tests.append(
                Outcome("unique", FAILED, detail=f"{count(twice, 'row')} share a unique_key", hints=(hint,))
            )
        if model.projects and query is model.query:
            record.tests.append(check_row_count(record, feed.read - feed.quarantined - keyless))

        if old is None:
            return Candidate(staged.rows, whole, "replace", self.state, remember)
        if self.start.new_rules:
            whole = park(self.inputs.workspace, model.name, whole)
            return Candidate(whole, whole, "restate", self.state, remember)
        return Candidate(staged.rows, whole, "merge" if model.config.unique_key else "append", self.state, remember)

    @property
    def _table(self) -> SourceTable | None:
        return self.inputs.workspace.project.sources.get(str(self.model.feed))

    @property
    def _watermark(self) -> Watermark | None:
        if self._table and self.model.config.watermark:
            return Watermark(self.inputs.workspace, self.model, self._table, self.start.state)
        return None

    def _admit(self, fed: DataFrame) -> Admitted:
        if self._table is None:
            return Admitted(fed, fed.count())
        rows, watermark = self.inputs.unerased(self._table, fed), self._watermark
        earlier = self.state.recent
        if watermark:
            rows = self.inputs.scratch.cached(watermark.new_rows(rows))
        # A table's old bad rows are met again in each run, so they are judged against all of it.
        if watermark and self._table.format not in FILE_FORMATS and self.model.config.materialized == "incremental":
            earlier = (0, fed.count() - rows.count())
        feed = self._set_aside(self._table, rows, earlier)
        bad, read = self.state.recent[0] + feed.bad, self.state.recent[1] + feed.read
        scale = min(1, _RECENT_ROWS / (read or 1))
        self.state = replace(self.state, recent=(bad * scale, read * scale))
        if watermark:
            self.state = replace(self.state, mark=watermark.advanced(feed.rows))
        return feed

    def _set_aside(self, table: SourceTable, rows: DataFrame, earlier: tuple[float, float]) -> Admitted:
        streaming = self.model.config.materialized == "streaming"
        return admit(self.inputs.workspace, table, rows, self.inputs.stores.quarantine, streaming, earlier)

    def _one_a_key(self, rows: DataFrame) -> tuple[DataFrame, int, Callable[[], None] | None]:
        """Also how many rows had no key, and what to do before the commit."""
        keys, scratch = self.model.config.unique_key, self.inputs.scratch
        if not keys:
            return rows.drop(WATERMARK), 0, None
        rows = scratch.cached(rows)
        keyless = any_of(named(key).isNull() for key in keys)
        if self._table is None:
            if number := rows.where(keyless).count():
                raise DeidsqlError(f"the unique_key is NULL in {count(number, 'row')}", "filter them out in the model")
            return rows, 0, None
        # With no pseudonym in it, which an erasure could not find there.
        record = as_json(column.name for column in self.model.columns if not column.keyed)
        bad = F.when(keyless, fault(self._table, ", ".join(keys), "is NULL, but is the unique_key", record))
        keyed = self._set_aside(replace(self._table, subject=None), rows.withColumn(BAD, bad), self.start.state.recent)
        self.record.rows_quarantined += keyed.quarantined
        if not (watermark := self._watermark):
            return keyed.rows, keyed.quarantined, None
        latest, marks = watermark.latest(scratch, keyed.rows)
        self.record.rows_superseded = keyed.read - keyed.quarantined - latest.count()
        return latest, keyed.quarantined, partial(watermark.remember, marks)

    def _with_old_rows(self, new: DataFrame, old: DataFrame) -> DataFrame:
        new = new.drop(SUBJECT)
        stored = {name.lower() for name in old.columns}
        old = old.select(
            *((named(one.name) if one.name.lower() in stored else F.lit(None)).cast(one.dataType) for one in new.schema)
        ).toDF(*new.columns)
        if keys := self.model.config.unique_key:
            old = old.join(new.select(*map(named, keys)), list(keys), "left_anti")
        return new.unionByName(old)

    def _raw_values(self, read: dict[str, DataFrame]) -> RawValues:
        sources = self.inputs.workspace.project.sources
        if self._table is None:
            return of_all_sources(self.inputs, keep=True)
        return gather(sources, {name: rows for name, rows in read.items() if name in sources})
