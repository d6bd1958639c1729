"""A real scheduler and real workers on loopback, each in a folder of its own."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

from tests.support import ROOT, wait_until

DASK = (sys.executable, "-m", "dask")
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.processes = {}

    def __enter__(self):
        file = self.folder / "scheduler.json"
        self._start("scheduler", "scheduler", "--port", "0", "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        return self

    def __exit__(self, *_):
        for name in self.processes:
            self.kill(name)

    def add_workers(self, *names, flags=()):
        """Bots and builds find their worker's name in WORKER."""
        for name in names:
            own = ("--local-directory", self.folder / name, *flags)
            self._start(name, "worker", self.address, "--nthreads", "1", "--no-nanny", *own)
        wait_until(lambda: all("Registered to" in self.log(name) for name in names))

    def kill(self, name):
        with suppress(ProcessLookupError):
            self.processes[name].send_signal(signal.SIGKILL)
        self.processes[name].wait()

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def shipments(self, name):
        return self.log(name).count("Received bot files")

    def _start(self, name, *args):
        (self.folder / name).mkdir()
        with (self.folder / f"{name}.log").open("w") as log:
            self.processes[name] = subprocess.Popen(
                [*DASK, *args, *LOOPBACK],
                cwd=self.folder / name,
                env={**os.environ, "WORKER": name, "PYTHONPATH": f"{ROOT}:{ROOT}/sdk/python"},
                stdout=log,
                stderr=log,
            )
