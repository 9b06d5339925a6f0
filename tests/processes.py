"""Run deidsql as a user does: a process of its own, with its own Spark."""

import os
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager, suppress

import psutil

DEIDSQL = (sys.executable, "-m", "deidsql")
_PATIENCE = 240  # seconds


def wait_until(condition):
    deadline = time.monotonic() + _PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.1)


def _marked(mark):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            found += [process] if process.environ().get("TEST_MARK") == mark else []
    return found


@contextmanager
def launched(shop, *command, **popen):
    """In the project's folder. When the block ends, none of the processes that it started may be left."""
    mark = uuid.uuid4().hex
    outside = {name: value for name, value in os.environ.items() if not name.startswith(("PYSPARK", "SPARK_"))}
    env = outside | shop.env | {"TEST_MARK": mark}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=shop.root, env=env, start_new_session=True, **pipes, **popen) as process:
        try:
            yield process
            wait_until(lambda: not _marked(mark))
        finally:
            for left in _marked(mark):
                with suppress(psutil.Error):
                    left.kill()
