"""A tournament, from its bots and settings to its standings."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

from referee.bots.naming import BotLike, resolve_bots
from referee.errors import InputError
from referee.game.schedule import MAX_GAMES
from referee.matches.run import Run
from referee.matches.settings import Settings
from referee.seats.listener import Listener
from referee.stats.standings import MAX_BOTS, Standings
from referee.stats.summary import Summary
from referee.stats.tournament_summary import tournament_summary
from referee.text import count_of


class Tournament(Run[Standings]):
    def __init__(self, bots: Sequence[BotLike], settings: Settings, display: Listener) -> None:
        if (settings.sprt, settings.alpha, settings.beta) != (None, None, None):
            raise InputError(
                "--sprt, --alpha and --beta decide between two bots, so a tournament does not "
                "take them; use referee match, or set --games"
            )
        if settings.hand_pairs or settings.against is not None:
            raise InputError(
                "--hand-pairs and --against compare two bots, so a tournament does not take "
                "them; use referee match, or --gauntlet to play one bot against many"
            )
        if not 2 <= len(bots) <= MAX_BOTS:
            raise InputError(
                f"a tournament takes 2 to {MAX_BOTS} bots, but got {count_of(len(bots), 'bot')}; "
                "put a command that has spaces in quotes"
            )
        if (settings.games or 0) > MAX_GAMES // 1000:
            raise InputError(f"--games is at most {MAX_GAMES // 1000:,} for each pairing")
        specs = resolve_bots(bots, settings.options)
        first, *others = names = [bot.name for bot in specs]
        pairings = [(first, x) for x in others] if settings.gauntlet else combinations(names, 2)
        kind = "gauntlet" if settings.gauntlet else "round_robin"
        lineups = tuple(pairing * 2 for pairing in pairings)
        super().__init__("tournament", kind, specs, lineups, settings, display, Standings)

    def summary(self) -> Summary:
        path = self.recording.path  # A new record that got no game has been removed.
        kept = path if path and path.exists() else None
        summary = tournament_summary(self.tally, kept, self.recording.logs.paths)
        return summary | {"warnings": self.warnings}

    @property
    def broken_bots(self) -> list[str]:
        """Those that were withdrawn in this run, not before it."""
        return [bot.name for bot in self.bots if bot.name in self.header.withdrawn]
