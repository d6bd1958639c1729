// What stands beside the table: the score chart, the score sheet and the hand's play.
import { cardChip } from "./cards.js";
import { grid, html, points, row, signed, svg } from "./dom.js";
import { linkTo, maySee, otherTable, replay, SEATS, SIDES } from "./place.js";

const CHART = { width: 320, height: 130, left: 40, right: 10, top: 10, bottom: 10 };

/** @param {Place} place */
export function scoreChart(place) {
  const { width, height, left, right, top, bottom } = CHART;
  const scores = [[0, 0], ...place.game.hands.flatMap(({ after }) => (after ? [after.score] : []))];
  const { target } = replay.rules;
  const high = scores.reduce((most, pair) => Math.max(most, ...pair), target);
  const low = scores.reduce((least, pair) => Math.min(least, ...pair), 0);
  const step = (width - left - right) / place.game.hands.length;
  const y = (/** @type {number} */ score) =>
    top + ((high - score) / (high - low || 1)) * (height - top - bottom);
  const levels = [target, 0, low].filter(
    (level, index, all) => index === 0 || y(level) - y(all[index - 1]) > 12,
  );
  const rulings = levels.flatMap((level) => [
    svg("line", { x1: left, x2: width - right, y1: y(level), y2: y(level) }),
    svg("text", { x: left - 6, y: y(level) + 4 }, points(level)),
  ]);
  const bands = place.game.hands.map((_, hand) => {
    const band = svg("rect", { x: left + hand * step, y: 0, width: step, height, rx: 4 });
    const href = linkTo(place, { hand, decision: 0 });
    const state = hand === place.hand ? "current" : "";
    return svg("a", { href, class: state, tabindex: -1 }, svg("title", {}, `Hand ${hand}`), band);
  });
  const lines = [0, 1].map((team) => {
    const corners = scores.map((pair, hand) => `${left + hand * step},${y(pair[team])}`);
    return svg("polyline", { class: `team${team}`, points: corners.join(" ") });
  });
  const attributes = { viewBox: `0 0 ${width} ${height}`, "aria-label": "Score by hand" };
  return svg("svg", { ...attributes, class: "chart" }, ...bands, ...rulings, ...lines);
}

/** @param {Hand} hand @param {number} team */
function sheetCells(hand, team) {
  if (!hand.after || !hand.change) return ["", team ? "" : "forfeit"];
  const nils = [hand.bids[team], hand.bids[team + 2]].filter((bid) => bid.endsWith("nil"));
  const bid = [hand.contracts[team] || [], nils.map((nil) => (nil === "nil" ? "N" : "B"))].flat();
  const took = hand.winners.filter((winner) => winner % 2 === team).length;
  const title = `${signed(hand.change[team])}, ${hand.after.bags[team]} bags`;
  return [
    html("small", {}, `${took}/${bid.join("+")}`),
    html("b", { title }, points(hand.after.score[team])),
  ];
}

/** @param {Place} place */
export function scoreSheet(place) {
  const { game } = place;
  const paired = otherTable(game);
  const rows = game.hands.map((hand, index) => {
    const start = { hand: index, decision: 0 };
    const link = html("a", { href: linkTo(place, start), "aria-label": `Hand ${index}` }, index);
    const gain = game.swings[index];
    const swing =
      typeof gain === "number" &&
      html("a", { href: linkTo(place, { ...start, view: "pair" }) }, signed(gain));
    const cells = [link, ...sheetCells(hand, 0), ...sheetCells(hand, 1)];
    return row(paired ? [...cells, swing] : cells, index === place.hand);
  });
  const sides = SIDES.flatMap((side, team) => ["won/bid", html("i", `side team${team}`, side)]);
  return grid(["#", ...sides, ...(paired ? ["swing"] : [])], rows);
}

/** Every bid and card of the hand, each a link to its decision. @param {Place} place */
export function playSheet(place) {
  const hand = place.game.hands[place.hand];
  const made = hand.turns.length - (hand.after ? 0 : 1);
  const known = place.seat === null ? made : Math.min(made, place.decision);
  const rows = [];
  for (let first = 0; first < known; first += 4) {
    const cells = SEATS.map((_, seat) => {
      const decision = hand.turns.indexOf(seat, first);
      if (decision < 0 || decision >= Math.min(known, first + 4)) return "";
      const note = maySee(place, seat) ? hand.notes[decision] : undefined;
      const won = first + 4 <= known && hand.winners[first / 4 - 1] === seat;
      const href = linkTo(place, { decision });
      const choice = first ? cardChip(hand.plays[decision - 4]) : hand.bids[seat];
      const link = html("a", note ? { href, title: note, class: "noted" } : { href }, choice);
      link.classList.toggle("won", won);
      link.classList.toggle("ahead", decision > place.decision);
      link.classList.toggle("now", decision === place.decision);
      return link;
    });
    rows.push(row([html("small", {}, first / 4 || "bid"), ...cells]));
  }
  return grid(["", ...SEATS], rows);
}
