import random
import re
import time
from contextlib import contextmanager

import pytest

from deidsql.errors import DeidsqlError, StartError
from deidsql.project.load import load_project
from deidsql.storage.by_name.leases import CatalogLeases
from deidsql.storage.by_name.leftovers import Leftovers
from deidsql.storage.by_name.names import parts_of, table_name
from deidsql.storage.by_name.places import Layout, WarehouseLayout
from deidsql.storage.by_name.records import Records
from deidsql.storage.delta import NO_STATISTICS
from tests.projects import write_project


class Catalog:
    """A schema and its table of texts, in memory. `log` has each change."""

    name = "main.locked"

    def __init__(self, *tables):
        self.names, self.texts, self.log = set(tables), {}, []

    def tables(self):
        return frozenset(self.names)

    def drop(self, table):
        self.names.remove(table)
        self.log.append(table)

    def load(self):
        return dict(self.texts)

    def commit(self, changes):
        self.texts = {name: text for name, text in (self.texts | changes).items() if text is not None}
        self.log.append(dict(changes))

    def update(self, name, text):
        if name in self.texts:
            self.commit({name: text})
        return name in self.texts

    def layout(self):
        return Layout(self, Records(self))

    def leases(self, run_id):
        return CatalogLeases(self.layout(), run_id, lambda: None)


def settings_of(root, text):
    return load_project(write_project(root, {"project.yml": f"name: test\n{text}"})).settings


def test_schemas_are_not_taken_for_folders(tmp_path):
    settings = settings_of(tmp_path, "warehouse: catalog:prod.data\nprivate: catalog:secure.data")
    assert (settings.warehouse, settings.private) == ("catalog:prod.data", "catalog:secure.data")
    assert settings.governed and not settings_of(tmp_path, "").governed


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("warehouse: catalog:main.a", "private: catalog:main.locked"),
        ("private: catalog:main.a", "warehouse: catalog:main.curated"),
        ("warehouse: catalog:main.a\nprivate: catalog:Main.A", "one schema"),
        ("warehouse: catalog:main.a\nprivate: catalog:a", "one schema"),
        ("warehouse: catalog:a\nprivate: catalog:b\nschema: c", "take out `schema`"),
        ("warehouse: catalog:a.b.c\nprivate: catalog:b", "catalog:CATALOG.SCHEMA"),
    ],
)
def test_settings_that_cannot_work_are_refused(tmp_path, text, said):
    with pytest.raises(StartError) as refusal:
        settings_of(tmp_path, text)
    assert said in " ".join([refusal.value.message, *refusal.value.hints])


def test_each_place_has_a_name_of_its_own_that_a_catalog_takes():
    draw = random.Random(1)
    for _ in range(5000):
        parts = tuple("".join(draw.choices("aZ0123_.-", k=draw.randint(1, 4))) for _ in range(draw.randint(1, 3)))
        assert re.fullmatch("[a-z0-9_]+", table_name(parts)) and parts_of(table_name(parts)) == parts
    assert table_name(["models", "daily_sales"]) == "models__daily_sales"


def test_a_place_holds_texts_and_tables_and_is_deleted_without_its_neighbours():
    catalog = Catalog(*map(table_name, [("state", "a", "one"), ("state", "a__b", "one")]))
    state = catalog.layout().place() / "state"
    (state / "a" / "state.json").write("{}")
    assert [(one.name, is_folder) for one, is_folder in (state / "a").entries()] == [
        ("one", True),
        ("state.json", False),
    ]
    assert (state / "a" / "one").path == "main.locked.state__a__one"
    (state / "a").delete()
    assert [one.name for one in state.children()] == ["a__b"] and not catalog.texts


def test_a_model_with_capitals_is_known_by_its_table():
    catalog = Catalog("people", "theirs")
    warehouse = WarehouseLayout(catalog, Records(catalog), ["People"]).place()
    assert warehouse.children() == [warehouse / "People", warehouse / "theirs"]


def test_writes_are_gathered_but_never_put_off_past_the_drop_of_a_table():
    catalog = Catalog("old")
    layout = catalog.layout()
    with layout.records.together():
        layout.place("a").write("1")
        layout.place("b").write("2")
        assert (layout.place("a").read(), catalog.log) == ("1", [])
        layout.place("old").delete()
        layout.place("a").delete()
    layout.place("b").write("2")
    layout.place("absent").delete()
    assert catalog.log == [{"a": "1", "b": "2"}, "old", {"a": None}]


def test_two_runs_share_no_model_and_what_is_held_is_not_written_again(tmp_path):
    catalog = Catalog()
    with catalog.leases(f"{tmp_path.name}-first") as first:
        first.take(["a", "b"])
        with first.if_free("a") as ours, first.turn("_audit"):
            assert ours and len(catalog.log) == 1
        with catalog.leases(f"{tmp_path.name}-second") as second:
            assert (second.try_take(["b", "c"]), second.try_take(["c"])) == ({"b"}, set())
            assert first.try_take(["c"]) == {"c"}
    assert not catalog.texts


@contextmanager
def starved(monkeypatch, leases):
    """Its renewals have waited for longer than the lease lasts."""
    with leases:
        leases.take(["a"])
        then = time.time() + leases.lapse_seconds + 1
        monkeypatch.setattr("time.time", lambda: then)
        yield leases


def test_a_lapsed_lease_is_renewed_if_no_other_run_came(tmp_path, monkeypatch):
    catalog = Catalog()
    with starved(monkeypatch, catalog.leases(f"{tmp_path.name}-first")) as first:
        first.confirm()
        with catalog.leases(f"{tmp_path.name}-second") as second:
            assert second.try_take(["a"]) == {"a"}


def test_a_lapsed_lease_is_lost_to_a_run_that_came_and_went(tmp_path, monkeypatch):
    catalog = Catalog()
    with starved(monkeypatch, catalog.leases(f"{tmp_path.name}-first")) as first:
        with catalog.leases(f"{tmp_path.name}-second") as second:
            second.take(["a"])
        with pytest.raises(DeidsqlError, match="lease lapsed"):
            first.confirm()


def test_an_erasure_names_the_logs_that_hold_values():
    leftovers = Leftovers(print)
    leftovers.in_log("plain", [], NO_STATISTICS)
    leftovers.in_log("parted", ["town"], NO_STATISTICS | {"delta.logRetentionDuration": "interval 2 days"})
    leftovers.in_log("indexed", [], NO_STATISTICS | {"delta.dataSkippingStatsColumns": "month"})
    parted, indexed, dropped = leftovers.told()
    assert parted == "The Delta log of parted keeps the former values of town, for 2 days or more."
    assert "indexed keeps each former file's least and greatest" in indexed and "UNDROP" in dropped
