"""How much of a match's CPU goes to the bots' own thinking, and how it compares with a release."""

from __future__ import annotations

import re
import shlex
import subprocess
import sys
import time
import venv
from pathlib import Path
from statistics import median

from benchmarks import timed_bots
from benchmarks.running import referee
from referee import match
from spades_bots.mason import Mason

_RELEASE = "a1d3e48"
_AGAINST_RELEASE = (("mason", 100, 7), ("mason", 400, 1), ("random", 1000, 1), ("mason", 2, 5))
"""A bot that plays itself, the games, and the runs of which the median counts."""


def report(folder: Path) -> None:
    for bot, games in (("mason", 100), ("mason", 1000), ("random", 1000)):
        command = shlex.join([sys.executable, timed_bots.__file__, bot])
        run = referee(folder, "match", command, command, "--games", games, "--seed", 1, "--json")
        logs = "".join((folder / log).read_text() for log in run.summary["logs"].values())
        thinking = sum(map(float, re.findall(r"thinking (\S+)", logs)))
        decisions = run.summary["decisions"]
        print(
            f"{bot}, {games:,} games: {_shares(thinking, run.cpu_seconds, decisions)}; "
            f"{decisions / run.seconds:,.0f} decisions/s; {run.peak_megabytes:.0f} MB"
        )
    as_class = timed_bots.timed(Mason)
    match(as_class, as_class, games=2)  # For its imports.
    timed_bots.thinking[0], began = 0.0, time.process_time()
    decisions = match(as_class, as_class, games=400, seed=1).decisions
    shares = _shares(timed_bots.thinking[0], time.process_time() - began, decisions)
    print(f"mason as a class, 400 games: {shares}")


def report_release(folder: Path) -> None:
    """The same commands from the last release's wheel and from today's, taking turns."""
    old = _install_release(folder)
    for bot, games, runs in _AGAINST_RELEASE:
        words = ("match", bot, bot, "--games", games, "--seed", 1, "--json")
        seconds = [
            [referee(folder, *words, program=x).seconds for x in (old, None)] for _ in range(runs)
        ]
        before, now = map(median, zip(*seconds, strict=True))
        print(f"{bot}, {games:,} games: from {before:.1f} s to {now:.1f}, {before / now:.2f} times")


def report_concurrency(folder: Path) -> None:
    words = ("match", "mason", "mason", "--games", 2000, "--seed", 1, "--concurrency")
    two, eight = (referee(folder, *words, cores).cpu_seconds for cores in (2, 8))
    print(f"{two:.0f} s of CPU at --concurrency 2, {eight:.0f} s at 8: {eight / two:.2f} times")


def _shares(thinking: float, total: float, decisions: int) -> str:
    each, overhead = (1e6 * seconds / decisions for seconds in (thinking, total - thinking))
    return f"{each:.0f} µs of thinking and {overhead:.0f} of overhead, so {thinking / total:.0%}"


def _install_release(folder: Path) -> Path:
    sources, home = folder / "release.tar.gz", folder / "release"
    top = subprocess.check_output(["git", "rev-parse", "--show-toplevel"], text=True).strip()
    subprocess.run(["git", "archive", "--prefix=r/", "-o", sources, _RELEASE], cwd=top, check=True)
    venv.create(home, with_pip=True)
    subprocess.run([home / "bin" / "pip", "install", "--quiet", sources], check=True)
    return home / "bin" / "referee"
