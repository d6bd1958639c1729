"""What the end of a hand is worth: mostly the chance of winning the game from that score."""

import numpy as np

from spades_bots._charlie_masks import Floats, Ints
from spades_sdk import Rules, View

POINTS_PER_HAND = 55
# The lead that makes the odds of winning e to 1 with one hand to play.
LEAD_SCALE = 60
# Points still count a little, so that she plays on in a game that is all but decided.
POINT_VALUE = 1e-4


def score_hands(
    rules: Rules, bids: Ints, tricks: Ints, blind: Ints, bags: Ints
) -> tuple[Ints, Ints]:
    """The SDK's `score_hand` for many tables: the points and the bag counts, by team."""

    def by_team(seats: Ints) -> Ints:
        return seats[:2] + seats[2:]

    nil = bids == 0
    contract, nil_tricks = by_team(bids), by_team(tricks * nil)
    over = by_team(tricks) - nil_tricks * (rules.failed_nil_tricks != "partner") - contract
    new_bags = np.maximum(over, 0) + nil_tricks * (rules.failed_nil_tricks == "bags")
    penalties, bags = np.divmod(bags + new_bags, rules.bag_limit)
    points = by_team(nil * (1 + blind) * np.where(tricks == 0, 100, -100))
    points += np.where(over >= 0, 10, -10) * contract + new_bags - penalties * rules.bag_penalty
    return points, bags


def evaluate(view: View, bids: Ints, tricks: Ints, blind: Ints) -> tuple[Floats, Floats]:
    """For each table, its value to us and the points that we gain on them."""
    rules, us, them = view.rules, view.team, 1 - view.team
    points, bags = score_hands(rules, bids, tricks, blind, np.array(view.bags)[:, None])
    score = np.array(view.score)[:, None] + points
    lead = score[us] - score[them]
    to_target = rules.target - score.max(axis=0)
    hands_allowed = rules.max_hands - view.hand_number - 1
    over = (to_target <= 0) & (lead != 0) | (hands_allowed <= 0)
    if rules.floor is not None:
        over |= (score.min(axis=0) <= rules.floor) & (lead != 0)
    hands_left = np.clip(to_target / POINTS_PER_HAND + 0.4, 0.6, max(1, hands_allowed))
    # Near the end, only bags that are close to the limit will ever be paid for.
    debt = rules.bag_penalty * (bags / rules.bag_limit) ** (1 + 3 / (1 + hands_left**2 / 2))
    edge = (lead - debt[us] + debt[them]) / (LEAD_SCALE * np.sqrt(hands_left))
    chance = (1 + np.where(over, np.sign(lead), np.tanh(edge / 2))) / 2
    gain = (points[us] - points[them]).astype(np.float64)
    return chance + POINT_VALUE * gain, gain
