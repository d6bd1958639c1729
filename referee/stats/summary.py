"""What a match or a tournament shows: the figures of `--json`, and a conclusion in words."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from referee.game.schedule import Lineup, team_names
from referee.records.header import Header
from referee.seats.faults import FaultKind
from referee.stats import intervals
from referee.stats.ledger import summarise_ledger
from referee.stats.ratings import Rating
from referee.stats.sprt import Sprt
from referee.stats.standings import Results, Standings
from referee.stats.tally import MatchTally
from referee.stats.totals import MatchTotals
from referee.text import count_of

Summary = dict[str, Any]


def summarise(lineup: Lineup, totals: MatchTotals, sprt: Sprt | None) -> Summary:
    counts = totals.counts
    luck_in_wins, luck_in_points = totals.luck_removed()
    more = intervals.samples_to_decide(counts)
    score = intervals.score_interval(counts)
    summary: Summary = {
        "games": totals.games,
        "draws": totals.draws,
        "hands": totals.hands,
        "decisions": totals.decisions,
        "teams": [
            {"name": name, "wins": wins, "faults": {kind.value: faults[kind] for kind in FaultKind}}
            for name, wins, faults in zip(
                team_names(lineup), totals.wins, totals.faults, strict=True
            )
        ],
        "pair_counts": counts if totals.duplicate else None,
        "score": score._asdict(),
        "elo": intervals.elo_interval(counts)._asdict(),
        "points_per_hand": totals.points.interval()._asdict(),
        "hands_in_points": totals.hands_in_points,
        "chance_better": intervals.chance_better(counts) if totals.games else None,
        "luck_removed": {"wins": luck_in_wins, "points": luck_in_points},
        "verdict": None if more != 0 else "better" if totals.wins[0] > totals.wins[1] else "worse",
        "games_needed": more and more * (2 if totals.duplicate else 1),
        "sprt": sprt
        and {
            "llr": sprt.llr,
            "verdict": sprt.verdict,
            "lower": sprt.lower,
            "upper": sprt.upper,
            **asdict(sprt.settings),
        },
        "scouting": [
            {"name": name, **totals.scouting.profile(name).summary()}
            for name in dict.fromkeys(lineup[::2] + lineup[1::2])
        ],
        **summarise_ledger(team_names(lineup), totals.ledger),
    }
    summary["conclusion"] = _conclusion(summary, totals.final_lead)
    return summary


def points_coverage(summary: Summary) -> str | None:
    """What points per hand leaves out, if anything."""
    covered, hands = summary["hands_in_points"], summary["hands"]
    if covered == hands:
        return None
    return (
        f"Points per hand covers the {covered:,} of {hands:,} hands that both tables of a pair "
        "finished, so it can be far from the final margins."
    )


def repeat_warnings(header: Header, record: Path) -> list[str]:
    """For a record that an older referee began from a deal file with repeats."""
    used = header.deals
    if schedule := header.schedule:
        used = used[: schedule.games // (2 if schedule.duplicate else 1)]
    if not (repeats := len(used) - len(set(used))):
        return []
    return [
        f"{record} has {count_of(repeats, 'repeat')} among its {len(used):,} given deals. Each "
        "counts as new evidence, so the result looks surer than it is; play the match anew"
    ]


def _conclusion(summary: Summary, final_lead: float) -> str:
    if not summary["games"]:
        sample = "game" if summary["pair_counts"] is None else "pair of games"
        return f"Nothing to judge yet: the first {sample} is not finished."
    names = [team["name"] for team in summary["teams"]]
    sentences = [(_by_sprt if summary["sprt"] else _by_interval)(summary, *names)]
    points = summary["points_per_hand"]
    is_open = (summary["sprt"] or summary)["verdict"] is None
    is_clear = points["low"] is not None and points["low"] * points["high"] > 0
    # The hands that only one table played can outweigh the rest.
    if is_open and is_clear and points["value"] * final_lead > 0:
        scope = ", on the hands that both tables finished" if points_coverage(summary) else ""
        sentences.append(f"Points per hand already favour {names[points['value'] < 0]}{scope}.")
    for team in summary["teams"]:
        if forfeits := sum(team["faults"].values()):
            sentences.append(f"This counts {count_of(forfeits, 'forfeit')} by {team['name']}.")
    return " ".join(sentences)


def _by_interval(summary: Summary, first: str, second: str) -> str:
    if summary["verdict"]:
        return f"{first} is {summary['verdict']} than {second}."
    if summary["games_needed"]:
        leader = first if summary["score"]["value"] > 0.5 else second
        return (
            f"Too close to call: if {leader} keeps up this rate, it needs about "
            f"{_roughly(summary['games_needed'])} more games."
        )
    level = f"Too close to call: {first} and {second} are level"
    if (margin := summary["elo"]["high"]) is None:
        return f"{level}; play more games."
    return (
        f"{level}, to within {max(1, round(margin)):,} Elo. "
        f"About {_roughly(_games_to_halve(summary))} more games would halve that margin."
    )


def _games_to_halve(summary: Summary) -> int:
    """While every pair is tied the margin falls with the games, not with their square root."""
    pairs, games = summary["pair_counts"], int(summary["games"])
    return games if pairs and pairs[2] == sum(pairs) >= 10 else 3 * games


def _by_sprt(summary: Summary, first: str, second: str) -> str:
    sprt = summary["sprt"]
    elo0, elo1, llr = sprt["elo0"], sprt["elo1"], sprt["llr"]
    if sprt["verdict"] == "H1":
        if elo0 < 0:
            return f"H1 accepted: {first} is not {-elo0:g} Elo or more worse than {second}."
        margin = f" by more than {elo0:g} Elo" if elo0 else ""
        return f"H1 accepted: {first} is better than {second}{margin}."
    if sprt["verdict"] == "H0":
        if elo1 > 0:
            return f"H0 accepted: {first} is not {elo1:g} Elo or more better than {second}."
        margin = f" by more than {-elo1:g} Elo" if elo1 else ""
        return f"H0 accepted: {first} is worse than {second}{margin}."
    if abs(llr) < 1e-6:
        return "Too close to call: the SPRT leans neither way yet."
    more = summary["games"] * (sprt["upper" if llr > 0 else "lower"] / llr - 1)
    return (
        f"Too close to call: the SPRT leans to {'H1' if llr > 0 else 'H0'}, and at this rate "
        f"needs about {_roughly(more)} more games."
    )


def _roughly(games: float) -> str:
    """Rounded up to two figures, and to whole pairs."""
    step = max(2, 10 ** (len(str(int(games))) - 2))
    return f"{max(1, math.ceil(games / step)) * step:,}"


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
        scouting = standings.profile(name).summary()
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
                **summarise_ledger((name, "its opponents"), *standings.ledgers(name)),
            }
        )
    return {
        "record": record and str(record),
        "seed": standings.header.seed,
        "tournament": standings.header.tournament,
        "games": standings.games,
        "scheduled_games": standings.scheduled_games,
        "draws": standings.draws,
        "hands": standings.hands,
        "decisions": standings.decisions,
        "seconds": standings.seconds,
        "bots": bots,
        "withdrawn": [
            {"name": name, "reason": reason}
            for name, reason in sorted(standings.header.withdrawn.items())
        ],
        "logs": {name: str(path) for name, path in logs.items()},
    }


def _estimate(rating: Rating) -> dict[str, float]:
    # Adding 0.0 turns -0.0 into 0.0.
    return {key: round(getattr(rating, key), 3) + 0.0 for key in ("value", "low", "high")}


def _results(results: Results) -> dict[str, Any]:
    return {"games": results.games, **results._asdict(), "score": results.score}
