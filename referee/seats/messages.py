"""Everything that a bot is sent, and the choice in its answer.

Protobuf messages merge when they are joined, so a batch is built by joining encoded fields.
Decisions are packed by hand, which takes a fraction of the time of building a message. The tests
hold them equal to the SDK's `Facts`.
"""

from __future__ import annotations

import struct
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from referee.seats.clock import TimeControl
from referee.seats.estimates import Remarks
from referee.seats.faults import Fault
from spades_sdk import Game, Position, Rules, Totals, wire
from spades_sdk.cards import BY_NUMBER
from spades_sdk.facts import KIND_NUMBERS
from spades_sdk.hand import Choice, Hand
from spades_sdk.results import GameResult, HandResult, game_result, hand_result
from spades_sdk.v1 import spades_pb2 as pb

_VARINT, _FIXED64, _BYTES, _FIXED32 = 0, 1, 2, 5
# The least that an answer takes, and a reply's own framing with one estimate.
_BARE_ANSWER_BYTES, _REPLY_AND_ESTIMATE_BYTES = 13, 11
_MOST_ESTIMATES = 14


def _varint(number: int) -> bytes:
    encoded = bytearray()
    while number > 127:
        encoded.append(number & 127 | 128)
        number >>= 7
    return bytes([*encoded, number])


def _tag(field: int, wire_type: int) -> bytes:
    return _varint(field << 3 | wire_type)


def _length_prefixes(field: int, count: int) -> list[bytes]:
    # An empty list is left out, as protobuf does. Some parsers trip over a length of zero.
    return [b"", *(_tag(field, _BYTES) + _varint(length) for length in range(1, count))]


_BATCH_TAG = _tag(pb.PlayResponse.BATCH_FIELD_NUMBER, _BYTES)
_DECISION = _length_prefixes(pb.Batch.DECISIONS_FIELD_NUMBER, 256)
_HAND = _length_prefixes(pb.Decision.HAND_FIELD_NUMBER, 14)
_LEGAL = _length_prefixes(pb.Decision.LEGAL_CARDS_FIELD_NUMBER, 14)
_PLAYS = _length_prefixes(pb.Decision.PLAYS_FIELD_NUMBER, 52)
_LEGAL_BIDS = _length_prefixes(pb.Decision.LEGAL_BIDS_FIELD_NUMBER, 15)
_BIDS_TAG = _tag(pb.Decision.BIDS_FIELD_NUMBER, _BYTES) + _varint(4)
_BLIND_NILS_TAG = _tag(pb.Decision.BLIND_NILS_FIELD_NUMBER, _BYTES) + _varint(4)
_KIND = {
    kind: _tag(pb.Decision.KIND_FIELD_NUMBER, _VARINT) + _varint(number)
    for kind, number in KIND_NUMBERS.items()
}
_ID_TAG = _tag(pb.Decision.ID_FIELD_NUMBER, _FIXED64)
_SEED_TAG = _tag(pb.Decision.SEED_FIELD_NUMBER, _FIXED32)
_TRICKS_TAG = _tag(pb.Decision.TRICKS_FIELD_NUMBER, _BYTES) + _varint(4)
_LEADER_AND_BROKEN = [
    [pb.Decision(leader=seat, spades_broken=broken).SerializeToString() for broken in (False, True)]
    for seat in range(4)
]
_ZIGZAG = {None: 1} | {bid: 2 * bid for bid in range(14)}
_pack_numbers = struct.Struct("<Q2sI2s4B").pack


def welcome(
    rules: Rules, clock: TimeControl | None, options: Mapping[str, str], *, reconnect: bool = False
) -> bytes:
    message = pb.Welcome(rules=wire.rules_to_wire(rules), options=options, reconnect=reconnect)
    if clock:
        message.clock.move_time_ms = round(clock.move_time * 1000)
        message.clock.time_bank_ms = round(clock.time_bank * 1000)
    return pb.PlayResponse(welcome=message).SerializeToString(deterministic=True)


def batch(fields: Iterable[bytes]) -> bytes:
    body = b"".join(fields)
    return _BATCH_TAG + _varint(len(body)) + body


