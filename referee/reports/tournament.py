"""A tournament's summary, for people and for scripts."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from referee.records.reader import RecordError, RecordReader
from referee.reports.columns import print_columns
from referee.reports.progress import say
from referee.stats.ratings import Rating
from referee.stats.standings import Results, Standings
from referee.text import count_of, printable

Summary = dict[str, Any]


def tournament_summary(standings: Standings, record: Path, logs: Mapping[str, Path]) -> Summary:
    """What `--json` prints. The text and the CSV are made from it."""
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
        "record": str(record),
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


def print_report(summary: Summary, as_json: bool) -> None:
    if as_json:
        print(json.dumps(summary))
        return
    bots, games, scheduled = summary["bots"], summary["games"], summary["scheduled_games"]
    if games:
        _print_ranking(bots)
        _print_cross_table(bots)
        print(printable(_conclusion(bots)))
    played = count_of(games, "game") if games == scheduled else f"{games:,} of {scheduled:,} games"
    print(f"{played}, {count_of(summary['hands'], 'hand')} in {summary['seconds']:.1f} s")
    print(printable(f"Record: {summary['record']}"))
    for name, path in summary["logs"].items():
        print(printable(f"Log of {name}: {path}"))


def report_record(reader: RecordReader, as_json: bool) -> None:
    """`referee stats` for a tournament."""
    path = reader.path
    try:
        standings = Standings(reader.header)
    except RecordError as error:
        raise RecordError(f"{path}: {error}") from None
    schedule = standings.schedule
    for line in reader:
        game = line["game"]
        seats = tuple(line["seats"][seat] for seat in "NESW")
        if game >= schedule.total_games or seats != schedule.fixture(game).seats:
            raise RecordError(f"{path}: game {game} is not in its schedule")
        standings.add(line)
    if reader.torn_line:
        say(f"warning: line {reader.torn_line} of {path} is torn and was left out")
    if left_out := len(reader.seen) - standings.games:
        say(
            f"note: left out {count_of(left_out, 'game')} after a gap in a pairing: "
            "short games finish first, so they could bias the result"
        )
    print_report(tournament_summary(standings, path, {}), as_json)


def _estimate(rating: Rating) -> dict[str, float]:
    # Adding 0.0 turns -0.0 into 0.0.
    return {key: round(getattr(rating, key), 3) + 0.0 for key in ("value", "low", "high")}


def _results(results: Results) -> dict[str, Any]:
    return {"games": results.games, **results._asdict(), "score": results.score}


def _print_ranking(bots: Sequence[Summary]) -> None:
    rows = [["#", "Bot", "Elo (95%)", "Lead over next (95%)", "Score", "Games", "Faults"]]
    rows += [
        [
            str(bot["rank"]),
            bot["name"],
            _elo(bot["rating"]) if bot["games"] else "-",
            _elo(bot["lead"]) if bot["lead"] else "",
            _percent(bot["score"]),
            f"{bot['games']:,}",
            f"{sum(bot['faults'].values()):,}",
        ]
        for bot in bots
    ]
    print_columns(rows, flush_left={1})


def _print_cross_table(bots: Sequence[Summary]) -> None:
    rows = [["#", "Score against", *(f"#{bot['rank']}" for bot in bots)]]
    for bot in bots:
        scores = [bot["opponents"].get(other["name"], {}).get("score") for other in bots]
        rows.append([str(bot["rank"]), bot["name"], *map(_percent, scores)])
    print_columns(rows, flush_left={1})


def _conclusion(bots: Sequence[Summary]) -> str:
    first, second = bots[:2]
    if not all(bot["connected"] for bot in bots):
        return "Too few pairings have played to compare all the bots."
    if first["lead"]["low"] > 0:
        return f"{first['name']} comes first, clearly ahead of {second['name']}."
    return f"First place is too close to call between {first['name']} and {second['name']}."


def _elo(estimate: Mapping[str, float]) -> str:
    value, low, high = (round(estimate[key]) for key in ("value", "low", "high"))
    if low == high:
        return "{value:+.3f} ({low:+.3f} to {high:+.3f})".format_map(estimate)
    return f"{value:+} ({low:+} to {high:+})"


def _percent(score: float | None) -> str:
    return "-" if score is None else f"{score:.1%}"
