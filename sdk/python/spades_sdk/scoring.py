"""Scoring a hand, for every engine.

Only the rules decide a branch here, never a bid or a trick. So wherever a number goes, an array
with a value for each table may go.
"""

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
    ns, ns_bags = points_by_source(rules, 0, bids, tricks, blind_nils, bags[0])
    ew, ew_bags = points_by_source(rules, 1, bids, tricks, blind_nils, bags[1])
    return Totals((score[0] + sum(ns), score[1] + sum(ew)), (ns_bags, ew_bags))


def bag_cost(rules: Rules) -> float:
    """One bag's share of the penalty."""
    return rules.bag_penalty / rules.bag_limit


def lead_in_worth(rules: Rules, totals: Totals, team: int = 0) -> float:
    """How far the team is ahead, with each bag counted as its share of the penalty."""
    score, bags = totals
    return score[team] - score[1 - team] - bag_cost(rules) * (bags[team] - bags[1 - team])


def contract_tricks(rules: Rules, team: int, bids: Sequence[int], tricks: Sequence[int]) -> int:
    """The tricks that count towards a team's combined bid."""
    partner = team + 2
    if rules.failed_nil_tricks == "partner":
        return tricks[team] + tricks[partner]
    return tricks[team] * (bids[team] > 0) + tricks[partner] * (bids[partner] > 0)


def settle_contract(
    rules: Rules, team: int, bids: Sequence[int], tricks: Sequence[int]
) -> tuple[int, bool, int]:
    """A team's combined bid, whether it was made, and the bags that the hand gives the team."""
    contract = bids[team] + bids[team + 2]
    counted = contract_tricks(rules, team, bids, tricks)
    made = counted >= contract
    bags = (counted - contract) * made
    if rules.failed_nil_tricks == "bags":
        bags = bags + tricks[team] + tricks[team + 2] - counted
    return contract, made, bags


def points_by_source(
    rules: Rules,
    team: int,
    bids: Sequence[int],
    tricks: Sequence[int],
    blind_nils: Sequence[bool],
    bags: int,
) -> tuple[tuple[int, int, int, int, int], int]:
    """A team's points from a contract made, one set, bags, nil and blind nil; then its bags."""
    contract, made, new_bags = settle_contract(rules, team, bids, tricks)
    stake = 10 * contract
    prize = stake + (200 - stake) * (contract >= 10) if rules.ten_for_200 else stake
    first, second = nil_result(bids, tricks, team), nil_result(bids, tricks, team + 2)
    blind = first * blind_nils[team] + second * blind_nils[team + 2]
    nil = first + second - blind
    penalties, bags = divmod(bags + new_bags, rules.bag_limit)
    for_bags = new_bags - penalties * rules.bag_penalty
    won, lost = prize * made, stake * made - stake
    return (won, lost, for_bags, nil * NIL_POINTS, blind * BLIND_NIL_POINTS), bags


def gains(
    rules: Rules, bids: Sequence[int], tricks: Sequence[int], blind_nils: Sequence[bool]
) -> Totals:
    """Each team's points and new bags in one hand, before any bag penalty.

    The totals cannot tell these, since a hand may go round the bag limit any number of times.
    """
    points, bags = [], []
    for team in (0, 1):
        (made, lost, _, *nils), _ = points_by_source(rules, team, bids, tricks, blind_nils, 0)
        bags.append(settle_contract(rules, team, bids, tricks)[2])
        points.append(made + lost + bags[team] + sum(nils))
    return Totals((points[0], points[1]), (bags[0], bags[1]))


def nil_result(bids: Sequence[int], tricks: Sequence[int], seat: int) -> int:
    """1 for a nil that is made, -1 for one that fails, and 0 for any other bid."""
    return (bids[seat] == 0) * (1 - 2 * (tricks[seat] > 0))
