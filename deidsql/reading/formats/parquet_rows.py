"""One Parquet file through Arrow, for what Spark cannot read as one table."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import IO
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from deidsql.errors import DeidsqlError
from deidsql.reading.convert import BATCH_ROWS, Converter, elements_of, regroup
from deidsql.reading.fields import DeclaredField
from deidsql.reading.members import match_members, names_in, other_shape
from deidsql.reading.names import candidates
from deidsql.reading.options import Layout

NULL_FOLDER = "__HIVE_DEFAULT_PARTITION__"
_FOLDER = re.compile(r"/([^/=]+)=([^/]*)(?=/)")
_SCALARS = (pa.types.is_primitive, pa.types.is_decimal, pa.types.is_binary, pa.types.is_large_binary)


def folder_columns(file: str, layout: Layout, stored: Sequence[str]) -> dict[str, str | None]:
    """Declared columns that the file does not store, but a folder such as zip=01234 names."""
    declared = [one.name for one in layout.fields]
    return {
        key: None if value == NULL_FOLDER else unquote(value)
        for key, value in _FOLDER.findall(file)
        if candidates(key, declared) and not candidates(key, stored)
    }


def read_parquet(data: IO[bytes], layout: Layout, file: str) -> Iterator[pa.RecordBatch]:
    converter, position = Converter(layout), 1
    with open_parquet(data, file) as parquet:
        stored = parquet.schema_arrow.names
        constants = folder_columns(file, layout, stored)
        needed = names_in(match_members([*stored, *constants], layout.fields, "", file)[0])
        for batch in parquet.iter_batches(BATCH_ROWS, columns=[name for name in needed if name in stored]):
            columns = _Projection(file).members(_with_constants(batch, constants), layout.fields, "")
            yield converter.batch(columns, file, range(position, position + len(batch)), {})
            position += len(batch)


def new_in_parquet(data: IO[bytes], layout: Layout, file: str) -> list[str]:
    """The undeclared columns. Raises for a declared one that is missing."""
    with open_parquet(data, file) as parquet:
        empty = pa.RecordBatch.from_pylist([], parquet.schema_arrow)
    projection = _Projection(file)
    projection.members(_with_constants(empty, folder_columns(file, layout, empty.schema.names)), layout.fields, "")
    return projection.new


@contextmanager
def open_parquet(data: IO[bytes], file: str) -> Iterator[pq.ParquetFile]:
    try:
        yield pq.ParquetFile(data, coerce_int96_timestamp_unit="us")  # nanoseconds would wrap past the year 2262
    except (pa.ArrowException, OSError):
        raise DeidsqlError(f"{file} is not Parquet, or is cut short", "check `format`, or move it away") from None


def _with_constants(batch: pa.RecordBatch, constants: Mapping[str, str | None]) -> dict[str, pa.Array]:
    repeated = {name: pa.repeat(pa.scalar(value, pa.string()), len(batch)) for name, value in constants.items()}
    return dict(zip(batch.schema.names, batch.columns, strict=True)) | repeated


@dataclass
class _Projection:
    """Keeps the declared fields alone, in their declared order and with the file's types."""

    file: str
    new: list[str] = field(default_factory=list)

    def members(self, members: Mapping[str, pa.Array], fields: Sequence[DeclaredField], prefix: str) -> list[pa.Array]:
        matches, new = match_members(list(members), fields, prefix, self.file)
        self.new += new
        return [
            self._select(members[match], one)
            if isinstance(match, str)
            else self._struct({rest: members[name] for rest, name in match.items()}, one, None)
            for one, match in zip(fields, matches, strict=True)
        ]

    def _struct(self, members: Mapping[str, pa.Array], one: DeclaredField, mask: pa.Array | None) -> pa.Array:
        children = self.members(members, one.children, f"{one.label}.")
        return pa.StructArray.from_arrays(children, [child.name for child in one.children], mask=mask)

    def _select(self, column: pa.Array, one: DeclaredField) -> pa.Array:
        if pa.types.is_dictionary(column.type):
            column = column.dictionary_decode()
        type_ = column.type
        if str(type_) in ("null", "string", "large_string", "string_view"):  # pyarrow 14 has no string_view
            return column if type_ == pa.null() else column.cast(pa.string())
        if not one.children and any(is_kind(type_) for is_kind in _SCALARS):
            return column
        if one.is_struct and pa.types.is_struct(type_):
            members = dict(zip((inner.name for inner in type_), column.flatten(), strict=True))
            return self._struct(members, one, column.is_null())
        is_list = pa.types.is_list(type_) or pa.types.is_large_list(type_)
        if (one.is_list and is_list) or (pa.types.is_map(one.type) and pa.types.is_map(type_)):
            parts = zip(elements_of(column), one.children, strict=True)
            return regroup(column, [self._select(part, child) for part, child in parts])
        raise other_shape(one, str(type_).partition("<")[0], self.file)
