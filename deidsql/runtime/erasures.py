"""The erasure list, which every read of a source applies.

Its digests are under a random key of its own, sealed by the project's key, so a rotation leaves them as they are.
"""

import json
import re
import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from deidsql.errors import StartError
from deidsql.project.nesting import quote
from deidsql.project.records import EACH, SourceColumn, SourceTable
from deidsql.project.subjects import kind_of
from deidsql.runtime.fields import any_of, field_of, named, pandas_function
from deidsql.runtime.sources.read import BAD
from deidsql.runtime.workspace import Workspace
from deidsql.udfs.batches import guarded, over_distinct
from deidsql.udfs.digests import hex_digests

FILE, MARK = "erasures.json", "erasures"
_DIGITS = 32
# What stands between the cells of a record that could not be split.
_BETWEEN_CELLS = re.compile(r"""[,;|\t\r\n"{}\[\]]+:?""")


@dataclass(frozen=True)
class Erasures:
    region: str
    secret: bytes = field(default_factory=lambda: secrets.token_bytes(32), repr=False)
    digests: Mapping[str, frozenset[str]] = field(default_factory=dict, repr=False)  # by kind of subject

    def with_values(self, kind: str, classes: Iterable[str | None], values: Sequence[str]) -> "Erasures":
        new = {one for class_ in classes for one in _digests(self.secret, class_, values, self.region) if one}
        return replace(self, digests={**self.digests, kind: self.digests.get(kind, frozenset()) | new})

    def holds(self, class_: str, value: str) -> bool:
        digest = _digests(self.secret, class_, [value], self.region)[0] if self.digests else None
        return any(digest in listed for listed in self.digests.values())

    def columns(self, table: SourceTable) -> tuple[list[SourceColumn], list[SourceColumn]]:
        """Where an erased person can stand: as the one whom a row is about, and as a mention in another's row."""
        listed = [column for column in self._listed(table) if EACH not in column.path]
        subject = table.column(table.subject) if table.subject else None
        about = [column for column in listed if subject in (None, column)]
        return about, [column for column in listed if column not in about]

    def out_of_reach(self, table: SourceTable) -> list[SourceColumn]:
        """Spark calls no UDF inside an array."""
        return [column for column in self._listed(table) if EACH in column.path]

    def _listed(self, table: SourceTable) -> list[SourceColumn]:
        return [column for column in table.columns if kind_of(table, column) in self.digests]

    def lists(self, table: SourceTable, column: SourceColumn, value: Column, in_record: bool = False) -> Column:
        """Whether `value`, or with `in_record` one of its cells, is on the list for that column."""
        listed, secret, region = self.digests[kind_of(table, column)], self.secret, self.region
        class_ = column.class_

        def holds(values: Sequence[str]) -> list[bool]:
            return [digest in listed for digest in _digests(secret, class_, values, region)]

        def holds_a_cell(records: Sequence[str]) -> list[bool]:
            return [any(holds(_BETWEEN_CELLS.split(record))) for record in records]

        test = pandas_function(guarded(over_distinct(holds_a_cell if in_record else holds), "erasure"), "boolean")
        return F.coalesce(test(value.cast("string")), F.lit(False))

    def is_about(self, table: SourceTable) -> Column:
        """Whether a row is an erased person's."""
        return any_of(self.lists(table, column, field_of(column)) for column in self.columns(table)[0])

    def apply(self, table: SourceTable, rows: DataFrame) -> DataFrame:
        """To a source's rows, with BAD."""
        about, mentions = self.columns(table)
        rows, record = rows.where(~self.is_about(table)), F.col(BAD).record
        # A bad row that only may be theirs stays a bad row, but loses its text.
        unread = (self.lists(table, one, F.when(field_of(one).isNull(), record), in_record=True) for one in about)
        named_in = (self.lists(table, one, record, in_record=True) for one in mentions)
        rows = rows.withColumn(BAD, F.col(BAD).withField("record", F.when(~any_of([*unread, *named_in]), record)))
        for column in mentions:
            top, *inner = column.path
            value = F.when(~self.lists(table, column, field_of(column)), field_of(column))
            rows = rows.withColumn(top, named(top).withField(".".join(map(quote, inner)), value) if inner else value)
        return rows


def _digests(secret: bytes, class_: str | None, values: Sequence[str], region: str) -> list[str | None]:
    return list(hex_digests(secret, class_, values, region, _DIGITS).to_pylist())


def load_erasures(workspace: Workspace) -> Erasures:
    text = (workspace.private / FILE).read()
    if text is None:
        if workspace.mark(MARK).exists():
            raise StartError(
                f"the erasure list is missing from {workspace.private.path}, so erased people would come back",
                f"check `private`, or restore {FILE} from a backup",
            )
        return Erasures(workspace.settings.phone_region)
    stored = json.loads(text)
    kinds = {kind_of(table, column) for table in workspace.project.sources.values() for column in table.columns}
    if unmet := sorted(kind for kind in stored["digests"].keys() - kinds if kind.endswith(" id")):
        raise StartError(
            f"people were erased by their `{unmet[0]}`, and no source has such a column any more",
            f"if it was renamed, rename that entry of {workspace.private.path}/{FILE} too, or they would come back",
            "if its source is gone for good, take the entry out",
        )
    secret = bytes.fromhex(workspace.cipher("erasure").decrypt(stored["key"]))
    return Erasures(stored["region"], secret, {kind: frozenset(listed) for kind, listed in stored["digests"].items()})


def save_erasures(workspace: Workspace, erasures: Erasures) -> None:
    sealed = workspace.cipher("erasure").encrypt(erasures.secret.hex())
    digests = {kind: sorted(digests) for kind, digests in erasures.digests.items()}
    (workspace.private / FILE).write(json.dumps({"key": sealed, "region": erasures.region, "digests": digests}))
    workspace.mark(MARK).write("")
