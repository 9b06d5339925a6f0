"""What models read. Each source is read once, however many models and tests need it."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from functools import partial

from pyspark.sql import DataFrame, SparkSession

from deidsql.compiler.plan import Plan, Query
from deidsql.engine.columns import arrow_function, pandas_function
from deidsql.engine.confined import refuse_variables
from deidsql.engine.engine import Engine, Once, Scratch
from deidsql.engine.failures import explained
from deidsql.engine.jvm import estimated_bytes
from deidsql.engine.newer_sql import query_of
from deidsql.engine.session import cores, has_jvm
from deidsql.errors import DeidsqlError
from deidsql.pipelines import locate
from deidsql.project.nesting import quote
from deidsql.project.records import SourceTable
from deidsql.reading.convert import BAD
from deidsql.results import Listener
from deidsql.runtime.tokens import Tokens
from deidsql.safety.raw_values import RawValues, compared_sources, gather
from deidsql.sources.bad_rows import Admitted, admit, keep_bad_rows
from deidsql.sources.database.read import Databases
from deidsql.sources.erased_children import ErasedChildren
from deidsql.sources.erasures import Erasures, load_erasures
from deidsql.sources.notices import empty_files
from deidsql.sources.read import is_all_purged, read_source
from deidsql.sources.result import NothingLanded, SourceRead
from deidsql.sources.uuid_case import record_case
from deidsql.storage.keyring import Keyring
from deidsql.storage.provenance import rules
from deidsql.storage.store import QUARANTINE, VAULT, Store
from deidsql.storage.table import Table
from deidsql.text.pipeline import first_model
from deidsql.udfs.bind import UdfContext, bind
from deidsql.udfs.call import UdfCall
from deidsql.udfs.needs import needs_key

_LITTLE_TEXT = 500_000  # bytes; a second worker would take longer to load its pipeline than one takes to read them


class Inputs:
    def __init__(
        self, plan: Plan, engine: Engine, store: Store, keyring: Keyring, listener: Listener, scratch: Scratch
    ) -> None:
        self.plan, self.scratch = plan, scratch
        self._engine, self._store, self._keyring, self._listener = engine, store, keyring, listener
        self._vault = store.private_table(VAULT)
        self._quarantine: Table | None = None  # None while nothing may be written
        self.once, self._lasting = Once(), self
        self.databases = scratch.enter_context(Databases(plan.project.sources, listener.note_once))
        self.accept_loss = False  # whether a source with no file is taken for one with no rows
        # Models that passed their own tests in this run, as they will be published.
        self.staged: dict[str, Admitted] = {}

    @property
    def spark(self) -> SparkSession:
        return self._engine.spark

    def write_to(self, staged_in: str | None = None) -> None:
        """Keep new tokens in the vault and bad rows in the quarantine, or in the staged copies of those."""
        self._vault, self._quarantine = (self._store.private_table(name, staged_in) for name in (VAULT, QUARANTINE))

    def within(self, scratch: Scratch) -> "Inputs":
        """For one micro-batch: it shares what was read so far, and lets go of its own rows with `scratch`."""
        inner = copy(self)
        inner.scratch = scratch
        return inner

    @property
    def erasures(self) -> Erasures:
        return self.once("erasures", partial(load_erasures, self.plan.project, self._store, self._keyring))

    def whole(self, table: SourceTable) -> SourceRead:
        """Every row as it landed, bad or erased."""
        return self.once(("whole", table.id), lambda: self._lasting.landed(table, self._read(table)))

    def _read(self, table: SourceTable) -> SourceRead:
        if table.dialect:
            return self.databases.read(self.spark, table)
        try:
            return read_source(self.spark, table)
        except NothingLanded:
            if not self.accept_loss:
                raise
            return read_source(self.spark, table, [])

    def landed(self, table: SourceTable, read: SourceRead) -> SourceRead:
        notes = [empty_files(table, read.blank_files)] if read.blank_files else []
        if new := ", ".join(read.new_columns):
            notes.append(f"{table.id} has columns that are not declared, and so not read: {new}")
        for note in notes:
            self._listener.note_once(note)
        for frame in read.held:
            self.scratch.cached(frame)
        return replace(read, frame=self.scratch.cached(read.frame)) if read.costly else read

    def unerased(self, table: SourceTable, rows: DataFrame) -> DataFrame:
        if self._quarantine:
            record_case(self.plan, self._store, table, rows)
        if self.erasures.digests:
            sources, whole = self.plan.project.sources, lambda parent: self.whole(parent).frame
            rows = ErasedChildren(self.erasures, sources, whole, self.scratch.cached).without(table, rows)
        if not any(self.erasures.columns(table)):
            return rows
        return self.scratch.cached(self.erasures.apply(table, rows))

    def relation(self, name: str) -> Admitted:
        """A source by its id, or a stored model."""
        if table := self.plan.project.sources.get(name):
            return self.once(name, partial(self._source, table))
        return self.staged.get(name) or self.once(name, partial(self._published, name))

    def frame(self, query: Query, given: Mapping[str, DataFrame] | None = None) -> DataFrame:
        """The query's rows. `given` stands in for relations, by source id or model."""
        spark, given = self.spark, given or {}
        for call in query.udfs:
            self._engine.once(("function", call.name), partial(self._register, call))
        reads_text = any(call.reads_text for call in query.udfs)
        views = {}
        for name, view in {**query.sources, **query.models}.items():
            rows = given[name] if name in given else self.relation(name).rows
            views[view] = self.scratch.view(self._spread(rows) if reads_text else rows)

        def run(sql: str) -> DataFrame:
            refuse_variables(spark, sql)
            # Views belong to the whole session, so each query has its own, under the names that it expects.
            names = ", ".join(f"{quote(view)} AS (SELECT * FROM {own})" for view, own in views.items())
            return query_of(spark, f"WITH {names} SELECT * FROM (\n{sql}\n)" if views else sql)

        for lookup in query.lookups:
            tokens = Tokens(lookup, self._vault, self.plan, self._engine, self._keyring, self.scratch)
            values = run(lookup.values_sql)
            found = tokens.look_up(self._store, values) if self._quarantine else tokens.try_out(values)
            views[lookup.view] = self.scratch.view(found)
        return run(query.sql)

    def admit(
        self, table: SourceTable, rows: DataFrame, streaming: bool = False, earlier: tuple[float, float] = (0, 0)
    ) -> Admitted:
        """Set the bad rows aside. `earlier` counts the bad rows and all rows just before these."""
        admitted = admit(table, rows, streaming, earlier)
        if admitted.quarantined and self._quarantine:
            keep_bad_rows(self._store, self._keyring, table, rows, self._quarantine)
        return admitted

    def raw_values(self, keep: bool) -> RawValues:
        """The identifiers of all sources. `keep` them if several models will ask."""

        def collect() -> RawValues:
            rows = {}
            for table in compared_sources(self.plan):
                with explained(table.place):
                    if not is_all_purged(self.spark, table):
                        rows[table.id] = self.whole(table).frame
            raw = gather(self.plan.project.sources, rows)
            if keep and raw.values is not None:
                return replace(raw, values=self._lasting.scratch.cached(raw.values))
            return raw

        return self.once("raw values", collect)

    def is_built(self, model: str) -> bool:
        return model in self.staged or self._store.table(model).exists()

    def context_for(self, call: UdfCall) -> UdfContext:
        """Fetch what the call needs, and no more."""
        project, keyring, spec = self.plan.project, self._keyring, call.params.get("key")
        if call.reads_text and not project.settings.remote:
            self._engine.once("pipeline", lambda: locate(first_model(project.settings.text), self._listener.note))
        return UdfContext(
            project.settings,
            key=keyring.key if needs_key(call) else None,
            previous_keys=keyring.previous_keys if call.opens_ciphertexts else (),
            secrets={spec: keyring.secret(spec)} if spec else {},
            project_udfs=project.udfs,
            is_erased=self.erasures.holds if call.reads_text and needs_key(call) else None,
        )

    def _spread(self, rows: DataFrame) -> DataFrame:
        """One file is often one task, and NER would then have one core."""
        if has_jvm(self.spark) and estimated_bytes(rows) < _LITTLE_TEXT:
            return rows
        return rows.repartition(self.once("cores", partial(cores, self.spark)))

    def _register(self, call: UdfCall) -> None:
        """The function is dropped when the command ends, so that a borrowed session keeps no subkey."""
        bound, queries = bind(call, self.context_for(call)), [one.query for one in self.plan.models.values()]
        # Spark starts a worker for each kind of function in a query, and each worker may come to load a pipeline.
        mixed = call.needs_pandas or any(one.needs_pandas for query in filter(None, queries) for one in query.udfs)
        make = pandas_function if mixed else partial(arrow_function, self.spark)
        self.spark.udf.register(call.name, make(bound.function, bound.returns, call.once))
        self._engine.at_end(lambda: self.spark.sql(f"DROP TEMPORARY FUNCTION IF EXISTS {call.name}"))

    def _source(self, table: SourceTable) -> Admitted:
        with explained(table.place):
            read = self.whole(table)
            rows = self._lasting.unerased(table, read.frame)
            if read.can_be_bad:
                return self.admit(table, rows)
            return Admitted(rows.drop(BAD), rows.count())

    def _published(self, name: str) -> Admitted:
        model, table = self.plan.models[name], self._store.table(name)
        if not table.exists():
            raise DeidsqlError(f"`{name}` has not been built", f"build it too: deidsql run -s {name}+")
        # The leak check took its columns for what the model says now.
        if not rules.is_as_modelled(model, table.properties()):
            raise DeidsqlError(
                f"`{name}` was built with other columns or protections than its model now has",
                f"rebuild it too: deidsql run -s {name}+",
            )
        rows = table.read().select(*(quote(column.name) for column in model.columns))
        return Admitted(rows, rows.count())
