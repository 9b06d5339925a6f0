"""Take people's keys out of what an increment remembers."""

from dataclasses import replace

from pyspark.sql import functions as F

from deidsql.compiler.plan import ARRIVAL, Plan
from deidsql.lifecycle.erase_people import People
from deidsql.lifecycle.erase_tables import Cleared
from deidsql.results import count
from deidsql.runtime.increments.versions import StoredVersions, key_of
from deidsql.runtime.inputs import Inputs
from deidsql.runtime.loss import only_copy
from deidsql.storage.codes import Coding
from deidsql.storage.keyring import Keyring
from deidsql.storage.state import State, save_state, state_of
from deidsql.storage.store import Store
from deidsql.storage.table import Table


def clear_state(
    plan: Plan, store: Store, keyring: Keyring, people: People, name: str, table: Table, cleared: Cleared
) -> bool:
    """An increment keeps a hash of each `unique_key`, with its latest watermark. Call this before the commit.

    Gives whether keys of theirs may be left, because the model filtered their rows out.
    """
    state = state_of(store, name, table)
    if not state or not (marks := StoredVersions.of(store, keyring, name, state)).parts:
        return False
    keys = _spelled_keys(plan, name, state)
    gone = table.read().select(key_of(keys)).subtract(cleared.kept.select(key_of(keys)))
    # Where the key is their code, it can be worked out with no row.
    coded = [one for one in cleared.about if [one.name.lower()] == state.merged_by[1]]
    for field in coded:
        codes = [(code,) for code in people.codes(Coding.stored(field)) or ()]
        typed = store.engine.spark.createDataFrame(codes, "code string")
        typed = typed.selectExpr(f"try_cast(code AS {field.dataType.simpleString()})").toDF(*keys)
        gone = gone.union(typed.select(key_of(keys)))
    parts = marks.rewritten(lambda rows: rows.join(gone.toDF("key"), "key", "anti"))
    save_state(store, name, replace(state, marks=parts))
    return not coded


def forget_filtered_keys(
    inputs: Inputs, store: Store, keyring: Keyring, name: str, table: Table, accept_loss: bool
) -> str | None:
    """Of the keys that an increment remembers, keep those that its table or its feed, now without them, still has.

    If the feed has lost rows, the others need not be theirs, and forgetting one would let a late row of it in.
    Then this says why they stay.
    """
    state, model = state_of(store, name, table), inputs.plan.models.get(name)
    if not state or not (marks := StoredVersions.of(store, keyring, name, state)).parts:
        return None
    keys = _spelled_keys(inputs.plan, name, state)
    unknown = marks.read().select("key").subtract(table.read().select(key_of(keys)))
    if unknown.isEmpty():
        return None
    lost = only_copy(inputs.plan.project, inputs.spark, store, name)
    if model and model.versions and model.feed == state.merged_by[0]:
        feed = inputs.relation(str(model.feed)).rows.withColumn(ARRIVAL, F.lit(0))
        rows = inputs.frame(model.versions.unfiltered or model.versions.rows, {str(model.feed): feed})
        unknown = inputs.scratch.cached(unknown.subtract(rows.select(key_of(keys))))
    else:
        lost = lost or "the rows that its former model filtered out"
    if not (number := unknown.count()):
        return None
    if lost and not accept_loss:
        return (
            f"its state has the hashes of {count(number, 'key')} that may be theirs, as it cannot read {lost};"
            " to forget those, though a late row of such a key then counts as new, add --accept-loss"
        )
    save_state(store, name, replace(state, marks=marks.rewritten(lambda rows: rows.join(unknown, "key", "anti"))))
    return None


def _spelled_keys(plan: Plan, name: str, state: State) -> tuple[str, ...]:
    """A key's hash covers the names as the model spells them."""
    spelled = {key.lower(): key for key in plan.models[name].config.unique_key} if name in plan.models else {}
    return tuple(spelled.get(key, key) for key in state.merged_by[1])
