"""Pick the declared fields out of JSON values, with every scalar still as its text."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import pyarrow as pa

from deidsql.reading.fields import DeclaredField, Unfit
from deidsql.reading.members import dotted_keys
from deidsql.reading.names import candidates, fold

NOT_JSON = "is not valid JSON, or is nested too deeply; correct it"
_DOUBLED = object()
# Is told the declared fields of an object and the keys that it has, once for each set of keys.
OnKeys = Callable[[Sequence[DeclaredField], tuple[str, ...]], None]


class _Fraction(str):
    """A JSON number with a point or an exponent, as it was written."""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        counts = Counter(key for key, _ in pairs)
        found |= {key: _DOUBLED for key, value in pairs if counts[key] > 1 and value != found[key]}
    return found


DECODER = json.JSONDecoder(parse_int=str, parse_float=_Fraction, parse_constant=str, object_pairs_hook=_object)


def decode(text: str) -> Any:
    try:
        return DECODER.decode(text)
    except (ValueError, RecursionError):
        raise Unfit(NOT_JSON) from None


def text_type(field: DeclaredField) -> pa.DataType:
    """The type of what `picker` returns."""
    if field.is_struct:
        return pa.struct([(child.name, text_type(child)) for child in field.children])
    if field.is_list:
        return pa.list_(text_type(field.children[0]))
    return pa.map_(pa.string(), text_type(field.children[1])) if field.children else pa.string()


def picker(field: DeclaredField, on_keys: OnKeys | None = None) -> Callable[[Any], Any]:
    """A function from a decoded value to the field's part of it. It raises Unfit for a value of another shape."""
    if not field.children:
        return _scalar_picker(field)
    is_struct, is_list = field.is_struct, field.is_list
    pick = record_picker(field.children, on_keys) if is_struct else picker(field.children[-1], on_keys)

    def pick_nested(value: Any) -> Any:
        if value is None:
            return None
        if isinstance(value, list) != is_list or not isinstance(value, (list, dict)):
            raise _wrong_shape(field, value, "an array" if is_list else "an object")
        if is_struct:
            return pick(value)
        if isinstance(value, list):
            return [pick(element) for element in value]
        return [(_valid_unicode(field, key), pick(inner)) for key, inner in value.items()]

    return pick_nested


def record_picker(fields: Sequence[DeclaredField], on_keys: OnKeys | None = None) -> Callable[[Any], Any]:
    pickers = [picker(field, on_keys) for field in fields]

    @lru_cache(maxsize=1024)
    def plan(keys: tuple[str, ...]) -> list[Callable[[dict[str, Any]], Any]]:
        if on_keys:
            on_keys(fields, keys)
        return [_getter(field, pick, keys) for field, pick in zip(fields, pickers, strict=True)]

    return lambda record: tuple([get(record) for get in plan(tuple(record))])


def _getter(field: DeclaredField, pick: Callable[[Any], Any], keys: tuple[str, ...]) -> Callable[[dict[str, Any]], Any]:
    matches = candidates(field.name, keys)
    if len(matches) > 1:
        raise _wrong_shape(field, _DOUBLED, "")
    if matches:
        key = keys[matches[0]]
        return lambda record: pick(record[key])
    if dotted := dotted_keys(field, keys):
        return lambda record: pick({inner: record[key] for inner, key in dotted.items()})
    return lambda record: None


def _scalar_picker(field: DeclaredField) -> Callable[[Any], str | None]:
    is_number = field.is_number

    def pick(value: Any) -> str | None:
        kind = type(value)
        if kind is str:
            return value if value.isascii() else _valid_unicode(field, value)
        if value is None:
            return None
        if kind is _Fraction:
            # An exponent tells the number reader that the point is a decimal point.
            return f"{value}e0" if is_number and "e" not in value.lower() else str(value)
        if kind is bool:
            return "true" if value else "false"
        raise _wrong_shape(field, value, "a single value")

    return pick


def _valid_unicode(field: DeclaredField, text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise Unfit("holds half of a Unicode surrogate pair; correct it", field.label) from None
    return text


def _wrong_shape(field: DeclaredField, value: Any, expected: str) -> Unfit:
    if value is _DOUBLED:
        return Unfit("stands twice in one object; remove one of the two", field.label)
    return Unfit(f"is not {expected}; correct it, or declare what it holds, as in `a.b` or `a[].b`", field.label)


def prune(value: Any, fields: Sequence[DeclaredField]) -> Any:
    """An object without its undeclared keys, whatever the shape of the declared ones."""
    if type(value) is not dict:
        return value
    by_name = {fold(field.name): field for field in fields}
    kept = ((key, by_name.get(fold(key))) for key in value)
    return {key: _prune_inside(value[key], field) for key, field in kept if field}


def _prune_inside(value: Any, field: DeclaredField) -> Any:
    inner = field.children[0] if field.is_list else field
    if type(value) is list and field.children:
        return [None if type(one) is list and inner is field else _prune_inside(one, inner) for one in value]
    if type(value) is dict and (inner.is_struct or not inner.children):
        return prune(value, inner.children)
    return value
