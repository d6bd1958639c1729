"""Real games, played in this process by seeded random choices, and records of them."""

import json
import random
from pathlib import Path

from referee.game.schedule import Schedule
from referee.records.header import Header
from referee.records.lines import hand_line
from referee.records.reader import RecordReader
from spades_sdk import Rules
from spades_sdk.moves import apply_move
from spades_sdk.spelling import SEATS, TEAMS


def make_header(games=4, duplicate=True, **settings):
    schedule = Schedule((("mine", "mason", "mine", "mason"),), games, duplicate)
    return Header(**{"seed": "42", "rules": Rules(max_hands=3), "schedule": schedule, **settings})


def play_game(header, number, forfeit_at=None):
    """A game's line. The seat on turn at `forfeit_at`, a hand and a decision, times out."""
    fixture = header.schedule.fixture(number)
    game, rng = header.new_game(fixture.sequence), random.Random(number)
    faults = []
    while game.outcome is None:
        hand, decision = len(game.hands) - 1, game.hand.decision
        if (hand, decision) == forfeit_at:
            place = {"seat": SEATS[game.turn], "hand": hand, "decision": decision}
            faults.append({**place, "kind": "timeout", "detail": "took 7 s"})
            game.forfeit()
        elif game.kind == "play":
            game.apply(rng.choice(game.hand.position.legal_cards))
        elif game.kind == "blind_nil" and rng.random() < 0.1:
            apply_move(game, "blind_nil")
        else:
            apply_move(game, rng.choice(game.hand.legal_bids[:5]))
    return {
        "game": number,
        "pair": fixture.pair,
        "seats": dict(zip(SEATS, fixture.seats, strict=True)),
        "hands": [hand_line(hand) for hand in game.hands],
        "faults": faults,
        "winner": None if game.outcome.winner is None else TEAMS[game.outcome.winner],
        "end": game.outcome.end.value,
    }


def save(*lines, name="m.jsonl"):
    """Write any lines at all, as another program might."""
    values = (line.to_json() if isinstance(line, Header) else line for line in lines)
    Path(name).write_text("".join(json.dumps(value) + "\n" for value in values))
    return Path(name)


def read(path):
    with RecordReader(path) as reader:
        return reader, list(reader)
