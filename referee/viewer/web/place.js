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

/** Whether this is the second table of a hand pair. @param {Game} game */
export function isSecond(game) {
  return game.ending === null;
}

/** The game itself, or the one that a second table repeats. @param {Game} game */
export function realGame(game) {
  return gameNumbered(game.number) ?? game;
}

/** @param {Game} game */
export function tableName(game) {
  return isSecond(game) ? "Second table" : `Game ${game.number}`;
}

/** The table that had the same cards. @param {Game} game */
export function otherTable(game) {
  return game.second ?? gameNumbered(game.other);
}

/** The tables of this view that played a hand. @param {Place} place @param {number} hand */
export function tablesWith({ view, game }, hand) {
  const other = view === "pair" ? otherTable(game) : undefined;
  return (other ? [game, other] : [game]).filter((table) => table.hands[hand]);
}

/** In the view of both tables, a hand lasts as long as either plays it. @param {Place} place */
export function lastOnShow(place) {
  const { hand } = place;
  return Math.max(...tablesWith(place, hand).map((table) => lastDecision(table.hands[hand])));
}

/** Whether this is the decision that was never made. @param {Place} place */
export function isForfeit(place) {
  const hand = place.game.hands[place.hand];
  return !hand.after && place.decision === lastDecision(hand);
}

/** A seat's view has a hand's result only once it is over. @param {Place} place */
export function knowsResult(place, hand = place.hand) {
  if (place.seat === null || hand < place.hand) return true;
  return hand === place.hand && place.decision === lastOnShow(place);
}

/** @param {Place} place @param {number} seat */
export function maySee(place, seat) {
  return place.seat === null || place.seat === seat;
}

/** The nearest place that exists. @param {Place} place @returns {Place} */
export function settled(place) {
  const from = place.view === "table" ? place : { ...place, game: realGame(place.game) };
  const hands = Math.max(...tablesWith(from, 0).map((table) => table.hands.length));
  const hand = Math.max(0, Math.min(place.hand, hands - 1));
  // When one game of a pair is over, the view of both goes on with the other.
  const [game] = tablesWith(from, hand);
  const decision = Math.max(0, Math.min(place.decision, lastOnShow({ ...from, game, hand })));
  return { ...place, game, hand, decision };
}

/** @param {Place} place @param {Partial<Place>} changes */
export function linkTo(place, changes = {}) {
  const { view, game, hand, decision, seat } = settled({ ...place, ...changes });
  const who = seat === null ? "all" : SEATS[seat][0];
  const table = isSecond(game) ? "&table=second" : "";
  return `#view=${view}&game=${game.number}${table}&hand=${hand}&decision=${decision}&seat=${who}`;
}

/** The place that a link names, and its game's number if the page lacks it. @param {string} hash */
export function parseLink(hash) {
  const query = new URLSearchParams(hash.slice(1).toLowerCase());
  const whole = (/** @type {string} */ key) => Number.parseInt(query.get(key) ?? "", 10);
  const named = gameNumbered(whole("game"));
  const seat = ["n", "e", "s", "w"].indexOf(query.get("seat") ?? "");
  const unnamedSeat = query.has("seat") ? null : replay.opening.seat;
  const game = named ?? gameNumbered(replay.opening.game) ?? replay.games[0];
  const place = settled({
    view: VIEWS.find((view) => view === query.get("view")) ?? "table",
    game: (query.get("table") === "second" && game.second) || game,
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
