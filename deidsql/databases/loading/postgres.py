"""Loads PostgreSQL in one transaction, schema and all. It needs a user who owns the tables, and no superuser."""

import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import Any

from deidsql.databases.address import Address, connect
from deidsql.databases.catalog import Column, Table, TableName
from deidsql.databases.catalog_postgres import read_postgres
from deidsql.databases.failures import explained
from deidsql.databases.loading.postgres_schema import Definition, create, drop_everything, dump_schema
from deidsql.databases.loading.target import (
    LOCK_SECONDS,
    MARK,
    Request,
    Target,
    check_fit,
    check_is_not_source,
    short_name,
)
from deidsql.databases.types import SESSION
from deidsql.errors import DeidsqlError, StartError
from deidsql.project.records import POSTGRESQL

_ONE_LOAD_AT_A_TIME = 0x6465696473716C  # an advisory lock's number
_SETTINGS = (
    *SESSION[POSTGRESQL],
    *(
        f"set lock_timeout = '{LOCK_SECONDS}s'",
        "set statement_timeout = 0",
        "set idle_in_transaction_session_timeout = 0",
    ),
    *("set check_function_bodies = off", "set maintenance_work_mem = '256MB'", "set constraints all immediate"),
)
_OURS = """(select c.* from pg_class c join pg_namespace n on n.oid = relnamespace
    where nspname !~ '^pg_' and nspname <> 'information_schema' and not exists (
        select from pg_depend where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e')) ours"""
_TABLES = f"""select oid::regclass::text, relkind, row_security_active(oid), pg_relation_size(oid) > 0 from {_OURS}
    where relkind in ('r', 'p') or relkind = 'f' and oid in (select inhrelid from pg_inherits) order by 1"""
_PLAIN_TABLES = f"select nspname, relname from {_OURS} join pg_namespace n on n.oid = relnamespace where relkind = 'r'"
# A dump of a loaded database has its mark too, so the mark names the database that was loaded.
_MARK_TEXT = """(select format('Filled by deidsql load, and --replace may empty it. Database %s of cluster %s.',
    oid, system_identifier) from pg_database, pg_control_system() where datname = current_database())"""
# What would stop or slow the rows, or act on them: how to take it away, how to put it back, and its name.
_IN_THE_WAY = f"""
select 1, format('alter table %s no force row level security', oid::regclass),
    format('alter table %s force row level security', oid::regclass), relname::text, 'row security'
from {_OURS} where relforcerowsecurity
union all
select 2, format('alter table %s drop constraint %I', conrelid::regclass, conname),
    format('alter table %1$s add constraint %2$I %3$s; comment on constraint %2$I on %1$s is %4$L',
        conrelid::regclass, conname, pg_get_constraintdef(k.oid), obj_description(k.oid, 'pg_constraint')),
    conname, 'constraint'
from pg_constraint k join {_OURS} on ours.oid = conrelid
where coninhcount = 0 and conparentid = 0 and (contype = 'f' or contype = 'c' and not convalidated)
union all
select 3, format('drop index %s', ours.oid::regclass),
    format('%s; comment on index %s is %L',
        pg_get_indexdef(ours.oid), ours.oid::regclass, obj_description(ours.oid, 'pg_class')),
    relname, 'index'
from {_OURS} join pg_index on indexrelid = ours.oid
where relkind = 'i' and reltablespace = 0 and not (relispartition or indisunique or indisexclusion or indisclustered)
union all
select 4, format('alter table only %s disable trigger %I', tgrelid::regclass, tgname),
    format('alter table only %s enable %s trigger %I', tgrelid::regclass,
        case tgenabled when 'A' then 'always' when 'R' then 'replica' end, tgname), tgname, 'trigger'
from pg_trigger join {_OURS} on ours.oid = tgrelid
where relkind in ('r', 'p') and tgconstraint not in (select oid from pg_constraint where contype <> 't')
    and tgenabled <> 'D' and tgfoid::regproc::text not in ('tsvector_update_trigger', 'tsvector_update_trigger_column')
order by 1"""
# Each sequence, with the columns that own it or take their default from it.
_SEQUENCES = """
select seqrelid::regclass::text, seqincrement, seqstart, seqmin, seqmax,
    string_agg(format('select %s(%I)::numeric from %s',
        case when seqincrement > 0 then 'max' else 'min' end, attname, attrelid::regclass), ' union all ')
from pg_sequence join (
    select objid, refobjid, refobjsubid from pg_depend
    where classid = 'pg_class'::regclass and refclassid = classid and deptype in ('a', 'i')
    union select refobjid, adrelid, adnum from pg_depend join pg_attrdef d on d.oid = objid
    where classid = 'pg_attrdef'::regclass and refclassid = 'pg_class'::regclass
) fed (sequence, relation, number) on sequence = seqrelid
join pg_attribute on (attrelid, attnum) = (relation, number) join pg_type t on t.oid = atttypid
where typcategory = 'N' group by seqrelid, 2, 3, 4, 5"""


