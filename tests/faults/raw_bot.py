"""A bot on the generated stubs alone, for misbehaving in ways that the SDK does not allow.

It plays properly, except at its victims: decisions from the middle of one large batch. They are
kept in a file, so that a restarted process knows them again and the test can find their games.
"""

import json
import os
import queue
from pathlib import Path

import grpc

from spades_sdk import Card, wire
from spades_sdk.v1 import spades_pb2 as pb

VICTIMS_FILE = Path("victims.json")


def open_stream(address, requests):
    """The referee's messages. Requests are messages, or bytes to be sent as they are."""
    channel = grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)])
    play = channel.stream_stream(
        wire.PLAY_METHOD,
        lambda request: request if isinstance(request, bytes) else request.SerializeToString(),
        pb.PlayResponse.FromString,
    )
    return channel, play(requests)


def hello(token, version=wire.PROTOCOL_VERSION):
    return pb.PlayRequest(hello=pb.Hello(protocol_version=version, token=token, max_batch=64))


def proper_answer(decision):
    if decision.kind == pb.DECISION_KIND_BID:
        return pb.Answer(id=decision.id, bid=3)
    return pb.Answer(id=decision.id, card=decision.legal_cards[0])


def first_time(name):
    """True once, across all processes of the bot."""
    try:
        Path(name).touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


class RawBot:
    version = wire.PROTOCOL_VERSION
    victim_count = 1
    victim_kind = pb.DECISION_KIND_PLAY

    def misbehave(self, decision, number):
        """Deal with the victim of this number."""
        self.behave(decision)

    def behave(self, decision):
        self.reply(proper_answer(decision))

    def reply(self, *answers):
        self.send(pb.PlayRequest(reply=pb.Reply(answers=answers)))

    def send(self, request):
        """`None` closes the stream."""
        self._outbox.put(request)

    def run(self):
        self._outbox = queue.SimpleQueue()
        self._victims = json.loads(VICTIMS_FILE.read_text()) if VICTIMS_FILE.exists() else []
        self.send(hello(os.environ["SPADES_TOKEN"], self.version))
        _channel, stream = open_stream(os.environ["SPADES_ADDRESS"], iter(self._outbox.get, None))
        for message in stream:
            self.handle(message.batch.decisions)

    def handle(self, decisions):
        self._choose_victims(decisions)
        seeds = [victim["seed"] for victim in self._victims]
        if not any(decision.seed in seeds for decision in decisions):
            if decisions:
                self.reply(*map(proper_answer, decisions))
            return
        for decision in decisions:
            if decision.seed in seeds:
                self.misbehave(decision, seeds.index(decision.seed))
            else:
                self.behave(decision)

    def _choose_victims(self, decisions):
        fitting = [decision for decision in decisions if decision.kind == self.victim_kind]
        if self._victims or len(fitting) < self.victim_count + 2:
            return
        self._victims = [
            {
                "seed": decision.seed,
                "seat": "NESW"[decision.seat],
                "decision": sum(bid >= 0 for bid in decision.bids) + len(decision.plays),
                "hand": [str(Card(card)) for card in decision.hand],
                "legal": [str(Card(card)) for card in decision.legal_cards],
            }
            for decision in fitting[1 : 1 + self.victim_count]
        ]
        VICTIMS_FILE.write_text(json.dumps(self._victims))
