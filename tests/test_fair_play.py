"""A seat learns only what it may know, and the games follow from the seed alone."""

import asyncio
import functools
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.seats import messages
from referee.seats.clock import TimeControl
from referee.seats.link_agent import LinkAgent
from referee.seats.table import Table
from spades_sdk import Game, Rules
from spades_sdk.v1 import spades_pb2 as pb
from tests.sdk.table import any_rules, decision_message, lopsided_deal, view_of
from tests.support import games_of, match_inside

SAME = ("mason", "random", "--games", 12, "--target", 100, "--seed", "same")


class Wiretap(LinkAgent):
    """Stands where a seat's process would, and keeps every byte meant for it."""

    hello = pb.Hello(may_bid_blind_nil=True, wants_results=True)
    control = TimeControl()

    def __init__(self, waiting):
        self.heard = []
        self._tell = self.heard.append
        self._waiting = waiting

    def new_table_id(self):
        return 1

    def ask(self, question):
        self.heard.append(question.encode(len(self.heard) + 1))
        self._waiting.put_nowait((question, pb.Batch.FromString(self.heard[-1]).decisions[0]))


def overhear(rules, deal, moves, answer_to):
    """The game after so many answers in its first hand, and all that each seat was sent."""

    async def play():
        waiting = asyncio.Queue()
        seats = [Wiretap(waiting) for _ in range(4)]
        table = Table(Game(rules, "key", deals=[deal]), dict(enumerate(seats)))
        hand = asyncio.create_task(table.play_hand())
        for _ in range(moves):
            question, decision = await waiting.get()
            question.answer(messages.choice_in(answer_to(decision)), "", 0)
        await waiting.get()
        hand.cancel()
        return table.game, [seat.heard for seat in seats]

    return asyncio.run(play())


def any_answer(decision, rng):
    if decision.kind == pb.DECISION_KIND_BLIND_NIL:
        return pb.Answer(blind_nil=rng.random() < 0.1)
    if decision.kind == pb.DECISION_KIND_BID:
        return pb.Answer(bid=rng.choice(decision.legal_bids))
    return pb.Answer(card=rng.choice(decision.legal_cards))


def redealt(game, seed):
    """Another deal that the seat on turn cannot tell from this one."""
    view = view_of(game, seed)
    hands = view.sample_hands()
    for seat, card in zip(view.played_by, view.plays, strict=True):
        hands[seat].append(card)
    return tuple(bytes(sorted(hand)) for hand in hands)


@pytest.mark.slow
@settings(max_examples=200)
@given(rules=any_rules, seed=st.integers(0, 2**32 - 1), moves=st.integers(0, 50))
def test_cards_that_a_seat_cannot_see_never_change_its_bytes(rules, seed, moves):
    rng = Random(seed)
    answers = []

    def answer_to(decision):
        answers.append(any_answer(decision, rng))
        return answers[-1]

    game, heard = overhear(rules, lopsided_deal(rng), moves, answer_to)
    # Before a seat's blind nil offer is answered, its own cards are hidden too.
    other_deal = lopsided_deal(rng) if game.kind == "blind_nil" else redealt(game, seed)
    _, other_heard = overhear(rules, other_deal, moves, lambda _: answers.pop(0))
    assert heard[game.turn] == other_heard[game.turn] != []


@given(rules=any_rules, seed=st.integers(0, 2**32 - 1), time_left=st.none() | st.integers(0, 10**8))
def test_hand_packed_decisions_equal_the_built_ones(rules, seed, time_left):
    rng = Random(seed)
    game = Game(rules, seed, deals=[lopsided_deal(rng)])
    while not game.outcome:
        hand, id = game.hand, rng.getrandbits(64)
        built = decision_message(hand.facts(), seed + 1, time_left)
        built.id = id
        prefix = messages.decision_prefix(hand, messages.seat_facts(hand.turn, seed + 1, time_left))
        if game.kind == "play":
            packed = messages.play_field(prefix, hand.position, id, built.seed)
        else:
            packed = messages.bidding_field(prefix, hand, id)
        assert pb.Batch.FromString(packed).decisions[:] == [built]
        view = game.view()
        game.apply(rng.choice(view.legal_cards or view.legal_bids or [True, False, False]))


def test_a_seat_does_hear_its_own_cards_change():
    first, second = (
        overhear(Rules(blind_nil=False), lopsided_deal(Random(seed)), 0, None)[1][0]
        for seed in (1, 2)
    )
    assert first != second


@functools.cache
def plain_games():
    return games_of(match_inside(*SAME, "--shared-process")["record"])


@pytest.mark.slow
@settings(max_examples=3)
@given(tables=st.integers(1, 40), concurrency=st.integers(1, 8))
def test_one_seed_gives_the_same_games_however_they_are_run(tables, concurrency):
    other = match_inside(*SAME, "--tables", tables, "--concurrency", concurrency)
    assert plain_games() == games_of(other["record"])
