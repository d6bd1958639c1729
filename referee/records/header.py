"""A record's first line: all that is needed to verify its games or to play the missing ones."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any

from referee import __version__
from referee.errors import InputError
from referee.game.deal_file import MAX_DEALS
from referee.game.rules_file import RULE_KEYS, parse_rules
from referee.game.schedule import MAX_GAMES, Schedule
from referee.records import shapes
from referee.records.shapes import ShapeError
from referee.seats.clock import TimeControl
from spades_sdk import Rules
from spades_sdk.deals import Deal
from spades_sdk.pbn import format_deal, parse_deal

FORMAT = "spades-record"
VERSION = 1
DEFAULT_STARTUP_TIME = 30.0
MAX_SPRT_ELO = 1000

_BOT = shapes.table(
    {"name": shapes.text},
    {
        "command": shapes.list_of(shapes.text),
        "options": shapes.values_of(shapes.text),
        "hash": shapes.text,
    },
)
_SCHEDULE = shapes.table(
    {
        "lineups": shapes.list_of(shapes.list_of(shapes.text, 4, 4), 1),
        "games": shapes.whole(1, MAX_GAMES),
        "duplicate": shapes.flag,
    }
)
_CLOCK = shapes.table({"move_time": shapes.seconds, "time_bank": shapes.seconds})
_SPRT_KEYS = ("elo0", "elo1", "alpha", "beta")
_HEADER = shapes.table(
    {"version": shapes.whole(1, VERSION), "seed": shapes.text, "rules": shapes.table({})},
    {
        "referee": shapes.text,
        "bots": shapes.list_of(_BOT),
        "schedule": shapes.nullable(_SCHEDULE),
        "clock": shapes.nullable(_CLOCK),
        "startup_time": shapes.seconds,
        "strict": shapes.flag,
        "shared_process": shapes.flag,
        "tournament": shapes.one_of("round_robin", "gauntlet", None),
        "deals": shapes.list_of(shapes.text, 0, MAX_DEALS),
        "sprt": shapes.nullable(shapes.table({})),
    },
)


@dataclass(frozen=True)
class BotEntry:
    """A bot as recorded. The command is for people to read; it is never run."""

    name: str
    command: list[str]
    options: dict[str, str]
    hash: str


@dataclass(frozen=True)
class SprtSettings:
    """A sequential test of `elo0` against `elo1`. Raises `ValueError` if it makes no sense."""

    elo0: float
    elo1: float
    alpha: float = 0.05
    beta: float = 0.05

    def __post_init__(self) -> None:
        if not -MAX_SPRT_ELO <= self.elo0 < self.elo1 <= MAX_SPRT_ELO:
            raise ValueError(f"needs ELO0 below ELO1, both from -{MAX_SPRT_ELO} to {MAX_SPRT_ELO}")
        if not (1e-9 <= self.alpha < 0.5 and 1e-9 <= self.beta < 0.5):
            raise ValueError("needs an alpha and a beta of at least 1e-9 and below 0.5, like 0.05")


@dataclass(frozen=True, kw_only=True)
class Header:
    """Only `seed` and `rules` are sure to be there in a record that another program wrote."""

    seed: str
    rules: Rules
    bots: tuple[BotEntry, ...] = ()
    schedule: Schedule | None = None
    clock: TimeControl | None = None
    startup_time: float = DEFAULT_STARTUP_TIME
    strict: bool = False
    shared_process: bool = False
    deals: tuple[Deal, ...] = field(default=(), repr=False)
    sprt: SprtSettings | None = None
    tournament: str | None = None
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
            "startup_time": self.startup_time,
            "strict": self.strict,
            "shared_process": self.shared_process,
            "tournament": self.tournament,
            "deals": [format_deal(deal) for deal in self.deals],
            "sprt": self.sprt and asdict(self.sprt),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Header:
        """Read a header, ignoring unknown keys. Raises `ShapeError` with what is wrong."""
        _HEADER(data)
        schedule, clock = data.get("schedule"), data.get("clock")
        return cls(
            seed=_read_seed(data["seed"]),
            rules=_read_rules(data["rules"]),
            bots=tuple(map(_read_bot, data.get("bots", ()))),
            schedule=_read_schedule(schedule) if schedule else None,
            clock=TimeControl(clock["move_time"], clock["time_bank"]) if clock else None,
            startup_time=data.get("startup_time", DEFAULT_STARTUP_TIME),
            strict=data.get("strict", False),
            shared_process=data.get("shared_process", False),
            deals=tuple(_read_deal(*entry) for entry in enumerate(data.get("deals", ()))),
            sprt=_read_sprt(data["sprt"]) if data.get("sprt") else None,
            tournament=data.get("tournament"),
            referee=data.get("referee", ""),
        )


def _read_seed(seed: str) -> str:
    try:
        seed.encode()
    except UnicodeEncodeError:
        raise ShapeError("is not valid Unicode", "seed") from None
    return seed


def _read_rules(table: dict[str, Any]) -> Rules:
    try:
        return parse_rules({key: table[key] for key in RULE_KEYS if key in table}, "rules")
    except InputError as error:
        raise ShapeError(str(error)) from None


def _read_bot(bot: dict[str, Any]) -> BotEntry:
    return BotEntry(
        bot["name"], bot.get("command", []), bot.get("options", {}), bot.get("hash", "")
    )


def _read_schedule(table: dict[str, Any]) -> Schedule:
    return Schedule(tuple(map(tuple, table["lineups"])), table["games"], table["duplicate"])


def _read_sprt(table: dict[str, Any]) -> SprtSettings:
    for key in _SPRT_KEYS:
        if type(table.get(key)) not in (int, float):
            raise ShapeError("must be a number", "sprt", key)
    try:
        return SprtSettings(*(table[key] for key in _SPRT_KEYS))
    except ValueError as error:
        raise ShapeError(str(error), "sprt") from None


def _read_deal(index: int, text: str) -> Deal:
    try:
        return parse_deal(text)
    except ValueError as error:
        raise ShapeError(f"is no deal: {error}", "deals", index) from None
