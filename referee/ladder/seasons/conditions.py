"""Holding a season to one game: ratings under other rules, or beside another partner, differ."""

from __future__ import annotations

import json
from dataclasses import asdict

from sqlalchemy import or_, select, update

from referee.errors import InputError
from referee.ladder.advice import command
from referee.ladder.ladder import Ladder
from referee.ladder.seasons.lifecycle import reset_ratings
from referee.ladder.store.queries import current_season
from referee.ladder.store.tables import Bot, BotKind, Match, MatchState, Version
from spades_sdk import Rules


def hold_conditions(ladder: Ladder) -> None:
    """Give the season the settings' rules and partner, or refuse if entries have played others."""
    rules, partner = asdict(ladder.settings.rules), ladder.settings.matches.partner
    with ladder.db.write() as session:
        season = current_season(session)
        kept = season.conditions or {"rules": rules, "partner": ""}
        # A rule that a later release adds was at its default.
        before = asdict(Rules()) | kept["rules"] | {"partner": kept["partner"]}
        changed = [key for key, now in (rules | {"partner": partner}).items() if before[key] != now]
        if changed:
            done = (Match.season_id == season.id) & (Match.state == MatchState.DONE)
            entries = select(Version.id).join(Bot).where(Bot.kind != BotKind.SAMPLE)
            of_entry = or_(Match.first_id.in_(entries), Match.second_id.in_(entries))
            if session.scalar(select(Match.id).where(done, of_entry).limit(1)):
                old = ", ".join(_as_typed(key, before[key]) for key in changed)
                raise InputError(
                    f"{ladder.folder.settings}: the rules and the partner can change only between "
                    f"seasons, and season {season.id} is played with {old}. Put that back, or end "
                    "the season and then start the server: "
                    + command("archive", ladder.folder.root)
                )
            # Only the sample bots have played, as when a host first tries the ladder out.
            session.execute(update(Match).where(done).values(rated=False))
            reset_ratings(session)
        season.conditions = {"rules": rules, "partner": partner}


def _as_typed(key: str, value: object) -> str:
    return f"no {key}" if value is None else f"{key} = {json.dumps(value)}"
