"""`deidsql load`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from deidsql.compiler.copies import copies
from deidsql.compiler.plan import Plan
from deidsql.databases.address import Address, is_database_url
from deidsql.databases.loading.fill import Fill, fill, open_target
from deidsql.databases.loading.target import Request
from deidsql.deliver.load_erased import fitted
from deidsql.deliver.load_rows import open_rows
from deidsql.errors import DeidsqlError, StartError, did_you_mean, together
from deidsql.project.records import MYSQL, SourceTable
from deidsql.reading.names import fold
from deidsql.runtime.workspace import Workspace
from deidsql.sources.jdbc import address_of, name_in_database
from deidsql.storage import audit
from deidsql.storage.keyring import Keyring
from deidsql.storage.provenance.freshness import CURRENT, Freshness, freshness_of_tables
from deidsql.storage.store import Store


def load(workspace: Workspace, target: Address, source: str | None, create: bool, replaces: bool) -> list[int]:
    """Gives the number of rows that each table took."""
    plan, store, listener = workspace.plan, workspace.store, workspace.listener
    tables = _tables_to_fill(plan, source)
    request = Request(target, _source_of(list(tables.values()), target, create), create, replaces, listener.note)
    with open_target(request) as database, workspace.inputs() as inputs:
        store.leases.take(tables)  # or a run could publish between one table and the next
        states = _current(plan, store, workspace.keyring, list(tables))
        fills, records = [], []
        for name, table in tables.items():
            rows, state = open_rows(inputs, name, store.table(name)), states[name]
            schema, there = name_in_database(table) or (table.schema, table.identifier or table.name)
            fills.append(Fill(name, schema, there, *rows))
            versions = {"rule_version": state.rule_version, "table_version": state.table_version}
            records.append(store.record("load", name, rows_read=rows.number, notes=[f"into {target}"], **versions))
        with audit.disclosing(store, *records):
            loaded = fill(database, target.dialect, fills, listener, fold, partial(fitted, inputs, listener, fills))
    return loaded


def _tables_to_fill(plan: Plan, source: str | None) -> dict[str, SourceTable]:
    """By the model that fills each."""
    tables = [table for table in plan.project.sources.values() if is_database_url(table.connection.get("url", ""))]
    names = sorted({table.source for table in tables})
    if not names:
        raise StartError(
            "no source of this project is a PostgreSQL, MariaDB or MySQL database", "deidsql scan URL --write"
        )
    if source not in names and (source or names[1:]):
        fault = f"`{source}` is no source in a database" if source else "several sources are databases: give --source"
        raise StartError(fault, did_you_mean(source or "", names))
    models, found = copies(plan), dict[str, SourceTable]()
    for table in tables:
        if table.source == (source or names[0]) and (model := models.get(table.id)):
            found[model.name] = table
    if not found:
        raise StartError(f"no published model copies a table of `{source or names[0]}`", "name a model after its table")
    return found


def _source_of(tables: Sequence[SourceTable], target: Address, create: bool) -> Address | None:
    """Only `create` cannot do without it."""
    try:
        addresses = set()
        for table in tables:
            if address := address_of(table):
                schema = (name_in_database(table) or (None,))[0]  # on MySQL, that is the database
                addresses.add(replace(address, database=schema) if schema and address.dialect == MYSQL else address)
        if len({(one.host, one.port, one.database) for one in addresses}) > 1:
            raise StartError(f"--create copies one database, and the tables of `{tables[0].source}` are in several")
        if (found := addresses.pop()).dialect != target.dialect:
            raise StartError(f"--create cannot copy a schema from {found.dialect} to {target.dialect}")
    except StartError:
        if create:
            raise
        return None
    return found


def _current(plan: Plan, store: Store, keyring: Keyring, names: Sequence[str]) -> dict[str, Freshness]:
    records = audit.read(store)
    states = freshness_of_tables(plan, store, keyring, records)
    last_runs = {record.model: record for record in records if record.action == "run"}
    errors = []
    for name in names:
        state, last = states[name], last_runs.get(name)
        if last and not last.ok:  # its table is older than the others, and may hold what the test now refuses
            errors.append(DeidsqlError(f"`{name}` was not published by its last run", "see why: deidsql run"))
        elif state.state != CURRENT:
            why = state.why and f": {state.why}"
            errors.append(DeidsqlError(f"`{name}` is {state.state}{why}", "build it: deidsql run"))
    if errors:
        raise together(errors, 5)
    return states
