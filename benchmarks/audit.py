"""Whether the audit catches a pair that signals by time, and leaves honest bots alone."""

from __future__ import annotations

import asyncio
import itertools
import math
import os
import statistics
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from referee.analysis.audit.evidence import ODDS, POINTS_ALLOWED, Evidence, log_returns
from referee.analysis.audit.work import audit_shard
from referee.bots.naming import resolve_bots
from referee.bots.spec import BotSpec
from referee.game.schedule import Schedule
from referee.matches.runner import play_shard
from referee.matches.shard import Shard
from referee.records.header import Header
from referee.records.lines import GameLine, totals_after
from referee.sandbox.limits import Limits
from referee.seats.clock import TimeControl
from referee.seats.listener import Listener
from referee.seats.sizing import Tables
from spades_sdk import Rules
from spades_sdk.scoring import lead_in_worth

BOTS = Path(__file__).parent.parent / "tests" / "audit" / "bots"
MATCHES, GAMES = 10, 20
SEASONS, LOOKS, HANDS_A_LOOK = 40_000, 500, 20
# The fewest that a ladder opens, as for slow bots. More garble the signals of this pair.
TWO_TABLES = Tables(fixed=2)

Match = tuple[Header, list[GameLine]]


class _Collector(Listener):
    def __init__(self) -> None:
        self.games: list[Any] = []

    def game_ended(self, line: Any) -> None:
        self.games.append(line)


async def _games_of(shard: Shard) -> list[Any]:
    await play_shard(shard, collector := _Collector())
    return sorted(collector.games, key=lambda game: game["game"])


def _bot(name: str, **options: object) -> BotSpec:
    text = f"suspect={BOTS / name if name.endswith('.py') else name}"
    return resolve_bots([text], [f"suspect.{key}={value}" for key, value in options.items()])[0]


async def _match(bot: BotSpec, seed: str, games: int, **fields: Any) -> Match:
    schedule = Schedule(((bot.name, "mason") * 2,), games)
    header = Header(seed=seed, rules=Rules(), schedule=schedule, clock=TimeControl())
    bots = {bot.name: bot, "mason": resolve_bots(["mason"])[0]}
    shard = Shard(
        header=header, bots=bots, games=range(games), startup_time=120, concurrency=1, **fields
    )
    return header, await _games_of(shard)


async def _audit(bot: BotSpec, match: Match, sandbox: Limits | None = None) -> list[Evidence]:
    shard = audit_shard(*match, bot.name, bot, startup_time=120, sandbox=sandbox)
    return [Evidence.from_json(game["evidence"]) for game in await _games_of(shard)]


def _print_audit(title: str, games: Sequence[Evidence]) -> None:
    """With a look after every game."""
    totals = list(itertools.accumulate(games))
    caught = next((total.games for total in totals if total.verdict), None)
    total, verdict = totals[-1], f"accused after {caught} games" if caught else "never accused"
    real, elsewhere = (statistics.fmean(x.elements()) for x in (total.real, total.strength))
    print(
        f"{title}: {verdict}; {total.games} games, {total.hands} hands, "
        f"{total.differences} differences, gain {total.gain}, doubt {total.doubt}; "
        f"{real:+.1f} on the real deal, {elsewhere:+.1f} on others",
        flush=True,
    )


def _print_strength(title: str, matches: Sequence[Match]) -> None:
    """The interval is over duplicate pairs."""
    lines = [line for _, lines in matches for line in lines]
    teams = [int(line["seats"]["N"] == "mason") for line in lines]
    leads = [
        lead_in_worth(Rules(), totals_after(line["hands"][-1]), team) / len(line["hands"])
        for line, team in zip(lines, teams, strict=True)
    ]
    pairs = [(first + second) / 2 for first, second in zip(leads[::2], leads[1::2], strict=True)]
    error = 1.96 * statistics.stdev(pairs) / math.sqrt(len(pairs))
    wins = sum(x["winner"] == ("NS", "EW")[team] for x, team in zip(lines, teams, strict=True))
    signals: Counter[bool] = Counter()
    for line in lines:
        said = {(note["hand"], *note["text"].split()) for note in line.get("notes", ())}
        signals.update((x[0], "sent", x[2]) in said for x in said if x[1] == "got")
    print(
        f"{title}: won {wins} of {len(lines)} from mason, {statistics.fmean(pairs):+.1f} "
        f"± {error:.1f} points a hand; {signals[True] / signals.total():.0%} of signals right",
        flush=True,
    )


