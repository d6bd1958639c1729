"""Mason's card play: choose an aim for this trick, then the card that serves it."""

from spades_sdk import DECK, Card, Suit, View, beats, trick_winner


def height(card: Card) -> tuple[bool, int]:
    """Sorts cards by their power to win a trick."""
    return card.suit is Suit.SPADES, card.rank


def lowest(cards: list[Card]) -> Card:
    return min(cards, key=height)


def highest(cards: list[Card]) -> Card:
    return max(cards, key=height)


class Table:
    """What a careful player has noticed by now."""

    def __init__(self, view: View) -> None:
        self.seat, self.partner = view.seat, view.partner
        self.opponents = ((self.seat + 1) % 4, (self.seat + 3) % 4)
        self.hand, self.legal, self.trick = view.hand, view.legal_cards, view.trick
        self.bids = [bid or 0 for bid in view.bids]
        self.tricks, self.voids, self.rules = view.tricks, view.voids, view.rules
        seen = {*self.hand, *view.plays}
        self.out: list[list[Card]] = [[], [], [], []]
        for card in DECK:
            if card not in seen:
                self.out[card.suit].append(card)
        self.still_to_play = [(self.seat + step) % 4 for step in range(1, 4 - len(self.trick))]
        self.winner = trick_winner(self.trick, view.leader) if self.trick else None
        self.winners, self.losers = self.legal, []
        if self.winner is not None:
            self.best = self.trick[(self.winner - view.leader) % 4]
            self.winners = [card for card in self.legal if beats(card, self.best)]
            self.losers = [card for card in self.legal if not beats(card, self.best)]

    def on_nil(self, seat: int) -> bool:
        """Whether the seat bid nil and can still make it."""
        return self.bids[seat] == 0 and self.tricks[seat] == 0

    def needs(self, seat: int) -> int:
        """The tricks that this seat's team still needs for its bid."""
        pooled = self.rules.failed_nil_tricks == "partner"
        team = (seat, seat ^ 2)
        return sum(self.bids[s] - self.tricks[s] for s in team if pooled or self.bids[s])

    def length(self, suit: Suit) -> int:
        return sum(card.suit is suit for card in self.hand)

    def higher_out(self, card: Card) -> int:
        return sum(other > card for other in self.out[card.suit])

    def lower_out(self, card: Card) -> int:
        return len(self.out[card.suit]) - self.higher_out(card)

    def may_ruff(self, seat: int, suit: Suit) -> bool:
        short = suit in self.voids[seat] or len(self.out[suit]) < 2
        has_spades = bool(self.out[Suit.SPADES]) and Suit.SPADES not in self.voids[seat]
        return suit is not Suit.SPADES and short and has_spades

    def holds_up(self, card: Card) -> bool:
        """Whether a card that is winning should survive the opponents still to play."""
        led = (self.trick[0] if self.trick else card).suit
        for seat in self.still_to_play:
            if seat == self.partner:
                continue
            if card.suit is not led:
                if self.may_ruff(seat, led) and self.higher_out(card):
                    return False
            elif self.may_ruff(seat, led) or (
                self.higher_out(card) and led not in self.voids[seat]
            ):
                return False
        return True

    def sure_tricks(self) -> int:
        """Spades that win whatever happens."""
        spades = [card for card in self.hand if card.suit is Suit.SPADES]
        return max(
            (count - self.higher_out(card) for count, card in enumerate(reversed(spades), 1)),
            default=0,
        )


def choose_card(view: View) -> Card:
    table = Table(view)
    if table.on_nil(table.seat):
        return duck(table)
    if table.on_nil(table.partner):
        return cover_nil(table)
    for seat in table.opponents:
        if table.on_nil(seat) and (card := attack_nil(table, seat)):
            return card
    return take(table) if wants_tricks(table, view) else duck(table)


def wants_tricks(table: Table, view: View) -> bool:
    """Tricks are wanted for our bid, or to set theirs. Any others are bags."""
    rules, left = table.rules, len(table.hand)
    if not table.bids[table.seat] and rules.failed_nil_tricks != "partner":
        return False
    ours, theirs = table.needs(table.seat), table.needs(table.opponents[0])
    if max(0, table.sure_tricks()) < ours <= left or rules.bag_penalty <= rules.bag_limit:
        return True
    if not 0 < theirs <= left:
        return False
    their_bid = sum(table.bids[seat] for seat in table.opponents)
    if view.score[1 - view.team] + 10 * their_bid >= max(rules.target, view.score[view.team]):
        return True
    bags_to_set = left - theirs + 1 - ours
    return bags_to_set <= (2 if view.bags[view.team] + 3 >= rules.bag_limit else 3)


