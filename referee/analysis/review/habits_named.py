"""The habits that a review can name. A choice belongs to the first that fits it, if any does."""

from __future__ import annotations

from referee.analysis.diff.differences import Kind, Situation
from referee.analysis.review.situations import Bids, Plays

_QUEEN = 12

HABITS = {
    "risky_blind_nil": ("Needless blind nils", "Bid blind nil only when the game is all but lost."),
    "missed_blind_nil": (
        "Missed blind nils",
        "Bid blind nil when you are far behind and your partner has bid high.",
    ),
    "nil_with_high_spade": (
        "Nil with a high spade",
        "Never bid nil with the ace of spades, and seldom with the king or queen.",
    ),
    "risky_nil": (
        "Risky nils",
        "Bid nil only with at most three spades, and low cards under each high one.",
    ),
    "missed_nil": (
        "Missed nils",
        "Bid nil on more hands with no high spade, above all if partner bid high.",
    ),
    "overbidding": ("Overbidding", "Count fewer tricks, above all when the others have bid high."),
    "underbidding": ("Underbidding", "Count more tricks, above all when the others have bid low."),
    "careless_nil": (
        "Playing its own nil badly",
        "In a nil, lead low, and play your highest card that loses the trick.",
    ),
    "uncovered_nil": (
        "Leaving a partner's nil uncovered",
        "Play high before a partner who bid nil, and beat their card if it wins.",
    ),
    "wasted_cover": (
        "Wasting cover for a partner's nil",
        "Cover a nil as cheaply as is safe, and play low once its card is beaten.",
    ),
    "spared_nil": (
        "Not attacking a nil",
        "Lead low, and duck while the nil bidder is still to play or is winning.",
    ),
    "lead_against_nil": (
        "Leading the wrong suit against a nil",
        "Lead a suit that the nil bidder still holds, and may be high in.",
    ),
    "spent_low_card": (
        "Spending low cards against a nil",
        "Where a low card cannot break the nil, play high and keep it to lead.",
    ),
    "overtaking_partner": (
        "Overtaking a partner",
        "Play low when your partner's card is likely to win the trick.",
    ),
    "needless_bags": (
        "Taking needless bags",
        "With your bid made and no set in sight, play your highest card that loses.",
    ),
    "missed_set": (
        "Letting the opponents make their bid",
        "With your bid made, go on taking tricks while they can still be set.",
    ),
    "missed_ruff": ("Missed ruffs", "When you cannot follow suit and need tricks, ruff low."),
    "needless_ruff": (
        "Needless ruffs",
        "Discard if partner may still win, or if your spade will win later anyway.",
    ),
    "ducking": (
        "Ducking tricks that it needs",
        "Until your bid is made, take the trick unless your partner is sure to.",
    ),
    "early_winner": (
        "Spending winners too early",
        "Play low if your card can be beaten, or if sure tricks make your bid.",
    ),
    "wasted_high_card": (
        "Wasting high cards",
        "Until your bid is made, win or lose with the lowest card that will do.",
    ),
    "weak_winner": (
        "Trying to win too cheaply",
        "With an opponent still to play, win with a card that cannot be beaten.",
    ),
    "kept_high_card": (
        "Keeping the wrong cards",
        "When you lose a trick, shed a high card that you do not need.",
    ),
    "uncashed_winner": (
        "Not cashing winners",
        "While you need tricks, lead a suit's top card before it can be ruffed.",
    ),
    "early_cash": (
        "Cashing winners too early",
        "Keep a top card while it is safe from a ruff, and lead from a short suit.",
    ),
    "spade_lead": ("Leading spades too readily", "Keep spades for ruffing, unless you are long."),
    "no_spade_lead": ("Not leading spades", "With long spades, lead them to draw the opponents'."),
    "wrong_lead": (
        "Poor leads",
        "Lead a short suit or one that partner ruffs, not from a king or queen.",
    ),
}
"""The words and the advice, by key. Advice fits on one line of a report."""


def bidding_habit(bids: Bids) -> str:
    if bids.chosen == "blind_nil":
        return "risky_blind_nil"
    if bids.better == "blind_nil":
        return "missed_blind_nil"
    if bids.chosen == "nil":
        return "nil_with_high_spade" if max(bids.spades, default=0) >= _QUEEN else "risky_nil"
    if bids.better == "nil":
        return "missed_nil"
    return "overbidding" if bids.excess > 0 else "underbidding"


def playing_habit(plays: Plays) -> str | None:
    if for_nil := _nil_habit(plays):
        return for_nil
    if plays.is_partner_winning and plays.takes:
        return "overtaking_partner"
    if plays.has_made_bid:
        return _late_habit(plays)
    return _leading_habit(plays) if plays.is_lead else _following_habit(plays)


def _nil_habit(plays: Plays) -> str | None:
    is_at_stake = plays.is_nil_to_play or plays.is_nil_winning
    match plays.situation:
        case Situation.PLAYING_NIL:
            return "careless_nil"
        case Situation.COVERING_NIL if is_at_stake and plays.is_weaker:
            return "uncovered_nil"
        case Situation.COVERING_NIL if plays.is_higher:
            return "wasted_cover"
        case Situation.ATTACKING_NIL if is_at_stake and plays.is_stronger:
            return "spared_nil"
        case Situation.ATTACKING_NIL if plays.is_lead:
            return "lead_against_nil"
        case Situation.ATTACKING_NIL if plays.is_lower and not plays.ducks:
            return "spent_low_card"
    return None


def _late_habit(plays: Plays) -> str | None:
    """A card that loses either way is about later tricks, which the one that is kept may win."""
    if plays.is_stronger or (plays.both_lose and plays.is_lower):
        return "needless_bags"
    is_giving_up = plays.is_weaker or (plays.both_lose and plays.is_higher)
    return "missed_set" if is_giving_up and plays.is_their_bid_open else None


def _leading_habit(plays: Plays) -> str:
    if plays.chosen.is_spade != plays.better.is_spade:
        return "spade_lead" if plays.chosen.is_spade else "no_spade_lead"
    if plays.ducks:
        return "uncashed_winner"
    return "early_cash" if plays.takes else "wrong_lead"


def _following_habit(plays: Plays) -> str:
    if plays.ducks:
        return "missed_ruff" if plays.kind is Kind.RUFF else "ducking"
    if plays.takes:
        return "needless_ruff" if plays.kind is Kind.RUFF else "early_winner"
    if plays.is_higher:
        return "wasted_high_card"
    return "weak_winner" if plays.both_win else "kept_high_card"
