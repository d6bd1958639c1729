"""Checking that the bots on the command line are those that a record began with."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from referee.bots.spec import BotSpec, check_options
from referee.errors import InputError
from referee.game.schedule import Lineup
from referee.records.header import BotEntry, Header


def bot_entry(spec: BotSpec) -> BotEntry:
    return BotEntry(spec.name, list(spec.command), spec.options, spec.hash)


def bots_for_resume(
    path: Path, header: Header, bots: Sequence[BotSpec], lineups: tuple[Lineup, ...]
) -> dict[str, BotSpec]:
    """The given bots with their recorded options. Commands come from the user alone."""
    if header.schedule is None or not header.bots:
        raise InputError(f"{path} holds no schedule, so it cannot be resumed")
    recorded = {entry.name: entry for entry in header.bots}
    if lineups != header.schedule.lineups or recorded.keys() != {bot.name for bot in bots}:
        raise InputError(
            f"{path} was begun with the bots {', '.join(recorded)}; "
            "resume it with the same command and the same bots in the same order"
        )
    for bot in bots:
        if bot.hash != recorded[bot.name].hash:
            raise InputError(
                f"{bot.name} has changed since {path} was begun; restore it, or start a new record"
            )
    return {
        bot.name: replace(bot, options=check_options(recorded[bot.name].options, str(path)))
        for bot in bots
    }


def check_resumed_options(path: Path, header: Header, options: Sequence[str]) -> None:
    recorded = {
        f"{bot.name}.{key}={value}" for bot in header.bots for key, value in bot.options.items()
    }
    # Of two values for one key, the later counts.
    for option in {option.partition("=")[0]: option for option in options}.values():
        if option not in recorded:
            raise InputError(f"{path} was not begun with --option {option}; leave it out")
