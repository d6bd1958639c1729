"""Scoring a hand."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from spades_sdk.rules import Rules

NIL_POINTS = 100
BLIND_NIL_POINTS = 200


class Totals(NamedTuple):
    """Running score and bags, by team."""

    score: tuple[int, int] = (0, 0)
    bags: tuple[int, int] = (0, 0)


def score_hand(
    rules: Rules,
    bids: Sequence[int],
    tricks: Sequence[int],
    *,
    blind_nils: Sequence[bool] = (False, False, False, False),
    score: Sequence[int] = (0, 0),
    bags: Sequence[int] = (0, 0),
) -> Totals:
    """The totals after a hand. `bids`, `tricks` and `blind_nils` are by seat; a nil is 0."""
    ns_points, ns_bags = _score_team(rules, 0, bids, tricks, blind_nils, bags[0])
    ew_points, ew_bags = _score_team(rules, 1, bids, tricks, blind_nils, bags[1])
    return Totals((score[0] + ns_points, score[1] + ew_points), (ns_bags, ew_bags))


def contract_tricks(rules: Rules, team: int, bids: Sequence[int], tricks: Sequence[int]) -> int:
    """The tricks that count towards a team's combined bid."""
    pooled = rules.failed_nil_tricks == "partner"
    partner = team + 2
    return (tricks[team] if pooled or bids[team] else 0) + (
        tricks[partner] if pooled or bids[partner] else 0
    )


def settle_contract(
    rules: Rules, team: int, bids: Sequence[int], tricks: Sequence[int]
) -> tuple[int, bool, int]:
    """A team's combined bid, whether it was made, and the bags that the hand gives the team."""
    contract = bids[team] + bids[team + 2]
    counted = contract_tricks(rules, team, bids, tricks)
    made = counted >= contract
    bags = counted - contract if made else 0
    if rules.failed_nil_tricks == "bags":
        bags += tricks[team] + tricks[team + 2] - counted
    return contract, made, bags


def _score_team(
    rules: Rules,
    team: int,
    bids: Sequence[int],
    tricks: Sequence[int],
    blind_nils: Sequence[bool],
    bags: int,
) -> tuple[int, int]:
    contract, made, new_bags = settle_contract(rules, team, bids, tricks)
    points = 10 * contract if made else -10 * contract
    for seat in (team, team + 2):
        if bids[seat] == 0:
            stake = BLIND_NIL_POINTS if blind_nils[seat] else NIL_POINTS
            points += -stake if tricks[seat] else stake
    penalties, bags = divmod(bags + new_bags, rules.bag_limit)
    return points + new_bags - penalties * rules.bag_penalty, bags
