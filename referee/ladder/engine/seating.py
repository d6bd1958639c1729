"""Who sits where in a ladder's games, with or without a given partner."""

from __future__ import annotations

from dataclasses import replace

from referee.errors import RefereeError
from referee.game.schedule import Schedule, lineup_of
from referee.ladder.ladder import Ladder
from referee.ladder.store.queries import sample_version
from referee.ladder.store.tables import Version
from referee.matches.forfeits import Forfeit
from referee.records.header import BotEntry, Header
from referee.records.lines import GameLine


class PartnerError(RefereeError):
    """The given partner forfeited a game. That is the host's failure, and never a result."""


def seated(ladder: Ladder, first: Version, second: Version) -> list[tuple[str, Version]]:
    """The two sides and then any partner, with their names in the record."""
    players = [(first.label, first), (second.label, second)]
    if name := ladder.settings.matches.partner:
        with ladder.db.read() as session:
            players.append((partner_label(name), sample_version(session, name)))
    return players


def partner_label(name: str) -> str:
    """Every version's label ends in a number, so this is nobody's: not the same bot's as a side."""
    return f"{name} (partner)"


def header_for(
    ladder: Ladder,
    players: list[tuple[str, Version]],
    key: str,
    games: int,
    *,
    duplicate: bool = True,
    hand_pairs: bool = False,
) -> Header:
    first, second, *others = (name for name, _ in players)
    partner, settings = next(iter(others), None), ladder.settings
    lineups = (lineup_of(first, second, partner),)
    return Header(
        seed=key,
        rules=settings.rules,
        # The record is public. Commands and options are their owners' secrets.
        bots=tuple(BotEntry(name, [], {}, version.content_hash) for name, version in players),
        schedule=Schedule(lineups, games, duplicate, hand_pairs, partner=partner),
        clock=settings.matches.clock,
        startup_time=settings.matches.startup_time,
    )


def trial_header(ladder: Ladder, players: list[tuple[str, Version]]) -> Header:
    """Two games of one hand each, to see that these players can play at all."""
    header = header_for(ladder, players, "check", 2, duplicate=False)
    return replace(header, rules=replace(header.rules, max_hands=1))


def require_sound_partner(line: GameLine, header: Header) -> None:
    for forfeit in Forfeit.by_each_bot(line):
        if forfeit.bot == header.partner:
            raise PartnerError(str(forfeit))
