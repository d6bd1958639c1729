"""A tournament, from its bots and settings to its standings."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from referee.bots.naming import BotLike, resolve_bots
from referee.errors import InputError
from referee.game.mixed import FEWEST_BOTS, mixed_lineups
from referee.game.schedule import MAX_GAMES
from referee.matches.run import Run
from referee.matches.settings import Settings
from referee.seats.listener import Listener
from referee.stats.standings import MAX_BOTS, Standings
from referee.stats.summary import Summary
from referee.stats.tournament_summary import tournament_summary
from referee.text import count_of

# A large mixed field has twice the lineups of a round robin, and each rating rests on many.
_LARGE_FIELD, _GAMES_IN_LARGE_FIELD = 9, 40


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
        if settings.mixed:
            settings = _for_mixed(settings, len(bots))
        given = [] if settings.partner is None else [settings.partner]
        specs = resolve_bots([*bots, *given], settings.options)
        first, *others = names = [bot.name for bot in specs[: len(bots)]]
        if settings.mixed:
            kind, lineups = "mixed", mixed_lineups(names)
        else:
            pairings = [(first, x) for x in others] if settings.gauntlet else combinations(names, 2)
            kind = "gauntlet" if settings.gauntlet else "round_robin"
            partners = (specs[-1].name,) * 2 if given else ()
            lineups = tuple(pairing + (partners or pairing) for pairing in pairings)
        super().__init__("tournament", kind, specs, lineups, settings, display, Standings)
        if settings.mixed and not settings.resume:
            schedule = self.tally.schedule
            display.say(
                f"{len(lineups):,} lineups play {count_of(schedule.games, 'game')} each, "
                f"{schedule.total_games:,} in all."
            )

    def summary(self) -> Summary:
        path = self.recording.path  # A new record that got no game has been removed.
        kept = path if path and path.exists() else None
        summary = tournament_summary(self.tally, kept, self.recording.logs.paths)
        return summary | {"warnings": self.warnings}

    @property
    def broken_bots(self) -> list[str]:
        """Those that were withdrawn in this run, not before it."""
        return [bot.name for bot in self.bots if bot.name in self.header.withdrawn]


def _for_mixed(settings: Settings, bots: int) -> Settings:
    if settings.gauntlet or settings.partner is not None:
        flag = "--gauntlet" if settings.gauntlet else "--partner"
        raise InputError(f"with --mixed every bot partners every other; leave out {flag}")
    if bots < FEWEST_BOTS:
        raise InputError(
            f"--mixed needs at least {FEWEST_BOTS} bots to tell a bot's play from its partner's; "
            "add some, or compare two with referee match --partner"
        )
    if bots >= _LARGE_FIELD and not (settings.games or settings.resume or settings.deals):
        return replace(settings, games=_GAMES_IN_LARGE_FIELD)
    return settings
