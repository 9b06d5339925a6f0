"""`deidsql erase`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from deidsql.compiler.plan import CompiledModel, Plan
from deidsql.errors import DeidsqlError
from deidsql.lifecycle.erase_private import clear_crosswalk, clear_quarantine, clear_vault
from deidsql.lifecycle.erase_tables import Searcher
from deidsql.lifecycle.reach import classes_of, doubts, kinds_meant, search_for
from deidsql.runtime import journal, rules
from deidsql.runtime.builder import Options
from deidsql.runtime.erasures import load_erasures, save_erasures
from deidsql.runtime.failures import explained
from deidsql.runtime.inventory import built_models, orphans
from deidsql.runtime.keyring import check_key
from deidsql.runtime.results import FAILED, PASSED, Record
from deidsql.runtime.run import build, claim_all, prepare
from deidsql.runtime.tables import Table
from deidsql.runtime.workspace import Workspace


@dataclass
class Erasure:
    """What was removed, or would be."""

    sources: list[str]
    other_sources: list[str]  # with subjects of another kind
    rows: dict[str, int] = field(default_factory=dict)  # by table
    mentions: dict[str, int] = field(default_factory=dict)  # by table: rows of others that name them
    rebuilt: list[str] = field(default_factory=list)
    unreached: dict[str, str] = field(default_factory=dict)  # table -> why
    private: dict[str, int] = field(default_factory=dict)  # rows of the vault, the quarantine and the crosswalk


def erase(
    workspace: Workspace, subjects: Sequence[str], columns: Sequence[str], confirmed: bool, accept_loss: bool = False
) -> Erasure:
    project, kinds = workspace.project, kinds_meant(workspace.project, columns)
    if confirmed:
        claim_all(workspace)
    check_key(workspace, needed=confirmed)
    everyone = load_erasures(workspace)
    these = replace(everyone, digests={})
    for kind in kinds:
        everyone, these = (one.with_values(kind, classes_of(project, kind), subjects) for one in (everyone, these))
    reached = [name for name, table in project.sources.items() if any(these.columns(table))]
    result = Erasure(
        reached, [name for name, table in project.sources.items() if table.subject and name not in reached]
    )
    if confirmed:
        prepare(workspace, [name for name, model in workspace.plan.models.items() if model.stored])
        # First, so that whatever happens next, no later run reads them.
        save_erasures(workspace, everyone)

    result.unreached |= doubts(workspace.plan, these)
    searcher = Searcher(workspace, subjects, these, confirmed)
    searched_all = _search(searcher, result)
    if confirmed:
        options = Options("erase", full_refresh=True, accept_loss=accept_loss, forget=True)
        for record in build(workspace, result.rebuilt, options):
            if not record.ok and record.model in result.rebuilt:
                result.rebuilt.remove(record.model)
                result.unreached[record.model] = record.error or "its rebuild failed a test"
    # Without their tokens, another try could not find their rows.
    if searched_all:
        result.private["vault"] = clear_vault(searcher)
    result.private |= {"quarantine": clear_quarantine(searcher), "crosswalk": clear_crosswalk(searcher)}
    if confirmed:
        journal.close(workspace, [*searcher.records, _summary(workspace, subjects, result)])
    return result


def _search(searcher: Searcher, result: Erasure) -> bool:
    """Clear the tables that can be searched, and list the rest. Whether no search failed."""
    workspace, plan, failed = searcher.workspace, searcher.workspace.plan, False
    for place in orphans(workspace):
        if rules.made_from(Table(workspace.spark, place).properties(), result.sources):
            result.unreached[place.name] = f"no model makes it any more: delete {place.path}"
    for name in built_models(workspace):
        model = plan.models[name]
        try:
            with explained():
                stored = workspace.table(name).properties()
                if not _may_hold_them(plan, model, stored, result.sources):
                    continue
                search = search_for(plan, model, searcher.erased)
                if search is None or not _is_as_searched(workspace, model, stored):
                    result.rebuilt.append(name)
                else:
                    result.rows[name], result.mentions[name] = searcher.clear(model, search)
        except DeidsqlError as error:
            result.unreached[name], failed = error.message, True
    return not failed


def _may_hold_them(plan: Plan, model: CompiledModel, stored: Mapping[str, str], sources: Sequence[str]) -> bool:
    reads_them = not rules.sources_behind(plan, model).isdisjoint(sources) or rules.made_from(stored, sources)
    return reads_them or any(column.scrubbed and column.keyed for column in model.columns)


def _is_as_searched(workspace: Workspace, model: CompiledModel, stored: Mapping[str, str]) -> bool:
    """The search goes by the model as it is now."""
    same = rules.is_as_modelled(workspace, model, stored) and not rules.changed_protections(workspace, model, stored)
    return same and rules.MIXED not in stored


def _summary(workspace: Workspace, subjects: Sequence[str], result: Erasure) -> Record:
    record = workspace.record("erase")
    record.status = FAILED if result.unreached else PASSED
    record.error = f"not reached: {', '.join(result.unreached)}" if result.unreached else None
    record.counts = {"subjects": len(subjects), "rows": sum(result.rows.values()), "rebuilt": len(result.rebuilt)}
    record.counts |= result.private
    return record
