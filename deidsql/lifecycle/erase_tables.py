"""Take people out of a table by what it stores for them."""

import re
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial

from pyspark.sql import Column as Expression
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import StringType

from deidsql.compiler.plan import Column, CompiledModel
from deidsql.lifecycle.reach import Search, classes_of
from deidsql.runtime import journal, rules
from deidsql.runtime.codes import is_vaulted, pseudonymizer, vault_rows, vault_space
from deidsql.runtime.erasures import Erasures
from deidsql.runtime.fields import any_of, named, pandas_function
from deidsql.runtime.functions import built_in
from deidsql.runtime.increments.state import load_state
from deidsql.runtime.results import Record
from deidsql.runtime.safety.groups import measure, quasi_identifiers
from deidsql.runtime.workspace import Workspace
from deidsql.udfs.batches import over_distinct

_PSEUDONYM = re.compile("[0-9a-f]{32}")


def is_among(value: Expression, codes: frozenset[str]) -> Expression:
    """In a closure: literals would be slow by the thousand, and would show in the plan."""
    test = pandas_function(over_distinct(lambda values: [value in codes for value in values]), "boolean")
    return F.coalesce(test(value.cast("string")), F.lit(False))


def entry(space: Expression, token: Expression) -> Expression:
    """Names a row of the vault: in another space, the same fake is another's."""
    return F.concat(space, F.lit(":"), token.cast("string"))


class Searcher:
    def __init__(self, workspace: Workspace, subjects: Sequence[str], erased: Erasures, confirmed: bool) -> None:
        self.workspace, self.erased, self.confirmed = workspace, erased, confirmed
        self.values = workspace.spark.createDataFrame([(subject,) for subject in subjects], "value string")
        self.classes = {class_ for kind in erased.digests for class_ in classes_of(workspace.project, kind)}
        self.records: list[Record] = []
        self.tokens: set[str] = set()  # all that their rows held, as `entry` spells them
        self.remaining: dict[str, DataFrame] = {}  # by model: the rows that stay

    def codes(self, column: Column) -> frozenset[str]:
        """What that column holds for them."""

        def compute() -> frozenset[str]:
            if is_vaulted(column):
                rows = vault_rows(self.workspace, column.class_, self.values)
                ours = (F.col("space") == vault_space(column)) & (F.col("scope") == self.workspace.settings.scope)
                return frozenset() if rows is None else _collected(rows.where(ours), F.col("token"))
            value = F.col("value")
            if column.params.get("keep_type"):
                value = value.try_cast("bigint").cast("string")
            return _collected(self.values, pseudonymizer(self.workspace, column)(value) if column.macro else value)

        return self.workspace.once(("codes", column.macro, repr(column.params), column.class_), compute)

    def clear(self, model: CompiledModel, search: Search) -> tuple[int, int]:
        """The numbers of their rows, and of others' rows that mention them."""
        table = self.workspace.table(model.name)
        rows = table.read()
        theirs = any_of(is_among(named(column.name), self.codes(column)) for column in search.about)
        blanked = {c.name: F.when(~is_among(named(c.name), self.codes(c)), named(c.name)) for c in search.mentions}
        blanked |= {name: self._without_pseudonyms(named(name)) for name in _keyed_texts(model, rows)}
        mentioned = any_of(~value.eqNullSafe(named(name)) for name, value in blanked.items())
        flags = rows.select(theirs.alias("theirs"), mentioned.alias("mentioned"))
        total, removed, mentions = flags.agg(
            F.count("*"), F.count_if("theirs"), F.count_if(F.col("mentioned") & ~F.col("theirs"))
        ).collect()[0]
        for column in filter(is_vaulted, model.columns):
            self.tokens |= _collected(rows.where(theirs), entry(F.lit(vault_space(column)), named(column.name)))

        kept = rows.where(~theirs).withColumns(blanked)
        if removed and model.subjects.kind in ("stored", "rows") and (quasi := quasi_identifiers(model)):
            k = measure(kept, quasi, model.subjects).k
            if k and model.config.publish and k < (model.config.k_anonymity or 1):
                self.workspace.listener.note(f"Without them, {model.name} has k={k}: coarsen it, or suppress.")
        if self.confirmed:
            record, state = self.workspace.record("erase", model.name), load_state(self.workspace, model.name)
            record.rule_version, record.key_id = (
                table.properties().get(name) for name in (rules.RULE_VERSION, rules.KEY_ID)
            )
            record.rows_total, record.counts = total - removed, {"rows": removed, "mentions": mentions}
            # Also when no row is theirs now: an older version may have one.
            journal.commit(
                self.workspace, record, partial(table.overwrite, kept), asdict(state) if state else None, True
            )
            self.records.append(record)
        else:
            self.remaining[model.name] = kept
        return removed, mentions

    def _without_pseudonyms(self, text: Expression) -> Expression:
        codes: frozenset[str] = frozenset()
        for class_ in self.classes:
            pseudonym = built_in(self.workspace, "pseudonymize", classes=[class_])
            codes |= _collected(self.values, pseudonym(F.col("value")))

        def blank(texts: list[str]) -> list[str]:
            return [_PSEUDONYM.sub(lambda found: "ERASED" if found[0] in codes else found[0], text) for text in texts]

        result: Expression = pandas_function(over_distinct(blank))(text)
        return result


def _keyed_texts(model: CompiledModel, rows: DataFrame) -> list[str]:
    """Scrubbed with pseudonyms in the place of what was found."""
    texts = {field.name for field in rows.schema if isinstance(field.dataType, StringType)}
    return [column.name for column in model.columns if column.scrubbed and column.keyed and column.name in texts]


def _collected(rows: DataFrame, value: Expression) -> frozenset[str]:
    return frozenset(found for (found,) in rows.select(value.cast("string")).distinct().collect() if found is not None)
