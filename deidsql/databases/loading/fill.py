"""Puts each model's rows in its table."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa

from deidsql.databases.catalog import Column, Table
from deidsql.databases.failures import explained
from deidsql.databases.loading.lines import lines
from deidsql.databases.loading.mysql import open_mysql
from deidsql.databases.loading.postgres import open_postgres
from deidsql.databases.loading.target import Request, Target
from deidsql.databases.types import data_type
from deidsql.errors import DeidsqlError, did_you_mean
from deidsql.project.records import MYSQL
from deidsql.results import Listener, count

_SEARCH = "tsvector"
_CHUNKS_AHEAD = 16


class _Chunk(NamedTuple):
    text: memoryview
    rows: int


@dataclass(frozen=True)
class Fill:
    model: str
    schema: str | None
    table: str
    columns: tuple[str, ...]  # the model's
    rows: int
    # Given some of the model's columns, each with the one that it fills, it gives their rows.
    read: Callable[[Mapping[str, Column]], Iterable[pa.Table]]


def open_target(request: Request) -> AbstractContextManager[Target]:
    return open_mysql(request) if request.target.dialect == MYSQL else open_postgres(request)


def fill(
    target: Target,
    dialect: str,
    fills: Sequence[Fill],
    listener: Listener,
    fold: Callable[[str], str],
    refit: Callable[[Mapping[str, set[str]]], Sequence[Fill]] | None = None,
) -> list[int]:
    """A model's column fills the table's column of the same name, or else of the same name after `fold`.

    `refit` is told each model's columns that may not be NULL, and gives the same fills with the rows to load.
    """
    done = 0  # how many tables are loaded; the indexes and constraints count as one more

    def working(step: str, rows_done: int = 0, rows: int = 0) -> None:
        listener.working([step], done, len(fills) + 1)
        listener.tasks(rows_done, rows)

    def chunks(one: Fill, made: Iterator[_Chunk | None]) -> Iterator[memoryview]:
        sent = 0
        while chunk := next(made):
            yield chunk.text
            sent += chunk.rows
            working(f"loading {one.table}", sent, one.rows)

    working("preparing the tables")
    tables = target.prepare()
    paired = [(one, _table_of(one, tables, dialect)) for one in fills]
    matched = [_columns_of(one, table, fold) for one, table in paired]  # a mismatch fails before any loading
    if unfilled := [table.name for table in tables if table not in [filled for _, filled in paired]]:
        listener.note(f"No model fills {', '.join(unfilled)}, so {'they stay' if unfilled[1:] else 'it stays'} empty.")
    if refit:
        required = ({name for name, column in columns.items() if not column.nullable} for columns in matched)
        fills = refit({one.model: names for one, names in zip(fills, required, strict=True)})
    work = [(one, table, columns) for one, (_, table), columns in zip(fills, paired, matched, strict=True)]
    with closing(_ahead(chunk for each in work for chunk in (_chunks(*each, dialect)))) as made:
        for one, table, columns in work:
            working(f"loading {one.table}")
            with explained(f"cannot load `{one.model}` into `{table.name}`"):
                taken = target.copy(table, [*columns.values(), *_empty_searches(table)], chunks(one, made))
            if taken != one.rows:
                raise DeidsqlError(f"`{table.name}` took {taken:,} of the {count(one.rows, 'row')} of `{one.model}`")
            done += 1
    target.finish(working)
    return [one.rows for one in fills]


def _chunks(one: Fill, table: Table, columns: Mapping[str, Column], dialect: str) -> Iterator[_Chunk | None]:
    """The rows in chunks, and then None to mark the table's end."""
    for batch in (batch for rows in one.read(columns) for batch in rows.to_batches()):
        for (name, column), values in zip(columns.items(), batch.columns, strict=True):
            # MySQL would put the time of day or the next number in its place.
            if values.null_count and not column.nullable:
                raise DeidsqlError(
                    f"`{one.model}.{name}` has NULLs, and its column is NOT NULL", "give them a value in the model"
                )
        cells = list(map(_for_mysql, batch.columns, columns.values())) if dialect == MYSQL else batch.columns
        empty = [pa.repeat("", len(batch)) for _ in _empty_searches(table)]
        yield _Chunk(lines([*cells, *empty], dialect), len(batch))
    yield None


def _ahead(items: Iterator[_Chunk | None]) -> Generator[_Chunk | None, None, None]:
    """Prepares the next items on a thread, so that Spark and the database work at once. After the last come Nones."""
    pool = ThreadPoolExecutor(1)
    try:
        coming = deque(pool.submit(next, items, None) for _ in range(_CHUNKS_AHEAD))
        while True:
            coming.append(pool.submit(next, items, None))
            yield coming.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _empty_searches(table: Table) -> list[Column]:
    return [column for column in table.columns if column.base == _SEARCH and _needs_value(column)]


def _for_mysql(values: pa.Array, column: Column) -> pa.Array:
    """Bytes go as hex, and only the statement for a binary column turns that back."""
    if data_type(MYSQL, column) == "binary":
        return values.cast(pa.large_binary())
    return values.cast(pa.large_string()) if values.type in (pa.binary(), pa.large_binary()) else values


def _table_of(one: Fill, tables: Sequence[Table], dialect: str) -> Table:
    found = [table for table in tables if table.name == one.table]
    if dialect != MYSQL:  # whose schema is the database itself
        found = [table for table in found if table.schema == (one.schema or "public")] or ([] if one.schema else found)
    if len(found) != 1:
        raise DeidsqlError(
            f"the target has no table `{'.'.join(filter(None, [one.schema, one.table]))}` for the model `{one.model}`",
            "if the source has it, copy the schema again with --create --replace",
        )
    return found[0]


def _columns_of(one: Fill, table: Table, fold: Callable[[str], str]) -> dict[str, Column]:
    """The columns to load. Computed ones are left out, and so are search columns, which were built from raw values."""
    found: dict[str, Column] = {}
    for name in one.columns:
        alike = [column for column in table.columns if fold(column.name) == fold(name)]
        alike = [column for column in alike if column.name == name] or alike
        if len(alike) != 1 or alike[0] in found.values():
            raise DeidsqlError(
                f"the target's `{table.name}` has no column for `{one.model}.{name}`",
                did_you_mean(name, [column.name for column in table.columns]),
                "if the source has it, copy the schema again with --create --replace",
            )
        found[name] = alike[0]
    for column in table.columns:
        if _needs_value(column) and column.base != _SEARCH and column not in found.values():
            raise DeidsqlError(
                f"`{table.name}.{column.name}` is NOT NULL and has no default, and the model `{one.model}` lacks it",
                "add it to the model",
            )
    return {name: column for name, column in found.items() if not column.generated and column.base != _SEARCH}


def _needs_value(column: Column) -> bool:
    return not (column.nullable or column.counts_up or column.generated) and column.default is None
