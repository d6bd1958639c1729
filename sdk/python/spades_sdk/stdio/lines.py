"""The line of JSON that a program is sent.

Writing it is most of what the adapter does, so it is joined from remembered pieces of text.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from spades_sdk.cards import DECK, Suit
from spades_sdk.facts import KINDS, Facts
from spades_sdk.history import void_bits
from spades_sdk.position import trick_winner
from spades_sdk.rules import Rules
from spades_sdk.view import View

if TYPE_CHECKING:
    from spades_sdk.v1 import spades_pb2 as pb

_NAMES = {int(card): f'"{card}"' for card in DECK}
_SWITCH = ("false", "true")
_encode = json.JSONEncoder(separators=(",", ":")).encode
# Enough for all the tables of a process.
_remembered = lru_cache(maxsize=4096)


class LineWriter:
    def __init__(self, rules: Rules, options: Mapping[str, str]) -> None:
        self._rules = rules
        self._end = _encode({"options": dict(sorted(options.items())), "rules": asdict(rules)})[1:]

    def line(self, facts: Facts | pb.Decision, id: str = "") -> str:
        start = f'{{"id":{id},' if id else "{"
        seat, dealer, plays = facts.seat, facts.dealer, bytes(facts.plays)
        in_trick = len(plays) & 3
        earlier, seats, finished, leader = _finished_tricks(plays[: len(plays) - in_trick], dealer)
        trick = _cards(plays[len(plays) - in_trick :])
        comma = "," if earlier and trick else ""
        (ns, ew), (ns_bags, ew_bags) = facts.score[:], facts.bags[:]
        return (
            f'{start}"kind":"{KINDS[facts.kind]}",{_seats(seat, dealer, facts.leader)},'
            f'"hand_number":{facts.hand_number},"legal_bids":{_numbers(*facts.legal_bids[:])},'
            f'"bids":{_numbers(*facts.bids[:])},"blind_nils":{_switches(*facts.blind_nils[:])},'
            f'"tricks":{_numbers(*facts.tricks[:])},"spades_broken":{_SWITCH[facts.spades_broken]},'
            f'"score":[{ns},{ew}],"bags":[{ns_bags},{ew_bags}],"seed":{facts.seed},'
            f'"hand":[{_cards(facts.hand)}],"legal_cards":[{_cards(facts.legal_cards)}],'
            f'"trick":[{trick}],"plays":[{earlier}{comma}{trick}],'
            f'"played_by":[{seats}{comma}{_in_turn(leader, in_trick)}],'
            f'"finished_tricks":[{finished}],'
            f'"voids":{_voids(void_bits(plays, dealer, self._rules))},'
            f'"time_left":{_seconds(facts.time_left_ms)},{self._end}\n'
        )


def line_for(view: View, id: str = "") -> bytes:
    return _writer_for(view.rules, *view.options.items()).line(view._decision, id).encode()


@lru_cache(maxsize=1)
def _writer_for(rules: Rules, *options: tuple[str, str]) -> LineWriter:
    return LineWriter(rules, dict(options))


def _cards(numbers: Sequence[int]) -> str:
    return ",".join([_NAMES[number] for number in numbers])


@_remembered
def _finished_tricks(cards: bytes, dealer: int) -> tuple[str, str, str, int]:
    """What they add to `plays`, `played_by` and `finished_tricks`, and who leads next."""
    if not cards:
        return "", "", "", (dealer + 1) % 4
    plays, seats, tricks, leader = _finished_tricks(cards[:-4], dealer)
    last, winner, comma = _cards(cards[-4:]), trick_winner(cards[-4:], leader), "," * bool(plays)
    return (
        f"{plays}{comma}{last}",
        f"{seats}{comma}{_in_turn(leader, 4)}",
        f'{tricks}{comma}{{"leader":{leader},"cards":[{last}],"winner":{winner}}}',
        winner,
    )


@cache
def _seats(seat: int, dealer: int, leader: int) -> str:
    return (
        f'"seat":{seat},"partner":{seat ^ 2},"team":{seat & 1},"dealer":{dealer},"leader":{leader}'
    )


@cache
def _in_turn(leader: int, count: int) -> str:
    return ",".join(str((leader + offset) % 4) for offset in range(count))


@_remembered
def _numbers(*numbers: int) -> str:
    """A bid that is not yet made is -1."""
    return f"[{','.join(['null' if number < 0 else str(number) for number in numbers])}]"


@cache
def _switches(*switches: bool) -> str:
    return _encode(switches)


@_remembered
def _voids(bits: int) -> str:
    return _encode([[x.name[0] for x in Suit if bits >> 4 * seat + x & 1] for seat in range(4)])


@_remembered
def _seconds(milliseconds: int) -> str:
    return _encode(milliseconds / 1000 or None)
