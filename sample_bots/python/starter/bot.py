"""A simple Spades bot. Change it, then see whether it got better with `referee match`."""

from spades_sdk import Bot, Card, Suit, View, run, trick_winner


class Starter(Bot):
    def bid(self, view: View) -> int:
        """A trick for four points, and three points for each spade after the second."""
        spades = sum(card.suit is Suit.SPADES for card in view.hand)
        points = sum(map(high_card_points, view.hand)) + 3 * max(0, spades - 2)
        risk = sum(map(nil_risk, view.hand))
        view.note(f"points: {points}, nil risk: {risk}")
        tricks = points / 4 + option(view, "boldness", 0)
        if risk <= option(view, "max_nil_risk", 10) and view.bids[view.partner] != 0:
            return view.nearest_bid(0)
        return view.nearest_bid(max(int(tricks), 1))

    def play(self, view: View) -> Card:
        """Duck, cover partner's nil, lead an ace, or win as cheaply as possible."""
        legal, trick = view.legal_cards, view.trick
        winners = [card for card in legal if trick_winner([*trick, card], view.leader) == view.seat]
        losers = [card for card in legal if card not in winners]
        cheapest = min(legal, key=cost)
        if should_duck(view):
            return max(losers, key=cost, default=cheapest)
        if view.bids[view.partner] == 0:
            return max(winners, key=cost, default=cheapest)
        if not trick:
            return min((card for card in legal if card.rank == 14), key=cost, default=cheapest)
        if trick_winner(trick, view.leader) == view.partner:
            return cheapest
        return min(winners, key=cost, default=cheapest)


def should_duck(view: View) -> bool:
    """Tricks hurt a nil, and a team that has made its bid and has bags enough."""
    mine, partners = view.bids[view.seat] or 0, view.bids[view.partner] or 0
    extra = view.tricks[view.seat] + view.tricks[view.partner] - mine - partners
    has_enough = extra >= 0 and view.bags[view.team] + extra >= option(view, "max_bags", 4)
    return mine == 0 or (partners != 0 and has_enough)


def high_card_points(card: Card) -> int:
    return {14: 4, 13: 3, 12: 1}.get(card.rank, 0)


def nil_risk(card: Card) -> int:
    """High cards endanger a nil, and so does any spade."""
    return max(2, card.rank - 6) if card.suit is Suit.SPADES else max(0, card.rank - 10)


def cost(card: Card) -> int:
    """Spades are dearest, then high ranks. The suit settles a tie."""
    return (100 if card.suit is Suit.SPADES else 0) + 4 * card.rank + card.suit


def option(view: View, name: str, default: float) -> float:
    return float(view.options.get(name, default))


if __name__ == "__main__":
    run(Starter)
