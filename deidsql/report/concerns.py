"""What a reader must not miss about a table. A release is ready only if no concern holds a table back."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from deidsql.report.records import Table
from deidsql.report.risk import risk_of
from deidsql.results import FAILED, NOT_CHECKED, SKIPPED, WARNED, Record


@dataclass(frozen=True)
class Concern:
    label: str
    text: str
    grave: bool = False
    holds_back: bool = True  # else a person may judge it harmless


def last_failure(table: Table) -> Record | None:
    """The latest build, if it did not publish. An erasure that only takes rows out is no build."""
    builds = [run for run in table.runs if run.tests or not run.ok]
    return builds[-1] if builds and not builds[-1].ok else None


def concerns_of(table: Table) -> list[Concern]:
    """The gravest first."""
    return sorted(_concerns(table), key=lambda concern: not concern.grave)


def troubled(tables: Iterable[Table]) -> list[Table]:
    """Those that are held back, the gravest first."""
    held = (table for table in tables if any(concern.holds_back for concern in concerns_of(table)))
    return sorted(held, key=lambda table: not concerns_of(table)[0].grave)


def _concerns(table: Table) -> Iterator[Concern]:
    built, record = table.table_version is not None, table.made_by
    if failure := last_failure(table):
        tests = ", ".join(dict.fromkeys(f"`{outcome.test}`" for outcome in failure.failures))
        cause = f"It did not pass {tests}" if tests else (failure.error or "").partition("\n")[0]
        outcome = "The table is still that of an earlier run" if built else "Nothing was published"
        label = "Last run skipped" if failure.status == SKIPPED else "Last run failed"
        yield Concern(label, f"{cause}. {outcome}.", failure.status == FAILED)
    elif not built:
        yield Concern("Not built", "There is no table yet, so nothing was tested.")
    if table.state == "stale":
        yield Concern("Stale", f"The table must be rebuilt: {table.why}.")
    if built and not record:
        yield Concern("No record", "The audit does not say which run made this table, so its tests are unknown.", True)
    if record is None:
        return
    if table.published and (risk := risk_of(table)) and risk.at_risk:
        text = f"{risk.at_risk:,} of {risk.subjects:,} {table.unit} are in groups of fewer than {table.k}."
        yield Concern("Small groups", text, True)
    elif table.published and (joined := record.counts.get("joined_k", table.k)) < table.k:
        yield Concern("Joins", f"Joined to other tables on its pseudonym, it has a group of only {joined}.")
    for status, label in ((WARNED, "Warning"), (NOT_CHECKED, "Not checked")):
        for test in record.tests:
            if test.status == status:
                yield Concern(label, f"`{test.test}`: {test.detail}.", holds_back=False)
