"""Turns functions over lists of strings into functions over a batch's Series, which fail without showing a value."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa

from deidsql.errors import DeidsqlError, WorkerError

BatchFunction = Callable[..., Any]  # a Series an argument; gives a Series, or a DataFrame for a struct
_TYPES = {"string": pa.string(), "boolean": pa.bool_(), "int": pa.int32(), "bigint": pa.int64(), "double": pa.float64()}


def texts_of(column: pa.Array) -> list[str]:
    """It has no NULL. Python decodes them, as Arrow's own error would quote a value that is not UTF-8."""
    return list(map(bytes.decode, column.cast(pa.large_binary()).to_numpy(zero_copy_only=False)))


def _strings(column: pd.Series | pa.Array) -> list[str | None]:
    if isinstance(column, pa.Array):
        values = column.cast(pa.large_binary()).to_numpy(zero_copy_only=False)
        return [None if value is None else value.decode() for value in values]
    return [value if isinstance(value, str) else None for value in column.tolist()]


def _series(values: pa.Array) -> pd.Series:
    # Backed by Arrow, which Spark takes as it is, and in which a NULL does not turn integers into floats.
    return pd.Series(pd.arrays.ArrowExtensionArray(values))


def for_spark(function: BatchFunction, returns: str) -> BatchFunction:
    """Evens out what old versions of pandas and pyarrow do with a Series that is backed by Arrow."""

    def plain(column: Any) -> Any:
        # In f(g(x)), Spark hands g's result straight to f. pandas 1.5 has no string methods for it.
        if _is_arrow(column) and pa.types.is_string(column.dtype.pyarrow_dtype):
            return pd.Series(pa.array(column.array).to_pylist(), dtype=object)
        return column

    # Without annotations, or pyspark would read them for the kind of UDF.
    def call(*columns):  # type: ignore[no-untyped-def]
        result = function(*map(plain, columns))
        # pyarrow 14 would leave it in the type that it has, such as `null`, and not in the declared one.
        if _is_arrow(result) and returns in _TYPES:
            return _series(pa.array(result.array).cast(_TYPES[returns]))
        return result

    return call


def without_pandas(function: BatchFunction, returns: str) -> BatchFunction:
    """One of the `over_…` functions, from Arrow's arrays to an array."""

    def call(*columns):  # type: ignore[no-untyped-def]
        return pa.array(function(*columns).array).cast(_TYPES[returns])

    return call


def _is_arrow(column: Any) -> bool:
    return isinstance(column, pd.Series) and isinstance(column.dtype, pd.ArrowDtype)


def over_rows(compute: Callable[..., Sequence[Any]]) -> BatchFunction:
    """`compute` gets each column as a list, NULLs and all."""
    return lambda *columns: _series(pa.array(compute(*map(_strings, columns))))


def over_distinct(compute: Callable[[list[str]], Sequence[Any] | pa.Array]) -> BatchFunction:
    """`compute` gets each distinct value of one column once, and no NULL."""
    return over_distinct_array(lambda values: compute(texts_of(values)))


def over_distinct_array(compute: Callable[[pa.Array], Sequence[Any] | pa.Array]) -> BatchFunction:
    def apply(column: pd.Series | pa.Array) -> pd.Series:
        if isinstance(column, pd.Series):
            column = pa.array(column.to_numpy(object), pa.large_string(), from_pandas=True)
        # Not pandas' factorize, which takes two strings for the same when they differ only after a NUL.
        coded = column.cast(pa.large_binary()).dictionary_encode()
        results = compute(coded.dictionary)
        results = results if isinstance(results, pa.Array) else pa.array(results)
        return _series(results if len(results) == len(column) else results.take(coded.indices))

    return apply


def over_distinct_rows(compute: Callable[..., str]) -> BatchFunction:
    """`compute` gets each distinct row of the columns once, but none whose first column is NULL."""

    def apply(*columns: list[str | None]) -> list[str | None]:
        rows = list(zip(*columns, strict=True))
        results = {row: compute(*row) for row in dict.fromkeys(rows) if row[0] is not None}
        return list(map(results.get, rows))

    return over_rows(apply)


def guarded(function: BatchFunction, label: str) -> BatchFunction:
    """Our own errors hold no data, so their messages pass. Any other error is reported by its type alone."""

    def deidsql_udf(*columns: pd.Series) -> pd.Series:
        try:
            result: pd.Series = function(*columns)
        except DeidsqlError as error:
            raise WorkerError(error.message, *error.hints, place=error.place) from None
        except UnicodeError:
            raise WorkerError(f"`{label}` met a value that is not valid UTF-8", "check the source's encoding") from None
        except Exception as error:
            raise WorkerError(f"`{label}` failed with {type(error).__name__}") from None
        return result

    return deidsql_udf


def decoded(function: BatchFunction) -> BatchFunction:
    """Lets a caller send strings as BINARY, so that bad UTF-8 fails in our hands: Arrow's error quotes the value."""

    def decode(column: Any) -> Any:
        if isinstance(column, pa.Array):
            return column
        kind = pd.api.types.infer_dtype(column, skipna=True)
        if kind in ("string", "empty") or column.isna().all():
            return column
        return column.map(lambda value: str(value, "utf-8"), na_action="ignore")

    return lambda *columns: function(*map(decode, columns))
