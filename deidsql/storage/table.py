"""What a store's tables can do. Each change is one commit, and carries the `tag` that the journal knows it by."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import pyarrow as pa
from pyspark.sql import DataFrame

from deidsql.storage.location import Location

APPEND_ONLY = "delta.appendOnly"


class Table(Protocol):
    location: Location

    def version(self) -> int | None:
        """None if there is no table."""

    def read(self) -> DataFrame:
        """As it is now, whatever is committed later."""

    def properties(self) -> dict[str, str]:
        """Empty if there is no table."""

    def set_properties(self, properties: Mapping[str, str]) -> None:
        """The others stay."""

    def version_tagged(self, tag: str) -> int | None:
        """The version of the commit that was given that tag, if it happened."""

    def changed_since(self, version: int) -> bool:
        """Whether a later commit may have changed its rows."""

    def vacuum(self, days: int, dry_run: bool) -> int:
        """Delete the data files that left the table more than so many days ago, and give their number."""

    def create(self, rows: DataFrame, properties: Mapping[str, str]) -> None:
        """Fails if another writer was first."""

    def replace(
        self, rows: DataFrame, properties: Mapping[str, str], partition_by: Sequence[str] = (), tag: str = ""
    ) -> None:
        """New rows, columns and properties."""

    def overwrite(self, rows: DataFrame, tag: str = "") -> None:
        """New rows under the same columns and properties."""

    def append(self, rows: DataFrame, tag: str = "") -> None:
        """Makes the table if there is none."""

    def upsert(self, rows: DataFrame, keys: Sequence[str], tag: str) -> None:
        """Each row replaces the one with its keys, or is added."""

    def insert_new(self, rows: DataFrame, keys: Sequence[str]) -> None:
        """Unlike an append, this fails if another writer added rows meanwhile."""

    def appended_since(self, version: int, tag: str) -> bool:
        """Whether deidsql has appended rows after that version, in a commit with another tag."""

    def fingerprint(self) -> str:
        """The same for as long as the rows are, and different for another table."""

    def forget_history(self) -> None:
        """Remove all older versions for good, after a change that replaced every row. Readers never notice."""

    def plain_files(self) -> list[str]:
        """Parquet files on this machine that hold its rows as they are. Empty if it takes Delta to read them."""
        return []

    def append_without_spark(self, rows: pa.Table) -> bool:
        """False if it takes `append`."""
        return False

    def exists(self) -> bool:
        return self.version() is not None

    def rewrite(self, rows: DataFrame) -> None:
        """Replace the rows of a table under `private`, and leave no trace of the former ones."""
        append_only = self.properties().get(APPEND_ONLY) == "true"
        if append_only:
            self.set_properties({APPEND_ONLY: "false"})
        self.overwrite(rows)
        if append_only:
            self.set_properties({APPEND_ONLY: "true"})
        self.forget_history()


class Draft(Protocol):
    """Staged rows that can become a table's next version as they are."""

    def write(self, rows: DataFrame, properties: Mapping[str, str], tag: str) -> DataFrame:
        """As `Table.replace`, but the table does not change yet. Gives the rows as they were written."""

    def publish(self) -> bool:
        """In one commit. False, with nothing changed, if the rows have to be written again."""
