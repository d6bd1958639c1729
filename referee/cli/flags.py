"""From the flags of `match` to a record's header, and back again for `--resume`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from referee.bots.spec import BotSpec
from referee.cli.options import duration_or, parse_duration, parse_sprt, usable_cores
from referee.errors import InputError
from referee.game.deal_file import load_deals
from referee.game.rules_file import load_rules, parse_rules
from referee.game.schedule import MAX_GAMES, Lineup, Schedule
from referee.matches.coordinator import RunOptions
from referee.matches.resume import bot_entry
from referee.records.header import DEFAULT_STARTUP_TIME, Header
from referee.seats.clock import TimeControl
from referee.text import count_of
from spades_sdk import Rules
from spades_sdk.deals import random_seed

DEFAULT_GAMES = 100
MAX_SEED_LENGTH = 256


@dataclass(frozen=True, kw_only=True)
class RunFlags:
    """As typed: `None` or `False` where a flag was left out."""

    games: int | None = None
    seed: str | None = None
    rules: Path | None = None
    target: int | None = None
    deals: Path | None = None
    no_duplicate: bool = False
    option: list[str] | None = None
    move_time: str | None = None
    time_bank: str | None = None
    startup_time: str | None = None
    no_clock: bool = False
    strict: bool | None = None
    out: Path | None = None
    resume: Path | None = None
    as_json: bool = False
    concurrency: int | None = None
    tables: int | None = None
    shared_process: bool = False
    cluster: str | None = None
    show_logs: bool = False
    trace: bool = False
    sprt: str | None = None
    alpha: float | None = None
    beta: float | None = None

    def run_options(self, header: Header) -> RunOptions:
        return RunOptions(
            concurrency=self.concurrency or usable_cores(),
            tables=self.tables,
            startup_time=self._startup_time(header.startup_time),
            strict=header.strict if self.strict is None else self.strict,
            cluster=self.cluster,
        )

    def unrecorded(self, header: Header) -> list[str]:
        """The flags that a resume must be given again, as the record does not hold them."""
        options, words = self.run_options(header), []
        if options.startup_time != header.startup_time:
            words += ["--startup-time", str(self.startup_time)]
        if options.strict != header.strict:
            words.append("--strict" if options.strict else "--no-strict")
        if self.concurrency:
            words += ["--concurrency", str(self.concurrency)]
        if self.tables:
            words += ["--tables", str(self.tables)]
        if self.cluster:
            words += ["--cluster", self.cluster]
        if self.as_json:
            words.append("--json")
        return words

    def new_header(
        self, bots: Sequence[BotSpec], lineups: tuple[Lineup, ...], say: Callable[[str], None]
    ) -> Header:
        if self.sprt and len(lineups) > 1:
            raise InputError("--sprt compares two teams; use it with referee match")
        defaults = Header(
            seed=random_seed(),
            rules=Rules(),
            bots=tuple(map(bot_entry, bots)),
            schedule=Schedule(lineups, MAX_GAMES if self.sprt else DEFAULT_GAMES),
            clock=TimeControl(),
            startup_time=self._startup_time(DEFAULT_STARTUP_TIME),
            strict=bool(self.strict),
        )
        header = self._applied_to(defaults)
        assert header.schedule
        games = header.schedule.games
        if header.deals:
            most = len(header.deals) * (2 if header.schedule.duplicate else 1)
            if self.games and games > most:
                raise InputError(
                    f"{self.deals} has {count_of(len(header.deals), 'deal')}, enough for "
                    f"{count_of(most, 'game')}; lower --games or add deals"
                )
            games = games if self.games else most
        if self.games and games != self.games:
            say(f"Duplicate games come in pairs, so --games {self.games} is rounded up to {games}.")
        return replace(header, schedule=replace(header.schedule, games=games))

    def check_against(self, recorded: Header) -> None:
        """Flags may repeat the settings of a resumed record, but not change them."""
        if self.out and self.resume and self.out.resolve() != self.resume.resolve():
            raise InputError("--resume adds to the record that it names; leave out --out")
        wanted = self._applied_to(recorded)
        for setting, flags in _FLAGS_FOR.items():
            if getattr(wanted, setting) != getattr(recorded, setting):
                raise InputError(
                    f"--resume takes its settings from {self.resume}, and {flags} would change "
                    "them; leave that out, or start a new record"
                )

    def _applied_to(self, base: Header) -> Header:
        assert base.schedule
        duplicate = base.schedule.duplicate and not self.no_duplicate
        games = self.games or base.schedule.games
        rules = load_rules(self.rules) if self.rules else base.rules
        if self.target:
            rules = parse_rules({**asdict(rules), "target": self.target}, "with --target")
        return replace(
            base,
            seed=base.seed if self.seed is None else _checked_seed(self.seed),
            rules=rules,
            schedule=replace(
                base.schedule, games=games + (games % 2 if duplicate else 0), duplicate=duplicate
            ),
            clock=self._clock(base.clock),
            shared_process=base.shared_process or self.shared_process,
            deals=load_deals(self.deals) if self.deals else base.deals,
            sprt=parse_sprt(self.sprt, self.alpha, self.beta, base.sprt),
        )

    def _startup_time(self, base: float) -> float:
        return duration_or(base, self.startup_time, "--startup-time")

    def _clock(self, base: TimeControl | None) -> TimeControl | None:
        changes = {}
        if self.move_time is not None:
            changes["move_time"] = parse_duration(self.move_time, "--move-time")
        if self.time_bank is not None:
            changes["time_bank"] = parse_duration(self.time_bank, "--time-bank", least=0)
        if self.no_clock:
            return None
        return replace(base or TimeControl(), **changes) if changes else base


_FLAGS_FOR = {
    "seed": "--seed",
    "rules": "--rules or --target",
    "schedule": "--games or --no-duplicate",
    "clock": "--move-time, --time-bank or --no-clock",
    "shared_process": "--shared-process",
    "deals": "--deals",
    "sprt": "--sprt, --alpha or --beta",
}


def _checked_seed(seed: str) -> str:
    if not (seed.isprintable() and 0 < len(seed) <= MAX_SEED_LENGTH):
        raise InputError(f"--seed must have 1 to {MAX_SEED_LENGTH} printable characters")
    return seed
