"""A view as a few lines of text, and back. `View.from_text` describes the form."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from itertools import product
from typing import Any, TypeVar
from urllib.parse import quote, unquote

from spades_sdk.cards import Card, Suit
from spades_sdk.facts import Facts
from spades_sdk.history import seats_of_plays
from spades_sdk.position import trick_winner
from spades_sdk.rules import ALLOWED, Rules, house_rules, wanted_for
from spades_sdk.situation import Situation, next_to_play
from spades_sdk.spelling import SEATS, bid_name, read_cards, read_seat

MAX_TEXT_CHARS = 1_000_000

_KEYS = (
    *("seat", "dealer", "hand", "bids", "plays", "trick"),
    *("score", "bags", "hand_number", "seed", "rules", "options"),
)
_UNSEEN = "unseen"
_SOUTH = 2
_BID = re.compile(r"([a-z]+?)[\s=]*(\d{1,2}\b|blind[ _-]?nil|nil)[\s,]*")
_TEAM_NUMBER = re.compile(r"(?:(n/?s|e/?w)[\s=]*)?([-+]?\d{1,9}\b)[\s,]*")

T = TypeVar("T")


def write_facts(facts: Facts, rules: Rules, options: Mapping[str, str]) -> str:
    """Plain ASCII without quotes or backslashes, so that it can be pasted into a string."""
    plays, hand = [*map(Card, facts.plays)], [*map(Card, facts.hand)]
    seats, blind = seats_of_plays(plays, facts.dealer), facts.blind_nils
    open_trick = plays[len(plays) & ~3 :]
    bidders = [(facts.dealer + turn) % 4 for turn in range(1, 5)]
    finished = []
    for start in range(0, len(plays) - 3, 4):
        trick, leader = plays[start : start + 4], seats[start]
        winner = SEATS[trick_winner(trick, leader)]
        finished.append(f"{_names(trick)}  # {SEATS[leader]} led, {winner} won")
    suits = [[card for card in hand[::-1] if card.suit is suit] for suit in reversed(Suit)]
    lines = {
        "seat": SEATS[facts.seat],
        "dealer": SEATS[facts.dealer],
        "score": "NS {}, EW {}".format(*facts.score),
        "bags": "NS {}, EW {}".format(*facts.bags),
        "bids": ", ".join(
            f"{SEATS[seat]} {bid_name(bid, blind[seat])}"
            for seat in bidders
            if (bid := facts.bids[seat]) >= 0
        ),
        "plays": f"\n{'':9}".join(finished),
        "trick": f"{_names(open_trick)}  # {SEATS[facts.leader]} led" if open_trick else "",
        "hand": "  ".join(_names(cards) for cards in suits if cards) or _UNSEEN,
        "hand_number": str(facts.hand_number),
        "seed": str(facts.seed),
        "rules": " ".join(f"{key}={str(x).lower()}" for key, x in house_rules(rules).items()),
        "options": " ".join(f"{quote(key)}={quote(value)}" for key, value in options.items()),
    }
    return "\n".join(f"{key + ':':<8} {value}" for key, value in lines.items() if value)


def read_situation(text: str) -> Situation:
    """Raises `ValueError` for text that cannot be read."""
    lines = _split(text)

    def read(key: str, reader: Callable[[str], T], default: T) -> T:
        try:
            return reader(lines[key].strip()) if lines.get(key, "").strip() else default
        except ValueError as error:
            raise ValueError(f"{key}: {error}") from None

    unseen = lines.get("hand", "").strip().lower() == _UNSEEN
    hand = None if unseen else read("hand", read_cards, list[Card]())
    if hand == []:
        raise ValueError("the hand is missing; add a line like 'hand: SAK3 HQ72 D9854 CJT2'")
    plays: list[Card] = read("plays", read_cards, [])
    trick: list[Card] = read("trick", read_cards, [])
    if len(trick) > 3 or (trick and len(plays) % 4):
        raise ValueError("trick holds up to 3 cards, and plays the whole tricks before it")
    plays += trick
    rules = read("rules", _read_rules, Rules())
    named: dict[int, str] = read("bids", _read_bids, {})
    dealer, bidders = _seating(
        read("dealer", read_seat, None), read("seat", read_seat, None), set(named), plays
    )
    bags = read("bags", _read_teams, [0, 0])
    if not 0 <= min(bags) <= max(bags) < rules.bag_limit:
        raise ValueError(f"bags: a team has 0 to {rules.bag_limit - 1}")
    return Situation(
        rules=rules,
        dealer=dealer,
        hand=hand,
        bidders=bidders,
        bids={seat: int(bid) if bid.isdigit() else 0 for seat, bid in named.items()},
        blind_nils={seat for seat, bid in named.items() if bid.startswith("blind")},
        plays=plays,
        score=read("score", _read_teams, [0, 0]),
        bags=bags,
        hand_number=read("hand_number", _read_count, 0),
        seed=read("seed", _read_count, 0),
        options=read("options", _read_pairs, {}),
    )


def _names(cards: list[Card]) -> str:
    return " ".join(map(str, cards))


def _split(text: str) -> dict[str, str]:
    """Each key's text. A line without a key goes on with the one before."""
    if len(text) > MAX_TEXT_CHARS:
        raise ValueError(f"a position has at most {MAX_TEXT_CHARS:,} characters")
    parts: dict[str, list[str]] = {}
    key = ""
    for line in text.replace("\ufeff", "").splitlines():
        for part in filter(str.strip, line.partition("#")[0].split(";")):
            name, colon, value = part.partition(":")
            if colon and "=" not in name:
                key = "_".join(name.lower().split())
                if key not in _KEYS:
                    raise ValueError(f"unknown key {key[:20]!r}; choose from {', '.join(_KEYS)}")
                if key in parts:
                    raise ValueError(f"{key} is given twice; keep one")
                parts[key] = [value]
            elif key:
                parts[key].append(part)
            else:
                raise ValueError(f"{part.strip()[:20]!r} needs a key and a colon, like 'hand:'")
    return {key: " ".join(values) for key, values in parts.items()}


