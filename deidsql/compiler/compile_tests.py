"""Compiles the tests that are queries. Their rows are only counted, so they may hold raw values."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace

from deidsql.compiler.checks.comparisons import wrong_comparisons
from deidsql.compiler.checks.size import too_large
from deidsql.compiler.emit.assemble import assemble
from deidsql.compiler.emit.meaning import meaning_of
from deidsql.compiler.plan import CompiledModel, Query, SqlTest
from deidsql.compiler.render.data_tests import render_freshness, render_test
from deidsql.compiler.render.jinja import Rendered
from deidsql.compiler.render.models import RenderedModels
from deidsql.compiler.trace.draft import Traced
from deidsql.compiler.trace.tracer import Tracer
from deidsql.errors import DeidsqlError, Place, gathering, together
from deidsql.project.records import ColumnTest

_FILE_FORMATS = ("csv", "json", "parquet")


@dataclass(frozen=True)
class DataTests:
    tracer: Tracer
    rendered: RenderedModels
    models: Mapping[str, CompiledModel]  # those whose columns are known
    errors: list[DeidsqlError]  # gets the faults

    def singular(self) -> Iterator[SqlTest]:
        for file in self.tracer.project.sql_tests:
            with gathering(self.errors, file.path):
                form = self.tracer.renderer.test(file)
                if "where" in form.test_config:
                    raise DeidsqlError("`where` is for generic tests", "write the filter into the SQL")
                if form.test_config.get("enabled", True) and (traced := self._trace(form)):
                    place, query, meaning = Place(file.path), assemble(traced), meaning_of([traced], self.models)
                    yield SqlTest(file.name, place, query, meaning, frozenset(query.models), form.test_config)

    def generic(self) -> Iterator[SqlTest]:
        names, project, disabled = Counter[str](), self.tracer.project, self.rendered.disabled
        owners = {name: table.tests for name, table in project.sources.items()}
        owners |= {name: model.tests for name, model in project.models.items()}
        for on, test in ((on, test) for on, tests in owners.items() if on not in disabled for test in tests):
            model = self.models.get(on)
            is_replaced = f"test_{test.test}" in self.tracer.renderer.own_macros
            if test.is_plain and not is_replaced and on in project.models and (model is None or model.stored):
                continue
            with self._errors_at(test.place):
                form = render_test(self.tracer.renderer, on, test)
                if "where" in form.test_config:
                    raise DeidsqlError("give `where` in the YAML that uses the test, not in its definition")
                if model:  # an ephemeral model that the test reads gets the codes that it would get in this one
                    form.config = replace(form.config, scope=model.config.scope, standard=model.config.standard)
                if traced := self._trace(form):
                    name = _name(on, test)
                    names[name] += 1
                    name += f"_{names[name]}" * (names[name] > 1)
                    config, meaning = {**form.test_config, **test.config}, meaning_of([traced], self.models)
                    yield SqlTest(name, test.place, assemble(traced), meaning, self._guards(on), config, test, on)

    def freshness(self) -> Iterator[tuple[str, Query]]:
        for table in self.tracer.project.sources.values():
            with self._errors_at(table.place):
                if table.freshness and table.freshness.loaded_at_field:
                    if traced := self._trace(render_freshness(self.tracer.renderer, table, table.freshness)):
                        yield table.id, assemble(traced)
                elif table.freshness and table.format not in _FILE_FORMATS:
                    raise DeidsqlError(f"{table.id} has no files to go by, so its `freshness` needs `loaded_at_field`")

    def _trace(self, form: Rendered) -> Traced | None:
        if not self.rendered.can_read(form, self.models):
            return None
        traced = self.tracer.trace(form)
        if found := [*wrong_comparisons(traced.draft), *too_large(traced.draft)]:
            raise together(found)
        return traced

    def _guards(self, on: str) -> frozenset[str]:
        """A stored model itself, or else the stored models that are the first to read it."""
        if on in self.models and self.models[on].stored:
            return frozenset([on])
        inlined, guards = {on}, set[str]()
        for name, model in self.models.items():
            if not inlined.isdisjoint([*model.refs, *model.direct_sources]):
                (guards if model.stored else inlined).add(name)
        return frozenset(guards)

    @contextmanager
    def _errors_at(self, place: Place) -> Iterator[None]:
        """The query is in no file, so its faults are those of the YAML that asked for it."""
        try:
            yield
        except DeidsqlError as error:
            for part in error.parts or [error]:
                if part.place is None or part.place.path == place.path:
                    part.place = place
                self.errors.append(part)


def _name(on: str, test: ColumnTest) -> str:
    words = test.name or "_".join(filter(None, [test.test, on, test.column]))
    return "".join(letter if letter.isalnum() else "_" for letter in words)[:150]
