"""Values from YAML or `config()` that know their place, and checked ways to read them.

The editor's schemas come from the same readers (schema.py), so read a mapping with `fields` and a list with `each`.
"""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from deidsql.errors import DeidsqlError, Place, Result, StartError, did_you_mean, each, gathering, together

NAME_RULE = "letters, digits and underscores, starting with a letter"
_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800}


@dataclass(frozen=True)
class Scalar:
    """YAML's reading of a scalar beside its spelling, since `NO` may be Norway and `02134` a ZIP code."""

    text: str
    value: Any


@dataclass(frozen=True)
class Node:
    name: str
    place: Place
    # A scalar is a function, so that a target which is not chosen needs none of its environment variables.
    content: "Mapping[str, Node] | list[Node] | Callable[[], Scalar]"

    @staticmethod
    def of(name: str, value: Any, place: Place) -> "Node":
        if isinstance(value, Mapping):
            return Node(name, place, {str(key): Node.of(str(key), item, place) for key, item in value.items()})
        if isinstance(value, list | tuple):
            return Node(name, place, [Node.of(name, item, place) for item in value])
        return Node(name, place, lambda: Scalar(str(value).lower() if isinstance(value, bool) else str(value), value))

    def error(self, message: str, *hints: str) -> StartError:
        return StartError(message, *hints, place=self.place)

    def must_be(self, what: str) -> StartError:
        return self.error(f"`{_first_word(self.name)}` must be {what}")

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.content, Mapping)

    @property
    def is_null(self) -> bool:
        return callable(self.content) and self.content().value is None

    def mapping(self, allowed: Collection[str] | None = None, required: Collection[str] = ()) -> dict[str, "Node"]:
        if not isinstance(self.content, Mapping) and not self.is_null:
            raise self.must_be("a mapping of names to values")
        entries = dict(self.content) if isinstance(self.content, Mapping) else {}
        unknown = [
            node.error(f"unknown setting `{_first_word(key)}`", did_you_mean(key, allowed))
            for key, node in entries.items()
            if allowed is not None and key not in allowed
        ]
        missing = [self.error(f"`{key}` is missing", f"add `{key}:` here") for key in required if key not in entries]
        if unknown or missing:
            raise together(unknown or missing)  # a missing name is often the misspelt one
        return entries

    def fields(self, readers: "Readers", required: Collection[str] = ()) -> dict[str, Any]:
        """Each entry, read by its reader. The error names all that is wrong with any of them."""
        values, errors = self.readable_fields(readers, required)
        if errors:
            raise together(errors)
        return values

    def readable_fields(
        self, readers: "Readers", required: Collection[str] = ()
    ) -> tuple[dict[str, Any], list[DeidsqlError]]:
        """The entries that can be read, and the errors of the others in the order of their lines."""
        entries, values, errors = self.mapping(), {}, list[DeidsqlError]()
        with gathering(errors, self.place.path):
            self.mapping(readers, required)
        for key in (key for key in entries if key in readers):
            with gathering(errors, self.place.path):
                values[key] = readers[key](entries[key])
        return values, sorted(errors, key=lambda error: (error.place and error.place.line) or 0)

    def each(self, read: "Callable[[Node], Result]") -> tuple[Result, ...]:
        return tuple(each(read, self.items()))

    def items(self) -> list["Node"]:
        if not isinstance(self.content, list) and not self.is_null:
            raise self.must_be("a list")
        return self.content if isinstance(self.content, list) else []

    def text(self) -> str:
        if not callable(self.content) or self.is_null:
            raise self.must_be("text")
        return self.content().text

    def texts(self) -> tuple[str, ...]:
        """A list of texts, for which a single one may stand."""
        single = callable(self.content) and not self.is_null
        return (self.text(),) if single else tuple(item.text() for item in self.items())

    def text_map(self) -> dict[str, str]:
        return {key: node.text() for key, node in self.mapping().items()}

    def choice(self, choices: Collection[str]) -> str:
        word = self.text().lower()
        if word not in choices:
            raise self.error(f"unknown {self.name} `{word[:40]}`", did_you_mean(word, choices))
        return word

    def matching(self, pattern: str, what: str) -> str:
        if not re.fullmatch(pattern, self.text()):
            raise self.must_be(what)
        return self.text()

    def identifier(self) -> str:
        return self.matching(r"[A-Za-z_][A-Za-z0-9_]*", NAME_RULE)

    def boolean(self) -> bool:
        word = self._spelling().lower()
        if word not in ("true", "false", "yes", "no"):
            raise self.must_be("true or false")
        return word in ("true", "yes")

    def integer(self, least: int = 0) -> int:
        if not re.fullmatch(r"[0-9]{1,18}", self._spelling()) or int(self._spelling()) < least:
            raise self.must_be(f"a whole number, {least} or more")
        return int(self._spelling())

    def share(self) -> float:
        match = re.fullmatch(r"([0-9]*\.?[0-9]+(?:e-[0-9]+)?) ?(%?)", self._spelling())
        share = float(match[1]) / (100 if match[2] else 1) if match else 2
        if share > 1:
            raise self.must_be("a share, such as 0.05 or 5%")
        return share

    def day(self) -> date:
        try:
            return date.fromisoformat(self._spelling())
        except ValueError:
            raise self.must_be("a date, such as 2026-01-31") from None

    def duration(self) -> timedelta:
        match = re.fullmatch(r"([0-9]{1,6}) ?([a-z]+?)s?", self._spelling().lower())
        unit = next((unit for unit in _SECONDS if match and unit.startswith(match[2])), None)
        if not match or not unit:
            raise self.must_be("a length of time, such as '30 minutes' or '3 days'")
        return timedelta(seconds=int(match[1]) * _SECONDS[unit])

    def plain(self) -> Any:
        """As Python's dicts, lists and scalars."""
        if isinstance(self.content, Mapping):
            return {key: node.plain() for key, node in self.content.items()}
        if isinstance(self.content, list):
            return [node.plain() for node in self.content]
        return self.content().value

    def _spelling(self) -> str:
        return self.content().text.strip() if callable(self.content) else ""


def _first_word(name: str) -> str:
    """With a slip such as `password:abc`, YAML takes the value for a part of the name."""
    return re.sub(r"(?s)(?<=[:= ]).+", "…", name)


Readers = Mapping[str, Callable[[Node], Any]]


def unread(node: Node) -> Node:
    """The reader of an entry that is only for people, or is read later."""
    return node
