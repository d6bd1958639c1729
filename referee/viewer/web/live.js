// A live table: it follows the server's states at a pace that can be seen, and sends the choices.
import { follow, post } from "./connection.js";
import { byId, fill } from "./dom.js";
import { latestStep, mustJump, restAt, stepAfter, withChoice } from "./pacing.js";
import { lastTrickPanel, notesPanel, scorePanel } from "./results.js";
import { Scene, tell } from "./scene.js";
import { eventAt } from "./telling.js";

/** After a tap nothing can be chosen for this long, so the second of a double tap does nothing. */
const DOUBLE_TAP_MILLISECONDS = 500;
/** Only a bot that takes this long is said to be awaited. */
const SLOW_BOT_MILLISECONDS = 2500;
const SIGNS = {
  open: "",
  lost: "Connection lost. Trying again…",
  closed: "This table has closed.",
};

const scene = new Scene(choose);
const dialog = /** @type {HTMLDialogElement} */ (byId("dialog"));
/** @type {State | null} */
let latest = null;
/** A choice that is on show before the server has taken it. @type {{turn: number, choice: string} | null} */
let sent = null;
/** @type {View | null} */
let view = null;
/** @type {Connection} */
let connection = "open";
let notice = "";
let [steppedAt, tappedAt, timer] = [-Infinity, -Infinity, 0];

/** Take the next step if it is due, draw, and come back when there will be more to do. */
function advance(isOwnMove = false) {
  if (!latest) return;
  const state = sent ? withChoice(latest, sent.choice) : latest;
  const now = performance.now();
  let step = view?.step;
  if (!step || document.hidden || mustJump(state, step)) step = latestStep(state);
  else if (isOwnMove || now >= steppedAt + restAt(state, step)) {
    const next = stepAfter(state, step);
    if (next) {
      [step, steppedAt, notice] = [next, now, ""];
      tell(eventAt(state, step));
    }
  }
  const isLatest = !stepAfter(state, step);
  const isBotsTurn = state.phase === "playing" && !state.people[state.awaited[0]];
  let due = steppedAt + restAt(state, step);
  if (isLatest)
    due = isBotsTurn ? steppedAt + SLOW_BOT_MILLISECONDS : tappedAt + DOUBLE_TAP_MILLISECONDS;
  const isSettled = isLatest && now >= due;
  clearTimeout(timer);
  if (!isSettled) timer = setTimeout(advance, due - now);
  const ask = isSettled && connection === "open" ? state.ask : null;
  const isStill = view?.step.hand !== step.hand;
  view = { state, step, ask, isLatest, isSettled, isStill, notice, connection };
  scene.show(view);
}

/** @param {string} why */
function refuse(why) {
  notice = why;
  advance();
}

/** @param {string} action @param {object} body */
async function act(action, body) {
  notice = "";
  const why = await post(action, body);
  if (!why) return;
  sent = null;
  refuse(why);
}

/** The open question, or else it says why there is none. */
function asked() {
  if (performance.now() < tappedAt + DOUBLE_TAP_MILLISECONDS) return null;
  if (view?.ask) return view.ask;
  const isEnded = ["over", "stopped"].includes(view?.state.phase ?? "");
  refuse(SIGNS[connection] || (isEnded ? "The game is over." : "Wait for your turn."));
  return null;
}

function dismiss() {
  tappedAt = performance.now();
  dialog.close();
}

/** @param {string} choice */
function choose(choice) {
  const ask = asked();
  if (!ask) return;
  if (!ask.legal.includes(choice)) return refuse(ask.refused[choice] ?? "Make your bid first.");
  [sent, tappedAt] = [{ turn: ask.turn, choice }, performance.now()];
  act("choice", sent);
  advance(true);
}

/** @param {string} id @param {(view: View) => void} action */
function onPress(id, action) {
  byId(id).addEventListener("click", () => view && action(view));
}

/** @param {(state: State, step: Step) => (HTMLElement | false)[]} panel @param {View} view */
function present(panel, { state, step }) {
  const parts = panel(state, step);
  fill(byId("presented"), ...parts);
  dialog.ariaLabel = byId("presented").firstChild?.textContent ?? "";
  dialog.showModal();
}

onPress("hint", ({ state }) => {
  const ask = asked();
  if (ask && state.hint.why) refuse(state.hint.why);
  else if (ask) act("hint", { turn: ask.turn });
});
onPress("take-back", ({ state }) => {
  const ask = asked();
  if (!ask) return;
  if (state.takeBack.why) return refuse(state.takeBack.why);
  tappedAt = performance.now();
  act("take-back", { turn: ask.turn });
  advance();
});
onPress("go-on", ({ step }) => {
  tappedAt = performance.now();
  act("go-on", { hand: step.hand });
});
onPress("show-last", (view) => {
  if (view.step.decision >= 8) present(lastTrickPanel, view);
  else refuse("No trick has been played in this hand.");
});
onPress("show-score", (view) => present(scorePanel, view));
onPress("show-house", (view) => present(scorePanel, view));
onPress("show-notes", (view) => present(notesPanel, view));
onPress("dismiss", dismiss);
dialog.addEventListener("click", ({ target, detail }) => {
  if (target === dialog && detail < 2) dismiss();
});

function showSign() {
  const text = `${SIGNS[connection]} ${connection === "lost" ? "" : (latest?.notice ?? "")}`.trim();
  if (text !== byId("sign").textContent) fill(byId("sign"), text);
}

follow(
  (state) => {
    if (latest && state.version <= latest.version) return;
    if (state.ask?.turn !== sent?.turn) sent = null;
    if (state.ask?.turn !== latest?.ask?.turn) notice = "";
    latest = state;
    showSign();
    advance();
  },
  (now) => {
    if (now === connection) return;
    connection = now;
    showSign();
    if (!latest) fill(byId("prompt"));
    refuse("");
  },
);