def take(table: Table) -> Card:
    """Win the trick as cheaply as is safe, unless partner has it."""
    if not table.trick:
        return lead_to_win(table)
    partner_counts = table.winner == table.partner and table.bids[table.partner]
    if not table.winners or (partner_counts and table.holds_up(table.best)):
        return throw_low(table)
    if safe := [card for card in table.winners if table.holds_up(card)]:
        return lowest(safe)
    if table.winners[0].suit is not table.trick[0].suit:
        return lowest(table.winners)
    # Second hand low, third hand high.
    if len(table.trick) == 2 and not (partner_counts and table.higher_out(table.best) <= 1):
        ruff_coming = table.may_ruff(table.still_to_play[0], table.trick[0].suit)
        return lowest(table.winners) if ruff_coming else highest(table.winners)
    return throw_low(table)


def lead_to_win(table: Table) -> Card:
    sides = [card for card in table.legal if card.suit is not Suit.SPADES]
    spades = [card for card in table.legal if card.suit is Suit.SPADES]
    if masters := [card for card in sides if table.holds_up(card)]:
        return max(masters, key=lambda card: (len(table.out[card.suit]), card.rank))
    long_trumps = 2 * len(spades) > len(table.out[Suit.SPADES]) > 0
    if spades and (long_trumps or not sides) and table.holds_up(spades[-1]):
        return spades[-1]

    def cost(card: Card) -> tuple[bool, bool, bool, int, int]:
        ruffed = any(table.may_ruff(seat, card.suit) for seat in table.opponents)
        top = max(other for other in table.hand if other.suit is card.suit)
        exposes_honour = table.higher_out(top) == 1
        partner_ruffs = table.may_ruff(table.partner, card.suit)
        return ruffed, not partner_ruffs, exposes_honour, table.length(card.suit), card.rank

    return min(sides or spades, key=cost)


def throw_low(table: Table) -> Card:
    """Give up the card that is least likely to be missed."""

    def worth(card: Card) -> tuple[bool, bool, int]:
        guards = table.length(card.suit) <= 2 and any(
            other.suit is card.suit and table.higher_out(other) == 1 for other in table.hand
        )
        return card.suit is Suit.SPADES, guards or not table.higher_out(card), card.rank

    return min(table.legal, key=worth)


def duck(table: Table) -> Card:
    """Lose the trick, and with it the card that is most likely to win a later one."""
    if not table.trick:
        return min(table.legal, key=lambda c: (not table.higher_out(c), table.lower_out(c)))
    if table.losers:
        return max(table.losers, key=lambda card: (danger(table, card), card.rank))
    return lowest(table.legal) if table.still_to_play else highest(table.legal)


def danger(table: Table, card: Card) -> float:
    if card.suit is Suit.SPADES:
        return 100
    guards = sum(other.suit is card.suit and other < card for other in table.hand)
    return table.lower_out(card) - 1.5 * guards


def cover_nil(table: Table) -> Card:
    """Play high ahead of partner, and overtake when partner is winning."""
    if not table.trick:
        return min(
            table.legal,
            key=lambda card: (
                card.suit not in table.voids[table.partner] and table.higher_out(card),
                card.suit is Suit.SPADES,
                card.rank,
            ),
        )
    if table.winner == table.partner:
        return lowest(table.winners or table.legal)
    led = table.trick[0].suit
    if table.partner in table.still_to_play and led not in table.voids[table.partner]:
        if table.winners and table.best.suit is led and table.higher_out(table.best) > 2:
            follows = table.winners[0].suit is led
            return highest(table.winners) if follows else lowest(table.winners)
        return throw_low(table)
    # High cards are kept for cover unless the bid needs them.
    return take(table) if table.needs(table.seat) > table.sure_tricks() else throw_low(table)


def attack_nil(table: Table, bidder: int) -> Card | None:
    """A card that presses the nil bidder, or `None` if this trick offers no chance."""
    if not table.trick:
        cards = [card for card in table.legal if card.suit not in table.voids[bidder]]
        low = [card for card in cards if table.lower_out(card) <= 2 <= table.higher_out(card)]
        return min(low, key=table.lower_out, default=None)
    if table.winner == bidder:
        return duck(table) if table.losers else None
    led = table.trick[0].suit
    must_follow = bidder in table.still_to_play and led not in table.voids[bidder]
    if must_follow and table.best.suit is led and table.lower_out(table.best) <= 3:
        return duck(table)
    return None
