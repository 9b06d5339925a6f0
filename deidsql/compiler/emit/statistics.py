"""A reader can subtract one aggregate model from another, so each is written again once all of them are known."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from deidsql.compiler.emit.model import emit
from deidsql.compiler.plan import CompiledModel
from deidsql.compiler.trace.facts import Facts
from deidsql.compiler.trace.statistics.summaries import Summary
from deidsql.compiler.trace.statistics.suppression import suppress


def statistics_released(sound: Mapping[str, Facts]) -> dict[str, Sequence[Summary]]:
    """By aggregate model, of those that are published or that a published one reads. `sound` has parents first."""
    released: set[str] = set()
    for name, facts in reversed(list(sound.items())):
        if facts.model.published or name in released:
            released |= {name, *facts.model.refs}
    return {name: one.breakdowns.summaries for name, one in sound.items() if one.breakdowns and name in released}


def emit_among(facts: Facts, released: Mapping[str, Sequence[Summary]]) -> CompiledModel:
    if facts.breakdowns and facts.model.name in released:
        release = [one for name in sorted(released) for one in released[name]]
        facts = replace(facts, tally=suppress(facts.breakdowns, release, facts.model.config, facts.forms[0].draft))
    return emit(facts)
