"""What the page and the terminal both say of a hand: who had their cards, and why it scored so."""

from __future__ import annotations

from collections.abc import Sequence

from referee.records.lines import FaultLine
from referee.seats.faults import FaultKind
from referee.text import count_of
from spades_sdk.hand import Hand
from spades_sdk.scoring import points_by_source, settle_contract


def cards_sent_at(hand: Hand, turns: Sequence[int], fault: FaultLine | None) -> list[int | None]:
    """For each seat, the decision that first brought it its cards, or `None` if none did.

    `turns` is the seat at each decision, and `fault` is what cut the hand short.
    """
    sent: list[int | None] = [None] * 4
    covered = fault["decision"] if fault and why_covered(hand, fault) else None
    for decision, seat in enumerate(turns[:8]):
        is_blind = decision == covered or (decision < 4 and hand.blind_nils[seat])
        if sent[seat] is None and not is_blind:
            sent[seat] = decision
    return sent


def why_covered(hand: Hand, fault: FaultLine) -> str:
    """Why the view of the seat that forfeited lacks its cards. Empty if it has them."""
    # No answer to an offer is illegal, so that fault came at the bid.
    if (
        hand.kind != "blind_nil"
        or fault.get("asked") == "bid"
        or fault["kind"] == FaultKind.ILLEGAL
    ):
        return ""
    if "asked" in fault:
        return "This was the blind nil offer, so it had not been sent its cards."
    return "The record does not say if this was the blind nil offer, so its cards stay covered."


def score_parts(hand: Hand, team: int) -> list[tuple[str, int]]:
    """The reasons for a team's points in a finished hand, each with its share of them."""
    rules, bids, tricks = hand.rules, [bid or 0 for bid in hand.bids], hand.position.tricks
    contract, made, bags = settle_contract(rules, team, bids, tricks)
    (won, lost, for_bags, nil, blind_nil), _ = points_by_source(
        rules, team, bids, tricks, hand.blind_nils, hand.before.bags[team]
    )
    nils = [hand.blind_nils[seat] for seat in (team, team + 2) if bids[seat] == 0]
    is_200 = rules.ten_for_200 and made and contract >= 10
    result = "made (ten for 200)" if is_200 else "made" if made else "set"
    parts = [
        (contract, f"bid of {contract} {result}", won + lost),
        (nils.count(False), "nil" + "s" * (nils.count(False) > 1), nil),
        (nils.count(True), "blind nil" + "s" * (nils.count(True) > 1), blind_nil),
        (bags, count_of(bags, "bag"), bags),
        (for_bags != bags, "bag penalty", for_bags - bags),
    ]
    return [(reason, points) for applies, reason, points in parts if applies]
