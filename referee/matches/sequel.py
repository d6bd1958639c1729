"""What a resume may change of a record: more games, and a fresh start for a withdrawn bot."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from referee.bots.naming import with_options
from referee.bots.spec import BotSpec
from referee.errors import InputError
from referee.game.schedule import Lineup
from referee.matches import plan
from referee.matches.settings import Settings
from referee.matches.versions import entry_of
from referee.records.header import BotEntry, Header
from referee.records.lines import GameLine
from referee.text import count_of


class Sequel:
    """The header and the bots that a resumed run goes on with. Raises `InputError` if it cannot."""

    def __init__(
        self, settings: Settings, old: Header, bots: Sequence[BotSpec], lineups: tuple[Lineup, ...]
    ) -> None:
        if old.schedule is None:
            raise InputError(f"{settings.resume} holds no schedule, so it cannot be resumed")
        self.drops_games = False
        """Whether `convert` has met a game that an older referee played at one table only."""
        self._before = old.schedule
        self._returning = {bot.name: bot for bot in bots if bot.name in old.withdrawn}
        self._schedule = replace(old.schedule, games=_games(settings, old))
        absent = {name: why for name, why in old.withdrawn.items() if name not in self._returning}
        entries = tuple(self._entry(entry, settings) for entry in old.bots)
        self.header = replace(old, schedule=self._schedule, bots=entries, withdrawn=absent)
        still_on = tuple(each for each in old.schedule.lineups if absent.keys().isdisjoint(each))
        present = replace(
            self.header,
            schedule=replace(self._schedule, lineups=still_on),
            bots=tuple(entry for entry in entries if entry.name not in absent),
        )
        self.bots = plan.resumed_bots(settings, present, bots, lineups)

    def convert(self, line: GameLine) -> GameLine | None:
        """An old game under its new number, or `None` if it is to be played again."""
        if not self._returning.keys().isdisjoint(line["seats"].values()):
            return None
        if self.header.hand_pairs and "second_table" not in line:
            self.drops_games = True
            return None
        match, index = divmod(line["game"], self._before.games)
        return {**line, "game": match * self._schedule.games + index}

    def announce(self, say: Callable[[str], None]) -> None:
        if self._schedule != self._before:
            each = " for each pairing, and are numbered anew" if self.header.tournament else ""
            say(f"The games go up from {self._before.games:,} to {self._schedule.games:,}{each}.")
        if self.drops_games:
            say("Some games have no second table, and will be played again.")
        for bot in self.bots:
            if bot.name in self._returning:
                options = "".join(f", {key}={value}" for key, value in bot.options.items())
                say(f"{bot.name} was withdrawn. It starts afresh, without its old games{options}.")

    def _entry(self, recorded: BotEntry, settings: Settings) -> BotEntry:
        if not (bot := self._returning.get(recorded.name)):
            return recorded
        named = {option.partition("=")[0] for option in settings.options}
        kept = {k: v for k, v in recorded.options.items() if f"{bot.name}.{k}" not in named}
        return entry_of(with_options(bot, bot.options | kept, str(settings.resume)))


def _games(settings: Settings, header: Header) -> int:
    assert header.schedule
    wanted = header.schedule.rounded_up(settings.games or 0)
    if wanted > max(most := plan.most_games(header), header.schedule.games):
        raise InputError(
            f"the deals of {settings.resume} are enough for {count_of(most, 'game')}; "
            "lower --games, or start a new record with more deals"
        )
    return max(wanted, header.schedule.games)
