"""A seat learns only what it may know, and the games follow from the seed alone."""

import functools
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from referee.game.schedule import Schedule
from referee.game.state import Game
from referee.matches.table import Table
from referee.seats import messages
from referee.seats.clock import TimeControl
from spades_sdk import Rules
from spades_sdk.deals import Dealer
from spades_sdk.v1 import spades_pb2 as pb
from tests.sdk.table import any_rules, lopsided_deal, view_of
from tests.support import games_of, match

SAME = ("mason", "random", "--games", 12, "--target", 100, "--seed", "same")


class Wiretap:
    """Stands where a seat's process would, and keeps every byte meant for it."""

    hello = pb.Hello(may_bid_blind_nil=True, wants_results=True)
    control = TimeControl()

    def __init__(self, waiting):
        self.heard = []
        self.tell = self.heard.append
        self._waiting = waiting

    def new_table_id(self):
        return 1

    def ask(self, question):
        self.heard.append(question.encode(len(self.heard) + 1))
        self._waiting.append((question, pb.Batch.FromString(self.heard[-1]).decisions[0]))


def open_table(rules, deal):
    waiting = []
    seats = [Wiretap(waiting) for _ in range(4)]
    fixture = Schedule((("a", "b", "a", "b"),), 2).fixture(0)
    return Table(fixture, rules, Dealer("key", [deal]), seats, print), seats, waiting


def any_answer(decision, rng):
    if decision.kind == messages.BLIND_NIL:
        return pb.Answer(blind_nil=rng.random() < 0.1)
    if decision.kind == messages.BID:
        return pb.Answer(bid=rng.choice(decision.legal_bids))
    return pb.Answer(card=rng.choice(decision.legal_cards))


def redealt(game, seed):
    """Another deal that the seat on turn cannot tell from this one."""
    view = view_of(game, seed)
    hands = view.sample_hands()
    for seat, card in zip(view.played_by, view.plays, strict=True):
        hands[seat].append(card)
    return tuple(bytes(sorted(hand)) for hand in hands)


@settings(max_examples=200)
@given(rules=any_rules, seed=st.integers(0, 2**32 - 1), moves=st.integers(0, 50))
def test_cards_that_a_seat_cannot_see_never_change_its_bytes(rules, seed, moves):
    rng = Random(seed)
    table, seats, waiting = open_table(rules, lopsided_deal(rng))
    answers = []
    for _ in range(moves):
        question, decision = waiting.pop()
        answers.append(any_answer(decision, rng))
        question.answer(answers[-1], 0)
    # Before a seat's blind nil offer is answered, its own cards are hidden too.
    is_blind = waiting[0][1].kind == messages.BLIND_NIL
    other_deal = lopsided_deal(rng) if is_blind else redealt(table.game, seed)
    _, other_seats, other_waiting = open_table(rules, other_deal)
    for answer in answers:
        other_waiting.pop()[0].answer(answer, 0)
    seat = table.game.turn
    assert seats[seat].heard == other_seats[seat].heard != []


@given(rules=any_rules, seed=st.integers(0, 2**32 - 1), time_left=st.none() | st.integers(0, 10**8))
def test_hand_packed_decisions_equal_the_built_ones(rules, seed, time_left):
    game, rng = Game(rules), Random(seed)
    game.start_hand(lopsided_deal(rng))
    while game.is_bidding:
        game.bid(rng.choice(game.legal_bids))
    prefixes = [messages.play_prefix(game, seat, seed + 1, time_left) for seat in range(4)]
    position = game.hand.position
    while not position.is_over:
        id = rng.getrandbits(64)
        built = messages.decision_message(
            game, messages.PLAY, table=seed + 1, seed=seed, time_left_ms=time_left
        )
        built.id = id
        packed = messages.play_field(prefixes[game.turn], position, id, seed)
        assert pb.Batch.FromString(packed).decisions[:] == [built]
        game.play(rng.choice(position.legal))


def test_a_seat_does_hear_its_own_cards_change():
    first, second = (
        open_table(Rules(blind_nil=False), lopsided_deal(Random(seed)))[1][0] for seed in (1, 2)
    )
    assert first.heard != second.heard


@functools.cache
def plain_games():
    return games_of(match(*SAME)["record"])


@settings(max_examples=3)
@given(tables=st.integers(1, 40), concurrency=st.integers(1, 8))
def test_one_seed_gives_the_same_games_however_they_are_run(tables, concurrency):
    other = match(*SAME, "--tables", tables, "--concurrency", concurrency)
    assert plain_games() == games_of(other["record"])
