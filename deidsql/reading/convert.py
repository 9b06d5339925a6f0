"""Turn Arrow columns of text, or of any other type, into the declared types, and mark the rows that do not fit."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from deidsql.reading.fields import DeclaredField, Unfit
from deidsql.reading.json_values import decode, picker, text_type
from deidsql.reading.options import Layout
from deidsql.reading.scalars import Faults, ScalarReader

BAD = "_deidsql_bad"
BAD_TYPE = pa.struct(
    [
        ("file", pa.string()),
        ("position", pa.int64()),
        ("column", pa.string()),
        ("reason", pa.string()),
        ("record", pa.string()),
    ]
)
PLACE = "_deidsql_place"
_PLACE_TYPE = pa.struct([("file", pa.string()), ("position", pa.int64())])
BATCH_ROWS = 20_000

# Rows that could not be split into columns, by index: why, and the raw text.
Broken = Mapping[int, tuple[Unfit, str]]


def schema_of(layout: Layout) -> pa.Schema:
    place = [(PLACE, _PLACE_TYPE)] if layout.placed else []
    return pa.schema([*((field.name, field.type) for field in layout.fields), (BAD, BAD_TYPE), *place])


class Converter:
    """Converts the batches of one file. With `expect_commas`, the dot in 1.234 may mark thousands."""

    def __init__(self, layout: Layout, expect_commas: bool = False) -> None:
        self._layout, self._expect_commas = layout, expect_commas
        self._readers: dict[DeclaredField, ScalarReader] = {}

    def batch(
        self, columns: Sequence[pa.Array], files: str | pa.Array, positions: Sequence[int | None], broken: Broken
    ) -> pa.RecordBatch:
        """The declared columns, then BAD. `columns` has one array for each top-level field."""
        fields = self._layout.fields
        typed, faults = self._convert_all(columns, fields)
        faults |= {row: fault for row, (fault, _) in broken.items()}
        bad: list[tuple[Any, ...] | None] = [None] * len(positions)
        for row, fault in faults.items():
            record = broken[row][1] if row in broken else _record(fields, columns, row)
            file = files if isinstance(files, str) else files[row].as_py()
            bad[row] = (file, positions[row], fault.column, fault.reason, record)
        marks = pa.array(bad, BAD_TYPE) if faults else pa.nulls(len(bad), BAD_TYPE)
        typed.append(marks)
        if self._layout.placed:
            names = pa.repeat(files, len(bad)) if isinstance(files, str) else files.cast(pa.string())
            typed.append(pa.StructArray.from_arrays([names, pa.array(positions, pa.int64())], fields=_PLACE_TYPE))
        return pa.RecordBatch.from_arrays(typed, schema=schema_of(self._layout))

    def marks(self) -> set[tuple[str, str]]:
        """The decimal marks that it has seen or assumed, each with its column."""
        return {(field.label, mark) for field, reader in self._readers.items() for mark in reader.marks}

    def _convert_all(
        self, columns: Sequence[pa.Array], fields: Sequence[DeclaredField]
    ) -> tuple[list[pa.Array], Faults]:
        typed, faults = [], Faults()
        for column, field in zip(columns, fields, strict=True):
            values, more = self._convert(column, field)
            typed.append(values)
            faults = more | faults
        return typed, faults

    def _convert(self, column: pa.Array, field: DeclaredField) -> tuple[pa.Array, Faults]:
        if column.null_count == len(column):
            return pa.nulls(len(column), field.type), {}
        if pa.types.is_large_string(column.type):
            column = column.cast(pa.string())
        if not field.children:
            return self._convert_scalar(column, field)
        faults = Faults()
        if pa.types.is_string(column.type):
            column, faults = _parse_cells(column, field)
        if field.is_struct:
            children, more = self._convert_all(column.flatten(), field.children)
            return pa.StructArray.from_arrays(children, fields=list(field.type), mask=column.is_null()), more | faults
        values, more = self._convert_collection(column, field)
        return values, more | faults

    def _convert_collection(self, column: pa.Array, field: DeclaredField) -> tuple[pa.Array, Faults]:
        parts, inner = self._convert_all(elements_of(column), field.children)
        unfit_keys = [] if field.is_list else pc.indices_nonzero(parts[0].is_null()).to_pylist()
        rows = pc.list_parent_indices(_as_list(column)).to_pylist() if inner or unfit_keys else []
        faults = {rows[index]: Unfit("has an empty key; correct it", field.label) for index in unfit_keys}
        faults |= {rows[index]: fault for index, fault in inner.items()}
        if not unfit_keys:
            return regroup(column, parts).cast(field.type), faults
        # A map cannot hold a NULL key, so the rows that would are emptied.
        kept = column.take(pa.array([None if row in faults else row for row in range(len(column))], pa.int32()))
        return self._convert_collection(kept, field)[0], faults

    def _convert_scalar(self, column: pa.Array, field: DeclaredField) -> tuple[pa.Array, Faults]:
        if column.type == field.type and not pa.types.is_string(field.type):
            return column, {}
        if field not in self._readers:
            self._readers[field] = ScalarReader(field, self._layout.options, self._expect_commas)
        texts, faults = _as_text(column, field)
        values, more = self._readers[field].read(texts)
        return values, more | faults


def elements_of(column: pa.Array) -> list[pa.Array]:
    """The elements of all of a column's arrays, or the keys and the values of all of its maps."""
    elements = _as_list(column).flatten()
    return elements.flatten() if pa.types.is_map(column.type) else [elements]


