"""A live game as one seat, or an onlooker, may know it. A browser is sent nothing else.

Seats are 0 to 3 from North, teams are 0 and 1, and a card is a letter, all as in
`viewer/web/types.d.ts`, whose keys these are where they mean the same. A state has:

    version   grows with every change. States may be skipped, so draw from the whole of one
    seat      whose state it is; null for an onlooker
    phase     "starting" (the bots are), "playing", "scored" (a hand is over, and people have yet
              to go on), "over", or "stopped" (the game ended early, with no winner)
    closed    true in the last state of all: the table has gone, so do not connect again
    notice    "", or a sentence on why the table waits or has closed
    awaited   the seats that the table waits for
    bots, stems, teams    names. A person is "you" at their own seat
    people    by seat, whether a person sits there
    rules     {house, target, bagLimit, bagPenalty}
    score, winner, ending    the last two are null until it is over, and `winner` in a draw
    fault     null, or {seat, kind, text}: a sentence on the forfeit that ended the game
    hands     every hand so far, which makes the score sheet. The last is on the table:
        dealer, bids, contracts, plays, winners, counted, broken, before, after, change, parts
        turns     the seat at each decision that has been made
        deal      by seat, the 13 cards dealt to it, played or not; "" for those that are hidden.
                  A seat's own are hidden while it may yet be offered blind nil
        notes     by decision. Only the latest finished hand has any
    ask       null unless this seat must choose:
        turn      send it back with a choice, a hint or a take-back
        kind      "blind_nil", "bid" or "play"
        legal     the choices: "blind nil" and "no blind nil"; "nil" and "1" to "13"; or letters
        refused   for each other bid, or other card that it holds, a sentence on why not
    hint      {offered, why, thinking, opinion}. `offered` is false if this seat never gets one, and
              `why` is "" if it may ask now. `opinion` is null or an `Opinion` of the open `ask`
    takeBack  {offered, why}, likewise
    review    {status, why, link}. It is "none", "working" or "ready", and then `link` is relative
              to the page. `why` says why there is none, or why it has no coach
"""

from __future__ import annotations

from referee.game.rules_file import house_rules_text
from referee.game.schedule import team_names
from referee.playing.live import PERSON, LiveGame
from referee.playing.refusals import why_not_bid, why_not_card
from referee.reports.wording import ENDINGS
from referee.seats.faults import FaultKind
from referee.viewer import frames
from referee.viewer.frames import Json, letters
from referee.viewer.names import display_name, stem_of
from referee.viewer.opinions import Names, reported
from spades_sdk import DECK, Card, Suit
from spades_sdk.hand import Choice, Hand
from spades_sdk.history import seats_of_plays
from spades_sdk.rules import bid_table, is_far_enough_behind
from spades_sdk.spelling import SEAT_NAMES, SEATS, bid_name

CHOICES: dict[str, Choice] = {
    "blind nil": True,
    "no blind nil": False,
    **{bid_name(bid): bid for bid in range(14)},
    **{letters([card]): card for card in DECK},
}
"""By the page's names for them."""

_CARDS: Names = {str(card): letters([card]) for card in DECK}
_VALUED = {**frames.OFFER, **frames.BIDS, **_CARDS}
_FAULTS = {
    FaultKind.TIMEOUT: "ran out of time",
    FaultKind.ILLEGAL: "made an illegal move",
    FaultKind.CRASH: "crashed",
    FaultKind.PROTOCOL: "gave an answer that made no sense",
}


