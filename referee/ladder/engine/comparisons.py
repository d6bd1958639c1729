"""What a comparison's games show, together with those of its earlier rounds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from referee.ladder.entries.comparisons import FEWEST_GAMES
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.stats import intervals
from referee.stats.estimate import Estimate, best_estimate
from referee.stats.ledger import Ledger, summarise_ledger
from referee.stats.tally import MatchTally
from referee.stats.totals import MatchTotals
from referee.viewer.selection import Selection

# Every look is another chance for luck to pass as a verdict, so later ones have a 99.7% interval.
_LATER_Z = 3.0
# From this share of the games on, forfeits say more than the play does.
_MANY_FORFEITS = 0.05
_WORST_HANDS = 5


def findings(
    header: Header,
    games: Mapping[int, GameLine],
    names: Sequence[str],
    forfeits: int,
    earlier: dict[str, Any] | None = None,
) -> dict[str, Any]:
    """What is kept in `Match.comparison`. `earlier` is that of the round before."""
    assert header.schedule
    lines = [line for _, line in sorted(games.items())]
    tally, selection = MatchTally(header, past_gaps=True), Selection(header, None)
    totals, planned = tally.totals, header.schedule.games
    if earlier and (sums := earlier.get("sums")):
        _go_on_from(earlier, totals)
        planned, forfeits = planned + sums["games"], forfeits + sums["forfeits"]
    for line in lines:
        tally.add(line)
        selection.add(line)

    elo = None
    if forfeits >= _MANY_FORFEITS * planned:
        verdict = "forfeits"
    elif not (forfeits or earlier) and _played_alike(lines):
        verdict = "identical"
    elif sum(totals.counts) < FEWEST_GAMES:
        verdict = "too_few_games"
    else:
        verdict, elo = judge(best_estimate(totals), is_first_look=not earlier)
    worst = selection.worst.lists[header.bots[0].name, "swing", False].hands[:_WORST_HANDS]
    return {
        "verdict": verdict,
        "elo": elo,
        **summarise_ledger(names, totals.ledger),
        "worst_hands": [{"game": h.game, "hand": h.hand, "points": h.gap} for h in worst],
        "sums": {
            "games": planned,
            "forfeits": forfeits,
            "counts": totals.counts,
            "evidence": sorted(totals.evidence.items()),
            "differing_hands": totals.differing_hands,
            "ledger": totals.ledger.to_json(),
        },
    }


def judge(estimate: Estimate, *, is_first_look: bool) -> tuple[str, dict[str, float | None]]:
    """The verdict, and the Elo with the interval that it rests on."""
    centre, error = intervals.centre_and_error(estimate.counts, estimate.differing)
    margin = error * (intervals.Z95 if is_first_look else _LATER_Z)
    value, _ = intervals.mean_and_variance(estimate.counts)
    low, high = min(value, centre - margin), max(value, centre + margin)
    verdict = "better" if low > 0.5 else "worse" if high < 0.5 else "too_close"
    return verdict, intervals.elo_interval(intervals.Interval(value, low, high))._asdict()


def _go_on_from(earlier: dict[str, Any], totals: MatchTotals) -> None:
    sums = earlier["sums"]
    totals.counts, totals.differing_hands = list(sums["counts"]), sums["differing_hands"]
    totals.evidence.update(sums["evidence"])
    totals.ledger = Ledger.stored_in(earlier, "sums")


def _played_alike(lines: Sequence[GameLine]) -> bool:
    return all(line["hands"] == line["second_table"]["hands"] for line in lines)
