"""A release gives away no more than its tables do one by one, and two releases cannot be joined."""

from collections.abc import Iterator, Mapping

from deidsql.compiler.plan import CompiledModel
from deidsql.compiler.release.clashes import clashes
from deidsql.compiler.trace.facts import Facts
from deidsql.errors import DeidsqlError


def check_own_parts(facts: Facts) -> Iterator[DeidsqlError]:
    return _clashes({facts.model.name: facts.model})


def check_parts(models: Mapping[str, CompiledModel]) -> Iterator[DeidsqlError]:
    return _clashes({name: model for name, model in models.items() if model.published})


def _clashes(models: Mapping[str, CompiledModel]) -> Iterator[DeidsqlError]:
    for clash in clashes({name: model.exposure for name, model in models.items()}):
        place = next(column.place for column in models[clash.tables[-1]].columns if column.name == clash.column)
        yield DeidsqlError(clash.message, *clash.hints, place=place)


def check_scope(facts: Facts) -> Iterator[DeidsqlError]:
    """A code or a shift that is carried over from another scope would join the two releases."""
    scope = facts.model.scope
    for column in facts.columns:
        for trace in column.value.own:
            last_hiding = max((at for at, step in enumerate(trace.steps) if step.hides), default=0)
            if step := next((step for step in trace.steps[last_hiding:] if step.keyed and step.scope != scope), None):
                yield DeidsqlError(
                    f"column `{column.name}` would join two releases: its `{step.macro}` is of another `scope`",
                    " → ".join([*trace.path, column.name]),
                    "read the source or an ephemeral model instead, or give both models one scope",
                    place=column.place,
                )
