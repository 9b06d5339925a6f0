"""Start a quiet Spark session with Delta, or borrow one and give it back as it was."""

import logging
import os
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import pyspark
from pyspark import SparkConf, SparkContext
from pyspark.errors import AnalysisException, PySparkRuntimeError
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from deidsql.engine import jars, versions
from deidsql.engine.confined import UTC_NAMES, confining, is_confined
from deidsql.engine.failures import cause_of
from deidsql.engine.tuning import tuning
from deidsql.errors import StartError
from deidsql.project.records import Project

# What the compiler assumed of the SQL, and what keeps rows from being skipped. No setting overrides these.
PINNED = {
    "spark.sql.analyzer.maxIterations": "10000",  # each CTE of a chain takes one at least
    "spark.sql.ansi.enabled": "true",
    "spark.sql.ansi.doubleQuotedIdentifiers": "false",
    "spark.sql.caseSensitive": "false",
    "spark.sql.files.ignoreCorruptFiles": "false",
    "spark.sql.files.ignoreMissingFiles": "false",
    "spark.sql.parser.escapedStringLiterals": "false",
    "spark.sql.parser.quotedRegexColumnNames": "false",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.sources.partitionOverwriteMode": "static",
    "spark.sql.variable.substitute": "false",
}
_DEFAULTS = {
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.io.encryption.enabled": "true",  # shuffle and cache files hold raw values
    "spark.eventLog.enabled": "false",  # it keeps exceptions, which quote values
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.python.sql.dataFrameDebugging.enabled": "false",
    "spark.sql.adaptive.coalescePartitions.minPartitionSize": "64k",  # a megabyte of text is much work for NER
    "spark.databricks.delta.snapshotPartitions": "1",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    # Or generated code is compiled again and again: one Delta commit alone makes dozens of classes.
    "spark.sql.codegen.cache.maxEntries": "2000",
    "spark.sql.artifact.isolation.enabled": "false",
    "spark.sql.execution.arrow.pythonUDF.columnarInput.enabled": "false",  # it is the slower way from Parquet
}
# Errors quote values. An executor sets up its logs before it can fetch a file, so name one that is not there: that
# passes over the cluster's own, and leaves log4j's built-in settings, which have this level.
_NO_LOGS = "-Dlog4j2.configurationFile=deidsql-has-no-log-file -Dlog4j2.level=OFF"
# Spark walks a plan by recursion, and the usual stack ends at a chain of under a hundred CTEs.
_JVM = f"-Xss32m -Duser.language=en -Duser.country=US -Duser.timezone=UTC {_NO_LOGS}"
_SET_BY_DELTA = "spark.databricks.delta.lastCommitVersionInSession"


def is_classic(spark: SparkSession) -> bool:
    return ".connect." not in type(spark).__module__


def has_jvm(spark: SparkSession) -> bool:
    """Without it, as over Spark Connect, Hadoop's file systems and a stream's micro-batches are out of reach."""
    return is_classic(spark) and not is_confined(spark)


def is_local(spark: SparkSession) -> bool:
    """Whether executors are this process's own JVM."""
    return has_jvm(spark) and re.fullmatch(r"local(\[.*\])?", spark.sparkContext.master or "") is not None


def cores(spark: SparkSession) -> int:
    if not has_jvm(spark):
        return spark.sql("select distinct spark_partition_id() from range(10000)").count()
    return spark.sparkContext.defaultParallelism


def running() -> SparkSession | None:
    """The session of the notebook or program that called us. It is theirs to stop."""
    with suppress(PySparkRuntimeError):
        return SparkSession.active()
    return None


@contextmanager
def own_session(project: Project, note: Callable[[str], None]) -> Iterator[SparkSession]:
    settings = project.settings
    if settings.remote:
        spark = _connect(settings.remote, settings.spark_conf)
    else:
        banner = subprocess.run([jars.java(), "-version"], capture_output=True, text=True, check=False).stderr
        versions.check_java(pyspark.__version__, banner)
        paths = jars.fetch(jars.needed_by(project), note, settings.spark_conf.get("spark.jars.ivySettings"))
        spark = start(settings.master, {**tuning(project), **settings.spark_conf}, paths)
    try:
        yield spark
    finally:
        # The JVM may be gone already, and the first error says more than this one would.
        with suppress(Exception):
            spark.stop()


def start(master: str, overrides: Mapping[str, str], jar_paths: Sequence[Path]) -> SparkSession:
    local = master.startswith("local")
    conf = {
        "spark.master": master,
        "spark.app.name": "deidsql",
        **_DEFAULTS,
        **(_local() if local else {}),
        **overrides,
    }
    added = {
        "spark.driver.extraClassPath": (os.pathsep, os.pathsep.join(map(str, jar_paths))),
        "spark.driver.extraJavaOptions": (" ", _JVM),
    }
    if local:
        os.environ["PYSPARK_PYTHON"] = sys.executable
    else:
        os.environ.setdefault("PYSPARK_PYTHON", conf.get("spark.pyspark.python", sys.executable))
        added["spark.jars"] = (",", ",".join(path.as_uri() for path in jar_paths))
        added["spark.executor.extraJavaOptions"] = (" ", _JVM)
    for name, (separator, value) in added.items():
        conf[name] = separator.join(filter(None, [value, conf.get(name)]))
    return _launch(SparkConf(loadDefaults=False).setAll(list((conf | PINNED).items())))


