"""JSON Schemas of project.yml and the models' YAML, for editors.

They come from the loader's own readers. Each reader is handed a `_Probe` in place of a value, and the first thing that
it asks of it, such as `integer(1)`, says what the setting must be.
"""

import json
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

from deidsql.errors import DeidsqlError, Place
from deidsql.project.models.config import CONFIG
from deidsql.project.models.data_tests import BESIDE_ARGUMENTS, BUILT_IN, read_test
from deidsql.project.models.entries import describe_model
from deidsql.project.models.unit_tests import read_unit_test
from deidsql.project.nodes import Node, Readers, unread
from deidsql.project.records import SEEDS
from deidsql.project.settings import target_readers
from deidsql.project.sources.tables import read_seed, read_sources

Schema = dict[str, Any]
FOLDER = "target/schemas"
_SCALAR: Schema = {"type": ["string", "number", "boolean"]}
_TEMPLATE: Schema = {"type": "string", "pattern": "<<.+>>"}
_ROOT = Path()


def schemas() -> dict[str, Schema]:
    """By the name of its file."""
    folder = _object({**CONFIG, **{f"+{name}": reader for name, reader in CONFIG.items()}})
    folder["additionalProperties"] = nested = {"$ref": "#/definitions/folder"}
    target = _object(target_readers(_ROOT))
    target["properties"]["models"] = nested
    project = {**target, "required": ["name"], "definitions": {"folder": folder}}
    project["properties"] = target["properties"] | {
        "target": _SCALAR,
        "targets": {"type": ["object", "null"], "additionalProperties": target},
    }
    sections: Readers = {
        "version": unread,
        "sources": lambda node: read_sources(node, _ROOT),
        SEEDS: lambda node: node.each(lambda entry: read_seed(entry, _ROOT)),
        "models": lambda node: node.each(lambda entry: describe_model(entry, {})),
        "unit_tests": lambda node: node.each(lambda entry: read_unit_test(entry, {}, {})),
    }
    models = _object(sections) | {"definitions": {"test": _test()}}
    draft = {"$schema": "http://json-schema.org/draft-07/schema#"}
    return {"project.json": draft | project, "models.json": draft | models}


def write_schemas(root: Path) -> None:
    (root / FOLDER).mkdir(parents=True, exist_ok=True)
    for name, schema in schemas().items():
        (root / FOLDER / name).write_text(json.dumps(schema, indent=1) + "\n", encoding="utf-8")


def editor_line(path: str) -> str:
    """The first line of the project's YAML file at `path`, by which an editor finds its schema."""
    name = "project" if "/" not in path else "models"
    return f"# yaml-language-server: $schema={'../' * path.count('/')}{FOLDER}/{name}.json\n"


def _test() -> Schema:
    """The names and arguments of the tests that are defined in SQL are open."""
    known = {
        name: _object({**own, **BESIDE_ARGUMENTS, "quote": Node.boolean, "arguments": unread})
        for name, own in BUILT_IN.items()
    }
    return {"anyOf": [{"enum": ["not_null", "unique"]}, {"type": "string"}, {"type": "object", "properties": known}]}


def _object(readers: Readers, required: Collection[str] = ()) -> Schema:
    properties = {name: _schema_of(reader) for name, reader in readers.items()}
    schema = {"type": ["object", "null"], "properties": properties, "additionalProperties": False}
    return schema | ({"required": list(required)} if required else {})


def _schema_of(reader: Callable[[Node], Any]) -> Schema:
    if reader is read_test:
        return {"$ref": "#/definitions/test"}
    # A reader such as `Node.text` would pass over the probe's own method.
    if getattr(Node, name := getattr(reader, "__name__", ""), None) is reader:
        reader = getattr(_Probe, name)
    forms: list[Schema] = []
    for mapping in (True, False):
        probe = _Probe("", Place(""), [], mapping, forms)
        with suppress(_Answered, DeidsqlError):
            reader(probe)
            forms.append({})  # it takes anything
        if not probe.branches:
            break
    return forms[0] if len(forms) == 1 else {"anyOf": forms}


class _Answered(Exception):
    """The probe has what it was after."""


@dataclass(frozen=True)
class _Probe(Node):
    as_mapping: bool
    forms: list[Schema]
    branches: list[bool] = field(default_factory=list)  # not empty if the reader asked whether it is a mapping

    @property
    def is_mapping(self) -> bool:
        self.branches.append(self.as_mapping)
        return self.as_mapping

    @property
    def is_null(self) -> bool:
        self.forms.append({"type": "null"})
        return False

    def _is(self, *forms: Schema) -> NoReturn:
        self.forms.extend(form for form in forms if form not in self.forms)
        raise _Answered

    def fields(self, readers: Readers, required: Collection[str] = ()) -> NoReturn:
        self._is(_object(readers, required))

    def mapping(self, allowed: Collection[str] | None = None, required: Collection[str] = ()) -> NoReturn:
        self._is({"type": ["object", "null"]})

    def each(self, read: Callable[[Node], Any]) -> NoReturn:
        self._is({"type": ["array", "null"], "items": _schema_of(read)})

    def text(self) -> NoReturn:
        self._is(_SCALAR)

    def texts(self) -> NoReturn:
        self._is(_SCALAR, {"type": ["array", "null"], "items": _SCALAR})

    def choice(self, choices: Collection[str]) -> NoReturn:
        self._is({"enum": sorted(choices)}, _TEMPLATE)

    def boolean(self) -> NoReturn:
        self._is({"enum": [True, False, "yes", "no"]}, _TEMPLATE)

    def integer(self, least: int = 0) -> NoReturn:
        self._is({"type": "integer", "minimum": least}, _TEMPLATE)

    def _spelling(self) -> NoReturn:
        self.text()
