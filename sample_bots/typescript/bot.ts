// A simple Spades bot. Change it, then see whether it got better with `referee match`.
import { type Bot, type Card, run, Suit, trickWinner, type View } from "spades-sdk";

export class Starter implements Bot {
  /** Gamble only when far behind. */
  blindNil(view: View): boolean {
    return view.score[view.opponents] - view.score[view.team] >= 400;
  }

  /** A trick for each ace and king, and for each spade after the third. */
  bid(view: View): number {
    const highCards = view.hand.filter((card) => card.rank >= 13).length;
    const spades = view.hand.filter((card) => card.suit === Suit.Spades).length;
    view.note(`high cards: ${highCards}, spades: ${spades}`);
    const boldness = view.options.boldness ?? "0";
    if (!/^[+-]?\d+$/.test(boldness)) throw new Error(`boldness is not an integer: ${boldness}`);
    const tricks = highCards + Math.max(0, spades - 3) + Number(boldness);
    return Math.min(Math.max(tricks, 1), Math.max(...view.legalBids));
  }

  /** Lead an ace or any card. Win as cheaply as possible, unless partner is winning. */
  play(view: View): Card {
    const { legalCards: legal, trick, leader } = view;
    if (trick.length === 0) {
      return legal.find((card) => card.rank === 14) ?? legal[view.seed % legal.length];
    }
    if (trickWinner(trick, leader) === view.partner) return cheapest(legal);
    const winners = legal.filter((card) => trickWinner([...trick, card], leader) === view.seat);
    return cheapest(winners.length > 0 ? winners : legal);
  }
}

/** The lowest rank, keeping spades for last. Of equals, the first. */
function cheapest(cards: readonly Card[]): Card {
  const cost = (card: Card) => card.rank + (card.suit === Suit.Spades ? 13 : 0);
  return cards.reduce((best, card) => (cost(card) < cost(best) ? card : best));
}

if (require.main === module) run(Starter);
