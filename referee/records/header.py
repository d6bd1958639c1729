"""A record's first line: all that is needed to verify its games or to play the missing ones."""

from __future__ import annotations

import hashlib
from dataclasses import asdict, dataclass, field, replace
from typing import Annotated, Any, NotRequired, Required

from typing_extensions import TypedDict

from referee import __version__
from referee.errors import InputError
from referee.game.deal_file import MAX_DEALS
from referee.game.rules_file import parse_rules
from referee.game.schedule import MAX_GAMES, Schedule
from referee.seats.clock import TimeControl
from referee.validation import Seconds, ShapeError, checked, length, one_of, then, within
from spades_sdk import Game, Rules
from spades_sdk.deals import Deal
from spades_sdk.pbn import format_deal, parse_deal
from spades_sdk.record_file import FORMAT, VERSION

DEFAULT_STARTUP_TIME = 30.0
MAX_SPRT_ELO = 1000


@dataclass(frozen=True)
class BotEntry:
    """A bot as recorded. The command is for people to read; it is never run."""

    name: str
    command: list[str] = field(default_factory=list)
    options: dict[str, str] = field(default_factory=dict)
    hash: str = ""
    commit: str = ""
    files: dict[str, str] = field(default_factory=dict)
    """A short digest of each source file, by its name."""
    data: dict[str, str] | None = None
    """The same of the other files that `hash` covers. With `None`, it covers only the sources."""
    source_hash: str = ""
    """The hash of the sources alone, if there is data."""
    loaded: dict[str, str] = field(default_factory=dict)
    """The same of any further files that it was seen to read."""

    def is_version_of(self, other: BotEntry) -> bool:
        """Whether the two are the same files, as far as both records know."""
        ours, theirs = ((x.data or {}) | x.loaded for x in (self, other))
        sources = {x.source_hash or x.hash for x in (self, other)}
        is_same = len(sources) == 1 if None in (self.data, other.data) else self.hash == other.hash
        return is_same and all(ours[name] == theirs[name] for name in ours.keys() & theirs)

    def to_json(self) -> dict[str, Any]:
        kept = ("command", "options", "hash", "data")
        return {k: v for k, v in asdict(self).items() if v or (k in kept and v is not None)}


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
    withdrawn: dict[str, str] = field(default_factory=dict)
    """The reason, by the name of each broken bot that a tournament goes on without."""
    referee: str = __version__

    @property
    def hand_pairs(self) -> bool:
        """Whether every hand is played again at a second table."""
        return bool(self.schedule and self.schedule.hand_pairs)

    @property
    def against(self) -> str | None:
        """The third bot, if the two teams each play that and not one another."""
        other = self.schedule and self.schedule.other_lineup
        return other[1] if other else None

    @property
    def partner(self) -> str | None:
        """The bot that those under test play beside, if they do not partner themselves."""
        return self.schedule.partner if self.schedule else None

    def new_game(self, sequence: int) -> Game:
        """A game on this run of deals, before its first decision."""
        given = self.deals[sequence : sequence + 1]
        return Game(self.rules, self.seed, sequence=sequence, deals=given)

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "version": VERSION,
            "seed": self.seed,
            "rules": asdict(self.rules),
            "referee": self.referee,
            "bots": [bot.to_json() for bot in self.bots],
            **_schedule_keys(self.schedule),
            "clock": self.clock and asdict(self.clock),
            "startup_time": self.startup_time,
            "strict": self.strict,
            "shared_process": self.shared_process,
            "tournament": self.tournament,
            "deals": [format_deal(deal) for deal in self.deals],
            "sprt": self.sprt and asdict(self.sprt),
            **({"withdrawn": self.withdrawn} if self.tournament else {}),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Header:
        """Read a header, ignoring unknown keys outside its rules. Raises `ShapeError`."""
        table: dict[str, Any] = {"referee": "", **checked(_HeaderLine, data)}
        del table["version"]
        table["schedule"] = _take_schedule(table)
        try:
            return cls(rules=parse_rules(table.pop("rules"), "rules"), **table)
        except InputError as error:
            raise ShapeError(str(error)) from None


def hash_key(key: str) -> str:
    """A ladder's commitment to a seed. Deals follow from its plain SHA-256, so it must differ."""
    return hashlib.sha256(f"spades-key:{key}".encode()).hexdigest()


