"""Renders the generic tests that the YAML asks for, and each source's freshness, as queries."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from deidsql.compiler.render.jinja import Rendered, Renderer
from deidsql.errors import DeidsqlError, did_you_mean
from deidsql.project.models.data_tests import BUILT_IN, relation_in
from deidsql.project.nesting import quote
from deidsql.project.records import ColumnTest, FreshnessRule, SourceTable

_VAR = re.compile(r"""\s*var\(\s*['"](\w+)['"]\s*\)\s*""")


def render_test(renderer: Renderer, on: str, test: ColumnTest) -> Rendered:
    """`on` is a model or a source id."""

    def query(relation: Callable[[str], str]) -> str:
        macro = _definition(renderer, test.test)
        given = {name: _argument(renderer, value, relation) for name, value in test.arguments.items()}
        if test.test in BUILT_IN and test.test != "accepted_values":
            given.pop("quote", None)
        if test.test == "relationships":
            given["field"] = _as_sql(renderer, str(test.to), given["field"], is_name=True, quoted=True)
        if test.column:
            is_ours = f"test_{test.test}" not in renderer.own_macros
            given["column_name"] = _as_sql(renderer, on, test.column, is_name=test.of_column, quoted=is_ours)
        for name in given.keys() - macro.arguments if not macro.catch_kwargs else ():
            raise DeidsqlError(f"`{test.test}` takes no `{name}`", did_you_mean(name, macro.arguments[1:]))
        where = test.config.get("where")
        return str(macro(f"(select * from {relation(on)} where {where}\n)" if where else relation(on), **given))

    return renderer.call(test.test, test.place, query)


def render_freshness(renderer: Renderer, table: SourceTable, rule: FreshnessRule) -> Rendered:
    """One row with the age of the newest row in seconds, which is NULL if there is none."""

    def query(relation: Callable[[str], str]) -> str:
        age = f"unix_timestamp() - unix_timestamp(max(cast({rule.loaded_at_field}\n as timestamp)))"
        return f"select {age} as age from {relation(table.id)} where {rule.filter or 'true'}"

    return renderer.call("freshness", table.place, query)


def _tests(macros: Mapping[str, Any], package: str = "") -> dict[str, Any]:
    return {package + name.removeprefix("test_"): one for name, one in macros.items() if name.startswith("test_")}


def _definition(renderer: Renderer, name: str) -> Any:
    """The project's own replace those of the same name. dbt_utils is read only if none has it."""
    tests = _tests(renderer.names["_generic_tests"].macros) | _tests(renderer.own_macros)
    if name not in tests:
        tests |= _tests(renderer.dbt_utils.macros, "dbt_utils.")
    if name in tests:
        return tests[name]
    if name in BUILT_IN:
        raise DeidsqlError(f"`{name}` is for a column of a stored model, and takes no `where` or threshold")
    own = "or define it in tests/generic/: <% test NAME(model, column_name) %> … <% endtest %>"
    raise DeidsqlError(f"unknown test `{name[:80]}`", did_you_mean(name, [*BUILT_IN, *tests]), own)


def _argument(renderer: Renderer, value: Any, relation: Callable[[str], str]) -> Any:
    """As in dbt, text that is one call of `ref`, `source` or `var` is that call."""
    if isinstance(value, str) and (name := relation_in(value)):
        return relation(name)
    if isinstance(value, str) and (var := _VAR.fullmatch(value)):
        return renderer.names["var"](var[1])
    return value


def _as_sql(renderer: Renderer, on: str, column: str, is_name: bool, quoted: bool) -> str:
    """A project's test may build other text from a plain name, so it gets that without backticks."""
    table = renderer.project.sources.get(on)
    paths = {one.name.lower(): one.path for one in table.columns} if table else {}
    if column.isidentifier():
        return quote(column) if quoted else column
    return ".".join(map(quote, paths.get(column.lower(), [column]))) if is_name and "(" not in column else column
