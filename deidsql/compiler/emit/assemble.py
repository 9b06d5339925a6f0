"""Puts a model and the ephemeral models under it together into one query."""

import re
from collections.abc import Sequence
from dataclasses import replace

from deidsql.compiler.emit.writer import Writer, within_limit
from deidsql.compiler.plan import Query
from deidsql.compiler.render.parse import deep_stack
from deidsql.compiler.trace.draft import Cte, Slots, Traced

_CAST = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|\b(CAST)\(""", re.DOTALL)


@deep_stack()
def assemble(traced: Traced, extra: Sequence[Slots] = (), unfiltered: str | None = None) -> Query:
    """`extra` holds the hidden columns that the runner wants. No row of the input `unfiltered` is filtered out."""
    draft, drafts = traced.draft, traced.draft.with_inlined()
    slots: Slots = {}
    for given in (*(inner.slots for inner in drafts), *extra):
        for slot, columns in given.items():
            slots.setdefault(slot, {}).update(columns)
    nodes = {**draft.tree.nodes, **draft.rewritten} if draft.rewritten else draft.tree.nodes
    writer = Writer(nodes, draft.rendered.name, slots, unfiltered)
    start = "WITH RECURSIVE " if any(inner.recursive for inner in drafts) else "WITH "

    def with_(ctes: Sequence[Cte]) -> str:
        written = ",\n".join(f"{writer.write(name)} AS (\n{writer.write(query)}\n)" for name, query in ctes)
        return f"{start}{written}\n" if ctes else ""

    ctes, starts = list[Cte](), []
    for inner in drafts:
        starts.append(len(ctes))
        ctes += [*inner.ctes, *([inner.exported] if inner.exported and inner is not draft else [])]
    sql = within_limit(with_(ctes) + writer.write(traced.relation.sql))
    udfs = {name: call for inner in drafts for name, call in inner.udfs.items()}
    called = tuple(udfs[name] for name in writer.called if name in udfs)
    lookups = []
    for inner, first in zip(drafts, starts, strict=True):
        for name, (lookup, earlier) in inner.lookups.items():
            if view := writer.lookups.get(name):
                values = with_(ctes[: first + earlier]) + writer.write(lookup.values_sql)
                lookups.append(replace(lookup, view=view, values_sql=values))
    sources = {name: view for name, view in writer.inputs.items() if name in draft.project.sources}
    models = {name: view for name, view in writer.inputs.items() if name not in sources}
    digested = dict.fromkeys(one for inner in drafts for one in inner.digested)
    return Query(sql, sources, models, called, tuple(lookups), tuple(digested))


def for_keys(query: Query, classes: set[str]) -> Query:
    """An unfiltered query of which only keys of these classes are read, so no other value goes into the vault."""
    lookups = (
        replace(one, values_sql=_try_casts(one.values_sql) if one.class_ in classes else "SELECT '' AS value LIMIT 0")
        for one in query.lookups
    )
    return replace(query, sql=_try_casts(query.sql), lookups=tuple(lookups))


def _try_casts(sql: str) -> str:
    """With `try_cast` for each CAST, since the filter that is gone may have kept it from failing."""
    return _CAST.sub(lambda found: "try_cast(" if found[1] else found[0], sql)
