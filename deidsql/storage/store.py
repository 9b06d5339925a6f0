"""Where each thing is kept, in the warehouse and under `private`.

A kind of store gives a `Location`, a `Table` and the abstract methods here. All else in this package rests on those.
"""

import uuid
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from enum import StrEnum
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql.types import StructType

from deidsql.compiler.plan import CompiledModel
from deidsql.engine.engine import Engine, Scratch
from deidsql.project.records import Settings
from deidsql.results import Record
from deidsql.storage.leases import Leases
from deidsql.storage.location import Location
from deidsql.storage.table import Draft, Table

VAULT, QUARANTINE, CROSSWALK, AUDIT = "vault", "quarantine", "crosswalk", "_audit"
MODEL = "deidsql.model"  # a table's property
_FORMER = " (its former table)"


class Fact(StrEnum):
    """What the warehouse's tables rely on. It is kept beside them, so that a lost `private` is noticed."""

    KEY = "key"  # the id of the key
    ROTATION = "rotation"  # a change of keys is under way
    VAULT = "vault"  # the id of the vault
    ERASURES = "erasures"  # there is an erasure list
    PURGED = "purged"  # by model: the sources whose files were purged
    EMPTY = "empty"  # by model: the sources that had no rows when it was last built
    FILES_NAMED = "files_named"  # by source: the user was told of its files that begin with _


