import type { Card } from "./cards";

/** North, East, South, West. */
export type Seat = 0 | 1 | 2 | 3;
/** North and South, East and West. */
export type Team = 0 | 1;
export type BySeat<T> = readonly [T, T, T, T];
export type ByTeam<T> = readonly [T, T];

/** The parts of the game that a rules file can change. */
export interface Rules {
  /** A game ends when a team has this many points and the scores differ. */
  readonly target: number;
  /** If set, a game also ends when a team is at or below this and the scores differ. */
  readonly floor: number | undefined;
  readonly maxHands: number;
  readonly blindNil: boolean;
  /** If set, only a team that is at least this far behind may bid blind nil. */
  readonly blindNilMinDeficit: number | undefined;
  /** Whether two partners' bids may add up to 13 at most. */
  readonly capTeamBid: boolean;
  /** Whether a spade led from a hand of nothing but spades breaks spades. */
  readonly forcedLeadBreaksSpades: boolean;
  /** What the tricks of a failed nil count for. */
  readonly failedNilTricks: "bags" | "partner" | "ignored";
  /** Each time a team has this many bags, it loses them and `bagPenalty` points. */
  readonly bagLimit: number;
  readonly bagPenalty: number;
  /** The second partner to bid must bring the team's bid up to this. Nil counts as 0. */
  readonly minTeamBid: number;
  /** Whether a contract of ten or more that is made scores 200, plus its bags. */
  readonly tenFor200: boolean;
  /** Which bids there are. `legalBids` allows for this and every other rule. */
  readonly bidding: "free" | "mirror" | "whiz" | "suicide";
}

/** What one seat knows at one decision. */
export interface View {
  readonly seat: Seat;
  readonly partner: Seat;
  /** Your index into `score` and `bags`. */
  readonly team: Team;
  readonly opponents: Team;
  readonly dealer: Seat;
  /** The seat that led the current trick, or is about to. */
  readonly leader: Seat;
  /** How many hands of this game came before this one. */
  readonly handNumber: number;
  /** Your cards, by suit and then rank. Empty while blind nil is on offer. */
  readonly hand: readonly Card[];
  /** The bids to choose from, ascending; 0 is nil. Empty unless a bid is asked. */
  readonly legalBids: readonly number[];
  /** The cards to choose from, by suit and then rank. Empty unless a card is asked. */
  readonly legalCards: readonly Card[];
  /** `undefined` until made, 0 for either nil. */
  readonly bids: BySeat<number | undefined>;
  readonly blindNils: BySeat<boolean>;
  /** All of this hand's cards so far, in order. */
  readonly plays: readonly Card[];
  /** The cards of the current trick, in order. */
  readonly trick: readonly Card[];
  /** The tricks won in this hand. */
  readonly tricks: BySeat<number>;
  readonly spadesBroken: boolean;
  /** The score before this hand. */
  readonly score: ByTeam<number>;
  /** The bags before this hand. */
  readonly bags: ByTeam<number>;
  /** Move time and bank for this decision; `Infinity` when the clock is off. */
  readonly timeLeftMs: number;
  /** 32 random bits, unsigned. Use no other randomness, and your games can be replayed. */
  readonly seed: number;
  readonly rules: Rules;
  /** The bot's settings, from its bot.toml and from --option. */
  readonly options: Readonly<Record<string, string | undefined>>;
  /** Attach a remark to this decision, for the replay. A later call replaces it. */
  note(text: string): void;
  /**
   * Say what you think a choice is worth: a card, a bid, or a yes or no to blind nil. `points` is
   * your team's expected gain over the other in this hand, bags charged, and `win` its chance of
   * winning the game, from 0 to 1. A later call for the same choice replaces it; 14 are kept.
   */
  report(choice: Card | number | boolean, points?: number, win?: number): void;
  /** The legal bid nearest to this one, or the lower of two. Nil only if asked for, or forced. */
  nearestBid(bid: number): number;
}

export function nearest(legal: readonly number[], wanted: number): number {
  if (legal.length === 0) throw new RangeError("nearestBid is for a bid, and none is asked");
  return legal.reduce((best, bid) =>
    (best === 0 && wanted !== 0) || 2 * wanted > best + bid ? bid : best,
  );
}

export function currentTrick(plays: readonly Card[]): Card[] {
  return plays.slice(plays.length & ~3);
}
