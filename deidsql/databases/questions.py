"""What a scan asks of a database: its catalog, some rows, the range of a key, and whether values pass a check."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from deidsql.databases import types
from deidsql.databases.address import POSTGRESQL, Address, connect
from deidsql.databases.catalog import Column, Table
from deidsql.databases.catalog_mysql import read_mysql
from deidsql.databases.catalog_postgres import read_postgres
from deidsql.databases.failures import explained
from deidsql.errors import DeidsqlError

_LONGEST = 20_000  # characters of a cell
_MOST_CHARACTERS = 64_000_000
_FIRST_ROWS = 200  # these tell how wide a row is
_PROBED_ROWS = 1_000_000
_MOST_DISTINCT = 5000
Row = tuple[str | None, ...]


@contextmanager
def asking(address: Address) -> Iterator["Database"]:
    """Each question is a transaction of its own, so that none is kept open on a busy server."""
    read_only = (
        "set default_transaction_read_only = on"
        if address.dialect == POSTGRESQL
        else "set session transaction read only"
    )
    with connect(address, autocommit=True) as connection, connection.cursor() as cursor:
        for statement in (read_only, *types.SESSION[address.dialect]):
            cursor.execute(statement)
        yield Database(address, cursor)


@dataclass(frozen=True)
class Database:
    address: Address
    cursor: Any

    def catalog(self) -> tuple[Table, ...]:
        return (read_postgres if self.address.dialect == POSTGRESQL else read_mysql)(self.cursor)

    def sample(self, table: Table, columns: Sequence[Column], rows: int) -> tuple[list[Row], bool]:
        """Rows as text, with arrays as JSON and without bytes, and whether they are all.

        Half are the newest, since a column that was added later is empty in the oldest.
        """
        select = f"select {', '.join(map(self._as_text, columns))} from {self.name(table)} t"
        found = self._ask(table, f"{select} limit {min(rows, _FIRST_ROWS) + 1}")
        if len(found) > _FIRST_ROWS:
            width = sum(len(cell or "") + 8 for row in found for cell in row) // len(found)
            rows = min(rows, _MOST_CHARACTERS // width + 1)
            found = self._ask(table, f"{select} limit {rows + 1}")
        if len(found) <= rows or not table.primary_key:
            return found[:rows], len(found) <= rows
        order = ", ".join(f"t.{self.address.quote(name)} desc" for name in table.primary_key)
        newest = self._ask(table, f"{select} order by {order} limit {rows // 2}")
        return list(dict.fromkeys(found[: rows - len(newest)] + newest)), False

    def data_types(self, table: Table, columns: Sequence[Column]) -> list[str]:
        """`string` for a column with a value that its usual type cannot hold."""
        dialect, quote = self.address.dialect, self.address.quote
        tests = {one: test for one in columns if (test := types.misfit(dialect, one, quote(one.name)))}
        found = ", ".join(f"count(case when {test} then 1 end)" for test in tests.values())
        rows = f"select {', '.join(quote(one.name) for one in tests)} from {self.name(table)} limit {_PROBED_ROWS}"
        misfits = dict(zip(tests, self._ask(table, f"select {found} from ({rows}) t")[0], strict=True)) if tests else {}
        return ["string" if misfits.get(one) else types.data_type(dialect, one) for one in columns]

    def largest(self, table: Table, column: Column) -> int:
        """Whatever its sign. Without an index on the column, the server reads the whole table."""
        name = self.address.quote(column.name)
        [ends] = self._ask(table, f"select min({name}), max({name}) from {self.name(table)}")
        return max(abs(int(end or 0)) for end in ends)

    def distinct(self, table: Table, names: Sequence[str]) -> list[Row]:
        """The different values of these columns as text, up to a limit."""
        columns = ", ".join(self._as_text(table.column(name)) for name in names)
        return self._ask(table, f"select distinct {columns} from {self.name(table)} limit {_MOST_DISTINCT}")

    def literal(self, value: str) -> str:
        return self.address.literal(value, self.cursor.connection)

    def accepts(self, table: Table, column: Column, values: Sequence[str]) -> bool:
        """Whether the column's type and its own checks take these texts. The server judges, and stores nothing."""
        name = self.address.quote(column.name)
        own = [check.sql for check in table.checks if check.columns == (column.name,)]
        passed = " and ".join([f"{name} is not null", *(f"({sql}) is not false" for sql in own)]).replace("%", "%%")
        if self.address.dialect == POSTGRESQL:
            cast = f"given::{column.type}".replace("%", "%%")
            names = dict.fromkeys([name.replace("%", "%%"), '"value"'])  # a domain's checks call it VALUE
            rows = f"select {', '.join(f'{cast} as {one}' for one in names)} from unnest(%s::text[]) given"
            given: list[Any] = [list(values)]
        else:
            rows, given = " union all ".join([f"select %s as {name.replace('%', '%%')}"] * len(values)), list(values)
        try:
            return not self._ask(table, f"select 1 from ({rows}) t where not ({passed}) limit 1", given)
        except DeidsqlError:
            return False

    def _ask(self, table: Table, query: str, values: Sequence[Any] | None = None) -> list[Any]:
        with explained(f"cannot read {table.schema}.{table.name}"):
            self.cursor.execute(query, values)
            return list(self.cursor.fetchall())

    def name(self, table: Table) -> str:
        return "only " * table.is_inherited + self.address.quote(table.schema, table.name)

    def _as_text(self, column: Column) -> str:
        name = self.address.quote(column.name)
        if types.data_type(self.address.dialect, column) == "binary":
            return "null"
        if self.address.dialect != POSTGRESQL:
            return f"left(cast({name}{' + 0' * (column.base == 'bit')} as char), {_LONGEST})"
        if column.base == "inet" and not column.is_array:  # a cast would add /32
            return f"abbrev({name})"
        return f"left({f'to_json({name})' if column.is_array else name}::text, {_LONGEST})"
