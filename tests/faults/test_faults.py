"""Real processes that die. Readers see a whole table, the audit is complete, and the next run succeeds."""

import os
import resource
import secrets
import signal
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.processes import DEIDSQL, launched, wait_until
from tests.shop import FROM_PEOPLE, KEYED, PEOPLE, bytes_under, person

STALLING = """
    import os, pathlib, time

    from deidsql import udf

    @udf(returns="int")
    def stall(ids):
        root = pathlib.Path({root!r})
        if (root / "die").exists():
            os.kill(os.getpid(), 9)
        while (root / "stall").exists():
            (root / "stalled").touch()
            time.sleep(0.1)
        return ids
"""


def build_once(shop, stalls_in=None):
    """Leaves a table of person 1, and person 2 waiting."""
    shop.write({"udfs/stall.py": STALLING.format(root=str(shop.root))})
    shop.model("people", f"select {'stall(id)' if stalls_in == 'staging' else 'id'} as id, remark {FROM_PEOPLE}")
    if stalls_in == "testing":
        shop.write({"tests/safety/slow.sql": "select * from << ref('people') >> where stall(id) < 0"})
    shop.land("a", 1)
    shop("run")
    shop.land("b", 2)


@contextmanager
def stalled_run(shop):
    (shop.root / "stall").touch()
    with launched(shop, *DEIDSQL, "run") as run:
        wait_until(lambda: (shop.root / "stalled").exists() or run.poll() is not None)
        assert run.poll() is None, run.stdout.read()
        yield run


def check_recovery(shop):
    assert shop.column("people", "id") == [1]
    for name in ("stall", "die"):
        (shop.root / name).unlink(missing_ok=True)
    shop("run")
    assert shop.column("people", "id") == [1, 2]
    audited = shop.table("_audit").where("model = 'people' and status = 'published'").select("table_version")
    assert sorted(version for (version,) in audited.collect()) == shop.versions("people")
    assert not [path for name in ("staging", "journal") for path in (shop.root / ".deidsql" / name).iterdir()]


@pytest.mark.parametrize(("step", "sent"), [("testing", signal.SIGKILL), ("staging", signal.SIGINT)])
def test_a_run_holds_its_model_until_it_is_killed_or_interrupted(shop, step, sent):
    build_once(shop, step)
    with stalled_run(shop) as run:
        assert "another run is working on `people`" in shop("run", status=2)
        # A terminal sends Ctrl-C to the whole group.
        os.killpg(run.pid, sent) if sent == signal.SIGINT else run.kill()
        output = run.communicate()[0]
    assert run.returncode == (130 if sent == signal.SIGINT else -sent), output
    assert "Traceback" not in output
    check_recovery(shop)


def test_a_kill_while_staging_loses_no_row_and_gives_no_value_a_second_token(shop):
    shop.write({"udfs/stall.py": STALLING.format(root=str(shop.root))})
    columns = "stall(id) as id, << tokenize('card') >>"
    shop.model("people", f"<< config(materialized='incremental') >> select {columns} {FROM_PEOPLE}")
    shop.land("a", 1)
    shop("run")
    shop.land("b", 2)
    with stalled_run(shop) as run:
        run.kill()
    tokens = shop.column(".deidsql/vault", "token")
    check_recovery(shop)
    assert shop.column("people", "card") == shop.column(".deidsql/vault", "token") == tokens


def test_a_kill_after_a_streams_commit_doubles_no_row(shop):
    def land(number):
        rows = shop.spark.sql(f"select {number} as id, '{person(number)['email']}' as email")
        rows.write.format("delta").mode("append").save(str(shop.root / "data/people"))

    sources = PEOPLE.replace("format: csv", "format: delta").partition("              - {name: name")[0]
    shop.write({"models/sources.yml": sources})
    shop.model("people", f"<< config(materialized='streaming') >> {KEYED} {FROM_PEOPLE}")
    land(1)
    with launched(shop, sys.executable, Path(__file__).with_name("cut_short.py"), "run") as run:
        assert run.wait() == -signal.SIGKILL, run.stdout.read()
    land(2)
    check_recovery(shop)


def test_a_full_disk_is_named(shop):
    build_once(shop)
    shop.land("b", *(person(2, remark=secrets.token_urlsafe(75_000)) for _ in range(60)))

    def fill_the_disk():  # without root, a limit on the size of files is the way to make writes fail
        resource.setrlimit(resource.RLIMIT_FSIZE, (3_000_000, 3_000_000))

    with launched(shop, *DEIDSQL, "run", preexec_fn=fill_the_disk) as run:
        output = run.communicate()[0]
    assert run.returncode == 1 and "the disk is full" in output, output
    shop.land("b", 2)
    check_recovery(shop)


def test_a_python_worker_that_dies_fails_its_model(shop):
    build_once(shop, "staging")
    (shop.root / "die").touch()
    assert "a Python worker died" in shop("run", status=1)
    assert b"canary" not in bytes_under(shop.root / "warehouse")
    check_recovery(shop)
