"""The results of matches and tournaments, as `--json` prints them."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from referee.stats.ratings import Rating
from referee.stats.standings import Results, Standings
from referee.stats.summary import summarise
from referee.stats.tally import MatchTally

Summary = dict[str, Any]


def match_summary(tally: MatchTally, record: Path | None, logs: Mapping[str, Path]) -> Summary:
    return {
        "record": record and str(record),
        "records": [str(record)] if record else [],
        "seed": tally.header.seed,
        "seconds": tally.seconds,
        "games_left_out": tally.games_seen - tally.games,
        **summarise(tally.lineup, tally.totals, tally.sprt),
        "logs": {name: str(path) for name, path in logs.items()},
    }


def tournament_summary(
    standings: Standings, record: Path | None, logs: Mapping[str, Path]
) -> Summary:
    cross, ranking = standings.cross_table(), standings.ranking()
    bots = []
    for rank, (name, rating, lead) in enumerate(ranking, 1):
        met = {
            other.name: cross[name][other.name] for other in ranking if other.name in cross[name]
        }
        scouting = standings.scouting.profile(name).summary()
        bots.append(
            {
                "rank": rank,
                "name": name,
                "rating": _estimate(rating),
                "connected": rating.connected,
                "lead": lead and _estimate(lead),
                **_results(Results(*map(sum, zip(*met.values(), strict=True)))),
                "faults": scouting["faults"],
                "opponents": {other: _results(results) for other, results in met.items()},
                "scouting": scouting,
            }
        )
    return {
        "record": record and str(record),
        "seed": standings.header.seed,
        "tournament": standings.header.tournament,
        "games": standings.games,
        "scheduled_games": standings.schedule.total_games,
        "draws": standings.draws,
        "hands": standings.hands,
        "decisions": standings.decisions,
        "seconds": standings.seconds,
        "bots": bots,
        "logs": {name: str(path) for name, path in logs.items()},
    }


def _estimate(rating: Rating) -> dict[str, float]:
    # Adding 0.0 turns -0.0 into 0.0.
    return {key: round(getattr(rating, key), 3) + 0.0 for key in ("value", "low", "high")}


def _results(results: Results) -> dict[str, Any]:
    return {"games": results.games, **results._asdict(), "score": results.score}
