"""Take people out of the vault, the quarantine and the crosswalk. Each function gives the number of rows."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from deidsql.compiler.plan import Plan
from deidsql.engine.columns import any_of
from deidsql.lifecycle.erase_people import People, collected, is_among
from deidsql.lifecycle.erase_tables import entry, vault_entries
from deidsql.macros.builtin.keyed import tokenize
from deidsql.project.records import Project, SourceColumn, SourceTable
from deidsql.project.sources.subjects import entity_of
from deidsql.sources.erasures import Erasures, texts_of
from deidsql.sources.read import is_all_purged, read_source
from deidsql.storage.codes import Coding, codes_for
from deidsql.storage.keyring import Keyring
from deidsql.storage.store import CROSSWALK, QUARANTINE, Store
from deidsql.storage.table import Table
from deidsql.storage.vault import entity_in
from deidsql.udfs.bind import UdfContext


def clear_vault(
    plan: Plan,
    spark: SparkSession,
    keyring: Keyring,
    people: People,
    erased: Erasures,
    tokens: Collection[str],
    remaining: Iterable[DataFrame],
    confirmed: bool,
) -> int:
    """Their own tokens, those of their other values and `tokens`, but for any that a `remaining` row still holds."""
    if not (vault := people.vault).exists():
        return 0
    # Look among the tokens with no entity too: theirs may date from before `entity:` was set.
    entities = {None, *people.entities}
    values = [(Coding(tokenize.name, class_=c, entity=e), people.values) for c in people.classes for e in entities]
    spaces = vault.read().select("space", "scope").distinct().collect()
    context, digests = UdfContext(plan.project.settings, keyring.key), set[str]()
    for coding, texts in {*values, *_their_other_values(plan, spark, people, erased)}:
        for scope in {scope for space, scope in spaces if entity_in(space) == coding.entity}:
            if call := replace(coding, scope=scope).call:
                digests |= codes_for(call, context, texts)
    own = entry(F.col("space"), F.col("token"))
    theirs = collected(vault.read().where(is_among(F.col("digest"), frozenset(digests))), own).union(tokens)
    for rows in remaining:
        if theirs and (entries := vault_entries(rows.schema)) is not None:
            used = rows.select(F.explode(entries).alias("entry")).distinct()
            theirs -= collected(used.where(is_among(used.entry, theirs)), used.entry)
    return _remove(vault, is_among(own, theirs), confirmed)


def clear_quarantine(
    project: Project, spark: SparkSession, store: Store, keyring: Keyring, erased: Erasures, confirmed: bool
) -> int:
    table = store.private_table(QUARANTINE)
    if not table.exists():
        return 0
    subject, record = (keyring.unseal(QUARANTINE)(name) for name in ("subject", "record"))
    tests = []
    for source in project.sources.values():
        about, mentions = erased.columns(source)
        for column in about + mentions:
            check = erased.values_of(spark, source, column)
            held = check.in_record(record)
            if source.subject and column in about:
                # Where the subject is known, a cell that merely equals an id does not make the row theirs.
                held = check.in_record(F.coalesce(subject, record)) | check.is_listed(subject)
            tests.append((F.col("source") == source.id) & held)
    return _remove(table, any_of(tests), confirmed)


def clear_crosswalk(plan: Plan, store: Store, people: People, confirmed: bool) -> int:
    table = store.private_table(CROSSWALK)
    if not table.exists():
        return 0
    models = plan.models.values()
    codings = {Coding.planned(column, model.scope) for model in models for column in model.columns}
    codings = {one for one in codings if one.protection.is_pseudonym and one.entity in people.entities}
    codes = frozenset(code for coding in codings for code in people.codes(coding) or ())
    # Each rotation adds a link to the chain.
    while older := collected(table.read().where(is_among(F.col("new"), codes)), F.col("old")) - codes:
        codes |= older
    return _remove(table, is_among(F.col("new"), codes), confirmed)


def _their_other_values(
    plan: Plan, spark: SparkSession, people: People, erased: Erasures
) -> Iterator[tuple[Coding, frozenset[str]]]:
    """What their rows in the sources hold of each column that goes to the vault."""
    for table, column in _vaulted(plan):
        if erased.columns(table)[0] and not is_all_purged(spark, table):
            rows = read_source(spark, table).frame
            theirs = rows.where(erased.is_about(table, rows)).select(F.explode(texts_of(rows, column)).alias("value"))
            values = people.spelled(collected(theirs, theirs.value), [(table, column)])
            yield Coding(tokenize.name, class_=column.class_, entity=entity_of(column)), values


def _vaulted(plan: Plan) -> list[tuple[SourceTable, SourceColumn]]:
    columns = (one for model in plan.models.values() for one in model.columns if one.protection.vaulted)
    origins = {(origin.source, origin.column) for column in columns for origin in column.origins}
    return [(plan.project.sources[source], plan.project.sources[source].column(name)) for source, name in origins]


def _remove(table: Table, theirs: Column, confirmed: bool) -> int:
    rows = table.read()
    number = rows.where(theirs).count()
    # Rewritten even if no row is theirs: an erasure that was cut short may have left an older version.
    if confirmed:
        table.rewrite(rows.where(~theirs))
    return number
