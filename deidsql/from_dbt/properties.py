"""What dbt's YAML says of models: descriptions, config, data tests and unit tests."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from deidsql.errors import StartError
from deidsql.from_dbt.config import config_of_test, model_config, plain, plain_entries
from deidsql.from_dbt.jinja import as_text, evaluate
from deidsql.from_dbt.original import CHANGED, TESTS, Original, listed, name_of
from deidsql.project.files import read_text
from deidsql.project.models.data_tests import TEST_CONFIG, TEST_LISTS, name_and_body, read_test, relation_in
from deidsql.project.nodes import Node

Entry = dict[str, Any]
_DOC = re.compile(r"""\{\{-?\s*doc\((?:[^()]*,)?\s*['"](\w+)['"]\s*\)\s*-?\}\}""")
_CALL = re.compile(r"\s*(?:<<)?\s*((?:ref|source|var)\(.*\))\s*(?:>>)?\s*")
_CONFIG_BESIDE = (*TEST_CONFIG, "limit", "fail_calc", "store_failures", "store_failures_as", "alias", "schema")
NOTED = ("name", "description", "meta", "tags", *TEST_LISTS)


def model_entry(dbt: Original, node: Node) -> Entry:
    entries = dbt.entries(node, "a model", ["name", "description", "meta", "config", "columns", *TEST_LISTS])
    entry = described(dbt, node)
    entry.pop("tags", None)
    if "config" in entries:
        entry["config"] = model_config(dbt, plain_entries(dbt, entries["config"]), entries["config"].place)
    for column in listed(node, "columns"):
        own = dbt.entries(column, "a column", [*NOTED, "data_type", "quote"])
        kind = {"data_type": own["data_type"].plain()} if "data_type" in own else {}
        entry.setdefault("columns", []).append(described(dbt, column) | kind)
    return entry


def described(dbt: Original, node: Node) -> Entry:
    """The entries that a model, a source table and a column share. A docs block is written out where it is used."""
    entries = node.mapping()
    entry: Entry = {"name": name_of(node)}
    if "description" in entries and not entries["description"].is_null:
        text = _DOC.sub(lambda call: dbt.docs.get(call[1], call[1]), entries["description"].text())
        entry["description"] = re.sub(r"\{\{(?=\s*(env_)?var\()", "{ {", as_text(text.strip()))
    entry |= {key: plain(dbt, entries[key]) for key in ("meta", "tags") if key in entries}
    if tests := [test for item in _listed_tests(node) if (test := _test(dbt, item, entry["name"]))]:
        entry["data_tests"] = tests
    return entry


def leave_out_tests(dbt: Original, node: Node, why: str) -> None:
    """Of an entry that is not carried over, and of its columns."""
    for owner in (node, *listed(node, "columns")):
        for test in _listed_tests(owner):
            dbt.note(TESTS, f"`{name_and_body(test)[0]}` on `{name_of(owner)}`: {why}", test.place)


def unit_test(dbt: Original, node: Node, relations: set[str]) -> Entry | None:
    entries = dbt.entries(node, "a unit test", ["name", "description", "model", "given", "expect", "overrides"])
    node.mapping(required=["name", "model", "given", "expect"])
    try:
        entry: Entry = {"name": entries["name"].text(), "model": entries["model"].text()}
        entry |= {"given": [_fixture(dbt, one) for one in entries["given"].items()]}
        entry |= {"expect": _fixture(dbt, entries["expect"])}
        overrides = plain_entries(dbt, entries.get("overrides"))
        # A unit test always sees a first build.
        if overrides.get("env_vars") or (overrides.get("macros") or {}) not in ({}, {"is_incremental": False}):
            raise StartError("it overrides macros or environment variables")
        inputs = (str(one.get("input")) for one in entry["given"])
        for name in (entry["model"], *(relation_in(one) or one for one in inputs)):
            if name not in relations:
                raise StartError(f"it needs `{name}`")
    except StartError as error:
        dbt.note(TESTS, f"the unit test `{entries['name'].text()}`: {error.message}", node.place)
        return None
    return entry | ({"overrides": {"vars": overrides["vars"]}} if overrides.get("vars") else {})


def _fixture(dbt: Original, node: Node) -> Entry:
    fixture = plain_entries(dbt, node)
    if fixture.get("format") == "sql":
        raise StartError("its rows are SQL")
    if name := fixture.pop("fixture", None):
        files = [file for file, _ in dbt.files("test", ".csv") if file.stem == name]
        if not files:
            raise StartError(f"there is no fixture `{name}`")
        fixture |= {"format": "csv", "rows": as_text(read_text(dbt.root, files[0]))}
    return {"rows": []} | fixture


def _listed_tests(node: Node) -> Iterator[Node]:
    return (test for key, tests in node.mapping().items() if key in TEST_LISTS for test in tests.items())


def _test(dbt: Original, node: Node, on: str) -> Any:
    name, body = name_and_body(node)
    entries = body.mapping()
    config, arguments = (plain_entries(dbt, entries.pop(key, None)) for key in ("config", "arguments"))
    given = {key: plain(dbt, entry) for key, entry in entries.items()}
    config = {key: given.pop(key) for key in _CONFIG_BESIDE if key in given} | config
    given = {key: _argument(dbt, value, node) for key, value in (given | arguments).items()}
    try:
        if name not in dbt.tests:
            raise StartError("there is no such test here; define it in tests/generic/")
        read_test(Node.of("test", {name: given}, node.place))
    except StartError as error:
        dbt.note(TESTS, f"`{name}` on `{on}`: {error.message.splitlines()[0]}", node.place)
        return None
    if config := config_of_test(dbt, config, node.place):
        given["config"] = config
    return {name: given} if given else name


def _argument(dbt: Original, value: Any, test: Node) -> Any:
    """A template in YAML gives only text, so a `ref` loses its brackets, and a `var` that is a list is written out."""
    call = _CALL.fullmatch(value) if isinstance(value, str) else None
    if not call or "<<" in call[1]:
        return value
    if relation_in(call[1]):
        return call[1]
    if isinstance(values := evaluate(call[1], dbt.vars), list | Mapping):
        dbt.note(CHANGED, f"a test has the values of {call[1]} written out", test.place)
        return values
    return f"<< {call[1]} >>" if call[1].startswith("var") else value
