"""From a warehouse to the report's records. It writes nothing, so read access is enough."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from typing import Any

from deidsql.compiler.plan import CompiledModel
from deidsql.project.records import Settings
from deidsql.report.lineage import trace_lineage
from deidsql.report.pairs import Sample
from deidsql.report.records import Report, Table, Waiver
from deidsql.report.sample import draw
from deidsql.report.uniqueness import uniqueness_of
from deidsql.report.utility import utility_of
from deidsql.results import PUBLISHED, Record
from deidsql.runtime.workspace import Workspace
from deidsql.storage import audit
from deidsql.storage.key_check import check_key
from deidsql.storage.provenance import rules
from deidsql.storage.provenance.freshness import Freshness, freshness_of_tables

_MOST_RUNS = 30


def gather(workspace: Workspace, selected: Collection[str], sample_rows: int) -> Report:
    plan, store = workspace.plan, workspace.store
    settings = plan.project.settings
    lineage = trace_lineage(plan, selected)
    records = audit.read(store)
    standing, runs = freshness_of_tables(plan, store, workspace.keyring, records), defaultdict(list)
    for record in records:
        if record.action == "run" or record.status == PUBLISHED:  # erasing and rotating change tables too
            runs[record.model].append(record)
    tables = {
        node.name: _table(at, plan.models[node.name], settings, standing[node.name], runs[node.name])
        for at, node in enumerate(lineage.nodes)
        if node.kind not in ("source", "ephemeral") and node.name in selected
    }
    schedule = workspace.schedule()
    with workspace.inputs() as inputs:

        def sample(model: CompiledModel, expected: int) -> Sample:
            if model.keyed:
                inputs.once("right key", partial(check_key, store, workspace.keyring))
            return draw(inputs, model, sample_rows, expected)

        def measure(name: str, table: Table) -> None:
            model, fields, unique = plan.models[name], lineage.nodes[table.node].fields, None
            if table.published and table.holds_people and not table.pooled and table.table_version is not None:
                unique = uniqueness_of(model, store.table(name).read())
            found = utility_of(model, table, fields, sample if sample_rows else None, workspace.listener.note)
            tables[name] = replace(table, utility=found, uniqueness=unique)

        for name, table in tables.items():
            schedule.add(name, f"measuring {name}", partial(measure, name, table))
        schedule.run()
    return Report(
        project=settings.name,
        made_at=datetime.now(UTC).isoformat(),
        version=version("deidsql"),
        standard=settings.standard,
        lineage=lineage,
        tables=tuple(tables.values()),
        orphans=tuple(sorted(table.location.name for table in store.orphans())),
        unselected=sum(model.published and name not in selected for name, model in plan.models.items()),
    )


def _table(node: int, model: CompiledModel, settings: Settings, standing: Freshness, runs: Sequence[Record]) -> Table:
    made_by = standing.made_by
    origins = {column.name.lower(): column.origins for column in model.columns}

    def traced(waiver: Mapping[str, Any], withdrawn: bool = False) -> Waiver:
        own = origins.get(waiver["column"].lower(), ())
        waived = [origin for origin in own if origin.macro == waiver["kind"]] or own
        sources = dict.fromkeys(f"{origin.source}.{origin.column}" for origin in waived)
        return Waiver(**waiver, withdrawn=withdrawn, sources=tuple(sources))

    now = [traced(waiver) for waiver in rules.waivers(model)]
    kept = {(waiver.kind, waiver.column) for waiver in now}
    then = [traced(waiver, withdrawn=True) for waiver in (made_by.waivers if made_by else ())]
    # With `k_anonymity: 1` no group would count as too small, so the next setting above 1 is used.
    yardsticks = (made_by and made_by.k_required, model.config.k_anonymity, settings.k_anonymity, Settings.k_anonymity)
    return Table(
        **vars(standing),
        node=node,
        description=model.model.description,
        published=model.config.publish,
        k=next(k for k in yardsticks if k and k > 1),
        unit="rows" if model.subjects[0].kind == "rows" else "people",
        traits=tuple(model.quasi_identifiers),
        runs=tuple(runs[-_MOST_RUNS:]),
        waivers=(*now, *(waiver for waiver in then if (waiver.kind, waiver.column) not in kept)),
        beyond_k=tuple(
            column.name
            for column in model.columns
            if not (column.protection.hides or column.name in model.quasi_identifiers or model.config.aggregate)
        ),
        pooled=model.config.aggregate,
        holds_people=any(origin.class_ != "public" for column in model.columns for origin in column.origins),
        holds_text=any(column.protection.free_text for column in model.columns),
    )
