"""Running a diff, and bots with something planted in them.

The command starts twelve processes, so `diff_of` seats classes wherever a process is not the point.
"""

import io
import json
import random
import shlex
import textwrap
from pathlib import Path
from uuid import uuid4

from rich.console import Console

from referee.analysis.diff.run import Diff
from referee.analysis.diff.summary import summarise_diff
from referee.matches.settings import Settings
from referee.reports.commands import ask_commands
from referee.reports.diff import show_diff
from referee.reports.progress import ProgressDisplay
from spades_bots.mason import Mason
from spades_sdk import Bot
from tests.support import run_inside

SHORT = ("--seed", "diff", "--target", 150)


class Plain(Bot):
    def bid(self, view):
        return 3

    def play(self, view):
        return view.legal_cards[0]


def diff_of(old, new, top=5, **keywords):
    """The summary of a diff against mason. Its commands work for the bots that are files."""
    defaults = {"seed": "diff", "target": 150, "games": 4, "out": f"{uuid4()}.jsonl"}
    settings = Settings.read(defaults | keywords)
    run = Diff((old, new, Mason), top, settings, ProgressDisplay())
    run.play()
    typed = [bot if isinstance(bot, str) else "mason" for bot in (old, new, Mason)]
    return summarise_diff(run, ask_commands(typed, run.bots, run.recording.path))


def screen_of(summary):
    screen = io.StringIO()
    show_diff(Console(file=screen, markup=False), summary)
    return " ".join(screen.getvalue().split())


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


def write_nil_deals(count):
    """North holds no spade, and low cards but for two guarded kings: a nil that needs care."""
    rng, ranks, lines = random.Random(0), "AKQJT98765432", []
    deck = [suit + rank for suit in "SHDC" for rank in ranks]
    for _ in range(count):
        north = ["HK", "DK", "H2", "D2", "C2"]
        for suit, more in (("H", 3), ("D", 3), ("C", 2)):
            north += [suit + rank for rank in rng.sample("76543", more)]
        rest = rng.sample([card for card in deck if card not in north], 39)
        hands = (north, rest[:13], rest[13:26], rest[26:])
        spelled = (
            ".".join("".join(r for r in ranks if suit + r in hand) for suit in "SHDC")
            for hand in hands
        )
        lines.append(f"N:{' '.join(spelled)}")
    Path("deals.txt").write_text("\n".join(lines))
    return "deals.txt"


def run_ask(command, status=0):
    """What the `ask` of a printed command reports."""
    words = shlex.split(command)
    return json.loads(run_inside(*words[words.index("ask") :], "--json", status=status).stdout)


def kinds_seen(summary):
    return {kind for kind, totals in summary["kinds"].items() if totals["differences"]}
