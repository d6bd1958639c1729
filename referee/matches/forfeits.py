"""Telling a plainly broken bot from an unlucky one."""

from __future__ import annotations

import textwrap
from collections import defaultdict
from dataclasses import dataclass

from referee.game.schedule import Schedule
from referee.records.lines import GameLine, tables_of
from referee.records.reader import GameNumbers
from referee.records.rerun import game_name

BROKEN_AFTER = 10


@dataclass(frozen=True)
class Forfeit:
    """A fault, with the bot and the game that it belongs to."""

    bot: str
    game: int
    seat: str
    hand: int
    decision: int
    kind: str
    detail: str
    trace: str
    second_table: bool = False

    @staticmethod
    def of(line: GameLine) -> Forfeit | None:
        """The game's first fault."""
        return next(iter(Forfeit.by_each_bot(line)), None)

    @staticmethod
    def by_each_bot(line: GameLine) -> list[Forfeit]:
        """The first fault of each bot that has one, at either table."""
        first: dict[str, Forfeit] = {}
        for table in tables_of(line):
            for fault in table["faults"]:
                forfeit = Forfeit(
                    bot=table["seats"][fault["seat"]],
                    game=line["game"],
                    seat=fault["seat"],
                    hand=fault["hand"],
                    decision=fault["decision"],
                    kind=fault["kind"],
                    detail=fault["detail"],
                    trace=fault.get("trace", ""),
                    second_table=table is not line,
                )
                first.setdefault(forfeit.bot, forfeit)
        return list(first.values())

    def __str__(self) -> str:
        place = (
            f"{game_name(self.game, self.second_table)}, hand {self.hand}, decision {self.decision}"
        )
        trace = f"\n{textwrap.indent(self.trace.rstrip(), '  | ')}" if self.trace.strip() else ""
        detail = " ".join(self.detail.splitlines())
        return f"{self.kind} in {place}: {self.bot} ({self.seat}) {detail}{trace}"


class Streaks:
    """Finds runs of consecutive game numbers that one bot forfeited, in any order of arrival.

    The order of arrival would mislead: forfeits are short, so they finish first.
    """

    def __init__(self, schedule: Schedule | None = None) -> None:
        self._schedule = schedule
        self._taking_turns: set[str] = set()
        """The bots that play two games of every four."""
        if schedule and schedule.other_lineup and not schedule.hand_pairs:
            self._taking_turns = set(schedule.lineups[0]) ^ set(schedule.other_lineup)
        self._forfeited: defaultdict[str | None, GameNumbers] = defaultdict(GameNumbers)

    def add(self, forfeit: Forfeit) -> str | None:
        """What shows that the match cannot go on, if this forfeit completes such a run."""
        game, takes_turns = forfeit.game, forfeit.bot in self._taking_turns
        among_own = self._schedule.games_of_side(game) if self._schedule and takes_turns else game
        own = _run_through(self._forfeited[forfeit.bot], among_own)
        anyones = _run_through(self._forfeited[None], game)
        # A bot may win a real game that it forfeits at the second table.
        where = " at one table or both" if self._schedule and self._schedule.hand_pairs else ""
        if len(own) >= BROKEN_AFTER and takes_turns:
            return f"{forfeit.bot} is broken: it forfeited {len(own)} of its games in a row"
        if len(own) >= BROKEN_AFTER:
            return f"{forfeit.bot} is broken: it forfeited games {own[0]} to {own[-1]}{where}"
        # Two broken bots take turns to fail first.
        if len(anyones) >= 2 * BROKEN_AFTER:
            games = f"games {anyones[0]} to {anyones[-1]}"
            return f"the bots are broken: {games} were all forfeited{where}"
        return None


class TournamentStreaks:
    """Like `Streaks`, over each bot's own games: its pairings may be short, and far apart."""

    def __init__(self, schedule: Schedule) -> None:
        self._schedule = schedule
        self._forfeited: defaultdict[str | int, GameNumbers] = defaultdict(GameNumbers)
        """By bot and by pairing."""
        self._culprits: defaultdict[int, set[str]] = defaultdict(set)

    def add(self, forfeit: Forfeit) -> dict[str, str]:
        """The bots that this forfeit shows to be broken, each with the evidence."""
        bot, size = forfeit.bot, self._schedule.games
        match, index = divmod(forfeit.game, size)
        matches = sorted(self._schedule.matches_of([bot]))
        own = _run_through(self._forfeited[bot], matches.index(match) * size + index)
        self._culprits[match].add(bot)
        shared = _run_through(self._forfeited[match], index)
        if len(own) >= max(2, min(BROKEN_AFTER, len(matches) * size)):
            return {bot: f"{bot} is broken: it forfeited {len(own)} of its games in a row"}
        if len(shared) >= 2 * BROKEN_AFTER:
            # A given partner is first, since that stops the run before anyone is withdrawn.
            lineup = sorted(
                self._schedule.lineups[match], key=lambda x: x != self._schedule.partner
            )
            both = [name for name in dict.fromkeys(lineup) if name in self._culprits[match]]
            verdict = (
                f"{' and '.join(both)} are broken: {len(shared)} games in a row were forfeited"
            )
            return dict.fromkeys(both, verdict)
        return {}


def _run_through(games: GameNumbers, game: int) -> range:
    """Add a game, and give the unbroken run that it is now part of."""
    games.add(game)
    first = last = game
    while first - 1 in games:
        first -= 1
    while last + 1 in games:
        last += 1
    return range(first, last + 1)
