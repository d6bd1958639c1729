"""How much of a match's CPU goes to the bots' own thinking, and how it compares with a release."""

from __future__ import annotations

import subprocess
import time
import venv
from itertools import islice
from pathlib import Path
from statistics import median

from benchmarks.running import referee
from referee import read_record
from spades_bots.mason import Mason
from spades_bots.random import RandomBot
from spades_sdk import Bot

_RELEASE = "f64f505"
_SAMPLED_GAMES = 20
_MASON = ("match", "mason", "mason", "--games", 1000, "--seed", 1, "--json")
_RANDOM = ("match", "random", "random", "--games", 2000, "--seed", 1, "--json")
_SHORT = ("match", "mason", "random", "--games", 2, "--seed", 1, "--json")


def report(folder: Path) -> None:
    for match, bot in ((_MASON, Mason()), (_RANDOM, RandomBot())):
        run = referee(folder, *match)
        decisions = run.summary["decisions"]
        thinking = _seconds_a_decision(bot, folder / run.summary["record"])
        spent = run.cpu_seconds / decisions
        print(
            f"{match[1]}: {thinking / spent:.0%} of the CPU is thinking "
            f"({thinking * 1e6:.1f} of {spent * 1e6:.1f} µs a decision); "
            f"{decisions / run.seconds:,.0f} decisions/s; {run.peak_megabytes:.0f} MB"
        )


def report_release(folder: Path) -> None:
    """The same commands from the first release's wheel and from today's."""
    old = _install_release(folder)
    for match, runs in ((_MASON, 1), (_RANDOM, 1), (_SHORT, 5)):
        before, now = (
            median(referee(folder, *match, program=program).seconds for _ in range(runs))
            for program in (old, None)
        )
        name = " ".join(map(str, match[:5]))
        print(f"{name}: {before:.1f} s then, {now:.1f} s now, {before / now:.2f} times the speed")


def report_concurrency(folder: Path) -> None:
    match = ("match", "mason", "mason", "--games", 2000, "--seed", 1, "--concurrency")
    two, eight = (referee(folder, *match, cores).cpu_seconds for cores in (2, 8))
    print(f"{two:.0f} s of CPU at --concurrency 2, {eight:.0f} s at 8: {eight / two:.2f} times")


def _seconds_a_decision(bot: Bot, record: Path) -> float:
    """The bot's methods alone, called in this process on views from the match."""
    games = islice(read_record(record), _SAMPLED_GAMES)
    views = [each.view for game in games for each in game.decisions() if each.view.hand]
    calls = [(getattr(bot, view.kind), view) for view in views]
    started = time.process_time()
    for method, view in calls:
        method(view)
    return (time.process_time() - started) / len(calls)


def _install_release(folder: Path) -> Path:
    sources, home = folder / "release.tar.gz", folder / "release"
    top = subprocess.check_output(["git", "rev-parse", "--show-toplevel"], text=True).strip()
    subprocess.run(["git", "archive", "--prefix=r/", "-o", sources, _RELEASE], cwd=top, check=True)
    venv.create(home, with_pip=True)
    subprocess.run([home / "bin" / "pip", "install", "--quiet", sources], check=True)
    return home / "bin" / "referee"
