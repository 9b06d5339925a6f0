"""Take people out of the vault, the quarantine and the crosswalk. Each function gives the number of rows."""

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from deidsql.lifecycle.crosswalk import CROSSWALK
from deidsql.lifecycle.erase_tables import Searcher, entry, is_among
from deidsql.runtime.bad_rows import QUARANTINE
from deidsql.runtime.codes import is_vaulted, vault_rows, vault_space
from deidsql.runtime.fields import any_of, field_of, named, union_of
from deidsql.runtime.history import rewrite
from deidsql.runtime.inventory import built_models
from deidsql.runtime.sealing import unseal
from deidsql.runtime.sources.read import list_files, read_source
from deidsql.runtime.tables import Table
from deidsql.runtime.vault import VAULT


def clear_vault(searcher: Searcher) -> int:
    """Their own tokens and those of their other values, but for any that another's row still holds."""
    workspace = searcher.workspace
    vault = Table(workspace.spark, workspace.private / VAULT)
    if not vault.exists():
        return 0
    found = [vault_rows(workspace, class_, values) for class_, values in _their_values(searcher)]
    own = entry(F.col("space"), F.col("token"))
    theirs = searcher.tokens | {row[0] for rows in found if rows is not None for row in rows.select(own).collect()}
    for name in built_models(workspace):
        rows = searcher.remaining.get(name) or workspace.table(name).read()
        for column in filter(is_vaulted, workspace.plan.models[name].columns):
            if column.name in rows.columns and (searcher.confirmed or name in searcher.remaining):
                used = rows.select(entry(F.lit(vault_space(column)), named(column.name)).alias("token")).distinct()
                theirs -= {row.token for row in used.where(is_among(used.token, frozenset(theirs))).collect()}
    return _remove(searcher, vault, is_among(own, frozenset(theirs)))


def clear_quarantine(searcher: Searcher) -> int:
    workspace, erased = searcher.workspace, searcher.erased
    table = Table(workspace.spark, workspace.private / QUARANTINE)
    if not table.exists():
        return 0
    subject, record = (unseal(workspace, QUARANTINE)(name) for name in ("subject", "record"))
    tests = []
    for source in workspace.project.sources.values():
        about, mentions = erased.columns(source)
        for column in about + mentions:
            is_subject = source.subject is not None and column == source.column(source.subject)
            # Where the subject is known, a cell that merely equals an id does not make the row theirs.
            unsplit = F.when(subject.isNull(), record) if is_subject else record
            held = erased.lists(source, column, unsplit, in_record=True)
            held |= erased.lists(source, column, subject) if is_subject else F.lit(False)
            tests.append((F.col("source") == source.id) & held)
    return _remove(searcher, table, any_of(tests))


def clear_crosswalk(searcher: Searcher) -> int:
    workspace = searcher.workspace
    table = Table(workspace.spark, workspace.private / CROSSWALK)
    if not table.exists():
        return 0
    columns = [column for model in workspace.plan.models.values() for column in model.columns]
    codes = {
        code
        for column in columns
        if column.macro == "pseudonymize" and column.class_ in searcher.classes
        for code in searcher.codes(column)
    }
    # Each rotation adds a link to the chain.
    while older := {row.old for row in table.read().where(is_among(F.col("new"), frozenset(codes))).collect()} - codes:
        codes |= older
    return _remove(searcher, table, is_among(F.col("new"), frozenset(codes)))


def _their_values(searcher: Searcher) -> list[tuple[str | None, DataFrame]]:
    """By class: the subjects, and what their rows in the sources hold of any column that goes to the vault."""
    workspace, erased = searcher.workspace, searcher.erased
    values = {class_: [searcher.values] for class_ in searcher.classes}
    columns = (column for model in workspace.plan.models.values() for column in model.columns if is_vaulted(column))
    for source, name, class_ in {(o.source, o.column, o.class_) for column in columns for o in column.origins}:
        table = workspace.project.sources[source]
        purged = table.retention_days is not None and table.format in ("csv", "json", "parquet")
        if erased.columns(table)[0] and not (purged and not list_files(workspace.spark, table)):
            rows = read_source(workspace.spark, table).frame.where(erased.is_about(table))
            values.setdefault(class_, []).append(
                rows.select(field_of(table.column(name)).cast("string").alias("value"))
            )
    return [(class_, union_of(frames)) for class_, frames in values.items()]


def _remove(searcher: Searcher, table: Table, theirs: Column) -> int:
    rows = table.read()
    number = rows.where(theirs).count()
    # Also when there is none: an erasure that was cut short may have left the older version.
    if searcher.confirmed:
        rewrite(table, rows.where(~theirs))
    return number
