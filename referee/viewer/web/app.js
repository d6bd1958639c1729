// The controls, and drawing the place that they lead to.

import { Board } from "./board.js";
import { chanceParts } from "./chances.js";
import { byId, fill, html } from "./dom.js";
import { keepingFocus } from "./focus.js";
import { gameList, mistakeList, summaryParts, swingHeadline, swingList } from "./lists.js";
import { SCORED, SEATS } from "./moment.js";
import { mistakeBeside } from "./opinions.js";
import { playSheet, scoreChart, scoreSheet } from "./panels.js";
import {
  lastOnShow,
  linkTo,
  otherTable,
  parseLink,
  realGame,
  replay,
  settled,
  tablesWith,
  VIEWS,
} from "./place.js";
import { filterMenus, worstList } from "./worst.js";

const CARD_MILLISECONDS = 800;
/** Browsers refuse a page that rewrites its address many times a second. */
const ADDRESS_MILLISECONDS = 150;

const boards = [new Board(), new Board()];
const scrubber = /** @type {HTMLInputElement} */ (byId("scrubber"));
const [gameMenu, seatMenu, speedMenu] = ["game", "seat", "speed"].map(
  (id) => /** @type {HTMLSelectElement} */ (byId(id)),
);
let here = parseLink(location.hash).place;
let playTimer = 0;
let addressTimer = 0;

function drawTables() {
  const games = tablesWith(here, here.hand).sort((a, b) => a.number - b.number);
  const paired = here.view === "pair";
  boards.forEach((board, index) => {
    board.element.hidden = index >= games.length;
  });
  games.forEach((game, index) => {
    const { decision } = settled({ ...here, game, view: "table" });
    boards[index].show({ ...here, game, decision });
  });
  // A short scrubber would tell a seat of a forfeit to come.
  scrubber.max = `${here.seat === null ? lastOnShow(here) : SCORED}`;
  scrubber.value = `${here.decision}`;
  fill(byId("where"), here.decision < 56 ? `decision ${here.decision}` : "end of hand");
  if (paired) {
    const unpaired = "This game has no second table.";
    fill(byId("swing"), ...(otherTable(here.game) ? swingHeadline(here) : [unpaired]));
    return;
  }
  fill(byId("chances"), ...chanceParts(here));
  document.body.classList.toggle("reviewed", here.game.reviewed !== null);
  fill(byId("chart"), scoreChart(here));
  fill(byId("sheet"), ...scoreSheet(here));
  fill(byId("plays"), playSheet(here));
}

/** @param {Place | null} before */
function draw(before) {
  document.body.dataset.view = here.view;
  for (const view of VIEWS) {
    byId(`to-${view}`).setAttribute("href", linkTo(here, { view }));
    byId(`to-${view}`).ariaCurrent = view === here.view ? "page" : null;
  }
  gameMenu.value = `${here.game.number}`;
  seatMenu.value = `${here.seat ?? ""}`;
  if (here.view === "table" || here.view === "pair") drawTables();
  const onlyStepped = before && linkTo(before, { decision: 0 }) === linkTo(here, { decision: 0 });
  if (onlyStepped) return;
  const lists = {
    pair: swingList,
    mistakes: mistakeList,
    games: gameList,
    hands: worstList,
    summary: summaryParts,
    table: () => [],
  };
  fill(byId("list"), ...lists[/** @type {keyof typeof lists} */ (here.view)](here));
}

/** @param {Partial<Place>} changes */
function go(changes) {
  const before = here;
  here = settled({ ...here, ...changes });
  fill(byId("notice"));
  keepingFocus(() => draw(before));
  clearTimeout(addressTimer);
  const { hash } = location;
  addressTimer = setTimeout(() => {
    // A link may just have been clicked, whose `hashchange` is still to come.
    if (location.hash === hash) history.replaceState(null, "", linkTo(here));
  }, ADDRESS_MILLISECONDS);
}

/** Move by decisions, on into the next or previous hand. False at an end. @param {number} count */
function advance(count) {
  const { hand, decision } = here;
  const atEdge = decision === (count > 0 ? lastOnShow(here) : 0);
  const next = hand + Math.sign(count);
  if (!atEdge) go({ decision: decision + count });
  else if (tablesWith(here, next).length) go({ hand: next, decision: count > 0 ? 0 : Infinity });
  else return false;
  return true;
}

/** @param {boolean} playing */
function setPlaying(playing) {
  clearTimeout(playTimer);
  playTimer = 0;
  byId("play").ariaLabel = playing ? "Pause" : "Play";
  byId("play").classList.toggle("playing", playing);
  // A screen reader would fall behind the cards.
  byId("boards").ariaBusy = `${playing}`;
  if (!playing) return;
  const linger = here.decision > 56 ? 3 : here.decision % 4 === 0 ? 1.6 : 1;
  const delay = (CARD_MILLISECONDS * linger) / Number(speedMenu.value);
  playTimer = setTimeout(() => setPlaying(advance(1)), delay);
}

