// What a live table says, on the screen and to a screen reader.
import { cardName, identify } from "./cards.js";
import { points, signed } from "./dom.js";
import { choiceAt, SCORED, SEATS, SIDES } from "./moment.js";
import { endsTrick } from "./pacing.js";

/** @param {State} state @param {number} seat */
export function whoIs(state, seat) {
  return seat === state.seat ? "You" : SEATS[seat];
}

/** @param {State} state @param {number} team */
export function teamIs({ seat }, team) {
  return seat === null ? SIDES[team] : seat % 2 === team ? "We" : "They";
}

/** What has just happened. @param {State} state @param {Step} step */
export function eventAt(state, { hand: number, decision, isSwept }) {
  const hand = state.hands[number];
  if (decision === 0) return `${whoIs(state, hand.dealer)} dealt hand ${number}.`;
  if (decision === SCORED) {
    const teams = (hand.change ?? []).map((change, team) => {
      return `${teamIs(state, team)} ${signed(change)}, now ${points(hand.after?.score[team] ?? 0)}.`;
    });
    return `Hand ${number} is over. ${teams.join(" ")}`;
  }
  if (endsTrick(decision) && isSwept) {
    return `${whoIs(state, hand.winners[decision / 4 - 2])} won the trick.`;
  }
  const [who, choice] = [whoIs(state, hand.turns[decision - 1]), choiceAt(hand, decision - 1)];
  if (decision <= 4) return `${who} bid ${choice}.`;
  return `${who} ${decision % 4 === 1 ? "led" : "played"} the ${cardName(choice)}.`;
}

/** @param {State} state @param {Ask} ask */
export function questionOf({ hands }, { kind, legal }) {
  if (kind === "blind_nil") return "Your turn: look, or bid blind nil.";
  if (kind === "bid") return "Your turn to bid.";
  const { plays } = hands[hands.length - 1];
  if (plays.length % 4 === 0) return "Your lead.";
  const { suit } = identify(plays[plays.length - (plays.length % 4)]);
  if (identify(legal[0]).suit === suit) return `Your turn: follow ${suit}.`;
  return `Your turn: you have no ${suit}, so any card will do.`;
}

/** @param {State} state */
export function waitingFor({ phase, awaited, seat, bots }) {
  if (phase === "starting") return "The bots are taking their seats…";
  const others = awaited.filter((each) => each !== seat);
  if (!others.length || (phase === "scored" && others.length < awaited.length)) return "";
  return `Waiting for ${others.map((each) => `${SEATS[each]} (${bots[each]})`).join(" and ")}…`;
}

/** @param {State} state */
export function outcomeOf({ phase, winner, seat }) {
  if (phase === "stopped") return "The game was stopped";
  if (winner === null) return "A draw";
  if (seat === null) return `${SIDES[winner]} win`;
  return seat % 2 === winner ? "You win!" : "You lose";
}
