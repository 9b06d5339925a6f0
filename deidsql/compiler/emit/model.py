"""Gives a checked model its queries, with the hidden columns that the runner reads."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from deidsql.compiler.emit.assemble import assemble, for_keys
from deidsql.compiler.emit.meaning import meaning_of
from deidsql.compiler.emit.order import asked_order
from deidsql.compiler.emit.rules import rule_version
from deidsql.compiler.plan import ARRIVAL, HIDDEN, WATERMARK, CompiledModel, Versions
from deidsql.compiler.trace.draft import Relation, Slots, Traced, carry
from deidsql.compiler.trace.facts import Facts
from deidsql.compiler.trace.feeds import watermark_in
from deidsql.compiler.trace.subjects import Counted, HiddenSubject
from deidsql.macros.subjects import spelled
from deidsql.macros.values import InnerSelect
from deidsql.project.nesting import quote

_COUNTS = ("changed", "found", "finest")  # fields of both `HiddenColumns` and `Column`


def emit(facts: Facts) -> CompiledModel:
    model, forms = facts.model, facts.forms
    plain = [assemble(form) for form in forms]
    upstream = {name: facts.earlier[name].rules for query in plain for name in query.models if name in facts.earlier}
    rules = rule_version(facts.project, plain, model.columns, upstream)
    # A column gets a hidden one only where both forms of the model can give it.
    counts: list[dict[str, Any]] = [
        {kind: f"{HIDDEN}{kind}_{n}" for kind in _COUNTS if all(_hidden_sql(form.relation, n, kind) for form in forms)}
        for n in range(len(model.columns))
    ]
    slots = [_hidden_columns(model, *pair, counts) for pair in zip(forms, facts.subjects, strict=True)]
    first, *increment = (
        assemble(form, [own]) if own else as_is for form, own, as_is in zip(forms, slots, plain, strict=True)
    )
    raw: Slots = {}
    for number, column in enumerate(model.columns):
        if found := _hidden_sql(forms[0].relation, number, "raw"):
            _add(raw, forms[0], quote(f"{HIDDEN}raw_{column.name}"), *found)
    return replace(
        model,
        rules=rules,
        meaning=meaning_of(forms, facts.earlier),
        columns=tuple(replace(column, **own) for column, own in zip(model.columns, counts, strict=True)),
        query=first,
        order=tuple(asked_order(forms[0])),
        incremental_query=increment[0] if increment else None,
        paired_query=assemble(forms[0], [slots[0], raw]) if raw else None,
        tally_query=assemble(Traced(forms[0].draft, Relation(facts.tally, ()))) if facts.tally else None,
        versions=_versions(model, forms, slots) if model.feed and model.config.unique_key else None,
    )


def _hidden_columns(model: CompiledModel, form: Traced, subjects: Counted, counts: Sequence[dict[str, str]]) -> Slots:
    slots: Slots = {}
    if found := watermark_in(form.relation, model):
        _add(slots, form, WATERMARK, found[1].sql, found[0].route)
    for subject in subjects.hidden:
        _add(slots, form, subject.column, _subject_sql(slots, form, subject), ())
    for number, names in enumerate(counts):
        for kind, name in names.items():
            if hidden := _hidden_sql(form.relation, number, kind):
                _add(slots, form, name, *hidden)
    return slots


def _add(slots: Slots, form: Traced, name: str, sql: str, route: Sequence[InnerSelect]) -> None:
    sql = carry(form.draft.tree, slots, sql, route)
    slots.setdefault(str(form.relation.slot), {})[name] = sql


def _hidden_sql(relation: Relation, number: int, kind: str) -> tuple[str, Sequence[InnerSelect]] | None:
    """SQL for a column's `raw`, `changed`, `found` or `finest`, and its route, if the outermost SELECT can give it."""
    hidden = relation.columns[number].value.hidden_columns
    if hidden and relation.slot and not relation.grouped and (sql := getattr(hidden, kind)):
        return sql, hidden.route
    return None


def _subject_sql(slots: Slots, form: Traced, subject: HiddenSubject) -> str:
    """Each GROUP BY on the way up gathers its rows' subjects into an array."""

    def gathered() -> str:
        return f"array_distinct(flatten(collect_list({sql})))" if many else f"collect_set({sql})"

    sql, many = spelled(subject.value), False
    for inner in subject.row.route:
        sql, many = carry(form.draft.tree, slots, gathered() if inner.grouped else sql, [inner]), many or inner.grouped
    return f"count(DISTINCT {sql})" if subject.kind == "count" else gathered() if form.relation.grouped else sql


def _versions(model: CompiledModel, forms: Sequence[Traced], slots: Sequence[Slots]) -> Versions:
    extras = [[own, _arrival(form, model.feed)] for form, own in zip(forms, slots, strict=True)]
    first, *increment = (assemble(form, extra) for form, extra in zip(forms, extras, strict=True))
    unfiltered = assemble(forms[0], extras[0], unfiltered=model.feed)
    keys = {key.lower() for key in model.config.unique_key}
    classes = {origin.class_ for column in model.columns if column.name.lower() in keys for origin in column.origins}
    has_filter = unfiltered.sql != first.sql
    return Versions(first, increment[0] if increment else None, for_keys(unfiltered, classes) if has_filter else None)


def _arrival(form: Traced, feed: str | None) -> Slots:
    """The hidden column ARRIVAL. It cannot pass a UNION, after which all the rows of one run count as equally new."""
    slots: Slots = {}
    for row in form.relation.rows if form.relation.slot else ():
        if row.input == feed:
            _add(slots, form, ARRIVAL, f"{row.table}.{ARRIVAL}", row.route)
    return slots
