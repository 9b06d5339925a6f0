"""The `data_tests:` of a model, a source or one of their columns, in any of dbt's spellings."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from deidsql.project.nodes import Node, Readers, unread
from deidsql.project.records import ColumnTest, Threshold

_RELATION = re.compile(r"""\s*(ref|source)\(\s*['"](\w+)['"]\s*(?:,\s*['"](\w+)['"]\s*)?\)\s*""")
_SIGNS = {"=": "==", "<>": "!="}


def relation_in(text: str) -> str | None:
    """The model in `ref('m')`, or the source id in `source('s', 't')`."""
    match = _RELATION.fullmatch(text)
    if not match or (match[1] == "source") != bool(match[3]):
        return None
    return f"{match[2]}.{match[3]}" if match[3] else match[2]


def relation_named(node: Node) -> str:
    if name := relation_in(node.text()):
        return name
    raise node.must_be("ref('model') or source('name', 'table')")


def _threshold(node: Node) -> Threshold:
    if match := re.fullmatch(r"\s*(!=|<>|[<>=]=?)\s*([0-9]{1,18})\s*", node.text()):
        return Threshold(_SIGNS.get(match[1], match[1]), int(match[2]))
    raise node.must_be("a comparison with the number of failing rows, such as '>10'")


TEST_CONFIG: Readers = {
    "severity": lambda node: node.choice(("error", "warn")),
    "error_if": _threshold,
    "warn_if": _threshold,
    "where": Node.text,
    "enabled": Node.boolean,
    **dict.fromkeys(("tags", "meta"), unread),
}
# The arguments of the tests that need no definition in SQL. All are required.
BUILT_IN: Mapping[str, Readers] = {
    "not_null": {},
    "unique": {},
    "accepted_values": {"values": Node.texts},
    "relationships": {"to": relation_named, "field": Node.text},
    "l_diversity": {"l": lambda node: node.integer(1)},
    "t_closeness": {"t": Node.share},
}
# What any test takes beside its arguments. dbt used to have the config here too.
BESIDE_ARGUMENTS: Readers = {
    "name": Node.text,
    "description": unread,
    "column_name": Node.text,
    "config": lambda node: node.fields(TEST_CONFIG),
    **TEST_CONFIG,
}


def read_test(node: Node) -> ColumnTest:
    name, body = name_and_body(node)
    entries = body.mapping()
    if "arguments" in entries:
        entries |= entries.pop("arguments").mapping()
    own: Readers = {key: Node.plain for key in entries if key not in BESIDE_ARGUMENTS}
    if name in BUILT_IN:
        own = {**BUILT_IN[name], "quote": Node.boolean}
    fields = replace(body, content=entries).fields({**BESIDE_ARGUMENTS, **own}, BUILT_IN.get(name, ()))
    config = {key: fields[key] for key in TEST_CONFIG if key in fields} | fields.get("config", {})
    known: Mapping[str, Any] = fields if name in BUILT_IN else {}
    return ColumnTest(
        test=name,
        column=fields.get("column_name", ""),
        place=node.place,
        values=known.get("values", ()),
        to=known.get("to"),
        to_column=known.get("field"),
        diversity=known.get("l"),
        closeness=known.get("t"),
        warn_only=config.get("severity") == "warn",
        name=fields.get("name"),
        arguments={key: entries[key].text() if key == "to" and known else fields[key] for key in own if key in fields},
        config={key: value for key, value in config.items() if not isinstance(value, Node)},
    )


TEST_LISTS: Readers = dict.fromkeys(("tests", "data_tests"), lambda node: node.each(read_test))


def tests_of(node: Node) -> tuple[ColumnTest, ...]:
    """Of a model's or a source table's entry, and of its columns. Disabled ones are left out."""

    def listed(owner: Node) -> list[ColumnTest]:
        entries = owner.mapping()
        return [test for key in TEST_LISTS if key in entries for test in entries[key].each(read_test)]

    tests, columns = listed(node), node.mapping().get("columns")
    for column in columns.items() if columns else ():
        tests += [replace(test, column=column.mapping()["name"].text(), of_column=True) for test in listed(column)]
    return tuple(test for test in tests if test.config.get("enabled", True))


def name_and_body(node: Node) -> tuple[str, Node]:
    if not node.is_mapping:
        return node.text(), Node.of("test", None, node.place)
    given = node.mapping()
    if "test_name" in given:
        return given.pop("test_name").text(), replace(node, content=given)
    if len(given) != 1:
        raise node.error("give one test an item", "indent its arguments under its name")
    [(name, body)] = given.items()
    return name, body
