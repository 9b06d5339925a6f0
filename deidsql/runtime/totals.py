"""An aggregate table hides rows from the totals that it was built beside. So a new total needs the others rebuilt."""

from collections.abc import Collection, Iterable, Sequence

from deidsql.compiler.plan import CompiledModel, Plan
from deidsql.compiler.release.exposure import Exposure
from deidsql.errors import DeidsqlError
from deidsql.storage.provenance import rules
from deidsql.storage.store import Store


def outdated_beside(plan: Plan, store: Store, models: Iterable[CompiledModel]) -> dict[str, list[str]]:
    """For each of those that publishes new or changed statistics, the tables that were built without regard to them."""
    changed = [one for one in models if one.published and one.exposure.statistics and not _is_current(store, one)]
    published = [model.exposure for model in plan.models.values() if model.published]
    outdated, found = _outdated(plan, store) if changed else {}, {}
    for model in changed:
        names = [name for name, exposure in outdated.items() if model.exposure.shares_people(exposure)]
        if any(map(model.exposure.shares_people, published)):  # it must not copy such a table either
            above = (one for one in plan.with_ancestors(model.refs) if one.stored and one.exposure.statistics)
            names += [one.name for one in above if store.table(one.name).exists() and not _is_current(store, one)]
        if others := sorted(set(names) - {model.name}):
            found[model.name] = others
    return found


def refuse_new_total(plan: Plan, outdated: Sequence[str], among: Collection[str]) -> None:
    left = [name for name in outdated if name not in among]
    if gone := [name for name in left if not (name in plan.models and plan.models[name].stored)]:
        raise DeidsqlError(
            f"a hidden group could be worked out from it and the table `{gone[0]}`, which no model builds any more",
            "run with no --select, which withdraws that table; if its model is disabled, enable or delete it first",
        )
    if left:
        raise DeidsqlError(
            f"a hidden group could be worked out from it and the older `{'` and `'.join(left)}`",
            f"build them in one run: add -s {' -s '.join(left)}",
        )


def _is_current(store: Store, model: CompiledModel) -> bool:
    return store.table(model.name).properties().get(rules.RULES) == model.rules


def _outdated(plan: Plan, store: Store) -> dict[str, Exposure]:
    """What each published table shows that its model, if it has one, would now build otherwise."""
    found = {}
    for table in store.tables(published=True):
        name, stored = store.model_of(table), table.properties()
        model = plan.models.get(name)
        if stored.get(rules.PROJECT) != plan.project.settings.name or rules.EXPOSURE not in stored:
            continue
        if not model or stored.get(rules.RULES) != model.rules:
            shown = Exposure.from_json(stored[rules.EXPOSURE])
            found[name] = model.exposure if model and not shown.statistics else shown
    return found
