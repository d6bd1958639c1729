"""What the end of a hand is worth: mostly the chance of winning the game from that score."""

from typing import Any

import numpy as np

from spades_bots._charlie_masks import Floats
from spades_sdk import View, score_hand
from spades_sdk.outcome import is_over

POINTS_PER_HAND = 55
# The lead that makes the odds of winning e to 1 with one hand to play.
LEAD_SCALE = 60
# Points still count a little, so that she plays on in a game that is all but decided.
POINT_VALUE = 1e-4


def evaluate(view: View, bids: Any, tricks: Any, blind: Any) -> tuple[Floats, Floats]:
    """For each table, its value to us and the points that we gain. Arrays have a row a seat."""
    rules, us, them = view.rules, view.team, 1 - view.team
    points, bags = np.array(score_hand(rules, bids, tricks, blind_nils=blind, bags=view.bags))
    score: Any = np.array(view.score)[:, None] + points
    lead = score[us] - score[them]
    to_target = rules.target - score.max(axis=0)
    hands_allowed = rules.max_hands - view.hand_number - 1
    over = is_over(rules, score, view.hand_number + 1)
    hands_left = np.clip(to_target / POINTS_PER_HAND + 0.4, 0.6, max(1, hands_allowed))
    # Near the end, only bags that are close to the limit will ever be paid for.
    debt = rules.bag_penalty * (bags / rules.bag_limit) ** (1 + 3 / (1 + hands_left**2 / 2))
    edge = (lead - debt[us] + debt[them]) / (LEAD_SCALE * np.sqrt(hands_left))
    chance = (1 + np.where(over, np.sign(lead), np.tanh(edge / 2))) / 2
    gain = (points[us] - points[them]).astype(np.float64)
    return chance + POINT_VALUE * gain, gain
