"""The loader against real servers, as a user who is no administrator."""

import re
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import psutil
import pyarrow as pa
import pytest

from deidsql.databases.address import connect
from deidsql.errors import DeidsqlError, StartError
from tests.databases.loading import changed, contents, load, login, new_name
from tests.databases.shops import CUSTOMERS, ORDERS, ROWS, canaries_in


@pytest.fixture(scope="module")
def source(each_shop):
    return login(each_shop, "shop", "analyst")


@pytest.fixture(scope="module")
def rows(source):
    return contents(source)


@pytest.fixture
def target(each_shop):
    """It does not exist yet."""
    return login(each_shop, new_name(), "dev")


@pytest.fixture(scope="module")
def loaded(each_shop, source, rows):
    """No test changes it."""
    target = login(each_shop, new_name(), "dev")
    load(target, source, rows, create=True)
    return target


def databases(server):
    return {name for (name,) in server.rows(*_DATABASES[server.dialect])}


_DATABASES = {"postgresql": ("select datname from pg_database", "postgres"), "mysql": ("show databases", "mysql")}


def schema_of(server, database):
    """Less its rows, its owners and our mark."""
    if server.dialect == "postgresql":
        return re.sub(r"(?m)^\\.*", "", server.run("pg_dump", "-s", "-O", "-N", "_deidsql", database))
    dump = server.run("mariadb-dump", "-dR", "--compact", f"--ignore-table={database}._deidsql", database)
    return re.sub(r"DEFINER=\S+`", "", dump)


def emptied(server, target, source, rows):
    """The tables as an application's migrations leave them: no rows, and no mark."""
    load(target, source, {key: table.slice(0, 0) for key, table in rows.items()}, create=True)
    server.execute(f"drop {'schema' if server.dialect == 'postgresql' else 'table'} _deidsql", target.database)


def test_create_copies_the_schema_and_every_value(each_shop, loaded, rows):
    assert contents(loaded) == rows
    assert schema_of(each_shop, loaded.database) == schema_of(each_shop, "shop")
    if each_shop.dialect == "postgresql":  # COPY froze the rows
        frozen = "select relallvisible > 0 from pg_class where relname = 'category'"
        assert each_shop.rows(frozen, loaded.database) == [(True,)]


@pytest.mark.parametrize("how", ["create", "into tables", "replace", "create and replace"])
def test_the_application_can_go_on(each_shop, target, source, rows, how):
    masked = changed(rows, "customer", "last_name", lambda names: ["Masked"] * len(names))
    if how == "into tables":
        emptied(each_shop, target, source, rows)
    elif "replace" in how:
        load(target, source, rows, create=True)
        each_shop.execute("insert into category (id, name) values (900, 'Mine')", target.database)
    heard = load(target, source, masked, create="create" in how, replace="replace" in how)

    def ask(sql):
        return each_shop.rows(sql, target.database)

    assert not heard.notes
    assert heard.progress == sorted(heard.progress) and len(set(heard.progress)) > 10
    assert schema_of(each_shop, target.database) == schema_of(each_shop, "shop")
    assert ask("select count(*) from orders where changed_at < '2025-01-01'") == [(ORDERS,)]  # no trigger fired
    assert ask("select count(*) from customer where full_name = concat(first_name, ' Masked')") == [(CUSTOMERS,)]
    if each_shop.dialect == "postgresql":
        assert ask("select count(*) from customer where search @@ 'masked' and length(search) = 2") == [(CUSTOMERS,)]
        query = "select count(*) from big_spender"
        assert ask(query) == each_shop.rows(query, "shop") != [(0,)]
    with connect(target) as connection, connection.cursor() as cursor:
        cursor.execute(
            "insert into orders (placed_on, customer_id, total, changed_at) values ('2024-05-05', 1, 1, '2000-01-01')"
        )
        cursor.execute("insert into category (name) values ('New')")
        cursor.execute("select id, (select max(id) from category) from orders where changed_at > '2025-01-01'")
        assert list(cursor.fetchall()) == [(ORDERS + 1, len(ROWS["category"]) + 1)]
    with pytest.raises(DeidsqlError, match="foreign key"):
        ask("update orders set customer_id = 9999")


