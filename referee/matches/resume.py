"""What a resume may change of a record: more games, and a fresh start for a withdrawn bot."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from referee.bots.naming import with_options
from referee.bots.spec import BotSpec, SpecKind
from referee.errors import InputError
from referee.game.schedule import Lineup
from referee.matches import plan
from referee.matches.settings import Settings
from referee.matches.versions import as_recorded, entry_of
from referee.records.header import BotEntry, Header
from referee.records.lines import GameLine
from referee.text import count_of

_FLAGS_FOR = {
    "seed": "--seed",
    "rules": "--rules or --target",
    "schedule": "a smaller --games, --no-duplicate or --hand-pairs",
    "clock": "--move-time, --time-bank or --no-clock",
    "shared_process": "--shared-process",
    "deals": "--deals",
    "sprt": "--sprt, --alpha or --beta",
}


class Resumption:
    """The header and the bots that a resumed run goes on with. Raises `InputError` if it cannot."""

    def __init__(
        self, settings: Settings, old: Header, bots: Sequence[BotSpec], lineups: tuple[Lineup, ...]
    ) -> None:
        if old.schedule is None:
            raise InputError(f"{settings.resume} holds no schedule, so it cannot be resumed")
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
        self.bots = resumed_bots(settings, present, bots, lineups)

    def convert(self, line: GameLine) -> GameLine | None:
        """An old game under its new number, or `None` if it is to be played again."""
        if not self._returning.keys().isdisjoint(line["seats"].values()):
            return None
        match, index = divmod(line["game"], self._before.games)
        return {**line, "game": match * self._schedule.games + index}

    def announce(self, say: Callable[[str], None]) -> None:
        if self._schedule != self._before:
            each = " for each pairing, and are numbered anew" if self.header.tournament else ""
            say(f"The games go up from {self._before.games:,} to {self._schedule.games:,}{each}.")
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


def resumed_bots(
    settings: Settings, header: Header, bots: Sequence[BotSpec], lineups: tuple[Lineup, ...]
) -> list[BotSpec]:
    """The given bots with their recorded options, once all agrees with the resumed record.

    Settings may repeat the record's, but not change them. Commands come from the user alone.
    """
    path = settings.resume
    if header.schedule is None or not header.bots:
        raise InputError(f"{path} holds no schedule, so it cannot be resumed")
    recorded = {entry.name: entry for entry in header.bots}
    for flag, given, name in (
        ("--against", settings.against, header.against),
        ("--partner", settings.partner, header.partner),
    ):
        if (given is None) != (name is None):
            how = f"with {flag} {name}; give that" if name else f"without {flag}; leave that out"
            raise InputError(f"{path} was begun {how}")
    other = header.schedule.other_lineup
    begun = (*header.schedule.lineups, other) if other else header.schedule.lineups
    # A mixed tournament's lineups follow from the bots that began it, withdrawn ones too.
    if (lineups != begun and not settings.mixed) or recorded.keys() != {bot.name for bot in bots}:
        raise InputError(
            f"{path} was begun with the bots {', '.join(recorded)}; "
            "resume it with the same command and the same bots in the same order"
        )
    for bot in bots:
        if bot.kind is SpecKind.CLASS:
            raise InputError(
                f"{bot.name} is a class, which may have changed since {path} was begun; "
                "only a bot that is given by its file can be resumed"
            )
    bots = [with_options(bot, recorded[bot.name].options, str(path)) for bot in bots]
    bots = [as_recorded(bot, recorded[bot.name], str(path)) for bot in bots]
    _check_unchanged(settings, header)
    return bots


def _check_unchanged(settings: Settings, header: Header) -> None:
    path = settings.resume
    if settings.out and path and settings.out.resolve() != path.resolve():
        raise InputError("--resume adds to the record that it names; leave out --out")
    options = {f"{b.name}.{key}={value}" for b in header.bots for key, value in b.options.items()}
    # Of two values for one key, the later counts.
    for option in {option.partition("=")[0]: option for option in settings.options}.values():
        if option not in options:
            raise InputError(f"{path} was not begun with --option {option}; leave it out")
    wanted = plan.with_settings(settings, header)
    for setting, flags in _FLAGS_FOR.items():
        if getattr(wanted, setting) != getattr(header, setting):
            raise InputError(
                f"--resume takes its settings from {path}, and {flags} would change "
                "them; leave that out, or start a new record"
            )


def _games(settings: Settings, header: Header) -> int:
    assert header.schedule
    wanted = header.schedule.rounded_up(settings.games or 0)
    if wanted > max(most := plan.most_games(header), header.schedule.games):
        raise InputError(
            f"the deals of {settings.resume} are enough for {count_of(most, 'game')}; "
            "lower --games, or start a new record with more deals"
        )
    return max(wanted, header.schedule.games)
