"""Check the `format` of a source's dates and numbers."""

from collections.abc import Sequence

import pyarrow as pa

from deidsql.errors import StartError
from deidsql.project.records import SourceTable
from deidsql.reading.dates import EPOCH_FORMATS, compile_pattern
from deidsql.reading.fields import DeclaredField
from deidsql.reading.numbers import decimal_mark


def check_formats(table: SourceTable, fields: Sequence[DeclaredField]) -> None:
    for field in fields:
        check_formats(table, field.children)
        if not field.format or field.format in EPOCH_FORMATS:
            continue
        try:
            if pa.types.is_temporal(field.type):
                compile_pattern(field.format)
            elif field.is_number and not decimal_mark(field.format):
                raise ValueError("write '#,##0.00' for a decimal point, or '#.##0,00' for a decimal comma")
        except ValueError as error:
            place = next((column.place for column in table.columns if column.name == field.label), table.place)
            raise StartError(f"the `format` of `{field.label}` cannot be used", str(error), place=place) from None