def _seating(
    dealer: int | None, seat: int | None, named: set[int], plays: list[Card]
) -> tuple[int, list[int]]:
    """The dealer and the seats that have bid: as few as fit, with South on turn if it can be."""
    fitting = []
    for made, first in product([4] if plays else range(5), range(4)):
        bidders = [(first + turn) % 4 for turn in range(1, made + 1)]
        turn = next_to_play(plays, first) if made == 4 else (first + 1 + made) % 4
        if named <= set(bidders) and dealer in (None, first):
            fitting.append((made, turn != _SOUTH, turn, first, bidders))
    for *_, turn, first, bidders in sorted(fitting):
        if seat in (None, turn):
            return first, bidders
    _, _, turn, first, _ = min(fitting)
    raise ValueError(
        f"with {SEATS[first]} as dealer, {SEATS[turn]} is on turn here; "
        "change the seat, or leave out the seat or the dealer"
    )


def _each(pattern: re.Pattern[str], text: str, example: str) -> list[tuple[str, str]]:
    found, start, text = [], 0, " ".join(text.lower().split())
    while start < len(text):
        if not (item := pattern.match(text, start)):
            raise ValueError(f"cannot read {text[start : start + 20]!r}; write it like {example}")
        found.append((item[1] or "", item[2]))
        start = item.end()
    return found


def _read_bids(text: str) -> dict[int, str]:
    bids = {}
    for name, bid in _each(_BID, text, "N 3, E nil, S blind nil"):
        seat = read_seat(name)
        if seat in bids:
            raise ValueError(f"{SEATS[seat]} bids twice")
        if bid.isdigit() and int(bid) > 13:
            raise ValueError(f"a bid is 1 to 13, nil or blind nil, not {bid}")
        bids[seat] = bid
    return bids


def _read_teams(text: str) -> list[int]:
    found = _each(_TEAM_NUMBER, text, "NS 5, EW 0")
    teams = {
        int(team[0] == "e") if team else index: int(number)
        for index, (team, number) in enumerate(found)
    }
    if len(teams) != len(found) or len(teams) > 2:
        raise ValueError("give one number for each team, like NS 5, EW 0")
    return [teams.get(0, 0), teams.get(1, 0)]


def _read_count(text: str) -> int:
    if not (re.fullmatch(r"\d{1,10}", text) and int(text) < 2**32):
        raise ValueError(f"{text[:20]!r} is not a whole number from 0 to {2**32 - 1}")
    return int(text)


def _read_pairs(text: str) -> dict[str, str]:
    pairs = {}
    for word in " ".join(text.split()).replace(" = ", "=").split():
        key, equals, value = word.removesuffix(",").partition("=")
        if not (key and equals):
            raise ValueError(f"{word[:20]!r} must read KEY=VALUE")
        pairs[unquote(key)] = unquote(value)
    return pairs


def _read_rules(text: str) -> Rules:
    pairs = _read_pairs(text.lower())
    return Rules(**{key: _read_rule(key, value.strip("\"'")) for key, value in pairs.items()})


def _read_rule(key: str, word: str) -> Any:
    if key not in ALLOWED:
        raise ValueError(f"unknown rule {key[:30]!r}; choose from {', '.join(ALLOWED)}")
    is_number = re.fullmatch(r"-?\d{1,9}", word)
    value = int(word) if is_number else {"true": True, "false": False}.get(word, word)
    if wanted := wanted_for(key, value):
        raise ValueError(f"{key} is {wanted}, not {word[:20]!r}")
    return value
