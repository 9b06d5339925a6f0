"""A database as it was at one moment, for as long as a run reads it. It takes no more than the right to read."""

import queue
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from deidsql.databases.address import Address, connect
from deidsql.databases.catalog import Column
from deidsql.databases.catalog_postgres import result_columns
from deidsql.databases.failures import explained
from deidsql.databases.types import SESSION
from deidsql.project.records import MYSQL, POSTGRESQL

Row = tuple[Any, ...]

# As the dump tools do, it lifts the time limits that are meant for an application. With `row_security` off, a policy
# that would hide rows is an error.
_POSTGRESQL = (
    *SESSION[POSTGRESQL],
    "set statement_timeout = 0",
    "set idle_in_transaction_session_timeout = 0",
    "set row_security = off",
    "set cursor_tuple_fraction = 1",
    "set lock_timeout = '5min'",
)
_MYSQL = (
    *SESSION[MYSQL],
    "set wait_timeout = 604800, net_write_timeout = 86400, sql_select_limit = 18446744073709551615",
    "set session transaction isolation level repeatable read, read only",
)
# A table that was truncated or rewritten since the snapshot looks empty in it. Holding locks for the whole run would
# prevent that, but a migration would then wait for us, and production for the migration. So it is looked for instead.
_UNLESS_REWRITTEN = """do $$ begin
if exists (select from pg_locks join pg_class c on c.oid = relation
    where pid = pg_backend_pid() and relkind in ('r', 'm') and relfilenode not in (0, pg_relation_filenode(c.oid)))
then raise 'a table was truncated or rewritten during the run' using errcode = '55000';
end if; end $$"""
_MYSQL_BASES = {
    **dict.fromkeys((1, 2, 3, 8, 9, 13), "bigint"),
    **dict.fromkeys((0, 246), "decimal"),
    4: "float",
    5: "double",
    7: "timestamp",
    10: "date",
    12: "datetime",
    16: "bit",
}
_TRIES = 5
_BATCH_ROWS, _BATCH_BYTES = 10_000, 4 << 20


