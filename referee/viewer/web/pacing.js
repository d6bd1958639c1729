// The server does not wait for cards to be seen, so the page walks through what it has been told.
import { SCORED } from "./moment.js";

const LAST_CARD = 56;
/** Further behind than this, the page jumps. */
const MOST_BEHIND = 16;
/** How long each thing stays in sight before the next, in milliseconds. */
const REST = { deal: 900, bid: 650, card: 480, trick: 1000, sweep: 420, score: 4000 };

/** @param {number} decision */
export function endsTrick(decision) {
  return decision > 4 && decision % 4 === 0;
}

/** Where the game really is. @param {State} state @returns {Step} */
export function latestStep({ hands }) {
  const { after, turns, winners } = hands[hands.length - 1];
  const isSwept = endsTrick(turns.length) && winners.length === turns.length / 4 - 1;
  return { hand: hands.length - 1, decision: after ? SCORED : turns.length, isSwept };
}

/** Below 0 after a move is taken back. @param {State} state @param {Step} step */
function stepsBehind(state, step) {
  const latest = latestStep(state);
  return (latest.hand - step.hand) * SCORED + latest.decision - step.decision;
}

/** Whether there is no walking from here to the game. @param {State} state @param {Step} step */
export function mustJump(state, step) {
  const behind = stepsBehind(state, step);
  return behind < 0 || behind > MOST_BEHIND;
}

/** @param {State} state @param {Step} step @returns {Step | null} */
export function stepAfter({ hands }, { hand, decision, isSwept }) {
  const { turns, winners, after } = hands[hand];
  if (endsTrick(decision) && !isSwept) {
    return winners.length < decision / 4 - 1 ? null : { hand, decision, isSwept: true };
  }
  if (decision < turns.length || (decision === LAST_CARD && after)) {
    return { hand, decision: decision + 1, isSwept: false };
  }
  return hand + 1 < hands.length ? { hand: hand + 1, decision: 0, isSwept: false } : null;
}

/** @param {State} state @param {Step} step */
export function restAt({ seat }, { decision, isSwept }) {
  // A player has said when to go on from the score.
  if (decision === SCORED) return seat === null ? REST.score : 0;
  if (endsTrick(decision)) return isSwept ? REST.sweep : REST.trick;
  return decision === 0 ? REST.deal : decision <= 4 ? REST.bid : REST.card;
}

/** The state as it will be once the server has taken a choice. @param {State} state @param {string} choice @returns {State} */
export function withChoice(state, choice) {
  const { seat, ask, hands } = state;
  if (seat === null || !ask || choice === "no blind nil") return { ...state, ask: null };
  const hand = structuredClone(hands[hands.length - 1]);
  hand.turns.push(seat);
  if (ask.kind === "play") hand.plays += choice;
  else {
    hand.bids[seat] = choice;
    hand.contracts[seat % 2] += Number(choice) || 0;
  }
  return { ...state, ask: null, awaited: [], hands: [...hands.slice(0, -1), hand] };
}