FAULTS = {
    "duplicate": ("staff", "username", lambda names: [names[0]] * len(names), "username"),
    "too long": ("staff", "username", lambda names: [name * 3 for name in names], "username"),
    "not a number": ("orders", "total", lambda totals: ["Quillafeather"] * len(totals), "total"),
    "check": ("customer", "birth_date", lambda days: ["1800-01-01"] * len(days), "birth_date"),
    "orphan": ("staff", "store_code", lambda codes: ["none", *codes[1:]], "staff"),
    "null": ("orders", "id", lambda ids: [*ids[:-1], None], "NOT NULL"),
    "enum": ("orders", "state", lambda states: ["Quillafeather"] * len(states), "state"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_failure_names_its_place_shows_no_value_and_changes_nothing(each_shop, loaded, source, rows, fault):
    *change, place = FAULTS[fault]
    before = each_shop.dump(loaded.database)
    with pytest.raises(DeidsqlError, match=place) as caught:
        load(loaded, source, changed(rows, *change), replace=True, create=fault == "orphan")
    assert not canaries_in(str(caught.value)) and "1800" not in str(caught.value)
    assert each_shop.dump(loaded.database) == before


def test_ctrl_c_amid_the_rows_changes_nothing(each_shop, loaded, source, rows):
    steps = []

    def interrupt(step):
        steps.append(step)
        if steps.count("loading orders") == 3:
            raise KeyboardInterrupt

    before = each_shop.dump(loaded.database)
    with pytest.raises(KeyboardInterrupt):
        load(loaded, source, rows, on_step=interrupt, replace=True)
    assert each_shop.dump(loaded.database) == before


def test_a_large_table_goes_to_mysql_in_several_files(mariadb_shop, monkeypatch):
    monkeypatch.setattr("deidsql.databases.loading.mysql._FILE_BYTES", 1000)
    source, target = login(mariadb_shop, "shop", "analyst"), login(mariadb_shop, new_name(), "dev")
    load(target, source, create=True)
    assert contents(target) == contents(source)


def test_a_failure_leaves_no_new_database(each_shop, target, source, rows):
    before = databases(each_shop)
    with pytest.raises(DeidsqlError, match="staff"):
        load(target, source, changed(rows, *FAULTS["orphan"][:3]), create=True)
    assert databases(each_shop) == before


@contextmanager
def stopped_after(words, target, source):
    """The block runs while a load stands still, which is then killed."""
    command = [sys.executable, "-m", "tests.databases.loading", str(target), str(source), words]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[2]) as process:
        try:
            assert process.stdout.readline() == b"there\n"
            watchers = psutil.Process(process.pid).children()
            yield watchers
        finally:
            process.kill()
    deadline = time.monotonic() + 60
    while any(one.is_running() and one.status() != psutil.STATUS_ZOMBIE for one in watchers):
        assert time.monotonic() < deadline
        time.sleep(0.05)


MOMENTS = {
    "postgresql": ["drop table", "alter sequence customer_id_seq restart", "comment on schema _deidsql is 'f"],
    "mysql": ["load data", "drop foreign key", "rename table", "trigger touch before"],
}


def test_a_kill_at_any_moment_changes_nothing(each_shop, loaded, source):
    before = each_shop.dump(loaded.database)
    for words in MOMENTS[each_shop.dialect]:
        with stopped_after(words, loaded, source):
            pass
        assert each_shop.dump(loaded.database) == before, words


def test_a_kill_leaves_no_new_database_and_does_not_stop_the_next_load(each_shop, target, source, rows):
    before = databases(each_shop)
    with stopped_after(MOMENTS[each_shop.dialect][-1], target, source):
        pass
    assert target.database not in databases(each_shop)
    load(target, source, rows, create=True)
    assert databases(each_shop) - before == {target.database}


def test_if_the_watcher_dies_too_the_next_load_puts_mysql_back(mariadb_shop):
    source, target = login(mariadb_shop, "shop", "analyst"), login(mariadb_shop, new_name(), "dev")
    load(target, source, create=True)
    before = mariadb_shop.dump(target.database)
    with stopped_after("rename table", target, source) as [watcher]:
        assert "canary" not in " ".join(watcher.cmdline())
        watcher.kill()
    assert mariadb_shop.dump(target.database) != before
    with pytest.raises(StartError, match="loaded before"):
        load(target, source)
    assert mariadb_shop.dump(target.database) == before


@pytest.mark.parametrize("options", [{}, {"replace": True}, {"create": True, "replace": True}], ids=str)
def test_a_database_with_rows_of_its_own_is_never_touched(each_shop, loaded, rows, options):
    before = each_shop.dump("shop")
    with pytest.raises(StartError, match="rows that deidsql did not load"):
        load(each_shop.address("shop"), loaded, rows, **options)
    assert each_shop.dump("shop") == before


def test_rows_that_arrive_during_a_load_are_not_lost(each_shop, target, source, rows):
    def arrive(step):
        if step == "preparing the tables":
            each_shop.execute("insert into category values (900, 'Real', null)", target.database)

    emptied(each_shop, target, source, rows)
    with pytest.raises(StartError, match="rows that deidsql did not load"):
        load(target, source, rows, on_step=arrive)
    assert each_shop.rows("select name from category", target.database) == [("Real",)]


def test_a_restored_dump_of_a_loaded_database_is_not_marked(each_shop, loaded, source, rows):
    name = new_name()
    each_shop.execute(f"create database {name}")
    each_shop.execute(each_shop.dump(loaded.database), name)
    with pytest.raises(StartError, match="rows that deidsql did not load"):
        load(each_shop.address(name), source, rows, replace=True)


@pytest.mark.parametrize("create", [False, True])
def test_the_source_is_known_under_another_name(loaded, rows, create):
    with pytest.raises(StartError, match="is the source itself"):
        load(replace(loaded, host="localhost"), loaded, rows, replace=True, create=create)


def test_each_state_of_the_target_has_its_way_on(each_shop, loaded, target, source, rows):
    with pytest.raises(StartError, match="add --replace"):
        load(loaded, source, rows)
    with pytest.raises(StartError, match="add --create"):
        load(target, source, rows)
    emptied(each_shop, target, source, rows)
    with pytest.raises(StartError, match="leave out --create"):
        load(target, source, rows, create=True)
    load(target, replace(source, password="wrong"), rows)  # it needs no source
    assert contents(target) == rows


def test_models_are_matched_with_tables_and_columns(loaded, target, source, rows):
    card, lines, staff = (next(key for key in rows if key[1] == name) for name in ("card", "Order Line", "staff"))
    for tables, said in [
        ({staff: rows[staff].drop_columns("username")}, "`staff.username` is NOT NULL"),
        ({staff: rows[staff].append_column("nmae", rows[staff]["id"])}, "no column for `staff.nmae`"),
        ({(None, "stuff"): rows[staff]}, "no table `stuff`"),
        ({staff: rows[staff]}, "staff"),  # its foreign key needs `store`
    ]:
        with pytest.raises(DeidsqlError, match=said):
            load(loaded, source, tables, replace=True)
    renamed = pa.table({name.lower().replace(" ", "_"): rows[lines][name] for name in rows[lines].column_names[:-1]})
    heard = load(target, source, {key: rows[key] for key in rows if key != card} | {lines: renamed}, create=True)
    assert heard.notes == ["No model fills card, so it stays empty."]
    found = contents(target)[lines]
    assert found["Line No"] == rows[lines]["Line No"] and set(found["discount"].to_pylist()) == {"0.00"}