function togglePlaying() {
  if (playTimer) setPlaying(false);
  else {
    if (!advance(1)) go({ hand: 0, decision: 0 });
    setPlaying(true);
  }
}

/** @param {number} count */
function changeGame(count) {
  const game = replay.games[replay.games.indexOf(realGame(here.game)) + count];
  if (game) go({ game, hand: 0, decision: 0 });
}

/** @param {number} direction */
function toMistake(direction) {
  if (!replay.review) return;
  const mistake = mistakeBeside(here, direction);
  if (mistake) return go({ game: mistake.game, hand: mistake.hand, decision: mistake.decision });
  const whose = here.seat === null ? "" : ` by ${SEATS[here.seat]}`;
  fill(byId("notice"), `There is no ${direction > 0 ? "later" : "earlier"} mistake${whose}.`);
}

/** @type {Record<string, () => unknown>} */
const MOVES = {
  ArrowLeft: () => advance(-1),
  ArrowRight: () => advance(1),
  ArrowUp: () => advance(-(here.decision % 4 || 4)),
  ArrowDown: () => advance(4 - (here.decision % 4)),
  PageUp: () => go({ hand: here.hand - Number(here.decision === 0), decision: 0 }),
  PageDown: () =>
    go(
      tablesWith(here, here.hand + 1).length
        ? { hand: here.hand + 1, decision: 0 }
        : { decision: Infinity },
    ),
  Home: () => go({ decision: 0 }),
  End: () => go({ decision: Infinity }),
  "[": () => changeGame(-1),
  "]": () => changeGame(1),
  p: () => toMistake(-1),
  n: () => toMistake(1),
  v: () => go({ seat: here.seat === 3 ? null : (here.seat ?? -1) + 1 }),
};

/** @param {() => unknown} move */
function byHand(move) {
  setPlaying(false);
  move();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const { key, target } = event;
  const isWatching = here.view === "table" || here.view === "pair";
  if (!isWatching || event.ctrlKey || event.metaKey || event.altKey) return;
  if (target instanceof HTMLSelectElement) return;
  if (key === " " && !(target instanceof HTMLButtonElement)) togglePlaying();
  else if (Object.hasOwn(MOVES, key)) byHand(MOVES[key]);
  else return;
  event.preventDefault();
}

function followAddress() {
  const { place, notice } = parseLink(location.hash);
  if (place.view !== here.view || place.game !== here.game || place.view === "pair") scrollTo(0, 0);
  clearTimeout(addressTimer);
  setPlaying(false);
  here = place;
  keepingFocus(() => draw(null));
  fill(byId("notice"), notice);
}

fill(byId("title"), replay.summary.title);
fill(byId("boards"), ...boards.map((board) => board.element));
fill(
  gameMenu,
  ...replay.games.map(({ number }) => html("option", { value: number }, `Game ${number}`)),
);
fill(byId("selection"), replay.selection);
fill(byId("house"), replay.rules.house);
byId("to-pair").hidden = !replay.games.some(otherTable);
const hasValues = replay.games.some(({ hands }) =>
  hands.some((it) => Object.keys(it.opinions).length),
);
document.body.classList.toggle("has-values", hasValues);
document.body.classList.toggle("has-review", replay.review !== null);
for (const button of byId("controls").querySelectorAll("button")) {
  const { key } = button.dataset;
  // A click leaves no focus behind, so that Space still means play.
  button.addEventListener("mousedown", (event) => event.preventDefault());
  button.addEventListener("click", key ? () => byHand(MOVES[key]) : togglePlaying);
}
scrubber.addEventListener("input", () => byHand(() => go({ decision: scrubber.valueAsNumber })));
// After a choice by mouse, the keys go back to the table and not to the menu.
for (const menu of [gameMenu, seatMenu, speedMenu]) {
  let byPointer = false;
  menu.addEventListener("pointerdown", () => {
    byPointer = true;
  });
  menu.addEventListener("keydown", () => {
    byPointer = false;
  });
  menu.addEventListener("change", () => byPointer && menu.blur());
}
gameMenu.addEventListener("change", () =>
  byHand(() => go({ game: replay.games[gameMenu.selectedIndex], hand: 0, decision: 0 })),
);
seatMenu.addEventListener("change", () =>
  go({ seat: seatMenu.value ? Number(seatMenu.value) : null }),
);
for (const menu of filterMenus) {
  menu.addEventListener("change", () => go({ filters: filterMenus.map((it) => it.selectedIndex) }));
}
addEventListener("keydown", onKey);
addEventListener("hashchange", followAddress);
followAddress();
