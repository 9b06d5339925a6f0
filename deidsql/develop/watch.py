"""`deidsql dev`: compiles at each save, and previews in one session that stays open."""

import os
import re
import stat
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple, cast

import yaml

from deidsql.compiler.plan import CompiledModel, Plan, Query
from deidsql.develop.preview import Rows, preview, previewing, published_form, tested
from deidsql.engine.columns import pandas_function
from deidsql.engine.engine import Engine
from deidsql.engine.failures import explained
from deidsql.errors import DeidsqlError
from deidsql.project.records import Project
from deidsql.results import Listener
from deidsql.runtime.workspace import open_workspace

_POLL_SECONDS = 0.05
_KEEP_WORKERS_SECONDS = 40  # Spark ends its Python workers after an idle minute, and the loaded pipelines with them
_FOLDERS = ("models", "macros", "udfs", "tests", "seeds")
_Stamp = tuple[int, int] | None  # a file's time and size


class Screen(Listener, ABC):
    @abstractmethod
    def error(self, error: DeidsqlError) -> None: ...

    @abstractmethod
    def rows(self, rows: Rows) -> None: ...


def watch(root: Path, compile_: Callable[[], tuple[Plan, list[str] | None]], limit: int, screen: Screen) -> None:
    """Until interrupted. `compile_` also gives the models to preview, or None for those that the save has changed."""
    previews: _Previews | None = None
    earlier, names = dict[str, _Version](), list[str]()
    with ExitStack() as stack:
        for saved in _saves(root):
            if previews:
                previews.look_after(is_outdated=saved)
            if not saved:
                continue
            try:
                plan, chosen = compile_()
            except DeidsqlError as error:
                screen.error(error)
                continue
            now = {name: _version(plan, model) for name, model in plan.models.items() if model.query}
            edited = _edited(earlier, now) if previews else []
            names = (edited or names) if chosen is None else chosen
            names = [name for name in names if name in plan.models and plan.models[name].stored]
            todo = f"Computing {', '.join(names)}." if names else "Save a change to a model to see its rows."
            screen.note(f"{time.strftime('%H:%M:%S')} No leak. {todo}")
            earlier, previews = now, previews or stack.enter_context(closing(_Previews(plan.project, limit, screen)))
            previews.show(plan, names)


class _Version(NamedTuple):
    own: object  # its SQL, and the files of its sources
    effective: object  # all that decides its rows and verdicts, also in the models that it reads
    parents: set[str]


def _version(plan: Plan, model: CompiledModel) -> _Version:
    query = cast(Query, model.query)
    files = [_stamp(plan.project.sources[name].path or "") for name in query.sources]
    tests = [(test.test, test.column, test.values, test.warn_only) for test in model.model.tests]
    effective = model.rules, model.config, tests, len(model.model.waivers), files
    return _Version((model.model.sql, files), effective, query.models.keys() - {model.name})


def _edited(before: Mapping[str, _Version], now: Mapping[str, _Version]) -> list[str]:
    """The models that the edit itself changes, and not those that only read one of them."""
    changed = [name for name in now if name not in before or now[name].effective != before[name].effective]
    edited = {name for name in changed if name not in before or now[name].own != before[name].own}
    return [name for name in changed if name in edited or now[name].parents.isdisjoint(changed)]


def _saves(root: Path) -> Iterator[bool]:
    """Polls the files. True once they have changed and then stayed the same, since an editor may write in steps."""
    told, seen = None, _stamps(root)
    while True:
        time.sleep(_POLL_SECONDS)
        before, seen = seen, _stamps(root)
        saved = seen == before and seen != told
        told = seen if saved else told
        yield saved


def _stamps(root: Path) -> dict[str, _Stamp]:
    """Of the files in the project's own folders, and of those that its YAML names, such as a hierarchy."""
    walked = (os.path.join(at, name) for one in _FOLDERS for at, _, names in os.walk(root / one) for name in names)
    # Editors and Python leave files of their own there.
    paths = [path for path in walked if not os.path.basename(path).startswith(".") and not path.endswith(("~", ".pyc"))]
    stamps = {path: _stamp(path) for path in (str(root / "project.yml"), *paths)}
    named = [_texts_in(path, stamp) for path, stamp in stamps.items() if path.lower().endswith((".yml", ".yaml"))]
    return stamps | {text: stamp for text in set().union(*named) if (stamp := _stamp(os.path.join(root, text)))}


