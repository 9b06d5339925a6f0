"""Jinja to SQL. A macro leaves a placeholder in the text and its arguments aside, for the check to expand."""

import inspect
import re
from bisect import bisect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from operator import itemgetter
from typing import Any

from jinja2 import Template as JinjaTemplate
from jinja2 import Undefined
from jinja2.runtime import Macro as JinjaMacro

from deidsql.compiler.plan import HIDDEN
from deidsql.compiler.render.dbt import dbt_names
from deidsql.compiler.render.lines import mark_lines, unmarked
from deidsql.compiler.render.parse import MAX_SQL_LENGTH, too_long
from deidsql.errors import DeidsqlError, Place, did_you_mean, each, together
from deidsql.macros import parameters
from deidsql.macros.catalog import MACROS
from deidsql.macros.macro import Macro
from deidsql.macros.select_list.protect_all import USAGE, protect_all
from deidsql.project.models.config import CONFIG, config_call, with_values
from deidsql.project.models.data_tests import TEST_CONFIG
from deidsql.project.nesting import gather
from deidsql.project.records import SEEDS, Model, ModelConfig, Project, Template
from deidsql.project.sources.tables import seed_files
from deidsql.project.templates import environment, explain, template_functions

_TEST = "test "  # starts a test's name; no model's name has a space


@dataclass(frozen=True)
class MacroCall:
    macro: Macro
    arguments: inspect.BoundArguments
    place: Place


@dataclass(frozen=True)
class Input:
    kind: str  # source, ref or this
    name: str  # a source id or a model
    place: Place


@dataclass
class Rendered:
    name: str
    path: str
    config: ModelConfig
    incremental: bool = False  # what `is_incremental()` answers
    asks_if_incremental: bool = False
    sql: str = ""
    lines: list[int] = field(default_factory=list)  # for each line of `sql`, that of the file
    calls: dict[str, MacroCall] = field(default_factory=dict)  # by placeholder
    inputs: dict[str, Input] = field(default_factory=dict)  # by placeholder
    unknown: list[DeidsqlError] = field(default_factory=list)  # one for each ref() or source() that names nothing
    test_config: dict[str, Any] = field(default_factory=dict)  # a test's `config()`
    lacks_columns: bool = False  # it asked for a model's columns before they were known, so it must be rendered again

    def place(self, line: int | None) -> Place:
        return Place(self.path, self.lines[min(line, len(self.lines)) - 1] if line and self.lines else None)

    def named(self, kind: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(named.name for named in self.inputs.values() if named.kind == kind))


