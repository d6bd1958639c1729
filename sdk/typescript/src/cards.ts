import type { Seat } from "./view";

const SUIT_LETTERS = "CDHS";
const RANK_LETTERS = "23456789TJQKA";

/** Spades are trumps. */
export enum Suit {
  Clubs,
  Diamonds,
  Hearts,
  Spades,
}

/** A card, written suit first: `SA`, `HT`, `C2`. There is one object for each, so `===` works. */
export class Card {
  /** All 52 cards, by suit and then rank. */
  static readonly deck: readonly Card[] = Object.freeze(
    Array.from({ length: 52 }, (_, index) => new Card(Math.floor(index / 13), 2 + (index % 13))),
  );

  private constructor(
    readonly suit: Suit,
    /** 2 to 14, the ace. */
    readonly rank: number,
  ) {
    Object.freeze(this);
  }

  static of(suit: Suit, rank: number): Card {
    const card = Card.deck[13 * suit + rank - 2];
    if (card?.suit === suit && card.rank === rank) return card;
    throw new RangeError(`no card has suit ${suit} and rank ${rank}; ranks are 2 to 14`);
  }

  /** Read `SA` or `HT`, in either letter case. `H10` is read too. */
  static parse(text: string): Card {
    const name = text.trim().toUpperCase().replace("10", "T");
    const card = Card.deck.find((card) => card.toString() === name);
    if (card) return card;
    throw new RangeError(`"${text}" is not a card; write the suit first, as in SA, HT or C2`);
  }

  /** Read cards with spaces between them: `SA HT C2`. */
  static parseAll(text: string): Card[] {
    return (text.match(/\S+/g) ?? []).map(Card.parse);
  }

  toString(): string {
    return SUIT_LETTERS.charAt(this.suit) + RANK_LETTERS.charAt(this.rank - 2);
  }

  /** What `console.log` shows. */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return this.toString();
  }
}

/** The seat that is winning a full or partial trick led by `leader`. */
export function trickWinner(trick: readonly Card[], leader: Seat): Seat {
  let best = trick[0];
  if (!best) return leader;
  for (const card of trick) {
    if (card.suit === best.suit ? card.rank > best.rank : card.suit === Suit.Spades) best = card;
  }
  return ((leader + trick.indexOf(best)) % 4) as Seat;
}