def regroup(column: pa.Array, parts: Sequence[pa.Array]) -> pa.Array:
    """`column` with `parts` in place of its `elements_of`."""
    ends = pc.cumulative_sum(pc.list_value_length(_as_list(column)).fill_null(0))
    offsets = pa.concat_arrays([pa.array([0], pa.int32()), ends])
    # A NULL offset makes a NULL row. pyarrow 14 takes no `mask` for maps.
    offsets = pc.if_else(pa.concat_arrays([column.is_valid(), pa.array([True])]), offsets, None)
    kind = pa.MapArray if pa.types.is_map(column.type) else pa.ListArray
    return kind.from_arrays(offsets, *parts)


def _as_list(column: pa.Array) -> pa.Array:
    return column.cast(pa.list_(column.type.field(0)))


def _as_text(column: pa.Array, field: DeclaredField) -> tuple[pa.Array, Faults]:
    """Any scalar as the text that loses nothing of it, so that one set of rules converts them all."""
    if pa.types.is_timestamp(column.type):
        texts = column.cast(pa.timestamp(column.type.unit)).cast(pa.string())
        texts = pc.replace_substring_regex(texts, r"\.0+$|(\.\d{6})000$", r"\1")
        return pc.binary_join_element_wise(texts, "Z" if column.type.tz else "", ""), {}
    try:
        texts = column.cast(pa.string())
    except pa.ArrowInvalid:
        cells = column.to_pylist()
        unfit = Unfit("is not UTF-8 text; declare it as binary", field.label)
        bad = (row for row, cell in enumerate(cells) if cell and cell.decode(errors="ignore").encode() != cell)
        faults = dict.fromkeys(bad, unfit)
        return pa.array([None if row in faults else cell for row, cell in enumerate(cells)], pa.string()), faults
    if pa.types.is_floating(column.type):
        # pandas turns a column of whole numbers with a gap into floats, and 4.1e+15 is nobody's id.
        wide = column.cast(pa.float64())
        whole = pc.and_(pc.equal(pc.floor(wide), wide), pc.less_equal(pc.abs(wide), float(2**53)))
        texts = pc.if_else(whole, wide.cast(pa.int64(), safe=False).cast(pa.string()), texts)
    if field.is_id and pa.types.is_decimal(column.type):
        # PostgreSQL's `numeric` gives 1234567.000000000000000000, and Arrow writes its zero as 0E-18.
        texts = pc.replace_substring_regex(texts, r"\.0+$|^(0)E-\d+$", r"\1")
    if field.is_number and (pa.types.is_floating(column.type) or pa.types.is_decimal(column.type)):
        # An exponent tells the number reader that the point is a decimal point.
        texts = pc.replace_substring_regex(texts, r"^(-?\d+\.\d+)$", r"\1e0")
    return texts, {}


def _parse_cells(column: pa.Array, field: DeclaredField) -> tuple[pa.Array, Faults]:
    """Text that is declared as an array, struct or map holds JSON."""
    pick, values, faults = picker(field), [], {}
    for row, text in enumerate(column.to_pylist()):
        try:
            values.append(pick(decode(text)) if text and text.strip() else None)
        except Unfit as error:
            values.append(None)
            faults[row] = Unfit(error.reason, error.column or field.label)
    return pa.array(values, text_type(field)), faults


def _cell(value: pa.Scalar) -> Any:
    try:
        return value.as_py()
    except OverflowError:  # Python's years go from 1 to 9999
        return pa.array([value]).to_string(skip_new_lines=True)[1:-1]


def _record(fields: Sequence[DeclaredField], columns: Sequence[pa.Array], row: int) -> str:
    cells = {field.name: _cell(column[row]) for field, column in zip(fields, columns, strict=True)}
    return json.dumps(cells, ensure_ascii=False, default=str)
