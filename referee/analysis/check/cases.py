"""The decisions that a check asks. Each is a moment of a game that was played by the rules."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, count, islice

from spades_sdk import DECK, Game, Rules, Suit, wire
from spades_sdk.deals import Deal
from spades_sdk.facts import Kind
from spades_sdk.moves import apply_move, pass_offer
from spades_sdk.rules import COUNTS, nearest
from spades_sdk.spelling import SEATS

SEED = "check"

# Some rules leave no such moment as is sought.
_MOST_MOMENTS = 20_000
_BIDS = (0, 1, 2, 2, 3, 3, 3, 4, 4, 5) * 3 + (13,)

Wanted = Mapping[str, Callable[[Game], object]]


@dataclass(frozen=True, eq=False)
class Case:
    """A decision for the seat on turn. Its game is never played on."""

    label: str
    game: Game

    @classmethod
    def at(cls, game: Game, label: str, *, offer: bool = False) -> Case:
        """The seat's bid or card, or with `offer` the blind nil offer before its bid."""
        game = game.copy()
        if not offer:
            pass_offer(game)
        return cls(label, game)

    @property
    def is_forced(self) -> bool:
        return self.game.kind == "play" and len(self.game.hand.position.legal) == 1

    def __str__(self) -> str:
        game, position = self.game, self.game.hand.position
        cards = " ".join(map(str, position.hand(game.turn)))
        bids = " ".join("-" if bid is None else str(bid) for bid in game.hand.bids)
        parts = [
            f"{SEATS[game.turn]} holds {'unseen cards' if game.kind == 'blind_nil' else cards}",
            f"bids (N E S W) {bids}",
            "score {} to {}".format(*game.totals.score),
            "bags {} and {}".format(*game.totals.bags),
        ]
        if game.kind == "play":
            parts.append(f"trick {' '.join(map(str, position.trick)) or 'empty'}")
            parts.append("spades broken" if position.spades_broken else "spades not broken")
        return "; ".join(parts)


@dataclass(frozen=True)
class Cases:
    blind_nil: tuple[Case, ...]
    bids: tuple[Case, ...]
    leads: tuple[Case, ...]
    follows: tuple[Case, ...]
    all_spades: tuple[Case, ...]
    mixed: tuple[Case, ...]


def move_at_random(game: Game, rng: random.Random) -> None:
    if game.kind == "play":
        game.apply(rng.choice(game.hand.position.legal_cards))
    elif game.kind == "blind_nil" and rng.random() < 0.03:
        game.apply(True)
    else:
        apply_move(game, nearest(game.hand.legal_bids, rng.choice(_BIDS)))


@lru_cache(maxsize=4)
def cases_for(rules: Rules) -> Cases:
    # A stride that shares no factor with a hand's 56 decisions reaches every one of them.
    moments = islice(_moments(rules), 0, 5 * wire.MAX_BATCH, 5)
    mixed = tuple(Case.at(game, "one of many tables") for game in moments)
    return Cases(
        blind_nil=_find(rules, _OFFERS, "blind_nil"),
        bids=(*_find(rules, _BIDDING, "bid"), *_with_bids_barred(mixed)),
        leads=_find(rules, _LEADS, "play"),
        follows=_find(rules, _FOLLOWS, "play"),
        all_spades=tuple(_all_spades(rules)),
        mixed=mixed,
    )


def _moments(rules: Rules, first_deal: Deal | None = None) -> Iterator[Game]:
    """Random games without end, before each decision."""
    rng = random.Random(SEED)
    for number in count():
        game = Game(rules, SEED, sequence=number, deals=[first_deal] if first_deal else ())
        while game.outcome is None and len(game.hands) <= 8:
            yield game
            move_at_random(game, rng)


def _find(rules: Rules, wanted: Wanted, kind: Kind) -> tuple[Case, ...]:
    found: dict[str, Case] = {}
    for game in islice(_moments(rules), _MOST_MOMENTS):
        if game.kind != kind and (game.kind, kind) != ("blind_nil", "bid"):
            continue
        if label := next((key for key in wanted if key not in found and wanted[key](game)), None):
            found[label] = Case.at(game, label, offer=kind == "blind_nil")
            if len(found) == len(wanted):
                break
    return tuple(found[label] for label in wanted if label in found)


