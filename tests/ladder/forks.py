"""The `referee` command in a process of its own, which `tests.forks` makes cheap to start."""

import subprocess

from tests.support import REFEREE


class Fork(subprocess.Popen):
    """Its output is added to the file `log`."""

    def __init__(self, args, env, log):
        with log.open("ab") as file:
            command = [*REFEREE, *map(str, args)]
            super().__init__(command, stdin=subprocess.DEVNULL, stdout=file, stderr=file, env=env)
