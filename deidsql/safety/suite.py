"""The tests of one model."""

from collections.abc import Callable

from pyspark.sql import DataFrame

from deidsql.compiler.checks.subjects import ask_for_subject
from deidsql.compiler.plan import CompiledModel, Subjects
from deidsql.results import FAILED, MEASURED, NOT_CHECKED, PASSED, Outcome, Record
from deidsql.safety.advice import advice_for
from deidsql.safety.closeness import check_closeness
from deidsql.safety.generic import check_columns, waived
from deidsql.safety.groups import K, Sizes, check_diversity, measure, too_small
from deidsql.safety.leaks import check_leaks
from deidsql.safety.rare_values import count_rare_values
from deidsql.safety.raw_values import RawValues


def examine(
    model: CompiledModel,
    record: Record,
    new: DataFrame,
    whole: DataFrame,
    raw: Callable[[], RawValues | str],
    sizes: Sizes | None = None,
) -> None:
    """`whole` is the table as it will be, with the `new` rows in it. `sizes` are its groups, if they are known."""
    record.tests += check_leaks(model, new, raw)
    record.tests += waived(model, K)
    if model.quasi_identifiers:
        record.tests.append(_check_k(model, record, whole, sizes))
    record.tests += check_diversity(model, whole)
    record.tests += check_closeness(model, whole)
    record.tests += check_columns(model, new, whole)
    count_rare_values(model, record, whole)


def check_row_count(record: Record, read: int) -> Outcome:
    """`read` is the good rows of the one relation that the model projects."""
    given = record.rows_written + record.rows_suppressed + record.rows_superseded
    if given == read:
        return Outcome("row_count", PASSED)
    hint = "was the source changed during the run? Run again"
    return Outcome("row_count", FAILED, detail=f"it read {read:,} rows, and gave {given:,}", hints=(hint,))


def _check_k(model: CompiledModel, record: Record, rows: DataFrame, sizes: Sizes | None) -> Outcome:
    required = (model.config.k_anonymity or 1) if model.config.publish else 1
    if (first := model.subjects[0]).kind == "unknown":
        error = ask_for_subject(str(first.source), str(first.column))
        return Outcome(K, FAILED, detail=error.message, hints=error.hints)
    subjects = [one for one in model.subjects if one.kind == "rows" or one.column in rows.columns]
    counts_people = len(subjects) == len(model.subjects)
    unknown = Outcome(K, NOT_CHECKED, detail="the table does not hold its subjects; `deidsql run` counts them")
    # A group has no more subjects than rows, so too few rows still fail.
    if not (subjects := subjects or [Subjects("rows") for one in model.subjects if one.kind == "hidden"]):
        return unknown
    sizes = sizes or measure(rows, model.quasi_identifiers, subjects, record.rows_total or 0)
    enough = sizes.k is None or sizes.k >= required
    if not counts_people and enough:
        return unknown
    record.k, record.k_required, record.group_sizes = sizes.k, required, sizes.histogram()
    record.counts["subjects"] = sum(size * groups for size, groups in sizes.groups.items())
    if not enough:
        return too_small(model, sizes, subjects, lambda: advice_for(model, rows, subjects))
    return Outcome(K, PASSED if required > 1 else MEASURED, detail=f"k is {sizes.k}" if sizes.k else "no rows")
