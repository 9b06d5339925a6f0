"""Files and folders, on this machine or at any URI that the session can reach."""

import os
import shutil
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from pyspark.sql import SparkSession

from deidsql.errors import StartError
from deidsql.project.settings import is_uri
from deidsql.runtime.session import is_connect


@dataclass(frozen=True)
class Location(ABC):
    path: str

    def __truediv__(self, name: str) -> Self:
        return replace(self, path=f"{self.path}/{name}")

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def uri(self) -> str:
        """As Spark takes it, whatever the session's default file system."""
        return self.path

    def entries(self) -> list[tuple[Self, bool]]:
        """What it holds, and whether each is a folder. Empty if it is not there."""
        return [(self / name, is_folder) for name, is_folder in sorted(self._list())]

    def children(self) -> list[Self]:
        return [child for child, _ in self.entries()]

    @abstractmethod
    def exists(self) -> bool: ...

    @abstractmethod
    def read(self) -> str | None:
        """None if there is no such file."""

    @abstractmethod
    def write(self, text: str) -> None: ...

    @abstractmethod
    def delete(self) -> None:
        """With all that it holds; nothing if it is not there."""

    @abstractmethod
    def _list(self) -> list[tuple[str, bool]]: ...


class LocalLocation(Location):
    @property
    def uri(self) -> str:
        return f"file:{self.path}"

    def exists(self) -> bool:
        return os.path.exists(self.path)

    def read(self) -> str | None:
        with suppress(FileNotFoundError):
            return Path(self.path).read_text(encoding="utf-8")
        return None

    def write(self, text: str) -> None:
        target = Path(self.path)
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".{uuid.uuid4().hex}")
        try:
            with draft.open("w", encoding="utf-8") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)

    def delete(self) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self.path) if os.path.isdir(self.path) else os.unlink(self.path)

    def _list(self) -> list[tuple[str, bool]]:
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(self.path) as entries:
            return [(entry.name, entry.is_dir()) for entry in entries]
        return []


@dataclass(frozen=True)
class HadoopLocation(Location):
    spark: Any

    def exists(self) -> bool:
        return bool(self._call("exists"))

    def read(self) -> str | None:
        if not self.exists():
            return None
        stream = self._call("open")
        try:
            return bytes(stream.readAllBytes()).decode()
        finally:
            stream.close()

    def write(self, text: str) -> None:
        stream = self._call("create", True)
        try:
            stream.write(bytearray(text.encode()))
        finally:
            stream.close()

    def delete(self) -> None:
        self._call("delete", True)

    def _list(self) -> list[tuple[str, bool]]:
        statuses = self._call("listStatus") if self.exists() else []
        return [(status.getPath().getName(), status.isDirectory()) for status in statuses]

    def _call(self, method: str, *arguments: Any) -> Any:
        path = self.spark._jvm.org.apache.hadoop.fs.Path(self.path)
        system = path.getFileSystem(self.spark._jsparkSession.sessionState().newHadoopConf())
        return getattr(system, method)(path, *arguments)


def location(path: str, session: Callable[[], SparkSession]) -> Location:
    """Only a URI needs the session."""
    if not is_uri(path):
        return LocalLocation(path)
    if is_connect(session()):
        raise StartError(
            "Spark Connect cannot manage files at a URI",
            "give `warehouse` and `private` as paths that this machine and the cluster share, or use `master:`",
        )
    return HadoopLocation(path, session())
