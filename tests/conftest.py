import os
import tempfile

import pytest

pytest.register_assert_rewrite("tests.shop")


@pytest.fixture(scope="session", autouse=True)
def spacy_pipeline():
    """Fetched first, so that no test waits for it."""
    from deidsql.pipelines import locate
    from deidsql.project.records import TextSettings

    locate(TextSettings().model, print)


@pytest.fixture(scope="session")
def spark():
    """The one Spark session, started as the runner starts its own."""
    from deidsql.engine import jars, session
    from deidsql.engine.tuning import FOR_FEW_ROWS

    everything = os.environ.get("CI") or all(jars.cached(jar).exists() for jar in jars.S3)
    paths = jars.fetch([*jars.DELTA, *jars.KAFKA, *jars.POSTGRESQL, *(jars.S3 if everything else ())], print)
    with tempfile.TemporaryDirectory() as catalog:
        conf = {**FOR_FEW_ROWS, "spark.sql.warehouse.dir": catalog}
        # This session lives long enough for the JVM's optimising compiler to pay.
        conf["spark.driver.extraJavaOptions"] += " -XX:TieredStopAtLevel=4"
        with session.pinned(session.start("local[2]", conf, paths)) as started:
            yield started
            started.stop()


@pytest.fixture
def shop(tmp_path, spark):
    from tests.shop import Shop

    return Shop(tmp_path, spark)


@pytest.fixture(scope="session")
def postgres_shop():
    """A server with the database `shop`, which no test may change. See tests/databases/shops.py."""
    from tests import servers
    from tests.databases.shops import open_shop

    with servers.postgres() as server:
        yield open_shop(server)


@pytest.fixture(scope="session")
def mariadb_shop():
    from tests import servers
    from tests.databases.shops import open_shop

    with servers.mariadb() as server:
        yield open_shop(server)


@pytest.fixture(scope="session", params=["postgres", "mariadb"])
def each_shop(request):
    return request.getfixturevalue(f"{request.param}_shop")


@pytest.fixture(autouse=True)
def no_key_from_outside(monkeypatch):
    monkeypatch.delenv("DEIDSQL_KEY", raising=False)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under `-n 2`, one process has all the tests that need Spark."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group("spark" if "spark" in item.fixturenames else "rest"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every server, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI") and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
    return report


def pytest_make_parametrize_id(val, argname):
    """Packed files hold the time of their making, and both processes must collect the same names."""
    return argname if isinstance(val, bytes) else None
