"""`deidsql keys rotate`: everything is built and tested under the new key before anything is changed."""

from collections.abc import Sequence

from deidsql.errors import DeidsqlError, StartError
from deidsql.lifecycle import crosswalk, reseal
from deidsql.runtime import journal, rules
from deidsql.runtime.builder import Builder, Options
from deidsql.runtime.failures import explained
from deidsql.runtime.increments.streams import is_stream
from deidsql.runtime.inputs import Stores
from deidsql.runtime.inventory import built_models, orphans
from deidsql.runtime.keyring import KEY_MARK, ROTATION_MARK, keys_in_use
from deidsql.runtime.loss import refuse_loss
from deidsql.runtime.results import PASSED, Record
from deidsql.runtime.run import building, claim_all, descendants, prepare
from deidsql.runtime.sources.read import read_source
from deidsql.runtime.staging import staging_folder
from deidsql.runtime.tables import Table
from deidsql.runtime.vault import require_vault
from deidsql.runtime.workspace import Workspace


def rotate(workspace: Workspace, with_crosswalk: bool, accept_loss: bool) -> list[Record]:
    claim_all(workspace)
    key, known = workspace.key, {one.id for one in workspace.previous_keys}
    used = keys_in_use(workspace) - {key.id}
    if unknown := used - known:
        raise StartError(
            f"the warehouse uses the key {min(unknown)}, which is not given", "list it under `previous_keys`"
        )
    if not used and not workspace.mark(ROTATION_MARK).exists():
        workspace.listener.note(f"Nothing to rotate: everything is under the key {key.id}.")
        return []
    require_vault(workspace)
    journal.recover(workspace)
    names = _to_rebuild(workspace, accept_loss)
    prepare(workspace, names)

    scratch = staging_folder(workspace, "_rotation")
    scratch.delete()
    workspace.at_end(scratch.delete)
    copies = Stores.under(scratch)
    reseal.copy_resealed(workspace, copies)
    options = Options("rotate", full_refresh=True, accept_loss=accept_loss, forget=True)
    with building(workspace, names, options, copies) as builder:
        builder.pause_before_publishing(lambda: _begin(builder, names, with_crosswalk))
        builder.schedule.run()
    if not workspace.mark(ROTATION_MARK).exists() or not all(record.ok for record in builder.finished):
        return builder.finished

    reseal.reseal_the_rest(workspace)
    record = workspace.record("rotate")
    record.status, record.key_id, record.counts = PASSED, key.id, {"tables": len(names)}
    journal.close(workspace, [record])
    workspace.mark(KEY_MARK).write(key.id)
    workspace.mark(ROTATION_MARK).delete()
    workspace.listener.note(f"Everything is under the key {key.id}. Keep the old one for copies made before.")
    return builder.finished


def _begin(builder: Builder, names: Sequence[str], with_crosswalk: bool) -> None:
    """The point of no return, once every table that can be is staged."""
    workspace, inputs = builder.workspace, builder.inputs
    pairs = crosswalk.pairs_for(inputs, names) if with_crosswalk else None
    workspace.at_end(staging_folder(workspace, crosswalk.CROSSWALK).delete)
    workspace.mark(ROTATION_MARK).write(workspace.key.id)
    if pairs is not None:
        crosswalk.save(inputs, pairs)
    reseal.adopt(workspace, inputs.stores)
    inputs.stores = Stores.under(workspace.private)


def _to_rebuild(workspace: Workspace, accept_loss: bool) -> list[str]:
    def is_old(table: Table) -> bool:
        return table.properties().get(rules.KEY_ID) not in (None, workspace.key.id)

    for place in orphans(workspace):
        if is_old(Table(workspace.spark, place)):
            raise DeidsqlError(
                f"no model makes {place.path}, so it cannot be rebuilt", "delete it, or restore its model"
            )
    built = built_models(workspace)
    old = {name for name in built if is_old(workspace.table(name))}
    names = [name for name in built if name in {*old, *descendants(workspace.plan, old)}]
    for model in (workspace.plan.models[name] for name in names):
        table = workspace.project.sources.get(str(model.feed))
        if table and is_stream(workspace, model):
            if not accept_loss:
                refuse_loss(workspace, model)
            with explained(table.place):
                read_source(workspace.spark, table).frame.take(1)
    return names
