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
from deidsql.project.records import EACH, SourceColumn, SourceTable
from deidsql.project.subjects import kind_of
from deidsql.runtime.fields import any_of, field_of, named
from deidsql.runtime.functions import pandas_function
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

    def columns(self, table: SourceTable) -> tuple[list[SourceColumn], list[SourceColumn]]:
        """Where an erased person can stand: as the one whom a row is about, and as a mention in another's row."""
        listed = [column for column in table.columns if kind_of(table, column) in self.digests]
        subject = table.column(table.subject) if table.subject else None
        about = [column for column in listed if subject in (None, column) and EACH not in column.path]
        return about, [column for column in listed if column not in about and len(column.path) == 1]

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

    def is_about(self, table: SourceTable, record: Column | None = None) -> Column:
        """Whether a row is an erased person's. `record` is the text of a bad row, which may have no columns."""
        tests = []
        for column in self.columns(table)[0]:
            tests.append(self.lists(table, column, field_of(column)))
            if record is not None:
                tests.append(self.lists(table, column, F.when(field_of(column).isNull(), record), in_record=True))
        return any_of(tests)

    def apply(self, table: SourceTable, rows: DataFrame, record: Column | None = None) -> DataFrame:
        about, mentions = self.columns(table)
        if about:
            rows = rows.where(~self.is_about(table, record))
        blanked = {one.name: F.when(~self.lists(table, one, named(one.name)), named(one.name)) for one in mentions}
        return rows.withColumns(blanked) if blanked else rows


def _digests(secret: bytes, class_: str | None, values: Sequence[str], region: str) -> list[str | None]:
    return list(hex_digests(secret, class_, values, region, _DIGITS).to_pylist())


def load_erasures(workspace: Workspace) -> Erasures:
    text, region = (workspace.private / FILE).read(), workspace.settings.phone_region
    if text is None:
        if workspace.mark(MARK).exists():
            raise StartError(
                f"the erasure list is missing from {workspace.private.path}, so erased people would come back",
                f"check `private`, or restore {FILE} from a backup",
            )
        return Erasures(region)
    stored = json.loads(text)
    secret = bytes.fromhex(workspace.cipher("erasure").decrypt(stored["key"]))
    return Erasures(region, secret, {kind: frozenset(digests) for kind, digests in stored["digests"].items()})


def save_erasures(workspace: Workspace, erasures: Erasures) -> None:
    sealed = workspace.cipher("erasure").encrypt(erasures.secret.hex())
    digests = {kind: sorted(digests) for kind, digests in erasures.digests.items()}
    (workspace.private / FILE).write(json.dumps({"key": sealed, "digests": digests}))
    workspace.mark(MARK).write("")