class Renderer:
    """Holds the project's macros, which are read once and record into the file that is being rendered."""

    def __init__(
        self, project: Project, variables: Mapping[str, Any], columns_of: Callable[[str], list[str]] | None = None
    ) -> None:
        """`columns_of` gives a model's columns, which are known only once it has been traced."""
        self.project, self.columns_of = project, columns_of
        self._now = Rendered("", "", ModelConfig())
        built_in: dict[str, Any] = {
            **{name: partial(self._macro, name) for name in MACROS},
            **template_functions(variables, project.settings.as_target),
            "ref": self._ref,
            "source": self._source,
            "config": self._config,
            "is_incremental": self._is_incremental,
            "protect_all": self._protect_all,
            "this": f"{HIDDEN}this",
            **{name: name for name in project.bare_sources},
        }
        self.names: dict[str, Any] = {**environment().globals}
        self.names |= dbt_names(self.names, self._columns, lambda relation: self._named(relation).name)
        self.dbt_utils = self.names["dbt_utils"]
        self.names |= {name: partial(_call_udf, name) for name in project.udfs} | built_in
        self.own_macros: dict[str, Any] = {}
        taken = dict.fromkeys(built_in.keys() - {"target"}, "deidsql")

        def add(file: Template) -> None:
            for name, macro in self._read_macros(file).items():
                if name in taken:
                    message = f"{taken[name]} already has a macro `{name}`"
                    raise DeidsqlError(message, "rename this one", place=Place(file.path))
                taken[name], self.names[name], self.own_macros[name] = file.path, macro, macro

        each(add, project.macros)

    def test(self, file: Template) -> Rendered:
        config = ModelConfig(standard=self.project.settings.standard)
        return self.render(f"{_TEST}{file.name}", file.path, file.text, config)

    def call(self, name: str, place: Place, query: Callable[[Callable[[str], str]], str]) -> Rendered:
        """A test whose SQL `query` gives, from a function that gives the placeholder of a model or a source id."""

        def relation(name: str) -> str:
            return self._source(*name.split(".")) if "." in name else self._ref(name)

        self.names["_query"] = partial(query, relation)
        return self.test(Template(name, place.path, "<< _query() >>"))

    def render(self, name: str, path: str, text: str, config: ModelConfig, incremental: bool = False) -> Rendered:
        now = Rendered(name, path, config, incremental)
        outer, self._now = self._now, now  # asking for a model's columns may render that model
        now.inputs[self.names["this"]] = Input("this", name, Place(path))
        now.inputs |= {bare: Input("source", id_, Place(path)) for bare, id_ in self.project.bare_sources.items()}
        pieces, length = [], 0
        try:
            if len(text) > MAX_SQL_LENGTH:
                raise too_long()
            for piece in _template(text).generate(self.names):
                pieces.append(piece)
                if (length := length + len(piece)) > 2 * MAX_SQL_LENGTH:
                    raise too_long()
        except Exception as error:
            raise together(now.unknown or [self._explain(error, path, text)]) from None
        finally:
            self._now = outer
        if now.unknown:
            raise together(now.unknown)
        now.sql, now.lines = unmarked("".join(pieces))
        return now

    def model(self, model: Model, standard: str | None = None, incremental: bool = False) -> Rendered:
        """A `config()` may stand below a macro that depends on it, so the file is read again if it sets a standard."""
        standard = model.config.standard or standard or self.project.settings.standard
        config = replace(model.config, standard=standard)
        rendered = self.render(model.name, model.path, model.sql, config, incremental)
        if rendered.config.standard != standard:
            return self.model(replace(model, config=rendered.config), incremental=incremental)
        return rendered

    def _read_macros(self, file: Template) -> dict[str, Any]:
        try:
            # Shared, so that a macro sees those of files that are read later.
            module = environment().from_string(file.text).make_module(self.names, shared=True)
        except Exception as error:
            raise self._explain(error, file.path, file.text) from None
        return {name: value for name, value in vars(module).items() if isinstance(value, JinjaMacro)}

    def _explain(self, error: Exception, path: str, text: str) -> DeidsqlError:
        if isinstance(error, RecursionError):
            return DeidsqlError("its Jinja is nested too deeply, or a macro calls itself for ever", place=Place(path))
        found = explain(error, path)
        if found.parts:
            return found
        line = text.split("\n")[found.place.line - 1 :][:1] if found.place and found.place.line else []
        hint = ""
        if undefined := re.fullmatch(r"Jinja: '(\w+)' is undefined", found.message):
            near = did_you_mean(undefined[1], self.names)
            hint = near if near.startswith("did") else "a column's name goes in quotes: << pseudonymize('email') >>"
        elif found.message.startswith("Jinja") and any(re.search(r"[\w)]\s*<<\s*(\d|\w+\b(?!\())", x) for x in line):
            hint = "`<<` opens Jinja here; for SQL's bit shift write shiftleft(a, n)"
        return DeidsqlError(found.message, *found.hints, hint, place=found.place)

    def _place(self) -> Place:
        """The line of the model that is being rendered, also from inside a project's macro."""
        frame, line = inspect.currentframe(), None
        while frame and frame.f_code is not Renderer.render.__code__:
            if template := frame.f_globals.get("__jinja_template__"):
                lines = _debug_info(template)
                line = lines[max(bisect(lines, frame.f_lineno, key=itemgetter(1)) - 1, 0)][0]
            frame = frame.f_back
        return Place(self._now.path, line)

    def _macro(self, name: str, /, *args: Any, **kwargs: Any) -> str:
        _check_defined([*args, *kwargs.values()])
        placeholder = f"{HIDDEN}macro_{len(self._now.calls)}"
        self._now.calls[placeholder] = MacroCall(MACROS[name], MACROS[name].bind(args, kwargs), self._place())
        return f"{placeholder}()"

    def _input(self, kind: str, name: str, choices: Mapping[str, Any], what: str) -> str:
        if name not in choices:
            _check_defined([name])
            hint = did_you_mean(str(name), choices)
            self._now.unknown.append(DeidsqlError(f"there is no {what} `{name}`", hint, place=self._place()))
            if len(self._now.unknown) > 30:
                raise together(self._now.unknown)
        placeholder = f"{HIDDEN}{kind}_{len(self._now.inputs)}"
        self._now.inputs[placeholder] = Input(kind, name, self._place())
        return placeholder

    def _ref(self, *names: str) -> str:
        if len(names) != 1:
            raise DeidsqlError("`ref` takes the name of one model: ref('customers')")
        if names[0] not in self.project.models and f"{SEEDS}.{names[0]}" in self.project.sources:
            return self._source(SEEDS, names[0])
        if names[0] not in self.project.models and names[0] in seed_files(self.project.root):
            how = f"list its columns and their classes under `{SEEDS}:` in a YAML file"
            raise DeidsqlError(f"the seed `{names[0]}` is not declared", how)
        return self._input("ref", names[0], self.project.models, "model")

    def _source(self, *names: str) -> str:
        if len(names) != 2:
            raise DeidsqlError("`source` takes a source and a table: source('landing', 'tickets')")
        return self._input("source", f"{names[0]}.{names[1]}", self.project.sources, "source table")

    def _config(self, **values: Any) -> str:
        _check_defined(list(values.values()))
        if self._now.name.startswith(_TEST):
            # A test may set a model's config too, such as the `scope` of the ephemeral models that it reads.
            read = config_call({**CONFIG, **TEST_CONFIG}, values, self._place())
            self._now.test_config |= {key: read[key] for key in TEST_CONFIG.keys() & read.keys() - {"tags", "meta"}}
            values = {key: value for key, value in values.items() if key not in TEST_CONFIG}
        self._now.config = with_values(self._now.config, config_call(CONFIG, values, self._place()))
        return ""

    def _named(self, relation: Any) -> Input:
        """Also in the query that a test's `where` puts around it."""
        found = re.match(r"(?:\(select \* from )?(\w+)", str(relation))
        if not found or found[1] not in self._now.inputs:
            raise DeidsqlError("only the columns of a ref() or a source() are known here")
        return self._now.inputs[found[1]]

    def _columns(self, relation: Any) -> list[str]:
        named = self._named(relation)
        if named.kind == "source":
            return list(gather(self.project.sources[named.name].columns))
        if named.kind == "this":
            raise DeidsqlError("a model cannot ask for its own columns")
        self._now.lacks_columns = self.columns_of is None
        return self.columns_of(named.name) if self.columns_of else []

    def _is_incremental(self) -> bool:
        self._now.asks_if_incremental = True
        return self._now.incremental

    def _protect_all(self, source: Any = None, *args: Any, **kwargs: Any) -> str:
        named = self._now.inputs.get(source) if isinstance(source, str) else None
        purpose = kwargs.pop("for", None)
        if purpose not in (None, "research"):
            raise DeidsqlError("`for` of `protect_all` must be 'research'")
        try:
            (left_out,) = [*args, *kwargs.values()] or [()]
            if named is None or named.kind != "source" or kwargs.keys() - {"except"}:
                raise ValueError
            left_out = parameters.texts(left_out)
        except ValueError:
            raise DeidsqlError(f"`protect_all` is called as {USAGE}") from None
        table = self.project.sources[named.name]
        return protect_all(table, left_out, self._now.config.standard is not None, self._macro, bool(purpose))


@lru_cache(maxsize=2000)
def _template(text: str) -> JinjaTemplate:
    """A model is rendered again for its increments, and for each hash of what its author wrote."""
    tree = environment().parse(text)
    mark_lines(tree)
    return environment().from_string(tree)


@lru_cache(maxsize=32)
def _debug_info(template: JinjaTemplate) -> list[tuple[int, int]]:
    """Each line of the file with that of Jinja's code. Jinja would work them all out anew for every macro call."""
    return template.debug_info


def _call_udf(name: str, /, *arguments: Any) -> str:
    return f"{name}({', '.join(map(str, arguments))})"


def _check_defined(values: list[Any]) -> None:
    """Jinja passes an undefined name to a function as an object, which raises the error only when it is printed."""
    for value in values:
        if isinstance(value, Undefined):
            str(value)
        elif isinstance(value, list | tuple):
            _check_defined(list(value))