@contextmanager
def open_postgres(request: Request) -> Iterator[Target]:
    with ExitStack() as stack:
        try:
            connection = stack.enter_context(connect(request.target))
        except StartError:
            if not _is_missing(request.target):
                raise
            if not request.create:
                raise StartError(f"{request.target} does not exist", "add --create to make it") from None
            connection = stack.enter_context(connect(stack.enter_context(_new_database(request.target))))
        yield _Postgres(connection, request)


def _is_missing(address: Address) -> bool:
    with suppress(StartError), connect(replace(address, database="postgres")) as server:
        return not server.execute("select 1 from pg_database where datname = %s", [address.database]).fetchone()
    return False


@contextmanager
def _new_database(address: Address) -> Iterator[Address]:
    """CREATE DATABASE cannot be rolled back, so it gets a temporary name until it is loaded. A kill leaves it empty."""
    draft = replace(address, database=short_name(address))
    name = address.quote(draft.database)
    with connect(replace(address, database="postgres"), autocommit=True) as server:
        with explained(f"cannot create {address}", StartError):
            server.execute(f"drop database if exists {name}")
            server.execute(f"create database {name} template template0")
        try:
            yield draft
            server.execute(f"alter database {name} rename to {address.quote(address.database)}")
        finally:
            with suppress(Exception):
                server.execute(f"drop database if exists {name}")


