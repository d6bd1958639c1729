"""One decision of a record, as the seat that made it saw it."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path
from typing import Any

from spades_sdk.deals import Dealer
from spades_sdk.hand import Hand, dealer_of
from spades_sdk.moves import apply_move, pass_offer
from spades_sdk.pbn import parse_deal
from spades_sdk.record_file import RecordFile
from spades_sdk.rules import Rules
from spades_sdk.scoring import Totals
from spades_sdk.spelling import SEATS, TEAMS, read_cards

Json = dict[str, Any]


def find_decision(
    path: Path, game: int, hand: int, decision: int, unseen: bool
) -> tuple[Hand, dict[str, str]]:
    """The hand at that moment, and the options of the bot on turn. Raises `ValueError`."""
    header, line = _find_game(path, game)
    try:
        found = _hand_at(header, line, hand, decision)
        if not unseen:
            pass_offer(found)
        elif found.kind != "blind_nil":
            raise ValueError(f"blind nil is not on offer at decision {decision} of hand {hand}")
        options = {bot["name"]: bot.get("options", {}) for bot in header.get("bots", ())}
        return found, options.get(line["seats"][SEATS[found.turn]], {})
    except (LookupError, TypeError, AttributeError):
        raise ValueError(f"{path} is damaged; referee verify says where") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _find_game(path: Path, game: int) -> tuple[Json, Json]:
    numbers = []
    with closing(RecordFile(path)) as record:
        for line in record:
            if line["game"] == game:
                return record.header, line
            if isinstance(line["game"], int):
                numbers.append(line["game"])
    held = f"games from {min(numbers)} to {max(numbers)}" if numbers else "no finished game"
    raise ValueError(f"{path}: no line holds the whole of game {game}; the record has {held}")


def _hand_at(header: Json, line: Json, number: int, decision: int) -> Hand:
    hands = line["hands"]
    if not 0 <= number < len(hands):
        raise ValueError(f"game {line['game']} has hands 0 to {len(hands) - 1}, not {number}")
    recorded, plays = hands[number], read_cards(hands[number]["plays"])
    # A hand that was cut short also has the decision at which it was forfeited.
    last = min(55, len(recorded["bids"]) + len(plays))
    if not 0 <= decision <= last:
        raise ValueError(f"hand {number} has decisions 0 to {last}, not {decision}")
    rules = Rules(**header["rules"])
    before = Totals()
    if number:
        ns, ew = TEAMS
        score, bags = hands[number - 1]["score"], hands[number - 1]["bags"]
        before = Totals((score[ns], score[ew]), (bags[ns], bags[ew]))
    seeds = Dealer(header["seed"]).bot_seeds(_sequence(header, line), number)
    hand = Hand(rules, number, dealer_of(number), parse_deal(recorded["deal"]), seeds, before)
    for made in range(decision):
        apply_move(hand, recorded["bids"][SEATS[hand.turn]] if made < 4 else plays[made - 4])
    return hand


def _sequence(header: Json, line: Json) -> int:
    """Which run of deals the game used. Every match of a tournament starts them again."""
    if line["pair"] is not None:
        return int(line["pair"])
    schedule = header.get("schedule")
    return int(line["game"] % schedule["games"] if schedule else line["game"])
