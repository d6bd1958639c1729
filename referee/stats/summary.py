"""What a match shows: the figures of `--json`, and a conclusion in words."""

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
from referee.stats.estimate import LARGE_GAP, LOPSIDED, Estimate, best_estimate, whole_games
from referee.stats.ledger import summarise_ledger
from referee.stats.sprt import Sprt
from referee.stats.tally import MatchTally
from referee.stats.totals import MatchTotals
from referee.text import count_of

Summary = dict[str, Any]

_SOURCES = {
    None: "The win rate and the Elo are estimates from hand pairs.",
    "large_gap": "The win rate and the Elo are the real games', as hand pairs overstate a gap "
    f"of more than {LARGE_GAP} Elo.",
    "contradicted": "The win rate and the Elo are the real games', which contradict the estimate "
    "from hand pairs.",
}


def summarise(lineup: Lineup, totals: MatchTotals, sprt: Sprt | None) -> Summary:
    estimate = best_estimate(totals)
    counts, differing = estimate.counts, estimate.differing
    luck_in_wins, luck_in_points = totals.luck_removed()
    more = intervals.samples_to_decide(counts, differing)
    score = estimate.win_rate()
    first, second = names = team_names(lineup, totals.partner)
    bots = dict.fromkeys(filter(None, (*lineup[::2], *lineup[1::2], totals.against)))
    summary: Summary = {
        "games": totals.games,
        "draws": totals.draws,
        "hands": totals.hands,
        "decisions": totals.decisions,
        "teams": [
            {"name": name, "wins": wins, "faults": {kind.value: faults[kind] for kind in FaultKind}}
            for name, wins, faults in zip(names, totals.wins, totals.faults, strict=True)
        ],
        "pair_counts": totals.counts if totals.sample_size == 2 else None,
        "hand_pairs": _hand_pairs(totals, estimate) if totals.scorer else None,
        "against": _against(totals) if totals.against else None,
        "partner": totals.partner and {"name": totals.partner, "games_left_out": totals.void_games},
        "score": score._asdict(),
        "elo": intervals.elo_interval(score)._asdict(),
        "points_per_hand": totals.points.interval(totals.differing_hands)._asdict(),
        "hands_in_points": totals.hands_in_points,
        "chance_better": intervals.chance_better(counts, differing) if totals.games else None,
        "luck_removed": {"wins": luck_in_wins, "points": luck_in_points},
        "verdict": None if more != 0 else "better" if (score.value or 0) > 0.5 else "worse",
        "games_needed": more and more * totals.sample_size,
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
            for name in sorted(bots, key=lambda name: name == totals.partner)
        ],
        **summarise_ledger((first, totals.against or second), totals.ledger),
    }
    for team in (0,) if totals.against else (0, 1):
        if len(set(members := lineup[team::2])) == 2:
            summary["ledger"][team]["bots"] = [totals.ledger.nils_of(team, bot) for bot in members]
    summary["conclusion"] = _conclusion(summary, lineup, totals)
    return summary


def _hand_pairs(totals: MatchTotals, estimate: Estimate) -> Summary:
    score = whole_games(totals).win_rate()
    return {
        "real_score": score._asdict(),
        "real_elo": intervals.elo_interval(score)._asdict(),
        "differing_hands": totals.differing_hands,
        "overruled": estimate.overruled,
        "second_table_faults": totals.second_faults,
    }


def _against(totals: MatchTotals) -> Summary:
    results = totals.results_against
    return {
        "name": totals.against,
        "games": [sum(each) for each in results],
        "scores": [intervals.score_interval(each).value for each in results],
    }


def estimate_note(summary: Summary) -> str | None:
    """What the win rate and the Elo are, where they are not simply the games' result."""
    notes = []
    if against := summary["against"]:
        first, second = (team["name"] for team in summary["teams"])
        notes.append(
            f"The Elo is {first}'s against {against['name']} less {second}'s, and the win rate "
            "is what that gap stands for. The two did not meet."
        )
    if pairs := summary["hand_pairs"]:
        notes.append(_SOURCES[pairs["overruled"]])
    return " ".join(notes) or None