def state_for(live: LiveGame, seat: int | None) -> Json:
    game, rules = live.game, live.header.rules
    outcome = game.outcome if live.phase == "over" else None
    names = tuple(_name(live, each, seat) for each in range(4))
    hands = [_hand(hand, seat) for hand in game.hands]
    _add_notes(hands, live)
    turn = live.turn if live.turn and live.turn.seat == seat else None
    is_aided, why_no_hint = live.has_aids and live.people == {seat}, live.why_no_hint(seat)
    return {
        "version": live.version,
        "seat": seat,
        "phase": live.phase,
        "closed": live.is_closed,
        "notice": live.notice,
        "awaited": [game.turn] if live.phase == "playing" else sorted(live.reading),
        "bots": names,
        "stems": [stem_of(name, names) for name in names],
        "teams": team_names(names),
        "people": [each in live.people for each in range(4)],
        "rules": {
            "house": house_rules_text(rules),
            "target": rules.target,
            "bagLimit": rules.bag_limit,
            "bagPenalty": rules.bag_penalty,
        },
        "score": game.totals.score,
        "winner": outcome and outcome.winner,
        "ending": outcome and ENDINGS[outcome.end],
        "fault": _fault(live, names),
        "hands": hands,
        "ask": turn and {"turn": turn.number, **_ask(live)},
        "hint": {
            "offered": is_aided,
            "why": why_no_hint,
            "thinking": bool(turn and turn.wants_hint and turn.hint is None and not why_no_hint),
            "opinion": reported(turn.hint, _VALUED) if turn and turn.hint else None,
        },
        "takeBack": {"offered": is_aided, "why": live.why_no_take_back(seat)},
        "review": {
            "status": live.review.status,
            "why": live.review.why,
            "link": "review" if live.review.page else None,
        },
    }


def _name(live: LiveGame, seat: int, viewer: int | None) -> str:
    if seat == viewer:
        return PERSON
    name = live.names[seat]
    return "host" if name == PERSON and seat in live.people else display_name(name)


def _hand(hand: Hand, seat: int | None) -> Json:
    played = hand.position.played
    turns = [(hand.dealer + 1 + place) % 4 for place in range(hand.bids_made)]
    turns += seats_of_plays(played, hand.dealer)
    frame = frames.play_frames(hand, turns) | frames.score_frames(hand)
    if not hand.totals:
        shown = seat if seat is not None and _has_seen_cards(hand, seat) else None
        frame["deal"] = [cards * (each == shown) for each, cards in enumerate(frame["deal"])]
    spades = (5 + place for place, card in enumerate(played) if Card(card).suit is Suit.SPADES)
    broken = next(spades, None) if hand.position.spades_broken else None
    return frame | {"turns": turns, "broken": broken, "notes": {}}


def _has_seen_cards(hand: Hand, seat: int) -> bool:
    if hand.bids[seat] is not None:
        return True
    if hand.turn == seat:
        return hand.kind != "blind_nil"
    if hand.bids[seat ^ 2] is not None or (seat - hand.dealer - 1) % 4 < 2:
        return not hand.offers_blind_nil(seat)
    score = hand.before.score  # The partner's bid is still to come, and may decide it.
    deficit = score[1 - seat % 2] - score[seat % 2]
    return not (any(bid_table(hand.rules).blind_nil) and is_far_enough_behind(hand.rules, deficit))


def _add_notes(hands: list[Json], live: LiveGame) -> None:
    last = max((number for number, hand in enumerate(hands) if hand["after"]), default=None)
    shown = [live.notes_of is None or name in live.notes_of for name in live.names]
    for (number, decision), text in live.notes.items():
        if number == last and shown[hands[number]["turns"][decision]]:
            hands[number]["notes"][decision] = frames.note_text(text)


def _ask(live: LiveGame) -> Json:
    view, kind = live.game.view(), live.game.kind
    if kind == "play":
        reasons = {letters([card]): why_not_card(card, view) for card in view.hand}
    elif kind == "bid":
        reasons = {bid_name(bid): why_not_bid(bid, view) for bid in range(14)}
    else:
        reasons = dict.fromkeys(frames.OFFER.values(), "")
    return {
        "kind": kind,
        "legal": [choice for choice, why in reasons.items() if not why],
        "refused": {choice: why for choice, why in reasons.items() if why},
    }


def _fault(live: LiveGame, names: tuple[str, ...]) -> Json | None:
    """Its details may name the bot's cards, or quote its code."""
    if not (live.line and live.line["faults"]):
        return None
    (fault,) = live.line["faults"]
    seat, kind = SEATS.index(fault["seat"]), fault["kind"]
    what = "left the table" if seat in live.people else _FAULTS[FaultKind(kind)]
    text = f"{SEAT_NAMES[seat]} ({names[seat]}) {what}, and so its team loses the game."
    return {"seat": seat, "kind": kind, "text": text}
