"""A model's rows between their tests and their commit, and how a `table` model gets there."""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial
from typing import cast

from pyspark.sql import DataFrame

from deidsql.compiler.plan import CompiledModel, Plan, Query
from deidsql.engine.session import cores
from deidsql.results import Record
from deidsql.runtime.coarsened import rows_of
from deidsql.runtime.inputs import Inputs
from deidsql.runtime.row_order import ROWS_A_FILE, in_own_order
from deidsql.runtime.staging import Drafting, stage
from deidsql.safety.groups import by_group_size, measure
from deidsql.safety.raw_values import RawValues
from deidsql.safety.statistics import check_suppressed
from deidsql.safety.suite import check_row_count, examine
from deidsql.storage import journal
from deidsql.storage.delta import statistics_of
from deidsql.storage.keyring import Keyring
from deidsql.storage.provenance import rules, upgrades
from deidsql.storage.state import State
from deidsql.storage.store import Store
from deidsql.storage.table import Draft


@dataclass(frozen=True)
class Candidate:
    new: DataFrame
    whole: DataFrame  # the table as it will be
    # Or append; merge; rewrite, which writes the old rows that stay and the new; restate, the same under new rules.
    write: str = "replace"
    state: State | None = None
    before_commit: Callable[[], None] | None = None
    draft: Draft | None = None  # it holds the same rows


def publish(
    plan: Plan, store: Store, keyring: Keyring, model: CompiledModel, record: Record, candidate: Candidate, forget: bool
) -> None:
    """In one commit. With `forget`, or where the rules may be stricter now, older versions are removed."""
    table, config = store.table(model.name), model.config
    count = record.rows_written if candidate.write in ("append", "merge") else record.rows_total
    rows, properties = _laid_out(plan, store, keyring, model, count or 0, candidate.new)
    stored = table.properties()
    if candidate.state:
        properties[rules.GENERATION] = candidate.state.generation
    if candidate.write == "restate":
        properties[rules.MIXED] = "true"
        properties[rules.EDITIONS] = json.dumps(upgrades.oldest_editions(plan, model, stored))

    forget = forget and candidate.write == "replace"
    if stored and not forget and (why := _why_forget(plan, model, candidate.write, stored, properties)):
        forget = True
        how = "are vacuumed" if store.in_catalog else "were removed from the data and the log"
        record.notes.append(f"{why}, so older versions {how}")

    def write(tag: str) -> None:
        if candidate.write == "merge":
            table.upsert(rows, config.unique_key, tag)
        elif candidate.write == "rewrite":
            table.overwrite(rows, tag)
        elif candidate.write == "append":
            table.append(rows, tag)
        elif not (candidate.draft and candidate.draft.publish()):
            table.replace(rows, properties, config.partition_by, tag)

    if candidate.before_commit:
        candidate.before_commit()
    journal.commit(store, record, write, config.publish, candidate.state, forget and bool(stored))
    if config.publish:
        store.name_in_catalog(table)


def _laid_out(
    plan: Plan, store: Store, keyring: Keyring, model: CompiledModel, count: int, rows: DataFrame
) -> tuple[DataFrame, dict[str, str]]:
    """About `count` rows as their table holds them, and its properties."""
    rows, properties = rules.with_metadata(keyring, model, rows), rules.properties(plan, store, keyring, model)
    if not model.config.publish:
        return rows, properties
    # A catalog's log cannot be cleaned when a class turns out to be wrong.
    if not store.in_catalog and not any("dataSkipping" in name for name in properties):
        properties |= statistics_of(rows.schema, _public(model))
    return in_own_order(model, rows, count), properties


def _public(model: CompiledModel) -> list[str]:
    """The columns whose least and greatest values may stay in the table's log."""
    doubted = {name.lower() for name in (*model.config.partition_by, *(one.column for one in model.model.waivers))}
    return [
        column.name
        for column in model.columns
        if {origin.class_ for origin in column.origins} == {"public"}
        if not (column.macro or column.subject_of or column.name.lower() in doubted)
    ]


def _why_forget(
    plan: Plan, model: CompiledModel, write: str, stored: Mapping[str, str], now: Mapping[str, str]
) -> str | None:
    """Time travel must not show what the model no longer lets through."""
    if write in ("replace", "restate") and (changed := rules.changed_protections(model, stored)):
        return f"the protection of {rules.listed(changed)} changed"
    if write != "replace" or rules.RULES not in stored:
        return None
    # No tool can tell whether a changed filter, join or expression is stricter, so each counts as that.
    only_added = rules.PARTS in stored and set(stored[rules.PARTS].split()) <= set(now[rules.PARTS].split())
    if not only_added and upgrades.was_edited(plan, model, stored, now[rules.WRITTEN], False):
        return "its SQL changed in more than new columns"
    upgraded = rules.GENERATION in stored and upgrades.rebuild_advice(
        model, upgrades.oldest_editions(plan, model, stored)
    )
    return "it held rows of earlier rules" if upgraded or rules.MIXED in stored else None


def build_table(
    inputs: Inputs,
    store: Store,
    keyring: Keyring,
    model: CompiledModel,
    record: Record,
    raw: Callable[[], RawValues],
    among: Collection[str],
) -> Candidate:
    """`among` are the models of this run."""
    query, config = cast(Query, model.query), model.config
    read = [inputs.relation(name) for name in [*query.sources, *query.models]]
    record.rows_read = sum(relation.read for relation in read)
    record.rows_quarantined = sum(relation.quarantined for relation in read)

    coarsened = rows_of(inputs, model, query, among)
    coarsened.note_in(record)
    expected = max((relation.read for relation in read), default=0)
    draft = store.draft(model.name) if _suits_a_draft(model, coarsened.rows, expected) else None
    drafting = Drafting(draft, partial(_laid_out, inputs.plan, store, keyring, model, expected)) if draft else None
    rows, sizes = stage(inputs.plan, store, model, coarsened.rows, record, drafting), None
    # Where far fewer rows came than were expected, each file would be a small group.
    if draft and len(rows.inputFiles()) > max(1, record.rows_written // ROWS_A_FILE):
        draft = None
    if config.suppress_small_groups and (quasi := model.quasi_identifiers):
        sizes, k = measure(rows, quasi, model.subjects, record.rows_written), config.k_anonymity or 1
        if 0 < sizes.rows_below(k) <= config.max_suppressed * record.rows_written:
            rows, draft = store.park(model.name, by_group_size(rows, model, small=False)), None
            record.rows_suppressed, sizes = coarsened.dropped + sizes.rows_below(k), sizes.from_size(k)
            record.rows_written = rows.count()
    record.rows_total = record.rows_written
    if model.tally_query:
        record.tests.append(check_suppressed(model, record, inputs.frame(model.tally_query)))

    examine(model, record, rows, rows, raw, sizes)
    if model.projects:
        projected = inputs.relation(model.projects)
        record.tests.append(check_row_count(record, projected.read - projected.quarantined))
    return Candidate(rows, rows, draft=draft)


def _suits_a_draft(model: CompiledModel, rows: DataFrame, expected: int) -> bool:
    """There is a file for each core to write, and the tests need no column that is not published."""
    published = {name for column in model.columns for name in (column.name, column.changed)}
    return (
        expected >= ROWS_A_FILE
        and not model.config.partition_by
        and published.issuperset(rows.columns)
        and expected >= ROWS_A_FILE * cores(rows.sparkSession)
    )