def _with_bids_barred(cases: tuple[Case, ...]) -> Iterator[Case]:
    """Wherever a house rule narrows the choice, the hands that most tempt a bot to ignore it."""
    games = sorted((case.game for case in cases if case.game.kind == "bid"), key=_strength)
    for words, in_order in (("weak", games[::-1]), ("strong", games)):
        for legal, game in {game.hand.legal_bids: game for game in in_order}.items():
            if len(legal) < len(COUNTS):
                yield Case(f"bidding on a {words} hand", game)


def _strength(game: Game) -> int:
    cards = game.hand.position.hand(game.turn)
    return sum(max(0, card.rank - 10) + 2 * (card.suit is Suit.SPADES) for card in cards)


def _all_spades(rules: Rules) -> Iterator[Case]:
    spades = bytes(card for card in DECK if card.suit is Suit.SPADES)
    rest = bytes(card for card in DECK if card.suit is not Suit.SPADES)
    others = [rest[start::3] for start in range(3)]
    for seat, decision, label in (
        (0, 0, "bidding on thirteen spades"),
        (0, 4, "leading from thirteen spades"),
        (1, 5, "following with thirteen spades"),
    ):
        deal = tuple(chain(others[:seat], [spades], others[seat:]))
        yield Case.at(next(islice(_moments(rules, deal), decision, None)), label)


def _suits(game: Game) -> set[Suit]:
    return {card.suit for card in game.hand.position.hand(game.turn)}


def _lead(trick_numbers: range, broken: bool, spades: str) -> Callable[[Game], bool]:
    def fits(game: Game) -> bool:
        position, suits = game.hand.position, _suits(game)
        held = "none" if Suit.SPADES not in suits else "some" if len(suits) > 1 else "only"
        return (
            not position.trick
            and len(position.played) // 4 + 1 in trick_numbers
            and (position.spades_broken, held) == (broken, spades)
        )

    return fits


def _follow(place: int, *, spade_led: bool, void: bool, trumps: bool) -> Callable[[Game], bool]:
    def fits(game: Game) -> bool:
        trick, suits = game.hand.position.trick, _suits(game)
        if len(trick) != place - 1 or len(suits) < 2 or len(game.hand.position.legal) < 2:
            return False
        led = trick[0].suit
        facts = (led is Suit.SPADES, led not in suits, Suit.SPADES in suits)
        return facts == (spade_led, void, trumps)

    return fits


_OFFERS: Wanted = {
    "a blind nil offer as first bidder": lambda game: game.hand.bids_made == 0,
    "a blind nil offer when far behind": lambda game: (
        game.hand.bids_made == 3
        and game.totals.score[game.turn % 2] + 200 <= game.totals.score[1 - game.turn % 2]
    ),
}
_BIDDING: Wanted = {
    "bidding first": lambda game: game.hand.bids_made == 0,
    "bidding last": lambda game: game.hand.bids_made == 3,
    "bidding after partner's nil": lambda game: (
        game.hand.bids[game.turn ^ 2] == 0 and not any(game.hand.blind_nils)
    ),
    "bidding after an opponent's blind nil": lambda game: game.hand.blind_nils[game.turn - 1],
    "bidding after partner's 13": lambda game: game.hand.bids[game.turn ^ 2] == 13,
    "bidding with bags and a negative score": lambda game: (
        game.totals.score[game.turn % 2] < 0 < game.totals.bags[game.turn % 2]
    ),
}
_LEADS: Wanted = {
    "the opening lead": _lead(range(1, 2), False, "some"),
    "leading before spades are broken": _lead(range(3, 13), False, "some"),
    "leading after spades are broken": _lead(range(2, 13), True, "some"),
    "leading with only spades left": _lead(range(2, 13), True, "only"),
    "leading the last card": _lead(range(13, 14), True, "none"),
}
_FOLLOWS: Wanted = {
    "following suit": _follow(2, spade_led=False, void=False, trumps=True),
    "following a spade lead": _follow(3, spade_led=True, void=False, trumps=True),
    "void in the suit led, with spades": _follow(4, spade_led=False, void=True, trumps=True),
    "void in the suit led, without spades": _follow(2, spade_led=False, void=True, trumps=False),
}
