"""What a notebook's cell shows: notes, a row for each model, and progress. Elsewhere, notes go to the log."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape

from deidsql.results import FAILED, PASSED, PUBLISHED, SKIPPED, Listener, Record
from deidsql.runtime.summary import conclusion, details, figures

Bundle = dict[str, str]  # one output in several forms, by MIME type

# Readable on a light theme and on a dark one.
_COLOURS = {PUBLISHED: "#2e9e4f", PASSED: "#2e9e4f", FAILED: "#e5484d", SKIPPED: "#b98900"}
_HEADS = ("Status", "Model", "Rows", "Time", "Tests")
_LEFT = 'style="text-align:left"'


class Log(Listener):
    def note(self, text: str) -> None:
        logging.getLogger("deidsql").warning(text)


class Cell(Listener):
    """Calls `show` with the whole output whenever that changes."""

    def __init__(self, show: Callable[[Bundle], None]) -> None:
        self._show, self._thread = show, threading.current_thread()
        self._shown: Bundle = {}
        self._notes: list[str] = []
        self._records: list[Record] = []
        self._began = time.monotonic()
        self._steps, self._done, self._total, self._tasks = "", 0, 0, 0.0
        self.shows_tasks = True
        self._closing: str | None = None
        self._draw()

    def note(self, text: str) -> None:
        self._notes.append(text)
        self._draw()

    def working(self, steps: list[str], done: int, total: int) -> None:
        self._steps, self._done, self._total = ", ".join(steps), done, total
        self._draw()

    def tasks(self, done: int, total: int) -> None:
        self._tasks = done / (total + 1)

    def finished(self, record: Record) -> None:
        self._records.append(record)
        self._draw()

    def close(self, completed: bool) -> None:
        self._closing = (conclusion(self._records) if self._records else "") if completed else "Stopped."
        self._draw()

    def _draw(self) -> None:
        # A kernel may not know which cell another thread works for, so that thread's news waits for the next draw.
        if threading.current_thread() is not self._thread:
            return
        records, notes = list(self._records), list(self._notes)
        bar, last = self._progress() if self._closing is None else ("", self._closing)
        lines = [line for one in records for line in ["  ".join(filter(None, _cells(one))), *_indented(one)]]
        parts = [*map(_verbatim, notes), _table(records), bar, escape(last)]
        bundle = {
            "text/plain": "\n".join(filter(None, [*notes, *lines, last])),
            # The classes keep MathJax from reading $…$ as a formula.
            "text/html": f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>',
        }
        if bundle != self._shown:
            self._shown = bundle
            self._show(bundle)

    def _progress(self) -> tuple[str, str]:
        """A bar in HTML, and the words after it."""
        if not self._total:
            return "<progress></progress> ", "working"
        bar = f'<progress value="{self._done + self._tasks:.1f}" max="{self._total}"></progress> '
        seconds = time.monotonic() - self._began
        return bar, f"{self._steps or 'working'} ({self._done} of {self._total} steps done, {seconds:.0f}s)"


@contextmanager
def listening() -> Iterator[Listener]:
    """One output of the running cell, or the log where there is no cell."""
    # A program that has not imported IPython is no notebook, and IPython in a terminal has no kernel.
    ipython = sys.modules.get("IPython")
    if ipython is None or getattr(ipython.get_ipython(), "kernel", None) is None:
        yield Log()
        return
    output = ipython.display.DisplayHandle()
    first = iter([output.display])
    cell = Cell(lambda bundle: next(first, output.update)(bundle, raw=True))
    try:
        yield cell
    except BaseException:
        cell.close(completed=False)
        raise
    cell.close(completed=True)


def _cells(record: Record) -> list[str]:
    rows, other_rows, seconds, tests = figures(record).values()
    return [record.status, record.model or "tests", f"{rows}  {other_rows}".strip(), seconds, tests]


def _indented(record: Record) -> list[str]:
    return [f"    {line}" for detail in details(record) for line in detail.split("\n")]


def _verbatim(text: str) -> str:
    return f'<pre style="white-space:pre-wrap;margin:0">{escape(text)}</pre>'


def _table(records: list[Record]) -> str:
    rows = ["".join(f"<th {_LEFT}>{head}</th>" for head in _HEADS)]
    for record in records:
        status, *others = map(escape, _cells(record))
        status = f'<b style="color:{_COLOURS.get(record.status, "gray")}">{status}</b>'
        rows.append("".join(f"<td {_LEFT}>{cell}</td>" for cell in (status, *others)))
        if said := "".join(map(_verbatim, details(record))):
            rows.append(f'<td></td><td colspan="{len(others)}" {_LEFT}>{said}</td>')
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>" if records else ""
