"""A source's declared columns as a tree of Arrow types."""

from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from deidsql.project.classes import NUMBERED
from deidsql.project.nesting import Shape, gather
from deidsql.project.records import EACH, SourceColumn, SourceTable

TIMESTAMP = pa.timestamp("us", "UTC")
_SCALARS = {
    "TEXT": pa.string(),
    "BINARY": pa.binary(),
    "BOOLEAN": pa.bool_(),
    "TINYINT": pa.int8(),
    "SMALLINT": pa.int16(),
    "INT": pa.int32(),
    "BIGINT": pa.int64(),
    "FLOAT": pa.float32(),
    "DOUBLE": pa.float64(),
    "DATE": pa.date32(),
    "TIMESTAMPTZ": TIMESTAMP,
    "TIMESTAMPNTZ": pa.timestamp("us"),
}


class Unfit(Exception):
    """A value does not fit its type. The message is a bad row's reason, so it never holds the value."""

    def __init__(self, reason: str, column: str | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.column = column


@dataclass(frozen=True)
class DeclaredField:
    """A column that a source lists, or a nested field of one, with its Arrow type."""

    name: str
    label: str  # the whole path, as the user declared it
    type: pa.DataType
    format: str | None = None
    children: tuple["DeclaredField", ...] = ()  # a struct's fields, an array's element, or a map's key and value
    is_id: bool = False  # of a class whose values a database may keep as numbers

    @property
    def is_struct(self) -> bool:
        return bool(pa.types.is_struct(self.type))

    @property
    def is_list(self) -> bool:
        return bool(pa.types.is_list(self.type))

    @property
    def is_number(self) -> bool:
        return bool(pa.types.is_integer(self.type) or pa.types.is_floating(self.type) or pa.types.is_decimal(self.type))


def fields_of(table: SourceTable) -> tuple[DeclaredField, ...]:
    return tuple(_from_shape(name, name, shape) for name, shape in gather(table.columns).items())


def _from_shape(name: str, label: str, shape: Shape) -> DeclaredField:
    if isinstance(shape, SourceColumn):
        from sqlglot import exp  # executors get finished fields, and need not pay for this import

        return _from_type(name, label, exp.DataType.build(shape.data_type, dialect="spark"), shape)
    if EACH in shape:
        return _list(name, label, _from_shape(EACH, label + EACH, shape[EACH]))
    return _struct(name, label, tuple(_from_shape(key, f"{label}.{key}", inner) for key, inner in shape.items()))


def _from_type(name: str, label: str, node: Any, column: SourceColumn) -> DeclaredField:
    """`node` is the column's `data_type`, or a part of it, as sqlglot has parsed it."""
    kind, parts = node.this.name, node.expressions
    if kind == "ARRAY":
        return _list(name, label, _from_type(EACH, label + EACH, parts[0], column))
    if kind == "STRUCT":
        fields = (_from_type(one.name, f"{label}.{one.name}", one.kind, column) for one in parts)
        return _struct(name, label, tuple(fields))
    if kind == "MAP":
        key, value = _from_type("key", label, parts[0], column), _from_type("value", label + EACH, parts[1], column)
        return DeclaredField(name, label, pa.map_(key.type, value.type), children=(key, value))
    if kind == "DECIMAL":
        return DeclaredField(name, label, pa.decimal128(*(int(size.name) for size in parts)), column.format)
    return DeclaredField(name, label, _SCALARS[kind], column.format, is_id=column.class_ in NUMBERED)


def _list(name: str, label: str, element: DeclaredField) -> DeclaredField:
    return DeclaredField(name, label, pa.list_(element.type), children=(element,))


def _struct(name: str, label: str, children: tuple[DeclaredField, ...]) -> DeclaredField:
    type_ = pa.struct([(child.name, child.type) for child in children])
    return DeclaredField(name, label, type_, children=children)
