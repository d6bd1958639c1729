// The page's data, and positions in it as links.
import { byId } from "./dom.js";
import { SCORED, SEATS } from "./moment.js";

/** @type {Replay} */
export const replay = JSON.parse(byId("replay").textContent ?? "");
export const VIEWS = ["table", "pair", "games", "hands", "summary"];
if (replay.review) VIEWS.push("mistakes");
const FILTERS = ["bot", "cause", "gains"];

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

/** The hands that the view knows of: for a seat, none after this one. @param {Place} place */
export function handsSoFar({ game, hand, seat }) {
  return seat === null ? game.hands : game.hands.slice(0, hand + 1);
}

/** The hands that a chart has room for. A seat does not know how many there will be. @param {Place} place */
export function handsAcross(place) {
  return Math.max(handsSoFar(place).length, place.seat === null ? 1 : 10);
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
  const { view, game, hand, decision, seat, filters } = settled({ ...place, ...changes });
  const who = seat === null ? "all" : SEATS[seat][0];
  const table = isSecond(game) ? "&table=second" : "";
  const chosen = FILTERS.map((key, index) => (filters[index] ? `&${key}=${filters[index]}` : ""));
  const position = `game=${game.number}${table}&hand=${hand}&decision=${decision}`;
  return `#view=${view}&${position}&seat=${who}${chosen.join("")}`;
}

/** A seat by its name or its letter. No slip in a link opens all the cards. @param {string} text */
function parseSeat(text) {
  if (text === "all") return { seat: null, isKnown: true };
  const seat = SEATS.findIndex((name) => [name, name[0]].some((it) => it.toLowerCase() === text));
  return { seat: seat < 0 ? (replay.opening.seat ?? 0) : seat, isKnown: seat >= 0 };
}

/** The place nearest to a link's, and a sentence for each part that is not here. @param {string} hash */
export function parseLink(hash) {
  const query = new URLSearchParams(hash.slice(1).toLowerCase());
  const text = (/** @type {string} */ key) => (query.get(key) ?? "").slice(0, 20);
  const whole = (/** @type {string} */ key) => (/^\d+$/.test(text(key)) ? Number(text(key)) : -1);
  const named = gameNumbered(whole("game"));
  const game = named ?? gameNumbered(replay.opening.game) ?? replay.games[0];
  const second = text("table") === "second" && game.second;
  const { seat, isKnown } = parseSeat(text("seat"));
  const sizes = [replay.worst.bots.length, replay.worst.causes.length, 2];
  const isPlaced = ["game", "table", "hand", "decision", "seat"].some((key) => query.has(key));
  const place = settled({
    view: VIEWS.find((view) => view === text("view")) ?? "table",
    game: second || game,
    hand: whole("hand"),
    decision: whole("decision"),
    seat: query.has("seat") ? seat : replay.opening.seat,
    filters: FILTERS.map((key, index) => (whole(key) < sizes[index] ? Math.max(0, whole(key)) : 0)),
    ...(isPlaced ? {} : replay.review?.worst),
  });
  /** @type {[string, unknown, string][]} */
  const parts = [
    ["game", named, replay.selection],
    ["view", place.view === text("view"), "This is the table."],
    ["table", second, "This is the real game."],
    ["hand", place.hand === whole("hand"), `This is hand ${place.hand}.`],
    ["decision", place.decision === whole("decision"), `This is decision ${place.decision}.`],
    ["seat", isKnown, `This is ${SEATS[seat ?? 0]}'s view. A seat is N, E, S, W or all.`],
  ];
  FILTERS.forEach((key, index) => {
    parts.push([key, place.filters[index] === whole(key), "The list has its first choice."]);
  });
  const notices = parts
    .filter(([key, isHere]) => query.has(key) && !isHere)
    .map(
      ([key, , now]) => `${key[0].toUpperCase()}${key.slice(1)} ${text(key)} is not here. ${now}`,
    );
  return { place, notice: notices.join(" ") };
}

/** @param {Game} game */
export function resultOf(game) {
  if (game.winner === null) return `Drawn ${game.ending}`;
  return `${game.teams[game.winner]} wins ${game.ending}`;
}
