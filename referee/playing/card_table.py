"""A game in progress, drawn for the person at one seat. It reads as well in plain ASCII.

The table and the hand are drawn from a `View`, so they cannot show what a bot would not know.
"""

from __future__ import annotations

import locale
from collections.abc import Sequence

from rich.console import Console
from rich.text import Text

from referee.game.rules_file import house_rules_text
from referee.reports.wording import ENDINGS
from referee.text import count_of, printable, shorten
from spades_sdk import Card, Game, GameEnd, Suit, Totals, View, trick_winner
from spades_sdk.hand import Hand
from spades_sdk.history import seats_of_plays
from spades_sdk.spelling import SEAT_NAMES, bid_name

_WIDTH = 78
_SIDE, _FELT = 24, 24
_COLOURS = {Suit.CLUBS: "green", Suit.DIAMONDS: "yellow", Suit.HEARTS: "red"}


class CardTable:
    """Prints one thing below another, so that the whole game can be scrolled back through."""

    def __init__(self, console: Console, seat: int, names: Sequence[str]) -> None:
        self._console = console
        self._seat = seat
        self._names = [printable(shorten(name, 14)) for name in names]
        # Python writes UTF-8 even where the locale says that the terminal cannot show it.
        plain = console.options.ascii_only or "utf" not in locale.getencoding().lower()
        self._suits = "CDHS" if plain else "♣♦♥♠"
        self._frame = list("-|++++" if plain else "─│╭╮╰╯")
        self._hands_told = self._tricks_told = 0
        self._hand_is_open = False

    def say(self, text: str | Text = "", style: str = "", end: str = "\n") -> None:
        line = Text(text, style) if isinstance(text, str) else text
        self._console.print(line, end=end, width=min(self._console.width, _WIDTH))

    def catch_up(self, game: Game) -> None:
        """Tell of the deals, finished tricks and scores since the last call."""
        for hand in game.hands[self._hands_told :]:
            number = self._hands_told
            if not self._hand_is_open:
                if not number and (house := house_rules_text(game.rules)):
                    self.say(house)
                self._heading(f"Hand {number}, dealt by {SEAT_NAMES[hand.dealer]}")
                self._hand_is_open = True
            finished = len(hand.position.played) // 4
            for trick in range(self._tricks_told, finished):
                self._trick(hand, trick)
            self._tricks_told = finished
            if hand.totals is not None:
                self._score(hand, hand.before, hand.totals)
                self._hands_told, self._tricks_told, self._hand_is_open = number + 1, 0, False

    def show(self, view: View) -> None:
        """The table, with the person at the bottom, and their cards if they have seen them."""
        me, left, partner, right = ((view.seat + turn) % 4 for turn in range(4))
        cards = {(view.leader + turn) % 4: self._card(card) for turn, card in enumerate(view.trick)}
        if view.legal_cards:
            cards[me] = Text("?", "bold")
        at = [cards.get(seat, Text()) for seat in range(4)]
        across, down, *corners = self._frame
        wall, edge = Text(down, "dim"), across * _FELT
        rows = [
            _row(Text(), Text(corners[0] + edge + corners[1], "dim"), Text()),
            _row(Text(), wall + _centred(at[partner], _FELT) + wall, Text()),
            _row(
                self._player(left),
                wall + _centred(at[left], _FELT // 2) + _centred(at[right], _FELT // 2) + wall,
                self._player(right),
            ),
            _row(
                self._progress(view, left),
                wall + _centred(at[me], _FELT) + wall,
                self._progress(view, right),
            ),
            _row(Text(), Text(corners[2] + edge + corners[3], "dim"), Text()),
        ]
        top, bottom = (
            _centred(self._player(seat) + "  " + self._progress(view, seat), _WIDTH - 2)
            for seat in (partner, me)
        )
        for line in (Text(), top, *rows, bottom, Text(), *self._hand(view), self._standing(view)):
            line.rstrip()
            self.say(line)

    def show_result(self, game: Game) -> None:
        assert game.outcome
        winner, end = game.outcome.winner, game.outcome.end
        how = "" if end is GameEnd.TARGET else f" {ENDINGS[end]}"
        team, score = self._seat % 2, game.totals.score
        verdict = "A draw" if winner is None else "You win" if winner == team else "You lose"
        self.say(f"\n{verdict}{how}: we {score[team]}, they {score[1 - team]}.", "bold")

    def _heading(self, title: str) -> None:
        line = self._frame[0]
        self.say(f"\n{line * 2} {title} ".ljust(min(self._console.width, _WIDTH), line), "bold")

    def _who(self, seat: int) -> str:
        return "You" if seat == self._seat else SEAT_NAMES[seat]

    def _player(self, seat: int) -> Text:
        return Text.assemble((SEAT_NAMES[seat], "bold"), f" ({self._names[seat]})")

    def _progress(self, view: View, seat: int) -> Text:
        bid = view.bids[seat]
        if bid is None:
            return Text("to bid", "dim")
        took = f", took {view.tricks[seat]}" if view.legal_cards else ""
        return Text(f"bid {bid_name(bid, view.blind_nils[seat])}{took}")

    def _card(self, card: Card) -> Text:
        rank = str(card)[1].replace("T", "10")
        return Text(self._suits[card.suit] + rank, _COLOURS.get(card.suit, "bright_blue"))

    def _hand(self, view: View) -> list[Text]:
        if not view.hand:
            return [Text("  Your cards are still face down.")]
        legal, rows = view.legal_cards, []
        for suit in reversed(Suit):
            row = Text(" ")
            for card in (card for card in reversed(view.hand) if card.suit is suit):
                marks, style = ("[]", "bold") if card in legal else ("  ", "dim" if legal else "")
                row += Text.assemble(" ", marks[0], self._card(card), marks[1], style=style)
            if len(row) > 1:
                rows.append(row)
        return [*rows, Text()]

    def _standing(self, view: View) -> Text:
        we, they = (
            f"{view.score[team]} ({count_of(view.bags[team], 'bag')})"
            for team in (view.team, 1 - view.team)
        )
        spades = f" Spades are {'' if view.spades_broken else 'not '}broken."
        text = f"We {we}, they {they}, to {view.rules.target}."
        return Text(text + spades * bool(view.legal_cards), "dim")

    def _trick(self, hand: Hand, number: int) -> None:
        played, places = hand.position.played, slice(4 * number, 4 * number + 4)
        seats, cards = seats_of_plays(played, hand.dealer)[places], played[places]
        winner = trick_winner(cards, seats[0])
        line = Text(f"\nTrick {number + 1}:")
        for seat, card in zip(seats, cards, strict=True):
            line += Text.assemble(f"  {self._who(seat)} ", self._card(Card(card)))
        won = "You win it." if winner == self._seat else f"{SEAT_NAMES[winner]} wins it."
        self.say(line.append(f"   {won}", "bold"))

    def _score(self, hand: Hand, before: Totals, after: Totals) -> None:
        self.say(f"\n{'':6}{'took / bid':<46}{'points':>8}{'score':>8}{'bags':>6}", "dim")
        for label, first in (("We", self._seat), ("They", (self._seat + 1) % 4)):
            team = first % 2
            work = ", ".join(
                f"{self._who(seat)} {hand.position.tricks[seat]} / "
                f"{bid_name(hand.bids[seat] or 0, hand.blind_nils[seat])}"
                for seat in (first, first ^ 2)
            )
            change = after.score[team] - before.score[team]
            self.say(
                f"{label:<6}{work:<46}{change:>+8}{after.score[team]:>8}{after.bags[team]:>6}",
                "bold",
            )


def _centred(text: Text, width: int) -> Text:
    text = Text.assemble(text)
    text.align("center", width)
    return text


def _row(left: Text, middle: Text, right: Text) -> Text:
    left = Text.assemble(left)
    left.align("right", _SIDE - 1)
    return Text("  ").join([left, middle, right])
