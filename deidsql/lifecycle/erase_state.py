"""Take people's keys out of what an increment remembers."""

from dataclasses import replace

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from deidsql.compiler.plan import ARRIVAL, CompiledModel, Plan
from deidsql.lifecycle.erase_people import People
from deidsql.lifecycle.erase_tables import Cleared
from deidsql.project.classes import IDENTIFIERS
from deidsql.reading.convert import BAD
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
    """Of the keys that an increment remembers, forget those that neither its table nor its feed has without them.

    If the feed has lost rows, such a key may be somebody else's, and forgetting it would let a late row in. Then only
    those go that the feed gives with them. If the others could name a person, this says why they stay.
    """
    state, model = state_of(store, name, table), inputs.plan.models.get(name)
    if not state or not (marks := StoredVersions.of(store, keyring, name, state)).parts:
        return None
    key = key_of(_spelled_keys(inputs.plan, name, state))
    unknown = marks.read().select("key").subtract(table.read().select(key))
    if unknown.isEmpty():
        return None
    lost, theirs = only_copy(inputs.plan.project, inputs.spark, store, name), unknown.limit(0)
    if model and model.versions and (feed := model.feed) and feed == state.merged_by[0]:
        query = model.versions.unfiltered or model.versions.rows

        def keys_of(rows: DataFrame) -> DataFrame:
            return inputs.frame(query, {feed: rows.withColumn(ARRIVAL, F.lit(0))}).select(key)

        unknown = inputs.scratch.cached(unknown.subtract(keys_of(inputs.relation(feed).rows)))
        if source := inputs.plan.project.sources.get(feed):
            theirs = unknown.intersect(keys_of(inputs.whole(source).frame.where(F.col(BAD).isNull()).drop(BAD)))
    else:
        lost = lost or "the rows that its former model filtered out"
    gone = theirs if lost and not accept_loss else unknown
    staying = unknown.subtract(gone).count()
    save_state(store, name, replace(state, marks=marks.rewritten(lambda rows: rows.join(gone, "key", "anti"))))
    if not staying or (model and not _has_personal_key(inputs, model)):
        return None
    return (
        f"its state has the hashes of {count(staying, 'key')} that may be theirs, as it cannot read {lost};"
        " to forget those, though a late row of such a key then counts as new, add --accept-loss"
    )


def _has_personal_key(inputs: Inputs, model: CompiledModel) -> bool:
    """An order's number leads to nobody once the order is gone. A pseudonym of its customer still does."""
    keys = {key.lower() for key in model.config.unique_key}
    for origin in (origin for column in model.columns if column.name.lower() in keys for origin in column.origins):
        table = inputs.plan.project.sources[origin.source]
        if origin.class_ in IDENTIFIERS - {"id"} or inputs.erasures.entries(table, table.column(origin.column)):
            return True
    return False


def _spelled_keys(plan: Plan, name: str, state: State) -> tuple[str, ...]:
    """A key's hash covers the names as the model spells them."""
    spelled = {key.lower(): key for key in plan.models[name].config.unique_key} if name in plan.models else {}
    return tuple(spelled.get(key, key) for key in state.merged_by[1])