class Store(ABC):
    in_catalog = False

    def __init__(self, settings: Settings, models: Mapping[str, CompiledModel], engine: Engine) -> None:
        self.engine, self.run_id = engine, engine.run_id
        self._settings, self._models = settings, models

    @abstractmethod
    def locate(self, path: str) -> Location:
        """From the setting `warehouse` or `private`, or from a location's `path`."""

    @abstractmethod
    def table_at(self, place: Location) -> Table:
        """Whether or not it exists."""

    @abstractmethod
    def write_rows(self, place: Location, rows: DataFrame, short_lived: bool = False) -> None:
        """To a new place. They are no table: they never change, and go when the place is deleted."""

    @abstractmethod
    def read_rows(self, places: Sequence[Location], schema: StructType | str) -> DataFrame:
        """A column that some of them lack is NULL there."""

    @abstractmethod
    def move(self, source: str, target: str) -> None:
        """A table with its history, between two `path`s. If that is cut short, the same call finishes it."""

    @abstractmethod
    def name_in_catalog(self, table: Table) -> None:
        """Make a published table known under the `schema` setting, if there is one."""

    @abstractmethod
    def drop_from_catalog(self, table: Table) -> None:
        """Only the name goes."""

    @abstractmethod
    def check_reach(self) -> None:
        """Raise unless a cluster's executors can use the store."""

    @abstractmethod
    def _prepare_private(self) -> None:
        """Called before a run first writes there."""

    @property
    def warehouse(self) -> Location:
        return self.locate(self._settings.warehouse)

    @property
    def private(self) -> Location:
        return self.locate(self._settings.private)

    def table(self, model: str, published: bool | None = None) -> Table:
        """Give `published` where the model may have changed or gone since the table was made."""
        name = self._models[model].table if model in self._models else model.removesuffix(_FORMER)
        return self.table_named(name, self._models[model].config.publish if published is None else published)

    def table_named(self, name: str, published: bool) -> Table:
        return self.table_at(self._tables_of(published) / name)

    def name_of(self, table: Table) -> str:
        """What `table()` finds it by: its model's name, unless no model has a table of that name now."""
        name = table.location.name
        owners = (model.name for model in self._models.values() if model.stored and model.table == name)
        return next(owners, name + _FORMER * (name in self._models and self._models[name].table != name))

    def model_of(self, table: Table) -> str:
        """The model that built it, which may be gone or have another `alias` now."""
        return table.properties().get(MODEL, table.location.name)

    def tables(self, published: bool | None = None) -> list[Table]:
        """All that are there, whatever the models now say."""
        found = [one for kind in (True, False) if published in (None, kind) for one in self._tables_of(kind).entries()]
        tables = (self.table_at(place) for place, is_folder in found if is_folder and place.name[0] not in "_.")
        return [table for table in tables if table.exists()]

    def built_models(self) -> list[str]:
        """In dependency order."""
        return [name for name, model in self._models.items() if model.stored and self.table(name).exists()]

    def orphans(self) -> list[Table]:
        """The tables that no model makes any more."""
        made = {self.table(name).location.path for name, model in self._models.items() if model.stored}
        return [table for table in self.tables() if table.location.path not in made]

    def private_table(self, name: str, staged_in: str | None = None) -> Table:
        """VAULT, QUARANTINE or CROSSWALK, or a copy of one among what is staged."""
        return self.table_at((self.staging(staged_in) if staged_in else self.private) / name)

    @property
    def erasure_list(self) -> Location:
        return self.private / "erasures.json"

    def uuid_case(self, source: str) -> Location:
        return self.private / "uuid_case" / f"{source}.json"

    def fact(self, fact: Fact, of: str | None = None) -> Location:
        place = self.warehouse / "_marks" / fact
        return place / of if of else place

    def staging(self, name: str) -> Location:
        """`name` is that of the lease which guards it."""
        return self.private / "staging" / name

    def staged(self) -> list[Location]:
        return (self.private / "staging").children()

    def park(self, name: str, rows: DataFrame) -> DataFrame:
        """The rows, read back from where they stay until the run ends."""
        place = self.staging(name) / uuid.uuid4().hex
        self.write_rows(place, rows, short_lived=True)
        return self.read_rows([place], rows.schema)

    def draft(self, model: str) -> Draft | None:
        """None if this store cannot publish staged files."""
        return None

    def hold(self, scratch: Scratch, rows: DataFrame) -> DataFrame:
        """The same rows at each use, for a command that has taken no model."""
        return scratch.cached(rows)

    def withdrawn_name(self, model: str, at: datetime, unique: str) -> str:
        return f"{model}.{at:%Y%m%dT%H%M%SZ}-{unique}"

    def together(self) -> AbstractContextManager[None]:
        """Where a write is slow, the block's small texts under `private` may be written at its end, as one."""
        return nullcontext()

    def forget_old_texts(self) -> None:  # noqa: B027
        """Remove the former versions of the small texts under `private`, if any are kept. Hold every lease."""

    def old_versions_left(self) -> dict[str, str]:
        """By table: why this command could not remove its older versions."""
        return {}

    def out_of_reach(self) -> list[str]:
        """What else the storage may keep of the rows that this command removed."""
        return []

    def sweep(self) -> None:
        """Delete what killed runs staged, whatever became of their models. Call it before this run stages anything."""
        for place in self.staged():
            # A cluster's probe is named after its run, which holds a lease of that name.
            with self.leases.if_free(place.name.removeprefix("probe-")) as ours:
                if ours:
                    place.delete()

    @property
    def leases(self) -> Leases:
        return self.engine.once("leases", self._open_leases)

    def private_id(self) -> str:
        return self.engine.once("private id", self._read_id)

    def _read_id(self) -> str:
        file = self.private / "id"
        if file.read() is None:
            with self.leases.turn("_id"):
                file.write(file.read() or uuid.uuid4().hex)
        return str(file.read())

    def record(self, action: str, model: str | None = None, **fields: Any) -> Record:
        """A new row for the audit."""
        return Record(self.run_id, action, model, **fields)

    def _tables_of(self, published: bool) -> Location:
        return self.warehouse if published else self.private / "models"

    def _open_leases(self) -> Leases:
        self._prepare_private()
        return self.engine.enter_context(self._new_leases())

    def _new_leases(self) -> Leases:
        return Leases(self.private / "leases", self.run_id)
