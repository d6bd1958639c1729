"""What each choice is worth, in points and as a chance of winning the game."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numba
import numpy as np

from spades_sdk import chances, outcome, scoring
from spades_sdk.chances import Pace
from spades_sdk.game import Game
from spades_sdk.hand import Choice
from spades_sdk.rules import Rules
from spades_sdk.scoring import Totals
from spades_sdk.search import rollouts
from spades_sdk.search.bidding import CLUE_ODDS
from spades_sdk.search.compiling import entry_point, inlined
from spades_sdk.search.rollouts import BLIND, LOOK_FIRST, NO_POLICY, Policy
from spades_sdk.search.sampling import draw, terms_of
from spades_sdk.search.seen import DEALS, RULES, SEEN, Ints, PlainRules, Seen, plain, seen_in
from spades_sdk.search.table import Terms, Turn, byte_of
from spades_sdk.view import View

for _rule in (
    *(scoring.bag_cost, scoring.lead_in_worth, scoring.contract_tricks, scoring.settle_contract),
    *(scoring.points_by_source, scoring.nil_result, outcome.endings, outcome.is_over),
    *(chances.chance_of, chances.final_lead, chances.hands_left, chances.penalties),
    chances.hands_to_cover,
):
    numba.extending.register_jitable(_rule)

_HANDS_FOR_PACE = 2000
_REMEMBERED_BITS = 11


class Result(NamedTuple):
    """A choice's averages over the deals."""

    points: float
    """The seat's team's gain over the other in this hand, with each bag charged its share."""
    win: float
    """That team's chance of winning the game."""


def evaluate(
    view: View, deals: Any, policy: Policy | None = None, choices: Iterable[Choice] | None = None
) -> dict[Any, Result]:
    """The result of each legal choice, or of each of `choices`, played out on all the `deals`.

    The choices are cards, bids, or `False` and `True` for a blind nil offer. Every seat then plays
    by `policy`, and the seats that have yet to bid make the bids that their cards suggest.
    """
    seen, kind = seen_in(view), view.kind
    legal: list[Any] = view.legal_cards or view.legal_bids or [False, True]
    asked = legal if choices is None else list(choices)
    if illegal := [choice for choice in asked if choice not in legal]:
        raise ValueError(f"the choice {illegal[0]!r} is illegal; legal: {legal}")
    deals = np.asarray(deals)
    if deals.dtype.kind not in "iu" or deals.shape[1:] != (4,) or not len(deals):
        raise ValueError("deals is an array of whole numbers of shape (n, 4), with n at least 1")
    if kind == "blind_nil":
        codes = [0 if choice else LOOK_FIRST for choice in asked]
    else:
        codes = [1 << int(choice) if kind == "play" else int(choice) for choice in asked]
    rules, pace, before = view.rules, _pace(view.rules), _totals(view.score, view.bags)
    terms = _terms(rules, before, view.hand_number, view.seat)
    own = NO_POLICY if policy is None else rollouts.policy(policy)
    deals, coded = np.ascontiguousarray(deals, np.int64), np.array(codes, np.int64)
    ends = rollouts.outcomes(seen, terms, deals, coded, own, policy is not None)
    means = _averages(seen, plain(rules), pace, before, view.hand_number + 1, ends)
    return dict(zip(asked, map(Result._make, means.tolist()), strict=True))


def turn_of(view: View) -> Turn:
    """What a policy would be told at this decision, for trying one out or playing by it."""
    if view.kind != "play":
        raise ValueError(f"a policy plays cards, but this view's kind is {view.kind!r}")
    terms = _terms(view.rules, _totals(view.score, view.bags), view.hand_number, view.seat)
    turn: Turn = rollouts.turn(seen_in(view), terms)
    return turn


def win_chance(
    rules: Rules, score: Sequence[int], bags: Sequence[int] = (0, 0), hands_played: int = 0
) -> float:
    """The chance that North and South win from these totals, against their equals.

    A draw counts as half. It is exactly 0, 1/2 or 1 once the game is over.
    """
    return _win_chance(rules, _pace(rules), _totals(score, bags), hands_played)


