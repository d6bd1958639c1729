"""What a tournament shows: the figures of `--json`."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from referee.stats.ledger import summarise_ledger
from referee.stats.standings import Results, Standings
from referee.stats.summary import Summary

if TYPE_CHECKING:
    from referee.stats.ratings import Rating
    from referee.stats.ratings.mixed import Partnership


def tournament_summary(
    standings: Standings, record: Path | None, logs: Mapping[str, Path]
) -> Summary:
    ranking, partnerships = standings.ranking()
    partner = standings.header.partner
    bots = []
    for rank, (name, rating, lead) in enumerate(ranking, 1):
        cross = standings.opponents(name)
        met = {other.name: cross[other.name] for other in ranking if other.name in cross}
        scouting = standings.profile(name).summary()
        bots.append(
            {
                "rank": rank,
                "name": name,
                "rating": _estimate(rating),
                "connected": rating.connected,
                "lead": lead and _estimate(lead),
                **_results(standings.results(name)),
                "faults": scouting["faults"],
                "opponents": {other: _results(results) for other, results in met.items()},
                "scouting": scouting,
                **summarise_ledger((name, "its opponents"), *standings.ledgers(name)),
            }
        )
    # A given partner's forfeit leaves games without a result. Every other counts for two bots.
    games = sum(bot["games"] for bot in bots) // 2 if partner else standings.games
    return {
        "record": record and str(record),
        "seed": standings.header.seed,
        "tournament": standings.header.tournament,
        "games": games,
        "scheduled_games": standings.scheduled_games,
        "draws": standings.draws,
        "hands": standings.hands,
        "decisions": standings.decisions,
        "seconds": standings.seconds,
        "partner": partner and {"name": partner, "games_left_out": standings.games - games},
        "bots": bots,
        "partnerships": summarise_partnerships(standings, partnerships),
        "withdrawn": [
            {"name": name, "reason": reason}
            for name, reason in sorted(standings.header.withdrawn.items())
        ],
        "logs": {name: str(path) for name, path in logs.items()},
    }


def summarise_partnerships(
    standings: Standings, partnerships: Iterable[Partnership]
) -> list[Summary]:
    """The greatest gain first."""
    return [
        {
            "bots": list(bots),
            "gain": gain and _estimate(gain),
            "verdict": verdict,
            **_results(standings.results(*bots)),
        }
        for bots, gain, verdict in sorted(
            partnerships, key=lambda each: -round(each.gain.value, 3) if each.gain else math.inf
        )
    ]


def _estimate(rating: Rating) -> dict[str, float]:
    # Adding 0.0 turns -0.0 into 0.0.
    return {key: round(getattr(rating, key), 3) + 0.0 for key in ("value", "low", "high")}


def _results(results: Results) -> dict[str, Any]:
    return {"games": results.games, **results._asdict(), "score": results.score}
