"""Sends events from a thread of its own, so that a server that is down or slow never holds a run up."""

import queue
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress

from openlineage.client.client import OpenLineageClient
from openlineage.client.event_v2 import RunEvent

from deidsql.results import count

LAST_SECONDS = 5.0
MOST_WAITING = 10_000  # a run with --follow may outlast a server's outage


class Outbox:
    def __init__(self, note: Callable[[str], None]) -> None:
        self._client, self._note = OpenLineageClient(), note
        self._waiting: queue.SimpleQueue[RunEvent | None] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._given = self._sent = 0
        self._problem: str | None = None
        self._closed = False
        self._thread = threading.Thread(target=self._send_all, name="deidsql-lineage", daemon=True)
        self._thread.start()

    def put(self, events: Iterable[RunEvent]) -> None:
        with self._lock:
            for event in events:
                self._given += 1
                if self._waiting.qsize() < MOST_WAITING:
                    self._waiting.put(event)

    def close(self) -> None:
        """Waits a little for what is left, and says what did not arrive."""
        self._waiting.put(None)
        self._thread.join(LAST_SECONDS)
        with self._lock:
            self._closed = True
        if self._sent < self._given or self._thread.is_alive():
            why = self._problem or f"the server is down or slow, and the run waited {LAST_SECONDS:g} seconds for it"
            self._note(f"OpenLineage: {self._sent:,} of {count(self._given, 'event')} sent: {why}")

    def _send_all(self) -> None:
        while (event := self._waiting.get()) is not None and not self._closed:
            try:
                self._client.emit(event)
                self._sent += 1
            except Exception as error:
                self._failed(error)
        with suppress(Exception):
            self._client.close(LAST_SECONDS)

    def _failed(self, error: Exception) -> None:
        # Not the error's message: it quotes the URL, which may hold a password.
        status = getattr(getattr(error, "response", None), "status_code", None)
        with self._lock:
            if not self._problem and not self._closed:
                self._problem = f"the server answered {status}" if status else f"no answer ({type(error).__name__})"
                self._note(f"OpenLineage: {self._problem}. The run goes on; check OPENLINEAGE_URL and its API key.")