def points_coverage(summary: Summary) -> str | None:
    """What points per hand leaves out, if anything."""
    covered, hands = summary["hands_in_points"], summary["hands"]
    if covered == hands:
        return None
    is_four = summary["against"] and not summary["hand_pairs"]
    tables = "all four tables of a deal" if is_four else "both tables of a pair"
    return (
        f"Points per hand covers the {covered:,} of {hands:,} hands that {tables} "
        "finished, so it can be far from the final margins."
    )


def repeat_warnings(header: Header, record: Path) -> list[str]:
    """For a record whose given deals repeat, as those of a new one never do."""
    used = header.deals
    if schedule := header.schedule:
        used = used[: schedule.games // schedule.games_per_sequence]
    if not (repeats := len(used) - len(set(used))):
        return []
    return [
        f"{record} has {count_of(repeats, 'repeat')} among its {len(used):,} given deals. Each "
        "counts as new evidence, so the result looks surer than it is; play the match anew"
    ]


def _conclusion(summary: Summary, lineup: Lineup, totals: MatchTotals) -> str:
    void = f"{count_of(totals.void_games, 'game')} on deals where {totals.partner} forfeited"
    if not summary["games"]:
        if totals.void_games:
            return f"Nothing to judge yet, apart from {void}, which is the fault of neither bot."
        sample = "game" if summary["pair_counts"] is None else "pair of games"
        if summary["against"] and not summary["hand_pairs"]:
            sample = "set of four games"
        return f"Nothing to judge yet: the first {sample} is not finished."
    names = [team["name"] for team in summary["teams"]]
    sentences = [(_by_sprt if summary["sprt"] else _by_interval)(summary, *names)]
    if against := summary["against"]:
        sentences[0] = f"Measured against {against['name']} only. {sentences[0]}"
    if totals.partner:
        who = "Each" if lineup.count(totals.partner) == 2 else names[0]
        sentences.insert(0, f"{who} played beside {totals.partner}.")
    points = summary["points_per_hand"]
    is_open = (summary["sprt"] or summary)["verdict"] is None
    is_clear = points["low"] is not None and points["low"] * points["high"] > 0
    # The hands that only one table played can outweigh the rest.
    if is_open and is_clear and (summary["hand_pairs"] or points["value"] * totals.final_lead > 0):
        scope = ", on the hands that both tables finished" if points_coverage(summary) else ""
        sentences.append(f"Points per hand already favour {names[points['value'] < 0]}{scope}.")
    for team in totals.forfeiters:
        for bot, forfeits in sorted(team.items()):
            sentences.append(f"This counts {count_of(forfeits, 'forfeit')} by {bot}.")
    if totals.void_games:
        sentences.append(f"It leaves out {void}.")
    return " ".join(sentences + _caveats(summary, is_open))


def _caveats(summary: Summary, is_open: bool) -> list[str]:
    sentences = []
    if pairs := summary["hand_pairs"]:
        if cut := pairs["second_table_faults"]:
            sentences.append(f"It counts {count_of(cut, 'fault')} at the second table as forfeits.")
        if not pairs["differing_hands"]:
            sentences.append("No hand ended differently at the two tables.")
        elif not pairs["overruled"]:
            wins = " - ".join(f"{team['wins']:,}" for team in summary["teams"])
            sentences.append(f"This is an estimate from hand pairs; real wins were {wins}.")
    elif is_open:
        sentences.append("A new match with --hand-pairs may tell sooner.")
    if (against := summary["against"]) and summary["games"] * LOPSIDED >= 1:
        scores = [score for score in against["scores"] if score is not None]
        if max(scores) < LOPSIDED or min(scores) > 1 - LOPSIDED:
            sentences.append(
                f"Nearly every game against {against['name']} went one way, which hides "
                "differences; choose a closer opponent."
            )
    return sentences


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
    if paired := summary["hand_pairs"]:
        return 3 * games if paired["differing_hands"] else games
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
        "games_left_out": tally.games_seen - tally.totals.games,
        **summarise(tally.lineup, tally.totals, tally.sprt),
        "logs": {name: str(path) for name, path in logs.items()},
    }
