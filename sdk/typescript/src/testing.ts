import { type Card, Suit } from "./cards";
import { currentTrick, nearest, type Rules, type Seat, type Team, type View } from "./view";

const STANDARD_RULES: Rules = Object.freeze({
  target: 500,
  floor: undefined,
  maxHands: 50,
  blindNil: true,
  blindNilMinDeficit: undefined,
  capTeamBid: false,
  forcedLeadBreaksSpades: false,
  failedNilTricks: "bags",
  bagLimit: 10,
  bagPenalty: 100,
  minTeamBid: 0,
  tenFor200: false,
  bidding: "free",
});

/**
 * A view for a unit test. What you leave out follows from the rest, or is as at the start of a
 * game. Each card that may be played to the trick is legal, and so is every bid, whatever the
 * rules: give `legalBids` to test a house rule.
 */
export function makeView(
  given: Partial<Omit<View, "rules">> & { rules?: Partial<Rules> } = {},
): View {
  const { seat = 0, hand = [], spadesBroken = false } = given;
  const plays = given.plays ?? given.trick ?? [];
  const trick = given.trick ?? currentTrick(plays);
  const legalBids = given.legalBids ?? Array.from({ length: 14 }, (_, bid) => bid);
  const led = trick[0]?.suit;
  const follows = (card: Card) =>
    led === undefined ? spadesBroken || card.suit !== Suit.Spades : card.suit === led;
  return {
    seat,
    partner: (seat ^ 2) as Seat,
    team: (seat & 1) as Team,
    opponents: (~seat & 1) as Team,
    dealer: 3,
    leader: ((seat - trick.length) & 3) as Seat,
    handNumber: 0,
    hand,
    legalBids,
    legalCards: hand.some(follows) ? hand.filter(follows) : hand,
    bids: [undefined, undefined, undefined, undefined],
    blindNils: [false, false, false, false],
    plays,
    trick,
    tricks: [0, 0, 0, 0],
    spadesBroken,
    score: [0, 0],
    bags: [0, 0],
    timeLeftMs: Infinity,
    seed: 0,
    options: {},
    note() {},
    report() {},
    nearestBid: (bid) => nearest(legalBids, bid),
    ...given,
    rules: { ...STANDARD_RULES, ...given.rules },
  };
}
