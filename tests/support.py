"""Running the real command and real bots. Every test starts in a scratch folder of its own."""

import asyncio
import gc
import io
import json
import logging
import os
import signal
import subprocess
import sys
import textwrap
import time
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

from referee.cli import main

ROOT = Path(__file__).parent.parent
REFEREE = [sys.executable, "-m", "referee"]
GAME_KEYS = ("game", "pair", "seats", "hands", "faults", "winner", "end")


def referee(*args, status=0, env=None, **kwargs):
    """Run the command, and check its exit status and that it did not itself crash."""
    done = subprocess.run(
        [*REFEREE, *map(str, args)],
        capture_output=True,
        text=True,
        timeout=240,
        env={**os.environ, **(env or {})},
        **kwargs,
    )
    return _checked(done, status)


def run_inside(*args, status=0, env=None, input=""):
    """Like `referee`, but in this process, which spares the start-up."""
    argv = ["referee", *map(str, args)]
    stdin, stdout, stderr = (
        io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", write_through=True)
        for text in (input, "", "")
    )
    with ExitStack() as undo:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            undo.callback(signal.signal, number, signal.getsignal(number))
        undo.callback(gc.set_threshold, *gc.get_threshold())
        undo.enter_context(patch.dict(os.environ, env or {}))
        undo.enter_context(
            patch.multiple(sys, argv=argv, stdin=stdin, stdout=stdout, stderr=stderr)
        )
        # pytest would swallow the complaints that a process logs on its standard error.
        complaints = logging.StreamHandler(stderr)
        complaints.setLevel(logging.WARNING)
        logging.root.addHandler(complaints)
        undo.callback(logging.root.removeHandler, complaints)
        gc.freeze()
        undo.callback(gc.unfreeze)
        try:  # No pytest.raises: release/make.py runs this where there is no pytest.
            main()
        except SystemExit as ending:
            code = ending.code or 0
        gc.collect()  # asyncio reports a task's lost error only when the task is freed.
    printed = (stream.buffer.getvalue().decode() for stream in (stdout, stderr))
    return _checked(subprocess.CompletedProcess(argv, code, *printed), status)


def _checked(done, status):
    assert done.returncode == status, done.stdout + done.stderr
    assert f'File "{ROOT / "referee"}' not in done.stderr
    return done


def match(*args, **kwargs):
    """Run a match and return its JSON summary."""
    return json.loads(referee("match", *args, "--json", **kwargs).stdout)


def match_inside(*args, **kwargs):
    """Like `match`, but in this process."""
    return json.loads(run_inside("match", *args, "--json", **kwargs).stdout)


def read_record(path):
    """The header, and the games in order."""
    header, *lines = map(json.loads, Path(path).read_text(encoding="utf-8").splitlines())
    return header, sorted((line for line in lines if "game" in line), key=lambda g: g["game"])


def games_of(path):
    """The games without their timings, for comparing one run with another."""
    return [{key: game[key] for key in GAME_KEYS} for game in read_record(path)[1]]


def bids_of(name, record):
    """Every bid that this bot made in the record."""
    return {
        bid
        for game in read_record(record)[1]
        for hand in game["hands"]
        for seat, bid in hand["bids"].items()
        if game["seats"][seat] == name
    }


def build(spec, say=print):
    """The bot, built as a run would build it."""
    from referee.bots.build import build_bot

    with ExitStack() as held:
        return asyncio.run(build_bot(spec, say, held))


def write_bot(path, body="pass", top=""):
    """A bot that bids 3 and plays its first legal card, except where `body` overrides that."""
    Path(path).write_text(
        "import json, os, subprocess, sys, time\n"
        "from pathlib import Path\n"
        "from spades_sdk import *\n"
        f"{textwrap.dedent(top)}\n"
        "class Plain(Bot):\n"
        "    def bid(self, view): return 3\n"
        "    def play(self, view): return view.legal_cards[0]\n"
        "class Mine(Plain):\n"
        f"{textwrap.indent(textwrap.dedent(body), '    ')}\n"
        "run(Mine)\n",
        encoding="utf-8",
    )
    return str(path)


def git(*words, folder="."):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.org"]
    return subprocess.check_output(["git", "-C", folder, *identity, *words], text=True).strip()


def commit(files, folder="."):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text)
    git("add", "-A", folder=folder)
    git("commit", "-qm", "change", "--allow-empty", folder=folder)
    return git("rev-parse", "HEAD", folder=folder)


def wait_until(condition, seconds=60):
    """The longer it has waited, the less often it looks, as each look takes the processor."""
    began = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - began
        assert waited < seconds, "the condition never came true"
        time.sleep(min(0.02 + waited / 30, 0.5))
    return value
