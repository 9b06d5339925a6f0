"""`deidsql erase`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial

from pyspark.sql import DataFrame

from deidsql.compiler.copies import Link, links
from deidsql.compiler.plan import CompiledModel, Plan
from deidsql.engine.failures import explained
from deidsql.errors import DeidsqlError
from deidsql.lifecycle.erase_groups import failed_groups, too_few, too_few_joined
from deidsql.lifecycle.erase_people import People
from deidsql.lifecycle.erase_private import clear_crosswalk, clear_quarantine, clear_vault
from deidsql.lifecycle.erase_state import clear_state, forget_filtered_keys
from deidsql.lifecycle.erase_tables import Cleared, advice, clear, clear_dangling, other_matches
from deidsql.lifecycle.purge import discard_with_state
from deidsql.lifecycle.reach import doubts, kinds_meant, must_rebuild, roles_in, search_by, search_for
from deidsql.results import FAILED, PASSED, SKIPPED, Listener, Record
from deidsql.runtime import loss
from deidsql.runtime.builder import Options
from deidsql.runtime.inputs import Inputs
from deidsql.runtime.orphans import settle_orphans, why_it_stays
from deidsql.runtime.run import NewBuilder, build, claim_all, prepare
from deidsql.runtime.workspace import Workspace
from deidsql.safety.foreign_keys import dangling
from deidsql.sources.erasures import Erasures, load_erasures, save_erasures
from deidsql.storage import journal
from deidsql.storage.key_check import check_key, settle_key
from deidsql.storage.keyring import Keyring
from deidsql.storage.provenance import rules
from deidsql.storage.provenance.origins import origins_of, stored_origins
from deidsql.storage.state import load_state
from deidsql.storage.store import VAULT, Store
from deidsql.storage.table import Table
from deidsql.storage.withdrawn import Withdrawn, withdraw, withdrawn_tables


@dataclass
class Erasure:
    """What was removed, or would be."""

    sources: list[str]
    other_sources: list[str]  # with subjects of another kind
    rows: dict[str, int] = field(default_factory=dict)  # by table
    mentions: dict[str, int] = field(default_factory=dict)  # by table: rows of others that name them
    rebuilt: list[str] = field(default_factory=list)
    withdrawn: dict[str, str] = field(default_factory=dict)  # table -> why
    deleted: list[str] = field(default_factory=list)  # withdrawn tables with nothing to search by
    unreached: dict[str, str] = field(default_factory=dict)  # table or column -> why
    private: dict[str, int] = field(default_factory=dict)  # rows of the vault, the quarantine and the crosswalk
    out_of_reach: list[str] = field(default_factory=list)  # what the storage may keep besides


def erase(
    workspace: Workspace, subjects: Sequence[str], columns: Sequence[str], confirmed: bool, accept_loss: bool = False
) -> Erasure:
    plan, engine, store, keyring, listener = workspace
    project, kinds = plan.project, kinds_meant(plan.project, columns)
    if confirmed:
        claim_all(plan, store, keyring)
    check_key(store, keyring)
    if confirmed:
        settle_key(store, keyring, listener)
    people = People(project, engine, keyring, store.private_table(VAULT), subjects, kinds)
    listed = load_erasures(plan.project, store, keyring)
    these = people.added_to(replace(listed, digests={}))
    reached = [name for name, table in project.sources.items() if any(these.columns(table))]
    others = [name for name, table in project.sources.items() if table.subject and name not in reached]
    result = Erasure(reached, others, unreached=doubts(project, these))
    if confirmed:
        with workspace.inputs() as inputs:
            prepare(inputs, store, listener, [name for name, model in plan.models.items() if model.stored])
        # The list is saved first, so that no later run reads these people even if this one fails.
        save_erasures(store, keyring, people.added_to(listed))
        settle_orphans(plan, engine.spark, store, listener, names=[], full_run=True)

    eraser = _Eraser(plan, store, keyring, listener, people, these, result, confirmed, accept_loss)
    eraser.clear_models(workspace.builder)
    eraser.clear_withdrawn()
    with workspace.inputs() as inputs:
        eraser.clear_filtered_keys(inputs)
    eraser.name_the_rest()
    # The vault is cleared only once all tables were searched: a second try needs the tokens to find their rows.
    if eraser.searched_all:
        result.private["vault"] = clear_vault(
            plan, engine.spark, keyring, people, these, eraser.tokens, eraser.remaining, confirmed
        )
    result.private["quarantine"] = clear_quarantine(plan.project, engine.spark, store, keyring, these, confirmed)
    result.private["crosswalk"] = clear_crosswalk(plan, store, people, confirmed)
    if confirmed:
        result.unreached |= store.old_versions_left()
        result.out_of_reach = store.out_of_reach()
        journal.close(store, [*eraser.records, _summary(store, subjects, result)])
    return result


@dataclass
class _Eraser:
    plan: Plan
    _store: Store
    _keyring: Keyring
    _listener: Listener
    people: People
    erased: Erasures
    result: Erasure
    confirmed: bool
    accept_loss: bool
    searched_all: bool = True
    records: list[Record] = field(default_factory=list)
    tokens: set[str] = field(default_factory=set)  # all that their rows held
    remaining: list[DataFrame] = field(default_factory=list)  # the rows that stay, of each table
    _kept: dict[str, DataFrame] = field(default_factory=dict)  # by model that was searched
    _filtering: set[str] = field(default_factory=set)  # models whose state may have more keys of theirs

    def clear_models(self, new_builder: NewBuilder) -> None:
        """Search each table or rebuild it, and withdraw those whose groups are then too small."""
        result = self.result
        built, sound = self._store.built_models(), []
        # Only where a foreign key holds now can a row that comes to lack its parent be blamed on the erasure.
        for link in (link for link in links(self.plan) if {link.child, link.parent} <= set(built)):
            with suppress(DeidsqlError), explained():  # a table that is older than its model may lack the columns
                sound += [link] if dangling(link, self._rows(link.child), self._rows(link.parent)).isEmpty() else []
        for name in built:
            with self._trying(name):
                self._search(self.plan.models[name])
        for name in list(self._kept):
            self._follow(name, [link for link in sound if link.child not in result.rebuilt])
        try:
            smaller = {name: rows for name, rows in self._kept.items() if result.rows[name] or result.mentions[name]}
            result.withdrawn |= too_few_joined(self.plan, self._store, smaller, [*result.rebuilt, *result.withdrawn])
            if self.confirmed:
                self._rebuild(new_builder)  # before the withdrawals, as a rebuild may read a withdrawn table
        finally:
            for name, why in result.withdrawn.items() if self.confirmed else ():
                only_copy = loss.only_copy(self.plan.project, self._store.engine.spark, self._store, name)
                why = f"after an erasure, {why}"
                self._listener.note(withdraw(self._store, self._store.table(name), why, only_copy))

    def clear_withdrawn(self) -> None:
        for one in withdrawn_tables(self._store):
            with self._trying(name := f"{one.model} (withdrawn)"):
                self._search_withdrawn(name, one)

    def clear_filtered_keys(self, inputs: Inputs) -> None:
        """Call this once all tables are without them, as a model's feed may be one."""
        inputs.accept_loss = True  # all of a feed's files may have been purged
        tables = [(name, self._store.table(name)) for name in self._store.built_models()]
        tables += [(one.model, one.table) for one in withdrawn_tables(self._store)]
        for name, table in (pair for pair in tables if pair[0] in self._filtering):
            with self._trying(name):
                if why := forget_filtered_keys(inputs, self._store, self._keyring, name, table, self.accept_loss):
                    self.result.unreached[name] = why

    def name_the_rest(self) -> None:
        """Report the tables that the erasure may not change, and the columns that might mean these people."""
        for orphan in self._store.orphans():
            with self._trying(self._store.name_of(orphan)):
                self._name_orphan(orphan)
        roles = roles_in(self.plan.project.sources.values(), self.erased)
        for name in self._store.built_models():
            with self._trying(name):
                rows = self._rows(name)
                made = origins_of(self.plan.models[name])
                if name in self.result.rebuilt and not self.confirmed:
                    # A preview does not rebuild, so it leaves out the columns that the rebuild would clear.
                    rows = rows.drop(*(column for column in made if not roles.keys().isdisjoint(made[column].origins)))
                else:
                    self.remaining.append(rows)
                self.result.unreached |= advice(name, other_matches(self.people, rows, made, roles))

    def _name_orphan(self, table: Table) -> None:
        name, stored, rows = self._store.name_of(table), table.properties(), table.read()
        self.remaining.append(rows)
        if not rules.made_from(stored, self.result.sources) and not other_matches(self.people, rows, {}, {}):
            return
        # A confirmed erasure has already withdrawn all that it may. A preview says what it would.
        may_go = not self.confirmed and rules.OWNER in stored
        model, settings = self._store.model_of(table), self.plan.project.settings
        if not may_go or why_it_stays(self.plan, model, stored, rules.owner(settings, self._store)):
            self.result.unreached[name] = f"no model makes it any more: delete {table.location.path}"
        else:
            self.result.withdrawn[name] = "no model makes it any more"

    @contextmanager
    def _trying(self, name: str) -> Iterator[None]:
        try:
            with explained():
                yield
        except DeidsqlError as error:
            self.result.unreached[name], self.searched_all = error.message, False

    def _search(self, model: CompiledModel) -> None:
        table, search = self._store.table(model.name), search_for(self.plan, model, self.erased)
        stored, sources = table.properties(), self.result.sources
        reads_them = not rules.sources_behind(self.plan, model).isdisjoint(sources) or rules.made_from(stored, sources)
        if not reads_them and not search.texts:
            return
        searchable = search.complete and not must_rebuild(self.plan, model) and self._is_as_modelled(model, stored)
        if searchable and (cleared := clear(self.people, table.read(), search)).complete:
            self._commit(model, cleared)
        else:
            self.result.rebuilt.append(model.name)

    def _follow(self, parent: str, sound: Sequence[Link]) -> None:
        """Clear the rows that referred to one of theirs, as the lines of their order do, and so on from those."""
        for link in (link for link in sound if link.parent == parent and self.result.rows[parent]):
            if link.table.subject and not link.reference.enforced:
                continue  # the row is somebody else's, and may lack its parent
            with self._trying(link.child):
                if cleared := clear_dangling(link, self._rows(link.child), self._rows(parent)):
                    self._commit(self.plan.models[link.child], cleared)
                    self._follow(link.child, sound)

    def _rows(self, name: str) -> DataFrame:
        return self._kept.get(name) or self._store.table(name).read()

    def _is_as_modelled(self, model: CompiledModel, stored: Mapping[str, str]) -> bool:
        changed = rules.changed_protections(model, stored)
        return rules.is_as_modelled(model, stored) and not changed and rules.MIXED not in stored

    def _count(self, name: str, cleared: Cleared) -> None:
        _, removed, mentions = cleared.counts
        self.result.rows[name] = self.result.rows.get(name, 0) + removed
        self.result.mentions[name] = self.result.mentions.get(name, 0) + mentions
        self.tokens |= cleared.tokens()

    def _commit(self, model: CompiledModel, cleared: Cleared) -> None:
        table = self._store.table(model.name)
        self._count(model.name, cleared)
        # Checked even if no row is theirs now: an erasure that was cut short may have left the groups too small.
        if why := too_few(model, cleared.kept):
            self.result.withdrawn[model.name] = why
        if self.confirmed:
            self._clear_state(model.name, table, cleared)
            record, state = self._store.record("erase", model.name), load_state(self._store, model.name)
            record.rule_version, record.key_id = map(table.properties().get, (rules.RULE_VERSION, rules.KEY_ID))
            record.rows_total, removed, mentions = cleared.counts
            record.counts = {"rows": removed, "mentions": mentions}
            # Written even if no row is theirs now, because an older version may have one.
            write = partial(table.overwrite, cleared.kept)
            journal.commit(self._store, record, write, model.config.publish, state, forget=True)
            self.records.append(record)
        self._kept[model.name] = table.read() if self.confirmed else cleared.kept

    def _clear_state(self, model: str, table: Table, cleared: Cleared) -> None:
        if clear_state(self.plan, self._store, self._keyring, self.people, model, table, cleared):
            self._filtering.add(model)

    def _rebuild(self, new_builder: NewBuilder) -> None:
        result, options = self.result, Options("erase", full_refresh=True, accept_loss=self.accept_loss, forget=True)
        for record in build(new_builder, self._store, result.rebuilt, options):
            if record.ok or record.model not in result.rebuilt:
                continue
            model = self.plan.models[record.model]
            result.rebuilt.remove(model.name)
            if why := failed_groups(record.tests):
                result.withdrawn[model.name] = why
                continue
            above = [one.name for one in self.plan.with_ancestors([model.name]) if one.name in result.withdrawn]
            if above and record.status == SKIPPED:  # it would keep their rows until that table passes again
                result.withdrawn[model.name] = f"it cannot be rebuilt without `{above[0]}`"
                continue
            result.unreached[model.name] = record.error or "its rebuild failed a test"
            with self._trying(model.name):
                self._clear_in_part(model)

    def _clear_in_part(self, model: CompiledModel) -> None:
        """An increment whose files are gone may never be rebuilt, so take out what can be found."""
        table = self._store.table(model.name)
        grows = model.config.materialized != "table" and not must_rebuild(self.plan, model)
        if grows and self._is_as_modelled(model, table.properties()):
            self._commit(model, clear(self.people, table.read(), search_for(self.plan, model, self.erased)))

    def _search_withdrawn(self, name: str, one: Withdrawn) -> None:
        """Nothing can rebuild it, so where a search is not enough it is deleted."""
        table, sources = one.table, self.plan.project.sources.values()
        stored = table.properties()
        made, reads_them = stored_origins(stored), rules.made_from(stored, self.result.sources)
        if not made and (model := self.plan.models.get(one.model)) and self._is_as_modelled(model, stored):
            made = origins_of(model)
        roles = roles_in((source for source in sources if rules.made_from(stored, [source.id])), self.erased)
        search = search_by(made, roles)
        cleared = clear(self.people, table.read(), search)
        matches = other_matches(self.people, cleared.kept, made, roles)
        is_unknown = reads_them and (rules.MIXED in stored or not made)  # what some rows were made from
        # A row that names them may hold more of theirs, which a join on that name brought.
        is_unknown |= bool(search.mentions) and cleared.counts[2] > 0
        if not cleared.complete or is_unknown or any(match.is_sure or not match.origins for match in matches):
            if self.accept_loss or not one.only_copy:
                self.result.deleted.append(name)
                if self.confirmed:
                    discard_with_state(self._store, one)
                return
            self.result.unreached[name] = f"it is the only copy of {one.only_copy}; to delete it, add --accept-loss"
        else:
            self.result.unreached |= advice(name, matches)
        if reads_them or search.texts:
            self._count(name, cleared)
            if self.confirmed:
                self._clear_state(one.model, table, cleared)
                table.rewrite(cleared.kept)
        self.remaining.append(table.read() if self.confirmed else cleared.kept)


def _summary(store: Store, subjects: Sequence[str], result: Erasure) -> Record:
    record = store.record("erase")
    record.status = FAILED if result.unreached else PASSED
    record.error = f"not reached: {', '.join(result.unreached)}" if result.unreached else None
    record.notes += result.out_of_reach
    record.counts = {"subjects": len(subjects), "rows": sum(result.rows.values()), "rebuilt": len(result.rebuilt)}
    record.counts |= {"withdrawn": len(result.withdrawn), "deleted": len(result.deleted), **result.private}
    return record
