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
        "Bid nil more often: with no high spade, and above all if your partner has bid high.",
    ),
    "overbidding": ("Overbidding", "Count fewer tricks, above all when the others have bid high."),
    "underbidding": ("Underbidding", "Count more tricks, above all when the others have bid low."),
    "careless_nil": (
        "Playing its own nil badly",
        "In a nil, lead low, and play your highest card that loses the trick.",
    ),
    "uncovered_nil": (
        "Leaving a partner's nil uncovered",
        "Play high before a partner who bid nil, and beat their card when it is winning.",
    ),
    "wasted_cover": (
        "Wasting cover for a partner's nil",
        "Once a partner who bid nil is safe in a trick, keep your high cards and spades.",
    ),
    "spared_nil": (
        "Not attacking a nil",
        "Lead and play low before an opponent who bid nil, and stay under their winning card.",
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
        "With your bid made, go on taking tricks while the opponents can still be set.",
    ),
    "missed_ruff": ("Missed ruffs", "When you cannot follow suit and need tricks, ruff low."),
    "ducking": (
        "Ducking tricks that it needs",
        "Until your bid is made, take the trick unless your partner is sure to.",
    ),
    "early_winner": (
        "Spending winners too early",
        "Play low if your card can still be beaten, or if your sure tricks make your bid.",
    ),
    "wasted_high_card": (
        "Wasting high cards",
        "While you need tricks, win with your lowest sure card, and lose with your lowest.",
    ),
    "weak_winner": (
        "Trying to win too cheaply",
        "With an opponent still to play, win with a card that cannot be beaten.",
    ),
    "kept_high_card": (
        "Keeping the wrong cards",
        "When you lose a trick, empty a short suit, or shed a high card that you do not need.",
    ),
    "uncashed_winner": (
        "Not cashing winners",
        "While you need tricks, lead a suit's highest remaining card before it can be ruffed.",
    ),
    "early_cash": (
        "Cashing winners too early",
        "Keep a top card while it is safe from a ruff, and lead from a short suit.",
    ),
    "spade_lead": ("Leading spades too readily", "Keep spades for ruffing, unless you are long."),
    "no_spade_lead": ("Not leading spades", "With long spades, lead them to draw the opponents'."),
    "wrong_lead": (
        "Leading the wrong side card",
        "Lead a short suit or one that your partner ruffs, and not from a king or queen.",
    ),
}
"""The words and the advice, by key."""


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
    if plays.situation is Situation.PLAYING_NIL:
        return "careless_nil"
    is_nil_at_stake = plays.is_nil_to_play or plays.is_nil_winning
    if plays.situation is Situation.COVERING_NIL:
        if is_nil_at_stake and plays.is_weaker:
            return "uncovered_nil"
        if not plays.is_nil_to_play and plays.is_higher:
            return "wasted_cover"
        return None
    if plays.situation is Situation.ATTACKING_NIL and is_nil_at_stake:
        return "spared_nil" if plays.is_stronger else None
    if plays.is_partner_winning and plays.takes:
        return "overtaking_partner"
    if plays.has_made_bid:
        if plays.is_stronger or (plays.both_lose and plays.is_lower):
            return "needless_bags"
        return "missed_set" if plays.is_weaker or (plays.both_lose and plays.is_higher) else None
    return _leading_habit(plays) if plays.is_lead else _following_habit(plays)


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
        return "early_winner"
    if plays.is_higher:
        return "wasted_high_card"
    return "weak_winner" if plays.both_win else "kept_high_card"