@contextmanager
def pinned(spark: SparkSession, confined: bool = False) -> Iterator[SparkSession]:
    """The session under our settings, until the block ends. A `confined` one may refuse them."""
    versions.check_spark(spark.version)
    if has_jvm(spark) and not confined:
        versions.check_delta(_delta_version(spark))
    wanted = PINNED | versions.settings_for(spark.version)
    silenced = [logger for logger in _loggers() if not logger.disabled]
    for logger in silenced:
        logger.disabled = True
    try:
        with confining(spark, wanted) if confined else _set_to(spark, wanted):
            yield spark
    finally:
        for logger in silenced:
            logger.disabled = False


@contextmanager
def _set_to(spark: SparkSession, fixed: Mapping[str, str]) -> Iterator[None]:
    before: dict[str, str | None] = {}
    try:
        try:
            changes = {name: value for name, value in fixed.items() if spark.conf.get(name) != value}
            before = {name: spark.conf.get(name, None) for name in (*changes, _SET_BY_DELTA)}
            for name, value in changes.items():
                spark.conf.set(name, value)
        except AnalysisException as error:
            raise StartError(
                f"this session does not let deidsql fix Spark's settings ({cause_of(error)}), as folders need",
                "keep the tables in its catalog, with `warehouse: catalog:main.curated`: see docs/catalogs.md",
            ) from None
        yield
    finally:
        with suppress(Exception):
            for name, old in before.items():
                spark.conf.unset(name) if old is None else spark.conf.set(name, old)


def _delta_version(spark: Any) -> str:
    """Empty where the session does not tell."""
    with suppress(Exception):
        return str(spark._jvm.io.delta.package.VERSION())
    return ""


def _loggers() -> list[logging.Logger]:
    """These print a failed query's error, with its value, even when it is caught."""
    loggers = [logging.getLogger("py4j.clientserver")]
    with suppress(ImportError):  # Spark 3.5 has no others
        from pyspark.logger import PySparkLogger

        loggers += [PySparkLogger.getLogger(f"{kind}QueryContextLogger") for kind in ("SQL", "DataFrame")]
    return loggers


def _local() -> dict[str, str]:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") >> 20
    return {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": f"{max(1024, min(memory // 4, 16384))}m",
        "spark.python.daemon.module": "deidsql.engine.worker_daemon",
        "spark.sql.shuffle.partitions": str(os.cpu_count() or 1),
        "spark.sql.sources.parallelPartitionDiscovery.parallelism": str(os.cpu_count() or 1),
        "spark.sql.warehouse.dir": os.path.join(tempfile.gettempdir(), "deidsql-catalog"),
    }


def _launch(conf: SparkConf) -> SparkSession:
    try:
        if SparkContext._gateway is None:
            # Python workers write to the JVM's streams too, and what they write may hold values.
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            SparkContext._ensure_initialized(gateway=launch_gateway(conf, quiet))  # type: ignore[no-untyped-call]
        spark = SparkSession.builder.config(conf=conf).getOrCreate()
    except Exception as error:
        raise StartError(
            f"Spark did not start: {cause_of(error)}", "check `master` and `spark_conf` in project.yml"
        ) from None
    # It would print a traceback if the JVM dies, and make the session's end wait a second for its next poll.
    server: Any = spark.sparkContext._accumulatorServer
    server.handle_error, server.shutdown = lambda *_: None, threading.Thread(target=server.shutdown, daemon=True).start
    return spark


def _connect(remote: str, conf: Mapping[str, str]) -> SparkSession:
    if find_spec("grpc") is None:
        raise StartError("Spark Connect needs more packages", "pip install 'pyspark[connect]'")
    try:
        spark = SparkSession.builder.remote(remote).create()
        with _few_retries(spark.client):
            spark.version  # noqa: B018  # the first call that needs the server
            for name, value in conf.items():
                spark.conf.set(name, value)
    except Exception as error:
        raise StartError(
            f"cannot use the Spark Connect server: {cause_of(error)}", "check `remote` and `spark_conf` in project.yml"
        ) from None
    return spark


@contextmanager
def _few_retries(client: Any) -> Iterator[None]:
    """The default keeps trying an absent server for ten minutes."""
    if hasattr(client, "get_retry_policies"):
        policies = client.get_retry_policies()
        client.set_retry_policies([type(policy)(max_retries=4) for policy in policies])
        yield
        client.set_retry_policies(policies)
    else:  # Spark 3.5
        before, client._retry_policy["max_retries"] = client._retry_policy["max_retries"], 4
        yield
        client._retry_policy["max_retries"] = before


@contextmanager
def setting(spark: SparkSession, name: str, value: str) -> Iterator[None]:
    before = spark.conf.get(name, None)
    spark.conf.set(name, value)
    try:
        yield
    finally:
        spark.conf.unset(name) if before is None else spark.conf.set(name, before)


def is_in_utc(spark: SparkSession) -> bool:
    return is_confined(spark) or spark.conf.get("spark.sql.session.timeZone") in UTC_NAMES