class _Postgres:
    def __init__(self, connection: Any, request: Request) -> None:
        self._connection, self._request, self._quote = connection, request, request.target.quote
        self._later: list[Definition] = []
        self._searches: list[tuple[Table, Column]] = []
        self._fresh: set[TableName] = set()  # made or emptied in this transaction
        token = secrets.randbits(62)
        connection.execute("; ".join(_SETTINGS))
        with explained(f"another load is working on {request.target}", StartError):
            connection.execute(f"select pg_advisory_xact_lock({_ONE_LOAD_AT_A_TIME}), pg_advisory_xact_lock({token})")
        check_is_not_source(request, f"select not pg_try_advisory_xact_lock({token})")
        self._check()

    def _check(self) -> None:
        request, self._tables = self._request, self._rows(_TABLES)
        if remote := [name for name, kind, *_ in self._tables if kind == "f"]:
            raise StartError(
                f"`{remote[0]}` of {request.target} keeps its rows on another server", "name another database"
            )
        mark = f"select obj_description(to_regnamespace('{MARK}'), 'pg_namespace') = {_MARK_TEXT}"
        self._marked = bool(self._rows(mark)[0][0])
        with_rows = (
            name
            for name, _, hides_rows, has_pages in self._tables
            if has_pages and (hides_rows or self._rows(f"select from only {name} limit 1"))
        )
        check_fit(request, [name for name, *_ in self._tables], next(with_rows, None), self._marked)

    def prepare(self) -> Sequence[Table]:
        request, connection = self._request, self._connection
        self._check()  # again, for Spark has taken a while to start
        replaces = request.replace and self._marked
        if request.create and request.source:
            schema = dump_schema(request.source)
            if schema.left_out:
                request.note(f"Left out, since they lead to other servers: {', '.join(schema.left_out)}.")
            if replaces:
                drop_everything(connection)
            self._create(schema.before_rows)
            self._later = schema.after_rows
        for _, take_away, put_back, name, kind in self._rows(_IN_THE_WAY):
            with explained(f"cannot set the {kind} `{name}` aside"):
                connection.execute(take_away)
            self._later.insert(0, Definition("", frozenset(), name, kind, put_back))
        if replaces and not request.create:
            connection.execute(f"truncate {', '.join(name for name, *_ in self._tables)}")
        if replaces or request.create:
            self._fresh = set(self._rows(_PLAIN_TABLES))
        return read_postgres(connection.cursor())

    def copy(self, table: Table, columns: Sequence[Column], chunks: Iterable[memoryview]) -> int:
        names = ", ".join(self._quote(column.name) for column in columns)
        # Frozen rows are not written again when first read, and their foreign keys are checked from indexes alone.
        statement = f"copy {self._quote(*table.id)} ({names}) from stdin (freeze {table.id in self._fresh})"
        with self._connection.cursor() as cursor:
            with cursor.copy(statement) as copy:
                for chunk in chunks:
                    copy.write(chunk)
            self._searches += [(table, one) for one in table.columns if one.base == "tsvector" and cursor.rowcount]
            return int(cursor.rowcount)

    def finish(self, working: Callable[[str], None]) -> None:
        connection = self._connection
        secured = [one for one in self._later if one.kind.lower() == "row security"]  # it would hide rows from us
        # Masked keys are in no order, and checking them through a hash table takes five times as long as by a merge.
        connection.execute("set enable_hashjoin = off")
        for one in (one for one in self._later if one not in secured):
            working(f"making the {one}")
            self._create([one])
        connection.execute("reset enable_hashjoin")
        working("sequences and views")
        self._continue_sequences()
        for table, column in self._searches:
            if not self._rows(f"select from {self._quote(*table.id)} where {self._quote(column.name)} <> '' limit 1"):
                self._request.note(f"The search column `{table.name}.{column.name}` is empty: rebuild it to search.")
        for (name,) in self._rows(f"select oid::regclass::text from {_OURS} where relkind = 'r'"):
            connection.execute(f"analyze {name}")
        self._refresh_views()
        self._create(secured)
        connection.execute(f"create schema if not exists {MARK}")
        connection.execute(self._rows(f"select format('comment on schema {MARK} is %L', {_MARK_TEXT})")[0][0])
        connection.commit()

    def _create(self, definitions: Sequence[Definition]) -> None:
        for one in definitions:
            if note := create(self._connection, one):
                self._request.note(note)

    def _continue_sequences(self) -> None:
        """Sets each sequence past its largest key. It uses RESTART, since a rollback does not undo setval."""
        for name, step, start, least, most, query in self._rows(_SEQUENCES):
            if ends := [int(end) + step for (end,) in self._rows(query) if end is not None]:
                following = (max if step > 0 else min)(start, *ends)
                if not least <= following <= most:
                    self._request.note(
                        f"The sequence `{name}` has no numbers left: give its key's keep_type a `below`."
                    )
                self._connection.execute(f"alter sequence {name} restart with {min(max(following, least), most)}")

    def _refresh_views(self) -> None:
        """Views may read each other. All are emptied first, so one that is refreshed too early fails and is retried."""
        import psycopg

        waiting = [
            name
            for (name,) in self._rows(f"select oid::regclass::text from {_OURS} where relkind = 'm' order by ours.oid")
        ]
        for name in waiting:
            self._connection.execute(f"refresh materialized view {name} with no data")
        while before := list(waiting):
            for name in before:
                too_early = psycopg.errors.ObjectNotInPrerequisiteState
                with explained(f"cannot refresh `{name}`"), suppress(too_early), self._connection.transaction():
                    self._connection.execute(f"refresh materialized view {name}")
                    waiting.remove(name)
            if waiting == before:
                raise DeidsqlError(f"cannot refresh `{waiting[0]}`: it reads something that is not ready")

    def _rows(self, query: str) -> list[Any]:
        return list(self._connection.execute(query).fetchall())
