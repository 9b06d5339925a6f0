"""`deidsql run`, killed with SIGKILL just before or just after its first commit. Run as a program."""

import os
import signal
import sys

from deidsql.cli.main import main
from deidsql.runtime import journal

moment = sys.argv.pop(1)
commit = journal.commit


def dying(workspace, record, write, *rest):
    def cut_short(tag):
        if moment == "after":
            write(tag)
        os.kill(os.getpid(), signal.SIGKILL)

    commit(workspace, record, cut_short, *rest)


journal.commit = dying
main()
