"""A reader can subtract one aggregate model from another, so each is written again once all of them are known."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from deidsql.compiler.emit.model import emit
from deidsql.compiler.plan import CompiledModel
from deidsql.compiler.trace.facts import Facts
from deidsql.compiler.trace.statistics.suppression import suppress


def released_together(models: Iterable[CompiledModel]) -> dict[str, set[str]]:
    """For each aggregate model, all that are shown under a scope with it. Those that are alone are left out."""
    by_scope: dict[str, set[str]] = {}
    for model in (model for model in models if model.published):
        by_scope.setdefault(model.scope, set()).update(one.model for one in model.exposure.statistics)
    together: dict[str, set[str]] = {}
    for names in (names for names in by_scope.values() if len(names) > 1):
        for name in names:
            together[name] = together.get(name, set()) | names
    return together


def emit_among(facts: Facts, names: Iterable[str], sound: Mapping[str, Facts]) -> CompiledModel:
    """With the totals that the models of those names give."""
    found = filter(None, (sound[name].breakdowns for name in sorted(names)))
    if facts.breakdowns and (release := [summary for one in found for summary in one.summaries]):
        facts = replace(facts, tally=suppress(facts.breakdowns, release, facts.model.config, facts.forms[0].draft))
    return emit(facts)
