"""Replaces the values inside JSON or PHP's serialized text, field by field, and the dates inside a range."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, timedelta
from typing import Any

from deidsql.text.shift import UNKNOWN_DAYS
from deidsql.udfs.alike import serialized
from deidsql.udfs.alike.keys import KeyCoder
from deidsql.udfs.alike.kinds import DATE, KEEP, KEY, UNKNOWN_TOO
from deidsql.udfs.alike.serialized import Members, Number
from deidsql.udfs.alike.values import Lookalikes
from deidsql.udfs.ff1 import permute_integer

_PLACEHOLDERS = (*map(str, UNKNOWN_DAYS), *UNKNOWN_TOO)
_DAY = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d", re.ASCII)
_ONLY_DATES = re.compile(
    r"""(?:[+-]?\d{4,6}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z| UTC| ?[+-]\d\d(?::?\d\d){0,2})?)?"""
    r"""|-?infinity|empty|NULL|BC|[][(){}",\\ ])*+""",
    re.ASCII,
)
# A field is kept on the word of a sample, so a value that could be an email or a long number is hidden all the same.
_TELLING = re.compile(r"@|(?<![.\d])\d(?:[ ()-]{0,2}\d){8}")
_KEY_NUMBER = re.compile(r"-?\d{1,18}", re.ASCII)
_UNNAMED = "\0"  # the path of what no field names
_quoted = json.JSONEncoder(ensure_ascii=False).encode
_parse = json.JSONDecoder(parse_int=Number, parse_float=Number, parse_constant=Number).decode


def earlier(text: str, days: int, fakes: Lookalikes) -> str:
    """With each ISO date moved back. A text that holds anything else is hidden."""

    def moved(found: re.Match[str]) -> str:
        try:
            day = date.fromisoformat(found[0])
            return found[0] if found[0] in _PLACEHOLDERS or day.year >= 9000 else str(day - timedelta(days))
        except (ValueError, OverflowError):  # such as MySQL's 0000-00-00
            return found[0]

    return _DAY.sub(moved, text) if _ONLY_DATES.fullmatch(text) else fakes.make("shape", text)


class Inside:
    """`fields` says what each path gets. Any other value is hidden, and so is its name, which may be data too."""

    def __init__(self, fields: Mapping[str, str], fakes: Lookalikes, integer_key: bytes) -> None:
        self._fields, self._fakes, self._integer_key = {k.lower(): v for k, v in fields.items()}, fakes, integer_key
        self._named = {path[: end.start()] for path in self._fields for end in re.finditer(r"[.[]|$", path)}
        self._coders: dict[str | None, KeyCoder] = {}

    def replace(self, text: str, days: int, key: str | None = None) -> str:
        """With `key`, the text is the value of that field."""
        path = "" if key is None else key.lower() or _UNNAMED
        with suppress(ValueError, RecursionError):
            if text.startswith(("a:", "O:")):
                return serialized.dumps(self._php(serialized.loads(text), path, days))
            if key is None or text.lstrip().startswith(("{", "[")):
                return self._value(_parse(text), path, days)
        return self._leaf(text, "shape" if key is None else self._fields.get(path, "shape"), days)

    def _php(self, value: Any, path: str, days: int) -> Any:
        if isinstance(value, list):
            return [self._php(inner, f"{path}[]", days) for inner in value]
        if isinstance(value, Members):
            members = Members()
            members.class_name = value.class_name
            for key, inner in value.items():
                name, below = self._name(key, path)
                while name in members:  # two hidden names came out alike
                    name = f"{name}_"
                members[name] = self._php(inner, below, days)
            return members
        return (
            type(value)(self._leaf(value, self._fields.get(path, "shape"), days)) if isinstance(value, str) else value
        )

    def _value(self, value: Any, path: str, days: int) -> str:
        if isinstance(value, dict):
            return "{" + ", ".join([self._member(key, inner, path, days) for key, inner in value.items()]) + "}"
        if isinstance(value, list):
            return "[" + ", ".join([self._value(inner, f"{path}[]", days) for inner in value]) + "]"
        if not isinstance(value, str):
            return _quoted(value)
        new = self._leaf(value, self._fields.get(path, "shape"), days)
        return new if isinstance(value, Number) else _quoted(new)

    def _member(self, key: str, value: Any, parent: str, days: int) -> str:
        name, path = self._name(key, parent)
        return f"{_quoted(name)}: {self._value(value, path, days)}"

    def _name(self, key: str, parent: str) -> tuple[str, str]:
        """A member's new name, and its path."""
        path = f"{parent}.{key.lower()}" if parent else key.lower()
        if path in self._named:
            return key, path
        return type(key)(self._leaf(key, "shape", 0)), _UNNAMED

    def _leaf(self, value: str, rule: str, days: int) -> str:
        is_number = isinstance(value, Number)
        if rule == KEEP:
            if not _TELLING.search(value) or _ONLY_DATES.fullmatch(value):
                return value
            rule = "shape"
        if key := KEY.fullmatch(rule):
            entity, below = None if key[1] == "default" else key[1], int(key[2] or 0)
            coder = self._coders.get(entity) or self._coders.setdefault(entity, KeyCoder(self._integer_key, entity))
            if _KEY_NUMBER.fullmatch(value) and below and -below <= int(value) < below:
                return str(coder.number(int(value), below))
            if _KEY_NUMBER.fullmatch(value) and is_number:
                return str(permute_integer(self._integer_key, value, entity))
            if not is_number:
                return coder.text(value)
        if is_number and rule != "degrees":  # with 18 digits at most, and 9 for what may be an INT
            return self._fakes.make("number", value, length=9 if len(value.lstrip("-")) == 10 else 18)
        return earlier(value, days, self._fakes) if rule == DATE else self._fakes.make(rule, value)
