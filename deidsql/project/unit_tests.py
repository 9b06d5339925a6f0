"""The `unit_tests:` of a YAML file, in dbt's shape."""

import csv
import io
from collections.abc import Mapping
from typing import Any

from deidsql.errors import did_you_mean
from deidsql.project.models import named_model, relation_named
from deidsql.project.nodes import Node
from deidsql.project.records import Model, SourceTable, UnitTest


def read_unit_test(node: Node, models: Mapping[str, Model], sources: Mapping[str, SourceTable]) -> UnitTest:
    required = ["name", "model", "given", "expect"]
    entries = node.mapping([*required, "description", "overrides"], required)
    given = {}
    for item in entries["given"].items():
        fixture = item.mapping(["input", "rows", "format"], ["input", "rows"])
        name = relation_named(fixture["input"])
        if name not in models and name not in sources:
            raise item.error(f"there is no model or source `{name}`", did_you_mean(name, [*models, *sources]))
        given[name] = _rows(fixture)
    overrides = entries["overrides"].mapping(["vars"]) if "overrides" in entries else {}
    return UnitTest(
        name=entries["name"].text(),
        model=named_model(entries["model"], models).name,
        place=node.place,
        given=given,
        expect=_rows(entries["expect"].mapping(["rows", "format"], ["rows"])),
        vars={key: value.plain() for key, value in overrides["vars"].mapping().items()} if overrides else {},
    )


def _rows(fixture: Mapping[str, Node]) -> tuple[dict[str, Any], ...]:
    rows = fixture["rows"]
    if "format" not in fixture or fixture["format"].choice(("dict", "csv")) == "dict":
        return tuple({key: _cell(cell) for key, cell in row.mapping().items()} for row in rows.items())
    records = list(csv.DictReader(io.StringIO(rows.text().strip()), skipinitialspace=True))
    if any(None in record or None in record.values() for record in records):
        raise rows.error("a row has more or fewer cells than the header", "quote cells that hold a comma")
    return tuple({key: value or None for key, value in record.items()} for record in records)


def _cell(node: Node) -> Any:
    """Scalars keep their spelling, as the column's type decides what they are."""
    if node.is_mapping:
        return {key: _cell(inner) for key, inner in node.mapping().items()}
    if isinstance(node.content, list):
        return [_cell(inner) for inner in node.items()]
    return None if node.is_null else node.text()
