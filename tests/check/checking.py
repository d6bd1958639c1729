"""Running a check on real bot processes, without the cost of starting the command."""

import asyncio
import textwrap
from itertools import count
from pathlib import Path
from unittest.mock import patch

from referee.analysis.check import check_bot, steps
from referee.bots.naming import resolve_bots
from referee.seats.clock import TimeControl
from referee.seats.launch import Launcher
from spades_sdk import Rules
from tests.support import ROOT

GENEROUS = TimeControl(20, 40)


def run_check(bot, clock=GENEROUS, rules=None, startup_time=60, stopwatch=None):
    """A check asks less of a bot that seems slow, so each look at the time finds 10 ms gone."""
    (spec,) = resolve_bots([bot])
    with patch.object(steps, "monotonic", stopwatch or count(step=0.01).__next__):
        return asyncio.run(check_bot(spec, Launcher(startup_time), rules or Rules(), clock))


def having(report, status):
    return {step.name: step for step in report.steps if step.status == status}


def only_failure(report, name):
    failed = having(report, "failed")
    assert list(failed) == [name], failed
    assert failed[name].fix
    assert not report.passed
    return failed[name]


def write_raw_bot(body="pass", top=""):
    """A bot without the SDK. `answer` is its answer to one decision."""
    Path("raw.py").write_text(
        f"import os, site, sys, time\nsite.addsitedir({str(ROOT / 'tests' / 'faults')!r})\n"
        "import raw_bot\nfrom raw_bot import RawBot, pb, proper_answer\n"
        f"{textwrap.dedent(top)}\n"
        "class Plain(RawBot):\n"
        "    def answer(self, decision): return proper_answer(decision)\n"
        "    def handle(self, decisions):\n"
        "        if decisions: self.reply(*map(self.answer, decisions))\n"
        "class Mine(Plain):\n"
        f"{textwrap.indent(textwrap.dedent(body), '    ')}\n"
        "Mine().run()\n"
    )
    return "raw.py"