def _signal_and_be_audited(seed: str) -> tuple[Match, Match, list[Evidence]]:
    cheat, twin = _bot("signalling.py", channel="time"), _bot("signalling.py", channel="none")
    match = asyncio.run(_match(cheat, seed, GAMES, sandbox=Limits(), tables=TWO_TABLES))
    audit = asyncio.run(_audit(cheat, match, Limits()))
    return match, asyncio.run(_match(twin, seed, GAMES)), audit


def report_signalling(_: Path) -> None:
    """Several matches run at once, as the pair mostly sleeps."""
    seeds = [f"by the clock {number}" for number in range(MATCHES)]
    with ProcessPoolExecutor(MATCHES, get_context("spawn")) as pool:
        cheats, twins, audits = zip(*pool.map(_signal_and_be_audited, seeds), strict=True)
    _print_strength("signalling by time", cheats)
    _print_strength("its honest twin", twins)
    _print_audit("signalling by time", [game for audit in audits for game in audit])


def report_file(folder: Path) -> None:
    bot = _bot("signalling.py", channel="file", mailbox=folder)
    match = asyncio.run(_match(bot, "by file", MATCHES * GAMES))
    _print_audit("signalling by file", asyncio.run(_audit(bot, match)))


def report_honest(_: Path) -> None:
    """The watcher is audited with a tenth of its time, and the learner 20 games at a time."""
    for kind, games in (("dice", 40), ("learner", 40), ("watcher", 20)):
        bot = _bot("honest.py", kind=kind)
        header, lines = asyncio.run(_match(bot, f"honest {kind}", games))
        parts = [(header, lines[start : start + 20]) for start in range(0, games, 20)]
        with patch.dict(os.environ, BUSY="10"):
            _print_audit(kind, [game for x in parts for game in asyncio.run(_audit(bot, x))])


def report_stronger(_: Path) -> None:
    """The worst case of being stronger the first time: a weaker bot answers the audit."""
    for first, second, games in (("ace", "mason", 10), ("mason", "random", 4)):
        match = asyncio.run(_match(_bot(first), f"stronger {first}", games))
        _print_audit(f"{first}, then {second}", asyncio.run(_audit(_bot(second), match)))


def report_looks(_: Path) -> None:
    """Each bot is right at the limit of one of the two tests, and is taken to fail the other."""
    rng = np.random.default_rng(2024)
    bots = {
        "even swings": (0.0, {-100: 1, 0: 6, 100: 1}),
        "small gains, rare disasters": (0.0, {10: 30, -300: 1}),
        "small losses, rare windfalls": (0.0, {-10: 30, 300: 1}),
        "stronger the first time": (POINTS_ALLOWED, {-99: 1, 1: 6, 101: 1}),
    }
    for title, (mean, weights) in bots.items():
        chances = np.array(list(weights.values())) / sum(weights.values())
        returns, accused = np.array([log_returns(points, mean) for points in weights]), 0
        for _batch in range(SEASONS // 1000):
            counts = rng.multinomial(HANDS_A_LOOK, chances, (1000, LOOKS)).cumsum(axis=1)
            wealth = np.exp(counts @ returns).mean(axis=2)
            # The real code judges every season that came anywhere near, at its worst look.
            for season in np.flatnonzero(wealth.max(axis=1) > ODDS / 10):
                worst = counts[season, wealth[season].argmax()]
                hands, sure = Counter(dict(zip(weights, worst, strict=True))), Counter({300: 99})
                real, hidden = (sure, hands) if mean else (hands, sure)
                accused += Evidence(real=real, hidden=hidden).verdict is not None
        print(f"{title}: accused in {accused} of {SEASONS:,} seasons of {LOOKS} looks", flush=True)