class Moment(ExitStack):
    """Threads may share it. `first` is the user's own SQL for each new connection."""

    def __init__(self, address: Address, first: str = "", readers: int = 1) -> None:
        super().__init__()
        self.address, self.snapshot, self.readers = address, "", 1
        self._first, self._free = first, queue.SimpleQueue[Any]()
        with ExitStack() as opened:
            found = self._postgresql(opened) if address.dialect == POSTGRESQL else self._mysql(opened, readers)
            self.push(opened.pop_all())
        self.readers, self._any = len(found), found[0]
        for connection in found:
            self._free.put(connection)

    def _postgresql(self, opened: ExitStack) -> list[Any]:
        """Other connections join its snapshot, so one is enough."""
        connection = opened.enter_context(connect(self.address, autocommit=True))
        connection.execute(self.opening())
        self.snapshot = connection.execute("select pg_export_snapshot()").fetchone()[0]
        return [connection]

    def _mysql(self, opened: ExitStack, readers: int) -> list[Any]:
        """A snapshot cannot be shared. Several connections are kept only if the binary log shows them at one point."""

        def another() -> Any:
            connection = opened.enter_context(connect(self.address, autocommit=True))
            connection.decoders = {}  # values stay the server's own text
            is_mariadb = "MariaDB" in connection.get_server_info()
            no_limit = f"set {'max_statement_time' if is_mariadb else 'max_execution_time'} = 0"
            for statement in filter(None, (*_MYSQL, no_limit, self._first)):
                _ask(connection, statement)
            return connection

        found = [another()]
        if _start(found[0]) and _ask(found[0], "select @@log_bin and @@log_slave_updates") == [("1",)]:
            with suppress(Exception):  # the server may allow this user no more connections
                while len(found) < readers:
                    found.append(another())
            for _ in range(_TRIES):
                if len(set(map(_start, found))) == 1:
                    return found
        for spare in found[1:]:
            _ask(spare, "rollback")
        return found[:1]

    def opening(self, relation: str = "") -> str:
        """SQL that joins a PostgreSQL connection to the snapshot, to read `relation`. Its settings end with it."""
        joins = f"set transaction snapshot '{self.snapshot}'" if self.snapshot else ""
        settings = [statement.replace("set ", "set local ", 1) for statement in _POSTGRESQL]
        check = f"select from {relation} limit 0; {_UNLESS_REWRITTEN}" if relation and joins else ""
        begin = "begin isolation level repeatable read, read only"
        return "\n;".join(filter(None, [begin, joins, *settings, self._first, check]))

    def login(self) -> dict[str, str]:
        """The login that PostgreSQL accepted, wherever libpq found it, as a JDBC driver's settings."""
        info = self._any.info
        tls = {name: value for name, value in info.get_parameters().items() if re.match("ssl(mode|rootcert)$", name)}
        return {"user": info.user, "password": info.password, **tls}

    def columns(self, relation: str, table: str | None = None) -> tuple[Column, ...]:
        """Of a table, a view or a query. MySQL's have only a rough `base`, and a decimal its scale."""
        # MySQL's `*` leaves out invisible columns.
        listed = self.ask(f"show columns from {table}") if table and self.address.dialect == MYSQL else []
        names = ", ".join(self.address.quote(name) for name, *_ in listed) or "*"
        with self._connection() as connection, connection.cursor() as cursor:
            cursor.execute(f"select {names} from {relation} limit 0")
            if self.address.dialect == POSTGRESQL:
                return result_columns(cursor)
            found = ((one[0], _MYSQL_BASES.get(one[1], "text"), one[5]) for one in cursor.description)
            return tuple(Column(name, base, base, precision=38, scale=scale) for name, base, scale in found)

    def ask(self, sql: str) -> list[Row]:
        """Fetches all rows at once, so it is for small results."""
        with self._connection() as connection:
            return _ask(connection, sql)

    def batches(self, values: Sequence[str], relation: str, condition: str = "true") -> Iterator[list[Row]]:
        """A few megabytes of rows at a time, whatever their width."""
        with self._connection() as connection, self._streaming(connection, relation) as cursor:
            cursor.execute(f"select {', '.join(values)} from {relation} where {condition}")
            size = 16
            while rows := list(cursor.fetchmany(size)):
                some = rows[:: len(rows) // 16 + 1]
                width = sum(len(value) for row in some for value in row if value) // len(some) + 1
                size = max(1, min(4 * size, _BATCH_ROWS, _BATCH_BYTES // width))
                yield rows

    def literal(self, value: str | bytes) -> str:
        return self.address.literal(value, self._any)

    @contextmanager
    def _connection(self) -> Iterator[Any]:
        """Going back to the savepoint gives up the locks that reading took, and clears an error."""
        connection = self._free.get()
        try:
            with explained(f"cannot read {self.address}"):
                _ask(connection, "savepoint reading")
                try:
                    yield connection
                finally:
                    _ask(connection, "rollback to savepoint reading")
                    _ask(connection, "release savepoint reading")
        finally:
            self._free.put(connection)

    @contextmanager
    def _streaming(self, connection: Any, relation: str) -> Iterator[Any]:
        if self.address.dialect == POSTGRESQL:
            connection.execute(f"select from {relation} limit 0; {_UNLESS_REWRITTEN}")
            with connection.cursor("rows") as cursor:
                yield cursor
            return
        from pymysql.cursors import SSCursor

        cursor = connection.cursor(SSCursor)
        try:
            yield cursor
        except GeneratorExit:
            # Closing would fetch all the rows that are left. A user may stop their own query.
            with suppress(Exception), connect(self.address) as other:
                _ask(other, f"kill query {connection.thread_id()}")
            raise
        finally:
            with suppress(Exception):
                cursor.close()


def _start(connection: Any) -> tuple[Row, ...]:
    """Starts MySQL's snapshot. Gives its place in the binary log, which only MariaDB and Percona Server tell."""
    _ask(connection, "start transaction with consistent snapshot")
    return tuple(_ask(connection, "show session status like 'binlog_snapshot_%'"))


def _ask(connection: Any, sql: str) -> list[Row]:
    with connection.cursor() as cursor:
        cursor.execute(sql)
        return list(cursor.fetchall()) if cursor.description else []
