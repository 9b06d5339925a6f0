"""The fields inside a column: those of JSON, of an array or of PHP's serialized text, and each key's values in a table
of keys and values, such as `meta_key` and `meta_value`."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from deidsql.databases.catalog import Column
from deidsql.errors import DeidsqlError
from deidsql.recognize.hints import words_of
from deidsql.scan.sample import SampledColumn, from_json
from deidsql.text.languages.pack import word_set
from deidsql.udfs.alike import serialized

_DOCUMENTS = 2000  # of a column, in which its fields are sought
_MOST_KEYS, _MOST_FIELDS = 500, 1000
_KEYS = ("key", "name", "path", "attribute", "property", "field", "setting", "option", "code")
_VALUES = word_set("value val")


def fields_of(column: Column, values: Sequence[str]) -> tuple[SampledColumn, ...] | None:
    """None for a column of plain values. Applications keep JSON in text columns too."""
    is_nested = column.is_array or column.base in ("json", "jsonb")
    tried = values[:: len(values) // _DOCUMENTS + 1] if is_nested or column.is_text else ()
    documents = [one for one in map(_parsed, tried) if not isinstance(one, str)]
    mostly = bool(documents) and len(documents) >= 0.9 * sum(map(bool, tried))
    return tuple(_fields(column.name, documents)) if is_nested or mostly else None


def keys_of(column: Column, columns: Sequence[Column]) -> Column | None:
    """The column that says what each of this one's values is."""
    *start, last = words_of(column.name) or ("",)
    if last not in _VALUES or column.is_array or not column.is_text:
        return None
    texts = {words_of(one.name): one for one in columns if one.is_text and not one.is_array}
    return next((texts[words] for word in _KEYS for words in ((*start, word), (word,)) if words in texts), None)


def fields_by_key(column: Column, pairs: Sequence[tuple[str | None, str | None]]) -> tuple[SampledColumn, ...]:
    """The commonest keys. The values of any other are hidden."""
    values = defaultdict(list)
    for key, value in pairs:
        if key and value:
            values[key.lower()].append(value)
    found: list[SampledColumn] = []
    for key in sorted(values, key=lambda key: -len(values[key]))[:_MOST_KEYS]:
        its = values[key][:: len(values[key]) // _DOCUMENTS + 1]
        if len(found) < _MOST_FIELDS:
            found += _fields(column.name, [{key: _parsed(value)} for value in its])
    return tuple(found)


def _parsed(value: str) -> Any:
    """The text itself, unless it holds an object or an array."""
    with suppress(ValueError, RecursionError):
        if value.lstrip()[:1] in "{[":
            return json.loads(value, parse_int=str, parse_float=str)
        return serialized.loads(value)
    return value


def _fields(name: str, documents: Sequence[Any]) -> Iterator[SampledColumn]:
    for kind in (dict, list):
        with suppress(DeidsqlError):  # with too many fields none is named, and so all are hidden
            found = from_json([{name: one} for one in documents if isinstance(one, kind)])
            yield from (field for field in found if field.name.startswith(name))
