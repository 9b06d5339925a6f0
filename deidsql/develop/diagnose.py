"""The checks of `deidsql debug`. Each says what it found, or raises."""

from collections.abc import Callable
from functools import partial

from deidsql.compiler.plan import Plan
from deidsql.engine import jars
from deidsql.engine.engine import Engine
from deidsql.engine.failures import explained
from deidsql.engine.session import cores
from deidsql.errors import DeidsqlError
from deidsql.pipelines import is_present
from deidsql.project.records import SourceTable
from deidsql.reading.options import check_source
from deidsql.runtime.run import check_cluster
from deidsql.sources.read import try_source
from deidsql.storage.key_check import check_key
from deidsql.storage.keyring import Keyring
from deidsql.storage.store import Store
from deidsql.text.pipeline import models as pipelines


def diagnose(plan: Plan, store: Store, keyring: Keyring, say: Callable[[str], None]) -> list[str]:
    """Says how each check went, and gives the names of those that failed."""
    settings, models, faults = plan.project.settings, list(plan.models.values()), []

    def check(name: str, look: Callable[[], str]) -> None:
        try:
            with explained():
                say(f"ok      {name}: {look()}")
        except DeidsqlError as error:
            faults.append(name)
            say(f"FAILED  {name}: {error}")

    say(f"ok      project: {plan.project.root}, {len(models)} models, no leak")
    if not settings.remote:
        check("Java", jars.java)
    if not faults:
        check("Spark", partial(_spark, plan, store))
    if faults:
        return faults
    check("key", partial(_key, store, keyring))
    check("warehouse", lambda: f"{settings.warehouse}, {len(store.built_models())} models built")
    if any(call.reads_text for model in models if model.query for call in model.query.udfs):
        check("spaCy", partial(_pipelines, list(pipelines(settings.text).values())))
    for table in plan.project.sources.values():
        check(f"source {table.id}", partial(_source, store.engine, table))
    return faults


def _pipelines(names: list[str]) -> str:
    here, missing = ([name for name in names if is_present(name) == wanted] for wanted in (True, False))
    note = f"; a run that needs {', '.join(missing)} downloads it, as `deidsql pipelines` does" if missing else ""
    return (", ".join(here) or "none here") + note


def _spark(plan: Plan, store: Store) -> str:
    spark = store.engine.spark
    check_cluster(plan.project.settings, spark, store, list(plan.models.values()))
    return f"version {spark.version}, {cores(spark)} cores"


def _key(store: Store, keyring: Keyring) -> str:
    check_key(store, keyring)
    return f"id {key.id}" if (key := keyring.key_if_any) else "none yet"


def _source(engine: Engine, table: SourceTable) -> str:
    check_source(table)
    try_source(engine.spark, table)
    return f"{table.format}, with all {len(table.columns)} declared columns"
