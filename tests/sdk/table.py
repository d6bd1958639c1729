"""Games played in this process, with the views that the referee would send."""

from random import Random

from hypothesis import strategies as st

from spades_sdk import DECK, Card, Game, Rules, View
from spades_sdk.facts import KIND_NUMBERS
from spades_sdk.hand import Hand
from spades_sdk.moves import apply_move
from spades_sdk.v1 import spades_pb2 as pb


def cards(text):
    return [Card.parse(word) for word in text.split()]


def shuffled_deal(rng):
    deck = rng.sample(DECK, 52)
    return tuple(bytes(sorted(deck[seat::4])) for seat in range(4))


def redeal(game, deal, totals=None):
    """Start the game's current hand again, with these cards and from this score."""
    old = game.hand
    game.hand = Hand(game.rules, old.number, old.dealer, deal, old.seeds, totals or old.before)
    game.hands[-1] = game.hand


def decision_message(facts, table, time_left_ms):
    """The plain way to build what the referee packs by hand."""
    fields = {name: list(x) if isinstance(x, bytes) else x for name, x in facts._asdict().items()}
    return pb.Decision(**fields | {"table": table, "time_left_ms": time_left_ms})


def view_of(game, seed=0, blind=False):
    hand, seat = game.hand, game.turn
    position = hand.position
    decision = pb.Decision(
        kind=KIND_NUMBERS["blind_nil" if blind else "play" if game.kind == "play" else "bid"],
        seat=seat,
        dealer=hand.dealer,
        hand_number=len(game.hands) - 1,
        hand=[] if blind else list(position.holdings[seat]),
        legal_bids=game.hand.legal_bids if game.kind != "play" and not blind else [],
        legal_cards=[] if game.kind != "play" else list(position.legal),
        bids=[-1 if bid is None else bid for bid in hand.bids],
        blind_nils=hand.blind_nils,
        plays=list(position.played),
        leader=position.leader,
        tricks=position.tricks,
        spades_broken=position.spades_broken,
        score=game.totals.score,
        bags=game.totals.bags,
        seed=seed,
    )
    return View(decision, game.rules, {})


def play_game(rules, bots, seed):
    """Play to the end with a bot for each team. An illegal choice raises."""
    game, rng = Game(rules, seed), Random(seed)
    while game.outcome is None:
        bot, bits = bots[game.turn % 2], rng.getrandbits(32)
        if game.kind == "play":
            game.apply(bot.play(view_of(game, bits)))
        elif game.kind == "blind_nil" and bot.blind_nil(view_of(game, bits, blind=True)):
            apply_move(game, "blind_nil")
        else:
            apply_move(game, bot.bid(view_of(game, bits)))
    return game


def lopsided_deal(rng):
    """Long suits and voids, which a fair shuffle seldom gives."""
    spread = rng.choice([0.5, 2, 4, 100])
    deck = sorted(DECK, key=lambda card: card.suit + spread * rng.random())
    hands = [bytes(sorted(deck[start : start + 13])) for start in (0, 13, 26, 39)]
    return tuple(rng.sample(hands, 4))


_BIDDINGS = [("free", 0), ("free", 4), ("free", 13), ("mirror", 0), ("whiz", 0), ("suicide", 4)]

any_rules = st.builds(
    lambda bidding, **others: Rules(bidding=bidding[0], min_team_bid=bidding[1], **others),
    st.sampled_from(_BIDDINGS),
    ten_for_200=st.booleans(),
    target=st.sampled_from([1, 150, 500]),
    floor=st.sampled_from([None, -200, 0]),
    max_hands=st.integers(1, 4),
    blind_nil=st.booleans(),
    blind_nil_min_deficit=st.sampled_from([None, 0, 100]),
    cap_team_bid=st.booleans(),
    forced_lead_breaks_spades=st.booleans(),
    failed_nil_tricks=st.sampled_from(["bags", "partner", "ignored"]),
    bag_limit=st.integers(1, 10),
    bag_penalty=st.sampled_from([0, 50, 100]),
)
