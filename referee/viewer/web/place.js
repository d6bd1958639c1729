// The page's data, and positions in it as links.
import { byId } from "./dom.js";

/** @type {Replay} */
export const replay = JSON.parse(byId("replay").textContent ?? "");
export const SEATS = ["North", "East", "South", "West"];
export const SIDES = ["N/S", "E/W"];
export const VIEWS = ["table", "pair", "games", "hands", "summary"];
/** One past the last card's position: the hand is scored and the deal is shown again. */
export const SCORED = 57;

const gamesByNumber = new Map(replay.games.map((game) => [game.number, game]));

/** @param {number | null} number */
export function gameNumbered(number) {
  return number === null ? undefined : gamesByNumber.get(number);
}

/** @param {Hand} hand */
export function lastDecision(hand) {
  return hand.after ? SCORED : hand.turns.length - 1;
}

/** The table that had the same cards. @param {Game} game */
export function otherTable(game) {
  return game.second ?? gameNumbered(game.other);
}

/** In the view of both tables, a hand lasts as long as either plays it. @param {Place} place */
export function lastOnShow({ view, game, hand }) {
  const second = view === "pair" ? game.second : undefined;
  return Math.max(lastDecision(game.hands[hand]), second ? lastDecision(second.hands[hand]) : 0);
}

/** @param {Place} place @param {number} seat */
export function maySee(place, seat) {
  return place.seat === null || place.seat === seat;
}

/** The nearest place that exists. @param {Place} place @returns {Place} */
export function settled(place) {
  const hand = Math.max(0, Math.min(place.hand, place.game.hands.length - 1));
  const decision = Math.max(0, Math.min(place.decision, lastOnShow({ ...place, hand })));
  return { ...place, hand, decision };
}

/** @param {Place} place @param {Partial<Place>} changes */
export function linkTo(place, changes = {}) {
  const { view, game, hand, decision, seat } = settled({ ...place, ...changes });
  const who = seat === null ? "all" : SEATS[seat][0];
  return `#view=${view}&game=${game.number}&hand=${hand}&decision=${decision}&seat=${who}`;
}

/** The place that a link names, and its game's number if the page lacks it. @param {string} hash */
export function parseLink(hash) {
  const query = new URLSearchParams(hash.slice(1).toLowerCase());
  const whole = (/** @type {string} */ key) => Number.parseInt(query.get(key) ?? "", 10);
  const named = gameNumbered(whole("game"));
  const seat = ["n", "e", "s", "w"].indexOf(query.get("seat") ?? "");
  const unnamedSeat = query.has("seat") ? null : replay.opening.seat;
  const place = settled({
    view: VIEWS.find((view) => view === query.get("view")) ?? "table",
    game: named ?? gameNumbered(replay.opening.game) ?? replay.games[0],
    hand: whole("hand") || 0,
    decision: whole("decision") || 0,
    seat: seat < 0 ? unnamedSeat : seat,
  });
  return { place, missing: named ? null : query.get("game") };
}

/** @param {Game} game */
export function resultOf(game) {
  if (game.winner === null) return `Drawn ${game.ending}`;
  return `${game.teams[game.winner]} wins ${game.ending}`;
}
