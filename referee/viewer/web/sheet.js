// The parts of a score sheet.
import { html, points, signed } from "./dom.js";
import { SIDES } from "./moment.js";

/** @param {Play} hand @param {number} team */
function paysForBags(hand, team) {
  return Boolean(hand.parts?.[team].some(([reason]) => reason === "bag penalty"));
}

/** The tricks that count over the contract, then each nil. @param {Play} hand @param {number} team */
function wonAndBid({ bids, contracts, counted, winners }, team) {
  const contract = contracts[team] ? [`${counted[13][team]}/${contracts[team]}`] : [];
  const nils = [team, team + 2]
    .filter((seat) => bids[seat].endsWith("nil"))
    .map((seat) => {
      const letter = bids[seat] === "nil" ? "N" : "B";
      const failed = { role: "img", title: `failed ${bids[seat]}` };
      return winners.includes(seat) ? html("s", failed, letter) : letter;
    });
  return html("small", {}, ...[...contract, ...nils].flatMap((part) => ["+", part]).slice(1));
}

/** @param {Play} hand @param {number} team */
export function sheetCells(hand, team) {
  if (hand.fault)
    return ["", hand.fault.seat % 2 === team ? html("b", "fault", "forfeit") : "wins"];
  if (!hand.after || !hand.change) return ["", ""];
  const title = `${signed(hand.change[team])}, ${hand.after.bags[team]} bags`;
  return [
    wonAndBid(hand, team),
    html("b", { title }, paysForBags(hand, team) && "* ", points(hand.after.score[team])),
  ];
}

export function sheetHeadings() {
  return ["#", ...SIDES.flatMap((side, team) => ["won/bid", html("i", `side team${team}`, side)])];
}

/** @param {Play[]} hands @param {Rules} rules */
export function bagFootnote(hands, { bagLimit, bagPenalty }) {
  const isNeeded = hands.some((hand) => paysForBags(hand, 0) || paysForBags(hand, 1));
  return (
    isNeeded && html("p", "quiet", `* Bag penalty: every ${bagLimit} bags cost ${bagPenalty}.`)
  );
}
