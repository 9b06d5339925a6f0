"""Measure what a model's protections cost, or say why that cannot be done."""

from collections.abc import Callable, Sequence
from importlib.util import find_spec

from deidsql.compiler.plan import CompiledModel
from deidsql.engine.failures import explained
from deidsql.errors import DeidsqlError
from deidsql.report.costs import cost_of
from deidsql.report.pairs import Sample
from deidsql.report.records import GraphColumn, Table, Utility

_Draw = Callable[[CompiledModel, int], Sample]  # a sample of a model that has about so many rows


def utility_of(
    model: CompiledModel, table: Table, fields: Sequence[GraphColumn], draw: _Draw | None, note: Callable[[str], None]
) -> Utility:
    if not model.paired_query:  # no macro's input can be put beside its result
        names = tuple(field.name for field in fields if field.applied_here)
        notes = [] if names else ["This model applies no protection of its own."]
        if model.config.utility_target:
            notes.append("No baseline was trained: set `utility` on the model that applies the protections.")
        return Utility(unmeasured=names, notes=tuple(notes))
    if table.table_version is None or not draw:
        why = "the table is not built" if table.table_version is None else "the report was made without a sample"
        return Utility(notes=(f"Not measured: {why}.",))
    if lack := _lacks_extra(model):
        note(lack)
    expected = (built.rows_total or 0) + built.rows_suppressed if (built := table.made_by) else 0
    try:
        with explained():
            return measure(model, fields, draw(model, expected))
    except DeidsqlError as error:
        note(f"The utility of {model.name} was not measured: {error}")
        return Utility(notes=(f"Not measured: {error.message}.",))


def _lacks_extra(model: CompiledModel) -> str | None:
    lacks = model.config.utility_target and not find_spec("sklearn")
    return f"No baseline was trained for {model.name}. It needs: pip install 'deidsql[utility]'" if lacks else None


def measure(model: CompiledModel, fields: Sequence[GraphColumn], sample: Sample) -> Utility:
    if not sample.rows:
        return Utility(notes=("Not measured: the model gives no rows.",))
    costs = {name: cost_of(name, pair) for name, pair in sample.columns.items() if pair.protected}
    missing = tuple(field.name for field in fields if field.applied_here and field.name not in costs)
    baseline, notes = None, []
    if lack := _lacks_extra(model):
        notes.append(lack)
    elif wanted := model.config.utility_target:
        from deidsql.report.baseline import compare  # scikit-learn is slow to import

        target = next(name for name in sample.columns if name.lower() == wanted.lower())
        try:
            with explained():
                baseline = compare(sample, target, {name: cost.shift for name, cost in costs.items()})
        except DeidsqlError as error:
            notes.append(f"No baseline was trained: {error.message}.")
        if baseline and (same := [f"`{one.name}`" for one in fields if one.macro and one.name not in costs]):
            notes.append(f"Both baselines saw only the protected form of {', '.join(same)}.")
    return Utility(sample.rows, sample.random, tuple(costs.values()), missing, baseline, tuple(notes))
