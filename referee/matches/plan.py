"""From settings to a record's header, for a new run or for one that is resumed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from referee.bots.spec import BotSpec
from referee.errors import InputError
from referee.game.deal_file import load_deals
from referee.game.rules_file import load_rules, parse_rules
from referee.game.schedule import MAX_GAMES, Lineup, Schedule
from referee.matches.settings import DEFAULT_GAMES, Settings
from referee.matches.versions import entry_of
from referee.records.header import DEFAULT_STARTUP_TIME, Header, SprtSettings
from referee.seats.clock import TimeControl
from referee.text import count_of
from spades_sdk import Rules
from spades_sdk.deals import random_seed


def new_header(
    settings: Settings,
    bots: Sequence[BotSpec],
    lineups: tuple[Lineup, ...],
    say: Callable[[str], None],
    warn: Callable[[str], None],
) -> Header:
    """The defaults of every run, with the settings applied to them.

    With `settings.against`, the lineups are those of the two compared teams. With
    `settings.partner`, that bot is South in each.
    """
    partner = lineups[0][2] if lineups and settings.partner is not None else None
    games = MAX_GAMES if settings.sprt else DEFAULT_GAMES
    schedule = Schedule(lineups, games, partner=partner, mixed=settings.mixed)
    if settings.against is not None:
        schedule = replace(schedule, lineups=lineups[:1], other_lineup=lineups[1])
    defaults = Header(
        seed=random_seed(),
        rules=Rules(),
        bots=tuple(map(entry_of, bots)),
        schedule=schedule,
        clock=TimeControl(),
        startup_time=settings.startup_time or DEFAULT_STARTUP_TIME,
        strict=bool(settings.strict),
    )
    header = with_settings(settings, defaults, warn)
    assert header.schedule
    games, wanted = header.schedule.games, settings.games
    if header.deals:
        most = most_games(header)
        if wanted and games > most:
            raise InputError(
                f"{settings.deals} has {count_of(len(header.deals), 'deal')}, enough for "
                f"{count_of(most, 'game')}; lower --games or add deals (repeats do not count)"
            )
        games = games if wanted else most
    if wanted and games != wanted:
        groups = "fours with --against" if header.against else "pairs"
        say(f"Duplicate games come in {groups}, so --games {wanted} is rounded up to {games}.")
    return replace(header, schedule=replace(header.schedule, games=games))


def most_games(header: Header) -> int:
    """The most that one of its matches can have."""
    assert header.schedule
    return len(header.deals) * header.schedule.games_per_sequence or MAX_GAMES


def sprt_of(settings: Settings, base: SprtSettings | None) -> SprtSettings | None:
    """The test that `sprt`, `alpha` and `beta` ask for. `base` supplies those left out."""
    given = (("alpha", settings.alpha), ("beta", settings.beta))
    rates = {key: rate for key, rate in given if rate is not None}
    bounds = settings.sprt or (base and (base.elo0, base.elo1))
    if not bounds:
        if rates:
            raise InputError("--alpha and --beta belong to an SPRT; add one, like --sprt 0,10")
        return None
    try:
        return replace(base or SprtSettings(*bounds), elo0=bounds[0], elo1=bounds[1], **rates)
    except ValueError as error:
        raise InputError(f"--sprt {error}") from None


def with_settings(
    settings: Settings, base: Header, warn: Callable[[str], None] = lambda _: None
) -> Header:
    assert base.schedule
    deals = load_deals(settings.deals, warn) if settings.deals else base.deals
    if deals == tuple(dict.fromkeys(base.deals)):
        deals = base.deals  # A record's own repeats stay: its games are numbered by them.
    return replace(
        base,
        seed=settings.seed or base.seed,
        rules=_rules(settings, base.rules),
        schedule=_schedule(settings, base.schedule),
        clock=_clock(settings, base.clock),
        shared_process=base.shared_process or settings.shared_process,
        deals=deals,
        sprt=sprt_of(settings, base.sprt),
    )


def _schedule(settings: Settings, base: Schedule) -> Schedule:
    hand_pairs = base.hand_pairs or settings.hand_pairs
    if settings.no_duplicate and (hand_pairs or base.other_lineup):
        flag = "--hand-pairs" if hand_pairs else "--against"
        raise InputError(f"{flag} compares bots on the same cards; leave out --no-duplicate")
    duplicate = base.duplicate and not (settings.no_duplicate or hand_pairs)
    schedule = replace(base, duplicate=duplicate, hand_pairs=hand_pairs)
    return replace(schedule, games=schedule.rounded_up(settings.games or base.games))


def _rules(settings: Settings, rules: Rules) -> Rules:
    if isinstance(settings.rules, Path):
        rules = load_rules(settings.rules)
    elif settings.rules:
        rules = parse_rules(asdict(settings.rules), "rules")
    if settings.target:
        rules = parse_rules({**asdict(rules), "target": settings.target}, "with --target")
    return rules


def _clock(settings: Settings, base: TimeControl | None) -> TimeControl | None:
    given = (("move_time", settings.move_time), ("time_bank", settings.time_bank))
    changes = {key: seconds for key, seconds in given if seconds is not None}
    if settings.no_clock:
        return None
    return replace(base or TimeControl(), **changes) if changes else base
