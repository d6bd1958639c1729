// A simple Spades bot. Change it, then see whether it got better with `referee match`.
import { type Bot, type Card, run, Suit, trickWinner, type View } from "spades-sdk";

const HIGH_CARD_POINTS: Record<number, number> = { 14: 4, 13: 3, 12: 1 };

export class Starter implements Bot {
  /** A trick for four points, and three points for each spade after the second. */
  bid(view: View): number {
    const spades = view.hand.filter((card) => card.suit === Suit.Spades).length;
    const high = view.hand.reduce((sum, card) => sum + (HIGH_CARD_POINTS[card.rank] ?? 0), 0);
    const points = high + 3 * Math.max(0, spades - 2);
    const risk = view.hand.reduce((sum, card) => sum + nilRisk(card), 0);
    view.note(`points: ${points}, nil risk: ${risk}`);
    const tricks = points / 4 + option(view, "boldness", 0);
    if (risk <= option(view, "max_nil_risk", 10) && view.bids[view.partner] !== 0) {
      return view.nearestBid(0);
    }
    return view.nearestBid(Math.max(Math.floor(tricks), 1));
  }

  /** Duck, cover partner's nil, lead an ace, or win as cheaply as possible. */
  play(view: View): Card {
    const { trick, leader } = view;
    const legal = view.legalCards.toSorted((a, b) => cost(a) - cost(b));
    const wins = (card: Card) => trickWinner([...trick, card], leader) === view.seat;
    const cheapest = legal[0];
    if (shouldDuck(view)) return legal.findLast((card) => !wins(card)) ?? cheapest;
    if (view.bids[view.partner] === 0) return legal.findLast(wins) ?? cheapest;
    if (trick.length === 0) return legal.find((card) => card.rank === 14) ?? cheapest;
    if (trickWinner(trick, leader) === view.partner) return cheapest;
    return legal.find(wins) ?? cheapest;
  }
}

/** Tricks hurt a nil, and a team that has made its bid and has bags enough. */
function shouldDuck(view: View): boolean {
  const mine = view.bids[view.seat] ?? 0;
  const partners = view.bids[view.partner] ?? 0;
  const extra = view.tricks[view.seat] + view.tricks[view.partner] - mine - partners;
  const hasEnough = extra >= 0 && view.bags[view.team] + extra >= option(view, "max_bags", 4);
  return mine === 0 || (partners !== 0 && hasEnough);
}

/** High cards endanger a nil, and so does any spade. */
function nilRisk(card: Card): number {
  return card.suit === Suit.Spades ? Math.max(2, card.rank - 6) : Math.max(0, card.rank - 10);
}

/** Spades are dearest, then high ranks. The suit settles a tie. */
function cost(card: Card): number {
  return (card.suit === Suit.Spades ? 100 : 0) + 4 * card.rank + card.suit;
}

function option(view: View, name: string, fallback: number): number {
  const value = Number(view.options[name] ?? fallback);
  if (Number.isNaN(value)) throw new Error(`${name} must be a number: ${view.options[name]}`);
  return value;
}

if (require.main === module) run(Starter);
