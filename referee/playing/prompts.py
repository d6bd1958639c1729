"""Asking the person for a decision until they type a legal one."""

from __future__ import annotations

import re
import sys

from referee.playing.card_table import CardTable
from referee.playing.refusals import why_not_bid, why_not_card
from referee.text import printable
from spades_sdk import Card, View
from spades_sdk.hand import Choice
from spades_sdk.rules import bid_table
from spades_sdk.spelling import list_bids, read_holding

MAX_LINE_CHARS = 200

_HELP = """\
  A card     as, SA, 10h or th. A rank alone will do if one legal card has it,
             and Enter if only one card is legal. Legal cards are in [brackets].
  A bid      A number of tricks, or nil to take none, for 100 points won or lost.
  Blind nil  y to bid nil unseen, for 200 points; n or Enter to see your cards.
  table      Show the table again.
  quit       Give up the game. Its record is kept."""


def ask_person(table: CardTable, view: View) -> Choice | None:
    """A legal choice, or `None` if they leave."""
    table.show(view)
    while True:
        text = _read_line(table, _prompt(view))
        if text in ("quit", "exit"):
            return None
        if text in ("help", "h", "?"):
            print(_HELP)
        elif text == "table":
            table.show(view)
        else:
            try:
                return read_answer(text, view)
            except ValueError as error:
                table.say(printable(str(error)), "yellow")


def read_answer(text: str, view: View) -> Choice:
    """Raises `ValueError` with a sentence that tells the person why not."""
    word = re.sub(r"[\s_\[\]-]", "", text.lower())
    if view.legal_cards:
        return _read_card(word, view)
    if view.legal_bids:
        return _read_bid(text.strip() if text.startswith("-") else word, view)
    if word not in ("y", "yes", "blind", "blindnil", "n", "no", ""):
        raise ValueError("Type y to bid blind nil, or n to see your cards and then bid.")
    return word not in ("n", "no", "")


def _prompt(view: View) -> str:
    if len(view.legal_cards) == 1:
        return "Your card (Enter plays the only legal one): "
    if view.legal_cards:
        return "Your card: " if view.trick else "Your lead: "
    if len(view.legal_bids) == 1:
        return f"Your bid (Enter bids {_bids(view)}, the only legal one): "
    if view.legal_bids:
        return f"Your bid ({_bids(view)}): "
    partner_bid = view.bids[view.partner]
    if partner_bid and set(bid_table(view.rules).legal[partner_bid]) == {(0,)}:
        return "You must bid nil. Bid it blind, for double the points? (y/N): "
    return "Bid blind nil? (y/N): "


def _bids(view: View) -> str:
    tricks = list_bids([bid for bid in view.legal_bids if bid]).removeprefix("only ")
    return ", or ".join(filter(None, [tricks, "nil" * (0 in view.legal_bids)]))


def _read_bid(word: str, view: View) -> int:
    if not word and len(view.legal_bids) == 1:
        return view.legal_bids[0]
    if word.startswith("blind"):
        raise ValueError("You have seen your cards, so you cannot bid blind nil.")
    if word != "nil" and not (word.isdecimal() and int(word) <= 13):
        raise ValueError(f"That is not a bid. Type {_bids(view)}.")
    bid = 0 if word == "nil" else int(word)
    if why := why_not_bid(bid, view):
        raise ValueError(f"{why} Type {_bids(view)}.")
    return bid


def _read_card(word: str, view: View) -> Card:
    legal = view.legal_cards
    rank = word.upper().replace("10", "T")
    if meant := [card for card in legal if rank in ("", str(card)[1])]:
        if len(meant) > 1:
            raise ValueError(f"Which one? {' '.join(map(str, reversed(meant)))}")
        return meant[0]
    if re.fullmatch("[2-9TJQKA]", rank):
        raise ValueError(f"You have no {word.upper()} that you may play. Choose one in [brackets].")
    try:
        (card,) = read_holding(word)
    except ValueError:
        raise ValueError("That is not a card. Type one like as, SA or 10h, or help.") from None
    if why := why_not_card(card, view):
        raise ValueError(why)
    return card


def _read_line(table: CardTable, prompt: str) -> str:
    """The end of the input reads as `quit`."""
    table.say(prompt, "bold", end="")
    line = rest = sys.stdin.readline(MAX_LINE_CHARS) if sys.stdin else ""
    while len(rest) == MAX_LINE_CHARS and not rest.endswith("\n"):
        line, rest = "(a line that is too long)", sys.stdin.readline(MAX_LINE_CHARS)
    text = line.replace("\ufeff", "").strip() if line else "quit"
    if not (line and sys.stdin.isatty()):
        print(printable(text))  # No terminal has echoed it.
    return text.lower()