@lru_cache(4096)
def _texts_in(path: str, _: _Stamp) -> set[str]:
    """The values of a YAML file that may be paths. It is read again once its stamp has changed."""
    with suppress(OSError, yaml.YAMLError):
        tokens = yaml.scan(Path(path).read_bytes(), yaml.CSafeLoader)
        return {one.value for one in tokens if isinstance(one, yaml.ScalarToken) and re.search(r"[./]\w", one.value)}
    return set()


def _stamp(path: str) -> _Stamp:
    """None for a folder too: files that keep landing there would let no preview finish."""
    with suppress(OSError, ValueError):
        found = os.stat(path)
        return (found.st_mtime_ns, found.st_size) if stat.S_ISREG(found.st_mode) else None
    return None


class _Previews:
    """Computes previews on a thread of their own, so that the next save's errors do not wait for Spark."""

    def __init__(self, project: Project, limit: int, screen: Screen) -> None:
        self._limit, self._screen, self._settings = limit, screen, project.settings
        self._session = Engine(project, screen.note)
        self._thread = ThreadPoolExecutor(1)
        self._work: Future[None] | None = None
        self._running: tuple[Engine, threading.Event] | None = None
        self._dropped = threading.Event()
        self._used = time.monotonic()

    def show(self, plan: Plan, names: Sequence[str]) -> None:
        now, then = plan.project.settings, self._settings
        if (now.master, now.remote, now.spark_conf) != (then.master, then.remote, then.spark_conf):
            self._screen.note("Spark keeps the settings that it began with until you start `dev` again.")
        self._dropped = threading.Event()
        self._work = self._thread.submit(self._show, plan, names, self._dropped)

    def look_after(self, is_outdated: bool) -> None:
        """Between previews it keeps Spark's workers alive, and after a save it drops what is still being computed."""
        if is_outdated:
            self._dropped.set()
        self._cancel_dropped()
        if self._work and self._work.done():
            self._work.result()  # a bug ends the command
            if not is_outdated and time.monotonic() - self._used > _KEEP_WORKERS_SECONDS:
                self._work = self._thread.submit(self._touch_workers)

    def close(self) -> None:
        self._dropped.set()
        while self._work and wait([self._work], _POLL_SECONDS).not_done:
            self._cancel_dropped()
        self._thread.shutdown()
        self._session.close()

    def _cancel_dropped(self) -> None:
        """Called again and again, since Spark cancels only the jobs that have begun."""
        if (running := self._running) and running[1].is_set():
            running[0].cancel_jobs()

    def _touch_workers(self) -> None:
        with explained():
            same = pandas_function(lambda values: values)
            self._session.spark.range(1).selectExpr("'' as text").select(same("text")).collect()
        self._used = time.monotonic()

    def _show(self, plan: Plan, names: Sequence[str], dropped: threading.Event) -> None:
        with explained():
            spark = self._session.spark
        if not names:
            self._touch_workers()
        for name in takewhile(lambda _: not dropped.is_set(), names):
            model = plan.models[name]
            try:
                with open_workspace(plan, self._screen, spark) as workspace, previewing(workspace, model) as inputs:
                    self._running = workspace.engine, dropped
                    workspace.engine.tag_jobs()
                    shown = preview(inputs, workspace.store, model, self._limit)
                    if not dropped.is_set():
                        self._screen.rows(shown)
                        rows = inputs.scratch.cached(published_form(inputs, model))
                        record = replace(tested(inputs, model, rows)[0], rows_total=rows.count())
                    if not dropped.is_set():
                        self._screen.finished(record)
            except DeidsqlError as error:
                if not dropped.is_set():
                    self._screen.error(error)
            finally:
                self._running, self._used = None, time.monotonic()
