"""What only the JVM can do: Hadoop's file systems, a query's metrics, Kafka's admin client. Ask `has_jvm` first."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

from pyspark.sql import DataFrame


@dataclass(frozen=True)
class FileStatus:
    path: str
    name: str
    is_folder: bool
    size: int
    modified: int  # milliseconds since 1970


class HadoopPath:
    """A file or folder, on the file system that the session has for it."""

    def __init__(self, spark: Any, path: str) -> None:
        self._classes = spark._jvm.org.apache.hadoop.fs
        self._io = spark._jvm.org.apache.commons.io.IOUtils
        self._conf = spark._jsparkSession.sessionState().newHadoopConf()
        self._path = self._classes.Path(path)
        self._system = self._path.getFileSystem(self._conf)

    def is_on_disk(self) -> bool:
        return bool(self._system.getScheme() == "file")

    def exists(self) -> bool:
        return bool(self._call("exists"))

    def status(self) -> FileStatus:
        return _status(self._call("getFileStatus"))

    def children(self) -> list[FileStatus]:
        return list(map(_status, self._call("listStatus")))

    def read(self) -> bytes:
        with closing(self._call("open")) as stream:
            return bytes(self._io.toByteArray(stream))  # Java 8 has no readAllBytes

    def write(self, text: str) -> None:
        with closing(self._call("create", True)) as stream:
            stream.write(bytearray(text.encode()))

    def delete(self, recursive: bool = False) -> None:
        self._call("delete", recursive)

    def rename(self, target: "HadoopPath") -> bool:
        return bool(self._call("rename", target._path))

    def move(self, target: "HadoopPath") -> bool:
        """To a folder that may not exist yet. False if that is on another file system."""
        if not self._system.getUri().equals(target._system.getUri()):
            return False
        target._system.mkdirs(target._path.getParent())
        return self.rename(target)

    def copy(self, target: "HadoopPath") -> None:
        self._classes.FileUtil.copy(self._system, self._path, target._system, target._path, False, True, self._conf)

    def _call(self, method: str, *arguments: Any) -> Any:
        return getattr(self._system, method)(self._path, *arguments)


def _status(status: Any) -> FileStatus:
    path = status.getPath()
    return FileStatus(
        path.toString(), path.getName(), status.isDirectory(), status.getLen(), status.getModificationTime()
    )


@contextmanager
def unless_missing() -> Iterator[None]:
    """Asking first would not do: another run may delete the file right after the answer."""
    try:
        yield
    except Exception as error:
        cause = getattr(error, "java_exception", None)
        if cause is None or not cause.getClass().getName().endswith(("FileNotFoundException", "NoSuchFileException")):
            raise


def estimated_bytes(rows: Any) -> int:
    """What Spark's planner expects, which is a huge number where it cannot tell."""
    return int(str(rows._jdf.queryExecution().optimizedPlan().stats().sizeInBytes()))


def with_metrics(rows: Any, name: str) -> tuple[DataFrame, Callable[[], dict[str, int]]]:
    """The rows, and what was observed under that name once they are written. Delta leaves an `Observation` empty."""
    spark, execution = rows.sparkSession, rows._jdf.queryExecution()
    same = spark._jsparkSession.internalCreateDataFrame(execution.toRdd(), rows._jdf.schema(), False)
    return type(rows)(same, spark), lambda: json.loads(execution.observedMetrics().apply(name).json())


def kafka_topic_ids(spark: Any, options: Mapping[str, str], topics: Iterable[str]) -> dict[str, str]:
    """For those of the topics that exist, the ids of their cluster and of themselves."""
    settings = spark._jvm.java.util.Properties()
    for name, value in options.items():
        if name.startswith("kafka."):
            settings.put(name.removeprefix("kafka."), value)
    with closing(spark._jvm.org.apache.kafka.clients.admin.AdminClient.create(settings)) as admin:
        cluster, listed = admin.describeCluster().clusterId().get(), admin.listTopics().namesToListings().get()
        return {name: f"{cluster}/{listed[name].topicId().toString()}" for name in topics if listed.containsKey(name)}
