"""Applying a bot's answer to a game, or naming what is wrong with it."""

from __future__ import annotations

from referee.game.state import Game, IllegalBidError
from referee.seats.faults import Fault, FaultKind
from referee.seats.messages import BID, BLIND_NIL, PLAY
from spades_sdk import IllegalCardError, wire
from spades_sdk.v1 import spades_pb2 as pb

_FIELD_FOR: dict[int, str] = {BLIND_NIL: "blind_nil", BID: "bid", PLAY: "card"}


def apply_answer(game: Game, kind: int, answer: pb.Answer) -> Fault | None:
    """Make the move for the seat on turn. After a fault or a declined offer, nothing changed."""
    given, wanted = answer.WhichOneof("choice"), _FIELD_FOR[kind]
    if given == "error":
        what = answer.error.message[: wire.MAX_ERROR_CHARS].strip() or "an error without a message"
        return Fault(FaultKind.CRASH, f"raised {what}", answer.error.trace[: wire.MAX_TRACE_CHARS])
    if given != wanted:
        sent = f"the field {given}" if given else "no choice"
        return Fault(FaultKind.PROTOCOL, f"answered with {sent}, where {wanted} was asked for")
    try:
        if kind == PLAY:
            game.play(answer.card)
        elif kind == BID:
            game.bid(answer.bid)
        elif answer.blind_nil:
            game.bid_blind_nil()
    except (IllegalBidError, IllegalCardError) as error:
        return Fault(FaultKind.ILLEGAL, str(error))
    except ValueError:
        legal = " ".join(map(str, game.hand.position.legal_cards))
        return Fault(FaultKind.ILLEGAL, f"played {answer.card}, which is no card; legal: {legal}")
    return None