def decision_prefix(hand: Hand, of_seat: bytes) -> bytes:
    """All but the cards and numbers of a decision. It stays the same through a hand's play."""
    return b"".join((
        of_seat,
        _hand_facts(hand.number, hand.dealer, hand.before),
        _KIND[hand.kind],
        _BIDS_TAG, bytes(map(_ZIGZAG.__getitem__, hand.bids)),
        _BLIND_NILS_TAG, bytes(hand.blind_nils),
        _ID_TAG,
    ))  # fmt: skip


def seat_facts(seat: int, table: int, time_left_ms: int | None) -> bytes:
    """The part of a seat's decisions that changes only with its bank."""
    return pb.Decision(table=table, seat=seat, time_left_ms=time_left_ms).SerializeToString()


@lru_cache(maxsize=4096)
def _hand_facts(number: int, dealer: int, before: Totals) -> bytes:
    message = pb.Decision(dealer=dealer, hand_number=number, score=before.score, bags=before.bags)
    return message.SerializeToString()


def bidding_field(prefix: bytes, hand: Hand, id: int) -> bytes:
    """A blind nil offer, or a bid."""
    facts = hand.facts()
    body = b"".join((
        prefix,
        _pack_numbers(id, _SEED_TAG, facts.seed, _TRICKS_TAG, 0, 0, 0, 0),
        _LEADER_AND_BROKEN[facts.leader][False],
        _HAND[len(facts.hand)], facts.hand,
        _LEGAL_BIDS[len(facts.legal_bids)], bytes(facts.legal_bids),
    ))  # fmt: skip
    return _DECISION[len(body)] + body


def play_field(prefix: bytes, position: Position, id: int, seed: int) -> bytes:
    hand, legal, played = position.holdings[position.turn], position.legal, position.played
    north, east, south, west = position.tricks
    body = b"".join((
        prefix,
        _pack_numbers(id, _SEED_TAG, seed, _TRICKS_TAG, north, east, south, west),
        _LEADER_AND_BROKEN[position.leader][position.spades_broken],
        _HAND[len(hand)], hand,
        _LEGAL[len(legal)], legal,
        _PLAYS[len(played)], played,
    ))  # fmt: skip
    return _DECISION[len(body)] + body


def hand_result_field(hand: Hand, seat: int, table: int) -> bytes:
    result = pb.HandResult(table=table, **_fields_of(hand_result(hand, seat)))
    return pb.Batch(hand_results=[result]).SerializeToString()


def game_result_field(game: Game, seat: int, table: int) -> bytes:
    told = game_result(game, seat)
    fields: dict[str, Any] = {**_fields_of(told), "end": f"GAME_END_{told.end.name}"}
    result = pb.GameResult(table=table, **fields)
    return pb.Batch(game_results=[result]).SerializeToString()


def _fields_of(result: HandResult | GameResult) -> dict[str, Any]:
    return {name: getattr(result, name) for name in result.__slots__}


def closed_table_field(table: int) -> bytes:
    return pb.Batch(closed_tables=[table]).SerializeToString()


class NoCard(int):
    """A number in an answer's field for a card that is no card's."""


def holds_no_estimates(reply: bytes, answers: int) -> bool:
    """Told by its size alone, which spares a look into each answer."""
    return len(reply) < _BARE_ANSWER_BYTES * answers + _REPLY_AND_ESTIMATE_BYTES


def remarks_in(answer: pb.Answer) -> str | Remarks:
    if not answer.estimates:
        return answer.note
    return Remarks(answer.note, list(map(_estimate_in, answer.estimates[:_MOST_ESTIMATES])))


def _estimate_in(message: pb.Estimate) -> tuple[object, tuple[float | None, float | None]]:
    field = message.WhichOneof("choice")
    choice = BY_NUMBER.get(message.card) if field == "card" else field and getattr(message, field)
    points = message.points if message.HasField("points") else None
    return choice, (points, message.win if message.HasField("win") else None)


def choice_in(answer: pb.Answer) -> Choice | Fault | None:
    field = answer.WhichOneof("choice")
    if field == "error":
        return Fault.raised(answer.error.message, answer.error.trace)
    if field == "card":
        return BY_NUMBER.get(answer.card) or NoCard(answer.card)
    choice: Choice | None = getattr(answer, field) if field else None
    return choice
