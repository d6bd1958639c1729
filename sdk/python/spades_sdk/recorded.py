"""One decision of a record, as the seat that made it saw it."""

from __future__ import annotations

import gzip
import json
import zlib
from dataclasses import fields
from pathlib import Path
from typing import Any

from spades_sdk.deals import SEEDS_PER_SEAT, Dealer
from spades_sdk.rules import Rules
from spades_sdk.situation import Situation
from spades_sdk.spelling import SEATS, read_cards, read_seat
from spades_sdk.view import View

FORMAT = "spades-record"
VERSION = 1
MAX_LINE_BYTES = 32 * 1024 * 1024


def load_view(path: Path, game: int, hand: int, decision: int, unseen: bool) -> View:
    """Raises `ValueError` if the record is damaged or has no such decision."""
    try:
        header, line = _find(path, game)
        return _situation(header, line, hand, decision, unseen).view()
    except (LookupError, TypeError, AttributeError, EOFError, zlib.error, gzip.BadGzipFile):
        raise ValueError(f"{path} is damaged; referee verify says where") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _find(path: Path, game: int) -> tuple[dict[str, Any], dict[str, Any]]:
    with path.open("rb") as raw:
        file = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(b"\x1f\x8b") else raw
        texts = iter(lambda: file.readline(MAX_LINE_BYTES + 1), b"")
        lines = (_parse(text) for text in texts if text.strip(b"\xef\xbb\xbf \t\r\n"))
        header = next(lines, {})
        if header.get("format") != FORMAT:
            raise ValueError("this is not a record; give the .jsonl file that a match wrote")
        if header["version"] > VERSION:
            raise ValueError(f"its version, {header['version']}, needs a newer spades-referee")
        numbers = []
        for line in lines:
            if line.get("game") == game:
                return header, line
            if "game" in line:
                numbers.append(line["game"])
    held = f"games from {min(numbers)} to {max(numbers)}" if numbers else "no finished game"
    raise ValueError(f"no line holds the whole of game {game}; the record has {held}")


def _parse(text: bytes) -> dict[str, Any]:
    """A line that cannot be read, such as a torn one, holds nothing."""
    if len(text) > MAX_LINE_BYTES:
        raise ValueError(f"a line is longer than the limit of {MAX_LINE_BYTES >> 20} MiB")
    try:
        line = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return line if isinstance(line, dict) else {}


def _situation(
    header: dict[str, Any], line: dict[str, Any], number: int, decision: int, unseen: bool
) -> Situation:
    hands = line["hands"]
    if not 0 <= number < len(hands):
        raise ValueError(f"game {line['game']} has hands 0 to {len(hands) - 1}, not {number}")
    hand, before = hands[number], hands[number - 1] if number else None
    plays, dealer = read_cards(hand["plays"]), read_seat(hand["dealer"])
    # A hand that was cut short also has the decision at which it was forfeited.
    last = min(55, len(hand["bids"]) + len(plays))
    if not 0 <= decision <= last:
        raise ValueError(f"hand {number} has decisions 0 to {last}, not {decision}")
    bidders = [(dealer + 1 + turn) % 4 for turn in range(min(decision, 4))]
    bids = {seat: hand["bids"][SEATS[seat]] for seat in bidders}
    known = header["rules"].keys() & {rule.name for rule in fields(Rules)}
    situation = Situation(
        rules=Rules(**{key: header["rules"][key] for key in known}),
        dealer=dealer,
        hand=None,
        bids={seat: 0 if bid in ("nil", "blind_nil") else bid for seat, bid in bids.items()},
        blind_nils={seat for seat, bid in bids.items() if bid == "blind_nil"},
        plays=plays[: max(0, decision - 4)],
        score=[before["score"][team] if before else 0 for team in ("NS", "EW")],
        bags=[before["bags"][team] if before else 0 for team in ("NS", "EW")],
        hand_number=number,
        seed=0,
    )
    seat = situation.seat
    if not unseen:
        first, _, holdings = hand["deal"].partition(":")
        dealt = read_cards(holdings.split()[(seat - read_seat(first)) % 4])
        situation.hand = [card for card in dealt if card not in situation.plays]
    seeds = Dealer(header["seed"]).bot_seeds(_sequence(header, line), number)
    situation.seed = seeds[seat * SEEDS_PER_SEAT + (0 if unseen else 1 + decision // 4)]
    for bot in header.get("bots", ()):
        if bot["name"] == line["seats"][SEATS[seat]]:
            situation.options = bot.get("options", {})
    return situation


def _sequence(header: dict[str, Any], line: dict[str, Any]) -> int:
    """Which run of deals the game used. Every match of a tournament starts them again."""
    if line["pair"] is not None:
        return int(line["pair"])
    schedule = header.get("schedule")
    return int(line["game"] % schedule["games"] if schedule else line["game"])
