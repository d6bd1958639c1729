"""Short matches between a misbehaving bot, `bad.py`, and a sound one."""

import json
import textwrap
from dataclasses import dataclass
from pathlib import Path

from tests.faults.raw_bot import VICTIMS_FILE
from tests.support import read_record, run_inside, write_bot

RECORD = Path("m.jsonl")
LOG = Path("m.logs/bad.log")
# So long that a busy machine cannot cause a timeout, nor a test wait for one.
PATIENT = ("--move-time", "600s")


def sdk_bot(body="pass", top=""):
    write_bot("bad.py", body, top)


def raw_bot(body):
    Path("bad.py").write_text(
        "import os, signal, site, subprocess, sys, threading, time\n"
        f"site.addsitedir({str(Path(__file__).parent)!r})\n"
        "from raw_bot import *\n"
        "class Mine(RawBot):\n"
        f"{textwrap.indent(textwrap.dedent(body), '    ')}\n"
        "Mine().run()\n",
        encoding="utf-8",
    )


def arguments(*flags, games=24, hands=1, shared=True, opponent=None):
    """Short games, all open at once, with the bots in turn so that batches are large."""
    Path("rules.toml").write_text(f"max_hands = {hands}\n")
    return [
        *(
            "match",
            "bad.py",
            opponent or write_bot("good.py"),
            "--rules",
            "rules.toml",
            "--seed",
            "faults",
        ),
        *("--games", str(games), "--tables", str(games), "--concurrency", "1"),
        *("--out", str(RECORD), *flags),
        *(["--shared-process"] if shared else []),
    ]


@dataclass
class Played:
    games: list
    stderr: str

    @property
    def faults(self):
        return [fault for game in self.games for fault in game["faults"]]

    def victims_faults(self):
        """Each victim's fault, after checking that these games and no others were lost."""
        victims = json.loads(VICTIMS_FILE.read_text())
        assert len(self.faults) == len(victims), self.faults
        return [{**victim, **self._fault_of(victim)} for victim in victims]

    def game_of(self, victim):
        (game,) = (
            game
            for game in self.games
            if game["seats"][victim["seat"]] == "bad"
            and set(victim["hand"]) <= _dealt(game, victim["seat"])
        )
        return game

    def _fault_of(self, victim):
        (fault,) = self.game_of(victim)["faults"]
        assert (fault["seat"], fault["decision"]) == (victim["seat"], victim["decision"])
        return fault


def play(*flags, games=24, status=0, env=None, **setup):
    """Run the match, and check what must hold however the bot behaves."""
    done = run_inside(*arguments(*flags, games=games, **setup), status=status, env=env)
    played = Played(verified_games() if status == 0 or RECORD.exists() else [], done.stderr)
    assert status or len(played.games) == games
    assert "never retrieved" not in done.stderr
    print(done.stderr)
    return played


def verified_games():
    run_inside("verify", RECORD)
    games = read_record(RECORD)[1]
    for game in games:
        for fault in game["faults"]:
            assert game["seats"][fault["seat"]] == "bad"
            assert game["end"] == "forfeit"
            assert fault["seat"] not in game["winner"]
    return games


def _dealt(game, seat):
    first, hands = game["hands"][-1]["deal"].split(":")
    hand = hands.split()[("NESW".index(seat) - "NESW".index(first)) % 4]
    suits = zip("SHDC", hand.split("."), strict=True)
    return {suit + rank for suit, ranks in suits for rank in ranks}
