"""A record's first line: all that is needed to verify its games or to play the missing ones."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any

from referee import __version__
from referee.bots.clock import TimeControl
from referee.game.deals import Deal
from referee.game.pbn import format_deal
from referee.game.schedule import Schedule
from spades_sdk import Rules

FORMAT = "spades-record"
VERSION = 1


@dataclass(frozen=True)
class BotEntry:
    """A bot as recorded. The command is for people to read; it is never run."""

    name: str
    command: list[str]
    options: dict[str, str]
    hash: str


@dataclass(frozen=True, kw_only=True)
class Header:
    """Only `seed` and `rules` are sure to be there in a record that another program wrote."""

    seed: str
    rules: Rules
    bots: tuple[BotEntry, ...] = ()
    schedule: Schedule | None = None
    clock: TimeControl | None = None
    shared_process: bool = False
    deals: tuple[Deal, ...] = field(default=(), repr=False)
    referee: str = __version__

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "version": VERSION,
            "seed": self.seed,
            "rules": asdict(self.rules),
            "referee": self.referee,
            "bots": [asdict(bot) for bot in self.bots],
            "schedule": self.schedule and asdict(self.schedule),
            "clock": self.clock and asdict(self.clock),
            "shared_process": self.shared_process,
            "deals": [format_deal(deal) for deal in self.deals],
        }
