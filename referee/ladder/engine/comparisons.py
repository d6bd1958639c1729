"""A new version against the one that it replaced: how many games, and what they show."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy.orm import Session

from referee.ladder.ranking.fixtures import queue_match, void
from referee.ladder.store.queries import partner_pace
from referee.ladder.store.tables import Match, MatchKind, Version
from referee.matches.forfeits import Forfeit
from referee.records.header import Header
from referee.records.lines import GameLine
from referee.stats.ledger import summarise_ledger
from referee.stats.summary import summarise
from referee.stats.tally import MatchTally
from referee.text import count_of
from referee.viewer.selection import MAX_GAMES, Selection

FEWEST_GAMES = 10
"""For a verdict."""
_SECONDS, _SECONDS_IF_SLOW, _MOST_SECONDS = 25.0, 120.0, 600.0
# What the referee itself spends on a game's two tables.
_REFEREE_SECONDS = 0.08
# From this share of the games on, forfeits say more than the play does.
_MANY_FORFEITS = 0.05
_WORST_HANDS = 5


def queue_comparison(session: Session, new: Version, old: Version) -> Match:
    """As many games as fit the time. It is void from the start if even two would take too long."""
    pace = new.seconds_per_game or 0.0
    seconds = _REFEREE_SECONDS + 2 * (pace + (old.seconds_per_game or pace) + partner_pace(session))
    fitting = max(_SECONDS / seconds, min(FEWEST_GAMES, _SECONDS_IF_SLOW / seconds))
    games = min(MAX_GAMES, max(2, int(fitting / 2) * 2))
    match = queue_match(session, new, old, MatchKind.COMPARISON, games)
    if games * seconds > _MOST_SECONDS:
        minutes = f"{games * seconds / 60:.0f} minutes"
        void(match, f"At these versions' pace, even {games} games would take about {minutes}.")
    return match


def findings(
    match: Match, header: Header, games: Mapping[int, GameLine], absent: Version | None
) -> dict[str, Any]:
    """What is kept in `Match.comparison`. The `absent` version forfeits the games not played."""
    lines = [line for _, line in sorted(games.items())]
    tally, selection = MatchTally(header, past_gaps=True), Selection(header, None)
    forfeits: Counter[str] = Counter({absent.label: match.games - len(lines)} if absent else {})
    for line in lines:
        tally.add(line)
        selection.add(line)
        forfeits.update(forfeit.bot for forfeit in Forfeit.by_each_bot(line))
    summary = summarise(tally.lineup, tally.totals, None)
    names = {version.label: f"v{version.number}" for version in (match.first, match.second)}
    new, old = names.values()
    played = count_of(match.games, "game")
    blame = " and ".join(f"{names[bot]} forfeited {n:,}" for bot, n in forfeits.items() if n)

    elo = None
    if forfeits.total() >= _MANY_FORFEITS * match.games:
        verdict, sentence = "forfeits", f"Their play cannot be compared: of {played}, {blame}."
    elif not blame and _played_alike(lines):
        hands = count_of(summary["hands"], "hand")
        verdict, sentence = "identical", f"{new} made the same moves as {old} in all {hands}."
    elif len(lines) < FEWEST_GAMES:
        verdict = "too_few_games"
        sentence = f"These versions are slow, so they played only {played}: too few to tell."
    else:
        verdict, elo = summary["verdict"] or "too_close", summary["elo"]
        sentence = f"{new} is {verdict} than {old}."
        if verdict == "too_close":
            sentence = f"{new} and {old} are too close to call in {played}."
        if blame:
            sentence += f" Forfeits count as losses: of {played}, {blame}."
    worst = selection.worst.lists[match.first.label, "swing", False].hands[:_WORST_HANDS]
    return {
        "verdict": verdict,
        "sentence": sentence,
        "elo": elo,
        **summarise_ledger((new, old), tally.totals.ledger),
        "worst_hands": [{"game": h.game, "hand": h.hand, "points": h.gap} for h in worst],
    }


def _played_alike(lines: Sequence[GameLine]) -> bool:
    return all(line["hands"] == line["second_table"]["hands"] for line in lines)