def _schedule_keys(schedule: Schedule | None) -> dict[str, Any]:
    if schedule is None:
        return {"schedule": None}
    plain = {"lineups": schedule.lineups, "games": schedule.games, "duplicate": schedule.duplicate}
    keys: dict[str, Any] = {"schedule": plain}
    if other := schedule.other_lineup:
        both = plain | {"lineups": (*schedule.lineups, other)}
        keys = {"schedule": None, "against": other[1], "against_schedule": both}
    if schedule.partner:
        keys["partner"] = schedule.partner
    return keys | ({"hand_pairs": True} if schedule.hand_pairs else {})


def _take_schedule(table: dict[str, Any]) -> Schedule | None:
    """Remove the keys that `_schedule_keys` wrote, and give their schedule."""
    schedule: Schedule | None = table.pop("schedule", None)
    against, both = table.pop("against", None), table.pop("against_schedule", None)
    if against is not None or both:
        if schedule or not both or [each[1::2] for each in both.lineups] != [(against,) * 2] * 2:
            raise ShapeError(
                "against needs a null schedule, and an against_schedule of two lineups "
                "with that bot at E and W"
            )
        schedule = replace(both, lineups=both.lineups[:1], other_lineup=both.lineups[1])
    if (partner := table.pop("partner", None)) is not None:
        schedule = _with_partner(schedule, partner)
    if schedule and table.get("tournament") == "mixed":
        schedule = replace(schedule, mixed=True)
    if not table.pop("hand_pairs", False):
        return schedule
    if not schedule or schedule.duplicate or len(schedule.lineups) > 1:
        raise ShapeError("hand_pairs needs the schedule of one match, without duplicate")
    return replace(schedule, hand_pairs=True)


def _with_partner(schedule: Schedule | None, partner: str) -> Schedule:
    if partner and schedule:
        lineups = (*schedule.lineups, *filter(None, [schedule.other_lineup]))
        if all(s == partner and s not in (n, e) and w in (s, e) for n, e, s, w in lineups):
            return replace(schedule, partner=partner)
    raise ShapeError(
        "partner needs a schedule whose lineups have that bot at S, and at W too unless "
        "one other bot has both E and W"
    )


class _Bot(TypedDict):
    name: str
    command: NotRequired[list[str]]
    options: NotRequired[dict[str, str]]
    hash: NotRequired[str]
    commit: NotRequired[str]
    files: NotRequired[dict[str, str]]
    data: NotRequired[dict[str, str]]
    source_hash: NotRequired[str]
    loaded: NotRequired[dict[str, str]]


class _Schedule(TypedDict):
    lineups: Annotated[
        list[Annotated[list[str], length(4, 4), then(tuple)]], length(1), then(tuple)
    ]
    games: Annotated[int, within(1, MAX_GAMES)]
    duplicate: bool


class _Clock(TypedDict):
    move_time: Seconds
    time_bank: Seconds


class _Sprt(TypedDict):
    elo0: float
    elo1: float
    alpha: float
    beta: float


class _HeaderLine(TypedDict, total=False):
    """A header as JSON has it. Checking turns each value into that of `Header`'s field."""

    version: Required[Annotated[int, within(1, VERSION)]]
    seed: Required[Annotated[str, then(_read_seed)]]
    rules: Required[dict[str, Any]]
    referee: str
    bots: Annotated[list[Annotated[_Bot, then(lambda table: BotEntry(**table))]], then(tuple)]
    schedule: Annotated[_Schedule, then(lambda table: Schedule(**table))] | None
    hand_pairs: bool
    partner: str | None
    against: str | None
    against_schedule: Annotated[_Schedule, then(lambda table: Schedule(**table))] | None
    clock: Annotated[_Clock, then(lambda table: TimeControl(**table))] | None
    startup_time: Seconds
    strict: bool
    shared_process: bool
    tournament: Annotated[str | None, one_of("round_robin", "gauntlet", "mixed", None)]
    withdrawn: dict[str, str]
    deals: Annotated[list[Annotated[str, then(_read_deal)]], length(0, MAX_DEALS), then(tuple)]
    sprt: Annotated[_Sprt, then(lambda table: SprtSettings(**table))] | None


def _read_seed(seed: str) -> str:
    if seed.encode(errors="replace").decode() != seed:
        raise ValueError("is not valid Unicode")
    return seed


def _read_deal(text: str) -> Deal:
    try:
        return parse_deal(text)
    except ValueError as error:
        raise ValueError(f"is no deal: {error}") from None
