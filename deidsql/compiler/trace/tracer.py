"""Traces a project's files, each once, in the order of their dependencies."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial

from deidsql.compiler.render.jinja import Input, Rendered, Renderer
from deidsql.compiler.render.parse import deep_stack, parse, too_deep
from deidsql.compiler.trace import tree
from deidsql.compiler.trace.draft import Draft, Output, Relation, Traced
from deidsql.compiler.trace.expressions.operators import trace_expression
from deidsql.compiler.trace.queries.queries import trace_query
from deidsql.compiler.trace.queries.tables import source_columns
from deidsql.compiler.trace.scope import Passes, Scope
from deidsql.errors import DeidsqlError, Place
from deidsql.macros.values import Mark, Trace, Value


class Tracer:
    """`views` names the ephemeral models that are read as views instead of being inlined."""

    def __init__(self, renderer: Renderer, rendered: Mapping[str, Rendered], views: Collection[str] = ()) -> None:
        self.project, self.rendered, self.renderer = renderer.project, rendered, renderer
        self._tree = tree.Tree()
        self._not_inlined = views
        self._views: dict[str, Relation] = {}
        # An ephemeral model is built under the standard and the scope of the model that reads it.
        self._models: dict[tuple[str | None, ...], Traced] = {}
        self._ctes: dict[Draft, Relation] = {}
        renderer.columns_of = self._column_names

    def model(self, name: str, standard: str | None = None, scope: str | None = None) -> Traced:
        rendered = self.rendered[name]
        standard = rendered.config.standard or standard
        scope = scope if rendered.config.scope is None else rendered.config.scope
        if (name, standard, scope) not in self._models:
            if standard != rendered.config.standard:
                rendered = self.renderer.model(self.project.models[name], standard)
            rendered = replace(rendered, config=replace(rendered.config, scope=scope))
            self._models[name, standard, scope] = self.trace(rendered)
        return self._models[name, standard, scope]

    def trace(self, rendered: Rendered) -> Traced:
        if rendered.lacks_columns:
            rendered = self._with_columns(rendered)
        draft = Draft(self.project, rendered, self._tree)
        scope = Scope(draft, Passes(self._read, trace_query, trace_expression))
        try:
            with deep_stack():
                relation = trace_query(parse(rendered.sql, rendered.place), scope)
        except (DeidsqlError, RecursionError) as caught:
            error = caught if isinstance(caught, DeidsqlError) else too_deep()
            error.place = error.place or Place(rendered.path)
            raise error from None
        for column in relation.columns:
            if column.sql_name != column.name and rendered.name in self.project.models:
                raise DeidsqlError(f"two columns are called `{column.name}`", "rename or drop one", place=column.place)
        return Traced(draft, relation)

    def view(self, name: str) -> Relation:
        """A source or a model as a table that the runner provides."""
        if name not in self._views and name in self.project.sources:
            self._add_view(name, source_columns(self.project.sources[name]))
        elif name not in self._views:
            self.store(name, self.model(name).relation)
        return self._views[name]

    def store(self, name: str, relation: Relation) -> None:
        """Sets the columns that others read from a stored model. Increments or statistics may change their origins."""
        self._add_view(name, _as_input(name, relation, stored=True))

    def _add_view(self, name: str, columns: tuple[Output, ...]) -> None:
        sql = self._tree.add(tree.Input(name))
        self._views[name] = Relation(sql, columns, reads={name: None}, projects=name, input=name)

    def _column_names(self, name: str) -> list[str]:
        return [column.name for column in self.model(name).relation.columns] if name in self.rendered else []

    def _with_columns(self, first: Rendered) -> Rendered:
        again = self.renderer.model(self.project.models[first.name], first.config.standard, first.incremental)
        if {named.name for named in again.inputs.values()} - {named.name for named in first.inputs.values()}:
            raise DeidsqlError("which tables it reads must not depend on a model's columns", place=Place(first.path))
        return replace(again, config=first.config)

    def _read(self, draft: Draft, named: Input) -> Relation:
        name = named.name
        if named.kind == "this" and not draft.rendered.incremental:
            raise DeidsqlError("`this` exists only once the table does", "read it inside <% if is_incremental() %>")
        is_ephemeral = named.kind != "source" and self.rendered[name].config.materialized == "ephemeral"
        if not is_ephemeral or name in self._not_inlined:
            draft.inputs[name] = None
            return self.view(name)
        traced = self.model(name, draft.rendered.config.standard, draft.rendered.config.scope)
        if traced.draft not in self._ctes:
            cte = self._tree.add(tree.Name(f"{name}#"))
            traced.draft.exported = cte, traced.relation.sql
            columns, inlining = _as_input(name, traced.relation), traced.draft.inlining
            self._ctes[traced.draft] = replace(traced.relation, sql=cte, columns=columns, inlining=inlining)
        draft.inlined |= dict.fromkeys(traced.draft.with_inlined())
        for trace in (trace for column in traced.relation.columns for trace in column.value.traces):
            draft.equalities.carry_bounds(trace.cell, (name, trace.cell), traced.draft.equalities)
        return self._ctes[traced.draft]


def _as_input(model: str, relation: Relation, stored: bool = False) -> tuple[Output, ...]:
    """A model's columns as others see them, with its name on their paths."""

    def extend(column: str, trace: Trace) -> Trace:
        trace = trace._replace(path=(*trace.path, f"{model}.{column}"))
        if not stored:
            return trace._replace(cell=(model, trace.cell))
        if any(step.ladder for step in trace.steps):
            trace = trace._replace(steps=tuple(replace(step, ladder=None) for step in trace.steps))
        return trace._replace(cell=None, row=None, marks=trace.marks & {Mark.GROUP_KEY})

    def leave(column: Output) -> Value:
        value = column.value.each(partial(extend, column.name))
        return replace(value, hidden_columns=None, copy_of=(model, column.name)) if stored else value

    return tuple(replace(column, value=leave(column)) for column in relation.columns)
