"""When the SDK replies, and what it says of its time."""

import time

from referee.seats import messages
from referee.seats.clock import TimeControl
from spades_bots.random import RandomBot
from spades_sdk import Game, Rules, View
from spades_sdk.facts import Facts
from spades_sdk.session import Session
from spades_sdk.v1 import spades_pb2 as pb
from spades_sdk.wire import parser_with_cards_as_bytes
from tests.sdk.table import decision_message


def batch_of_one_hand():
    game, decisions = Game(Rules(blind_nil=False), seed=1), []
    for id in range(1, 57):
        decisions.append(decision_message(game.hand.facts(), 1, None))
        decisions[-1].id = id
        game.apply(getattr(RandomBot(), game.kind)(game.view()))
    return pb.Batch(decisions=decisions)


def test_a_slow_decision_is_the_last_of_its_reply():
    class Slow(RandomBot):
        def play(self, view):
            time.sleep(0.01 if len(view.plays) == 20 else 0)
            return super().play(view)

    welcome = pb.PlayResponse.FromString(messages.welcome(Rules(), TimeControl(), {})).welcome
    replies = [each.reply for each in Session(Slow, welcome).handle(batch_of_one_hand())]
    assert 25 in [reply.answers[-1].id for reply in replies]
    assert all(reply.earlier_us for reply in replies if len(reply.answers) > 2)


def test_cards_read_as_bytes_give_the_same_view():
    batch = batch_of_one_hand()
    quick = parser_with_cards_as_bytes()(pb.PlayResponse(batch=batch).SerializeToString()).batch
    for plain, packed in zip(batch.decisions, quick.decisions, strict=True):
        assert Facts.copied_from(plain) == Facts.copied_from(packed)
        assert View(plain, Rules(), {}).voids == View(packed, Rules(), {}).voids


def test_a_decision_of_an_unknown_kind_is_refused():
    welcome = pb.PlayResponse.FromString(messages.welcome(Rules(), TimeControl(), {})).welcome
    batch = batch_of_one_hand()
    batch.decisions[0].kind, batch.decisions[1].kind = 0, 9
    replies = Session(RandomBot, welcome).handle(batch)
    errors = [answer.error.message for each in replies for answer in each.reply.answers]
    assert "kind 0; update" in errors[0] and "kind 9; update" in errors[1] and not any(errors[2:])
