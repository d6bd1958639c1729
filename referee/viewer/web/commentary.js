// The words under a table: the decision at hand, a forfeit, or the reasons for a score.
import { html, signed } from "./dom.js";
import { choiceAt, SCORED, SEATS, SIDES } from "./moment.js";
import { DECLINED, opinionAt, ownerOf } from "./opinions.js";
import { isForfeit, isSecond, maySee } from "./place.js";
import { choiceChip, opinionLines, verdictOn } from "./values.js";

/** @param {number | null | undefined} micros */
function thinkTime(micros) {
  if (micros === null || micros === undefined) return null;
  if (micros < 1000) return `${micros} µs`;
  return micros < 1e6 ? `${(micros / 1e3).toFixed(1)} ms` : `${(micros / 1e6).toFixed(2)} s`;
}

/** @param {Hand} hand */
function scoreReasons(hand) {
  const lines = (hand.parts ?? []).map((parts, team) => {
    const reasons = parts.map(([reason, points]) => `${reason} ${signed(points)}`).join(", ");
    return html("p", `reasons team${team}`, html("i", "side", SIDES[team]), ` ${reasons}`);
  });
  return [...lines, html("p", "quiet", "These were the cards as dealt.")];
}

/** The note sent with the failure, or else the seat's latest in the hand. @param {Place} place */
function lastNote(place) {
  const { turns, notes } = place.game.hands[place.hand];
  const noted = Object.keys(notes).map(Number);
  const last = noted.filter((decision) => turns[decision] === turns[place.decision]).pop();
  if (last === undefined) return [];
  return [
    last < place.decision && html("p", "quiet", `Its last note, at decision ${last}:`),
    html("p", "note", notes[last]),
  ];
}

/** @param {Place} place @param {Fault} fault */
function forfeitReport(place, { seat, kind, detail, trace, covered }) {
  const open = maySee(place, seat);
  const team = 1 - (seat % 2);
  const prize = isSecond(place.game) ? "wins this table's hand" : "wins";
  const who = html("b", {}, SEATS[seat]);
  return [
    html("p", "winner", `${place.game.teams[team]} (${SIDES[team]}) ${prize} by forfeit.`),
    html("p", "fault", who, ` forfeits (${kind})`, open && detail !== "" && `: ${detail}`),
    place.seat === seat && covered !== "" && html("p", "quiet", covered),
    ...(open ? lastNote(place) : []),
    open && trace !== "" && html("pre", {}, trace),
  ];
}

/** @param {Place} place */
export function commentaryAt(place) {
  const { decision } = place;
  const hand = place.game.hands[place.hand];
  if (decision === SCORED) return scoreReasons(hand);
  if (hand.fault && isForfeit(place)) return forfeitReport(place, hand.fault);
  const seat = hand.turns[decision];
  if (seat === undefined)
    return [html("p", {}, `${SEATS[hand.winners[12]]} takes the last trick.`)];
  const leads = decision % 4 === 0;
  // At a lead, the cards in the middle are still those of the trick before.
  const took = leads && decision > 4 && ` took trick ${decision / 4 - 1} and`;
  const verb = ` will ${decision < 4 ? "bid" : leads ? "lead" : "play"}`;
  const opening = [html("b", {}, SEATS[seat]), took, verb];
  if (!maySee(place, seat)) return [html("p", {}, ...opening)];
  const choice = choiceAt(hand, decision);
  const opinion = opinionAt(place);
  const offer = hand.offers?.[decision];
  const declined = offer && verdictOn(offer, DECLINED, ownerOf(offer, place.game, seat));
  const time = thinkTime(hand.micros[decision]);
  const thought = time !== null && html("small", {}, `thought for ${time}`);
  return [
    html("p", {}, ...opening, " ", choiceChip(choice), thought),
    declined ? html("p", "opinion", "It looked at its cards. ", ...declined) : null,
    ...(opinion ? opinionLines(opinion, choice, ownerOf(opinion, place.game, seat)) : []),
    decision in hand.notes && html("p", "note", hand.notes[decision]),
  ];
}
