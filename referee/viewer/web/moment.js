// A moment of a game as a table draws it. A replay and a live table both start from this.
import { heldOrder } from "./cards.js";

export const SEATS = ["North", "East", "South", "West"];
export const SIDES = ["N/S", "E/W"];
/** One past the last card's position: the hand is scored. */
export const SCORED = 57;
/** Stands for a card that is face down. */
export const UNKNOWN = "?";

/** The bid's name, or the card's letter. @param {Play} hand @param {number} decision */
export function choiceAt(hand, decision) {
  return decision < 4 ? hand.bids[hand.turns[decision]] : hand.plays[decision - 4];
}

/**
 * The table just before a decision. `deal` has the cards of the seats that are face up.
 * @param {Players} game @param {Play} hand @param {number} decision @param {string[]} deal
 * @returns {Moment}
 */
export function momentAt({ bots, stems, teams }, hand, decision, deal) {
  const plays = [...hand.plays.slice(0, Math.max(0, decision - 4))].map((card, index) => ({
    card,
    seat: hand.turns[index + 4],
  }));
  const winners = hand.winners.slice(0, Math.floor(plays.length / 4));
  const totals = (decision === SCORED && hand.after) || hand.before;
  const seats = SEATS.map((_, seat) => {
    const gone = plays.filter((play) => play.seat === seat).map(({ card }) => card);
    const held = [...deal[seat]].filter((card) => !gone.includes(card)).sort(heldOrder);
    return {
      name: bots[seat],
      stem: stems[seat],
      held: deal[seat] ? held : Array(13 - gone.length).fill(UNKNOWN),
      bid: hand.turns.slice(0, decision).includes(seat) ? hand.bids[seat] : "",
      won: winners.filter((winner) => winner === seat).length,
    };
  });
  const trick = `Trick ${Math.min(winners.length + 1, 13)}`;
  return {
    title: "",
    stage: decision < 4 ? "Bidding" : decision === SCORED ? "Scored" : trick,
    isBroken: hand.broken !== null && decision >= hand.broken && decision !== SCORED,
    bottom: 2,
    dealer: hand.dealer,
    turn: hand.turns[decision],
    seats,
    teams: teams.map((name, team) => ({
      name,
      score: totals.score[team],
      bags: totals.bags[team],
      contract: decision < 4 ? 0 : hand.contracts[team],
      counted: decision < 4 ? 0 : hand.counted[winners.length][team],
    })),
    plays,
    winners,
    // A full trick stays on the table until the next lead.
    swept: Math.max(0, Math.ceil(plays.length / 4) - 1) * 4,
    legal: "",
  };
}
