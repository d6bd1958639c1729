"""The `referee` command in a process of its own, forked from one that has done the imports.

Importing is most of what starting a ladder's server costs.
"""

import multiprocessing
import os
import signal
import sys

from referee.cli import main

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["referee.cli.app", "referee.ladder.server"])


def _run(argv, env, log):
    with log.open("ab") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = argv
    main()


class Fork:
    """Like a `Popen` whose output is added to the file `log`."""

    def __init__(self, args, env, log):
        argv = ["referee", *map(str, args)]
        self._process = FORKS.Process(target=_run, args=(argv, env, log), daemon=True)
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def wait(self, seconds):
        self._process.join(seconds)
        assert self.poll() is not None, "the process did not end"
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)
