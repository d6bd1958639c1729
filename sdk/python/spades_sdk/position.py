"""The play of the cards. The referee runs on this same code.

Invariants of a `Position`:
- `holdings`, `played` and `legal` are card numbers as bytes, which are quick to copy and
  filter and are already in their wire form. Holdings and `legal` are in ascending order.
- `legal` is what `turn` may play now. It is empty only when the hand is over.
- A refused card changes nothing.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from spades_sdk.cards import BY_NUMBER, DECK, Card, Suit
from spades_sdk.rules import Rules

_FIRST_SPADE = 16 * Suit.SPADES
_SPADES = bytes(card for card in DECK if card.suit is Suit.SPADES)
_OTHER_SUITS = [bytes(card for card in DECK if card.suit is not suit) for suit in Suit]
_AS_BYTES = [bytes([number]) for number in range(64)]
_STANDARD = Rules()


class IllegalCardError(ValueError):
    """A real card that the rules do not allow now. The message gives the reason."""


def beats(card: int, best: int) -> bool:
    """Whether `card` takes over a trick that `best` is winning."""
    return card > best and (card >= _FIRST_SPADE or card >> 4 == best >> 4)


def trick_winner(trick: Sequence[int], leader: int = 0) -> int:
    """The seat that is winning a full or partial trick led by `leader`."""
    best = 0
    for index in range(1, len(trick)):
        if trick[index] > trick[best] and beats(trick[index], trick[best]):
            best = index
    return (leader + best) % 4


def legal_cards(hand: Iterable[Card], trick: Sequence[Card], spades_broken: bool) -> list[Card]:
    """The cards of `hand` that may be played to `trick`, in ascending order."""
    holding = bytes(sorted(hand))
    barred = _OTHER_SUITS[trick[0] >> 4] if trick else b"" if spades_broken else _SPADES
    return [BY_NUMBER[number] for number in holding.translate(None, barred) or holding]


def why_illegal(card: Card, hand: Sequence[Card], trick: Sequence[Card]) -> str:
    """The reason that a card outside the legal ones is refused, as a clause."""
    if card not in hand:
        return "does not hold it"
    if trick:
        return f"holds {trick[0].suit.name.lower()}"
    return "spades are not broken"


class Position:
    """All four hands, face up, at some point in the play. Copy it and play on.

    `turn` and `leader` are seats, `tricks` counts the tricks won by seat, and `spades_broken`
    starts as false.
    """

    __slots__ = (
        "_barred",
        "_best",
        "_forced_lead_breaks",
        "_winner",
        "holdings",
        "leader",
        "legal",
        "played",
        "spades_broken",
        "tricks",
        "turn",
    )

    def __init__(
        self, hands: Sequence[Iterable[int]], leader: int, rules: Rules = _STANDARD
    ) -> None:
        """Start a trick, with `hands` by seat and all of one length."""
        self.holdings = [bytes(sorted(hand)) for hand in hands]
        self.played = b""
        self.leader = self.turn = self._winner = leader
        self.tricks = [0, 0, 0, 0]
        self.spades_broken = False
        self.legal = self.holdings[leader].translate(None, _SPADES) or self.holdings[leader]
        self._best = 0
        self._barred = b""
        self._forced_lead_breaks = rules.forced_lead_breaks_spades

    @property
    def is_over(self) -> bool:
        return not self.legal

    @property
    def legal_cards(self) -> list[Card]:
        """What the seat on turn may play."""
        return [BY_NUMBER[number] for number in self.legal]

    @property
    def plays(self) -> list[Card]:
        """Every card played so far, in order."""
        return [BY_NUMBER[number] for number in self.played]

    @property
    def trick(self) -> list[Card]:
        """The cards of the current trick, in order."""
        return [BY_NUMBER[number] for number in self.played[len(self.played) & ~3 :]]

    def hand(self, seat: int) -> list[Card]:
        """The cards that a seat still holds."""
        return [BY_NUMBER[number] for number in self.holdings[seat]]

    def copy(self) -> Position:
        twin = Position.__new__(Position)
        twin.holdings = self.holdings.copy()
        twin.tricks = self.tricks.copy()
        twin.played = self.played
        twin.leader = self.leader
        twin.turn = self.turn
        twin.legal = self.legal
        twin.spades_broken = self.spades_broken
        twin._best = self._best
        twin._barred = self._barred
        twin._winner = self._winner
        twin._forced_lead_breaks = self._forced_lead_breaks
        return twin

    __copy__ = copy

    def play(self, card: int) -> None:
        """Play a card for the seat on turn.

        Raises `IllegalCardError` if the rules forbid it, and `ValueError` if it is no card.
        """
        if card not in self.legal:
            raise self._refusal(Card(card))
        seat = self.turn
        holdings = self.holdings
        as_bytes = _AS_BYTES[card]
        holdings[seat] = holdings[seat].replace(as_bytes, b"")
        self.played += as_bytes
        if seat == self.leader:
            self._best = card
            self._barred = _OTHER_SUITS[card >> 4]
            if card >= _FIRST_SPADE and self._forced_lead_breaks:
                self.spades_broken = True
        elif card > self._best and beats(card, self._best):
            if card >= _FIRST_SPADE > self._best:
                self.spades_broken = True
            self._best = card
            self._winner = seat
        seat = (seat + 1) & 3
        if seat == self.leader:
            seat = self.leader = self._winner
            self.tricks[seat] += 1
            self._barred = b"" if self.spades_broken else _SPADES
        self.turn = seat
        holding = holdings[seat]
        self.legal = holding.translate(None, self._barred) or holding

    def _refusal(self, card: Card) -> IllegalCardError:
        if self.is_over:
            return IllegalCardError(f"played {card}, but the hand is over")
        reason = why_illegal(card, self.hand(self.turn), self.trick)
        legal = " ".join(map(str, self.legal_cards))
        return IllegalCardError(f"played {card}, but {reason}; legal: {legal}")