@inlined
def _win_chance(rules: Rules, pace: Pace, totals: Totals, hands_played: int) -> float:
    if outcome.is_over(rules, totals.score, hands_played):
        ns, ew = totals.score
        return 0.5 if ns == ew else 1.0 if ns > ew else 0.0
    lead = chances.final_lead(rules, pace, totals, hands_played)
    return chances.chance_of(lead, chances.NORMAL_SLOPE)


def _totals(score: Sequence[int], bags: Sequence[int]) -> Totals:
    (ns, ew), (ns_bags, ew_bags) = map(int, score), map(int, bags)
    return Totals((ns, ew), (ns_bags, ew_bags))


@lru_cache(maxsize=64)
def _pace(rules: Rules) -> Pace:
    """From hands that the default policy bids and plays under these rules."""
    seen = seen_in(Game(rules, 0).view())._replace(hand=0)
    terms = terms_of(rules, *[round(scoring.bag_cost(rules))] * 2)
    deals = draw(seen, terms, CLUE_ODDS, 0, _HANDS_FOR_PACE)
    (ends,) = rollouts.outcomes(seen, terms, deals, np.array([LOOK_FIRST]), NO_POLICY, False)
    counts = ends >> 8 * np.arange(8)[:, None] & 15
    gained = scoring.gains(rules, counts[4:], counts[:4], (False,) * 4)
    (ns, ew), bags = np.array(gained.score), float(np.mean(gained.bags))
    points = float(np.mean(ns + ew) / 2)
    return Pace((points, points), (bags, bags), float(np.mean((ns - ew) ** 2)))


@lru_cache(maxsize=4096)
def _terms(rules: Rules, totals: Totals, hands_played: int, searcher: int) -> Terms:
    """Near the end of a game, a bag costs nothing or a great deal."""
    pace = _pace(rules)
    coming = pace.bags[0] * (chances.hands_left(rules, pace, totals, hands_played) - 0.5)

    def cost(bags: int) -> int:
        now, later = (chances.penalties(rules, bags + more, coming) for more in (0, 2))
        return round(rules.bag_penalty * (later - now) / 2)

    return terms_of(rules, cost(totals.bags[0]), cost(totals.bags[1]), searcher)


@inlined
def _after(seen: Seen, rules: PlainRules, before: Totals, end: int) -> Totals:
    tricks = byte_of(end, 0), byte_of(end, 1), byte_of(end, 2), byte_of(end, 3)
    packed = end >> 32 & 0x0F0F0F0F
    bids = byte_of(packed, 0), byte_of(packed, 1), byte_of(packed, 2), byte_of(packed, 3)
    own, given = seen.seat if end & BLIND else -1, seen.blind_nils
    blind = given[0] or own == 0, given[1] or own == 1, given[2] or own == 2, given[3] or own == 3
    ns, ns_bags = scoring.points_by_source(rules, 0, bids, tricks, blind, before.bags[0])
    ew, ew_bags = scoring.points_by_source(rules, 1, bids, tricks, blind, before.bags[1])
    return Totals((before.score[0] + sum(ns), before.score[1] + sum(ew)), (ns_bags, ew_bags))


def _means(
    seen: Seen, rules: PlainRules, pace: Pace, before: Totals, hands: int, ends: Ints
) -> Any:
    """Points and chance by choice. Most hands end as an earlier one did, so those are kept."""
    team = seen.seat & 1
    lead, means = scoring.lead_in_worth(rules, before, team), np.zeros((len(ends), 2))
    keys, values = np.full(1 << _REMEMBERED_BITS, -1), np.empty((1 << _REMEMBERED_BITS, 2))
    for choice in range(len(ends)):
        for end in ends[choice]:
            at = np.uint64(end) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - _REMEMBERED_BITS)
            if keys[at] != end:
                totals = _after(seen, rules, before, end)
                chance = _win_chance(rules, pace, totals, hands)
                keys[at], values[at, 0] = end, scoring.lead_in_worth(rules, totals, team) - lead
                values[at, 1] = 1 - chance if team else chance
            means[choice, 0] += values[at, 0]
            means[choice, 1] += values[at, 1]
        means[choice, 0] /= ends.shape[1]
        means[choice, 1] /= ends.shape[1]
    return means


_PACE, _TOTALS = numba.typeof(Pace((0.0, 0.0), (0.0, 0.0), 0.0)), numba.typeof(Totals())
_averages = entry_point(_means, SEEN, RULES, _PACE, _TOTALS, numba.int64, DEALS)
