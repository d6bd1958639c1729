"""Running `referee diff`, and versions of mason with something planted in them."""

import json
import shlex
import subprocess
import textwrap
from pathlib import Path

from tests.support import referee

SHORT = ("--seed", "diff", "--target", 150)


def diff(*args, games=4, **kwargs):
    done = referee("diff", *SHORT, "--games", games, "--json", *args, **kwargs)
    return json.loads(done.stdout)


def write_mason(path, body):
    Path(path).write_text(
        "import os, random, time\n"
        "from spades_bots.mason import Mason\n"
        "from spades_sdk import run\n"
        "class Mine(Mason):\n"
        f"{textwrap.indent(textwrap.dedent(body), '    ')}\n"
        "run(Mine)\n",
        encoding="utf-8",
    )
    return str(path)


def run_ask(command, status=0):
    """Run a printed command as a shell does, and return what `ask` reports."""
    assert "ask" in shlex.split(command)
    done = subprocess.run(
        f"{command} --json", shell=True, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == status, done.stdout + done.stderr
    return json.loads(done.stdout)


def kinds_seen(summary):
    return {kind for kind, totals in summary["kinds"].items() if totals["differences"]}
