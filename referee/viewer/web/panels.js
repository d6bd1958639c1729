// What stands beside the table: the score chart, the score sheet and the hand's play.
import { grid, html, points, row, signed, svg } from "./dom.js";
import { choiceAt, SEATS, SIDES } from "./moment.js";
import { knownMistakes, mistakeText } from "./opinions.js";
import {
  handsAcross,
  handsSoFar,
  isForfeit,
  isSecond,
  knowsResult,
  linkTo,
  maySee,
  otherTable,
  replay,
} from "./place.js";
import { bagFootnote, sheetCells, sheetHeadings } from "./sheet.js";
import { choiceChip } from "./values.js";

const CHART = { width: 320, height: 130, left: 40, right: 10, top: 10, bottom: 10 };

/** @param {Place} place */
export function scoreChart(place) {
  const { width, height, left, right, top, bottom } = CHART;
  const hands = handsSoFar(place);
  // A stroke for each hand, because at a second table it need not start where the last one ended.
  const strokes = hands.flatMap(({ before, after }, hand) =>
    after && knowsResult(place, hand) ? [{ hand, from: before.score, to: after.score }] : [],
  );
  const scores = strokes.flatMap(({ from, to }) => [from, to]);
  const { target } = replay.rules;
  const high = scores.reduce((most, pair) => Math.max(most, ...pair), target);
  const low = scores.reduce((least, pair) => Math.min(least, ...pair), 0);
  const step = (width - left - right) / handsAcross(place);
  const y = (/** @type {number} */ score) =>
    top + ((high - score) / (high - low || 1)) * (height - top - bottom);
  const levels = [target, 0, low].filter(
    (level, index, all) => index === 0 || y(level) - y(all[index - 1]) > 12,
  );
  const rulings = levels.flatMap((level) => [
    svg("line", { x1: left, x2: width - right, y1: y(level), y2: y(level) }),
    svg("text", { x: left - 6, y: y(level) + 4 }, points(level)),
  ]);
  const bands = hands.map((_, hand) => {
    const band = svg("rect", { x: left + hand * step, y: 0, width: step, height, rx: 4 });
    const href = linkTo(place, { hand, decision: 0 });
    const state = hand === place.hand ? "current" : "";
    return svg("a", { href, class: state, tabindex: -1 }, svg("title", {}, `Hand ${hand}`), band);
  });
  const lines = [0, 1].map((team) => {
    const moves = strokes.map(
      ({ hand, from, to }) =>
        `M${left + hand * step},${y(from[team])}l${step},${y(to[team]) - y(from[team])}`,
    );
    return svg("path", { class: `team${team}`, d: moves.join("") });
  });
  const attributes = { viewBox: `0 0 ${width} ${height}`, "aria-label": "Score by hand" };
  return svg("svg", { ...attributes, class: "chart" }, ...bands, ...rulings, ...lines);
}

/** A team's mistakes in a hand, as a link to the first. @param {Place} place @param {Valued[]} mistakes */
function mistakeMark(place, mistakes) {
  if (!mistakes.length) return false;
  const [{ hand, decision, seat }, count] = [mistakes[0], mistakes.length];
  const title = `${count} mistake${count > 1 ? "s" : ""} by ${SIDES[seat % 2]} in hand ${hand}`;
  const href = linkTo(place, { hand, decision });
  return html("a", { href, title, "aria-label": title, class: "mark" }, "?", count > 1 && count);
}

/** @param {Place} place */
export function scoreSheet(place) {
  const { game } = place;
  const paired = place.seat === null && otherTable(game);
  const hands = handsSoFar(place);
  const mistakes = knownMistakes(place);
  const rows = hands.map((hand, index) => {
    const start = { hand: index, decision: 0 };
    const link = html("a", { href: linkTo(place, start), "aria-label": `Hand ${index}` }, index);
    const gain = game.swings[index];
    const swing =
      typeof gain === "number" &&
      html("a", { href: linkTo(place, { ...start, view: "pair" }) }, signed(gain));
    const known = knowsResult(place, index);
    const teams = [0, 1].flatMap((team) => {
      const [tricks, total] = known ? sheetCells(hand, team) : ["", ""];
      const own = mistakes.filter((each) => each.hand === index && each.seat % 2 === team);
      return [html("span", {}, mistakeMark(place, own), tricks), total];
    });
    const cells = [link, ...teams];
    return row(paired ? [...cells, swing] : cells, index === place.hand);
  });
  const scored = hands.filter((_, index) => knowsResult(place, index));
  return [
    grid([...sheetHeadings(), ...(paired ? ["swing"] : [])], rows),
    bagFootnote(scored, replay.rules),
    isSecond(game) && html("p", "quiet", "Each hand here starts from the real game's score."),
  ];
}

/** Every bid and card of the hand, each a link to its decision. @param {Place} place */
export function playSheet(place) {
  const hand = place.game.hands[place.hand];
  const made = hand.turns.length - (hand.after ? 0 : 1);
  const reached = place.decision + Number(isForfeit(place));
  const known = Math.min(hand.turns.length, place.seat === null ? Infinity : reached);
  const mistakes = knownMistakes(place).filter((each) => each.hand === place.hand);
  const rows = [];
  for (let first = 0; first < known; first += 4) {
    const cells = SEATS.map((_, seat) => {
      const decision = hand.turns.indexOf(seat, first);
      if (decision < 0 || decision >= Math.min(known, first + 4)) return "";
      const note = maySee(place, seat) ? hand.notes[decision] : undefined;
      const won = first + 4 <= known && hand.winners[first / 4 - 1] === seat;
      const href = linkTo(place, { decision });
      const move = () => choiceChip(choiceAt(hand, decision));
      const choice = decision < made ? move() : html("span", "fault", "forfeit");
      const link = html("a", note ? { href, title: note, class: "noted" } : { href }, choice);
      const { opinion } = mistakes.find((each) => each.decision === decision) ?? {};
      if (opinion) {
        link.append(html("b", { class: "mark", role: "img", title: mistakeText(opinion) }, "?"));
      }
      link.classList.toggle("won", won);
      link.classList.toggle("ahead", decision > place.decision);
      link.classList.toggle("now", decision === place.decision);
      return link;
    });
    rows.push(row([html("small", {}, first / 4 || "bid"), ...cells]));
  }
  return grid(["", ...SEATS], rows);
}
