// Drawing a live table's page at one step of its game.
import { cardName } from "./cards.js";
import { Choices } from "./choices.js";
import { byId, fill, html } from "./dom.js";
import { momentAt, SCORED } from "./moment.js";
import { endsTrick } from "./pacing.js";
import { notesPanel, resultParts, scorePanel } from "./results.js";
import { seatedLayout } from "./seated.js";
import { Table } from "./table.js";
import { eventAt, outcomeOf, questionOf, waitingFor } from "./telling.js";
import { isCard, valueKey } from "./values.js";

const LINES_KEPT = 12;

/** For a screen reader. @param {string} text */
export function tell(text) {
  const log = byId("told");
  log.append(html("p", {}, text));
  if (log.childElementCount > LINES_KEPT) log.firstChild?.remove();
}

/** @param {Opinion} hint */
function hintText(hint) {
  const [[best]] = hint.values;
  const choice = isCard(best) ? `the ${cardName(best)}` : best;
  return `The coach prefers ${choice}. ${valueKey(hint)}`;
}

/** @param {string} id @param {boolean} isOffered @param {boolean} isUsable */
function showTool(id, isOffered, isUsable) {
  byId(id).hidden = !isOffered;
  byId(id).ariaDisabled = `${!isUsable}`;
}

export class Scene {
  #isSeated = false;
  /** @type {Table} */
  #table = new Table(() => seatedLayout(this.#table.felt, this.#isSeated), "button");
  #choices;
  #panelsAt = "";
  #prompt = "";
  #usesKeys = false;

  /** @param {(choice: string) => void} choose */
  constructor(choose) {
    this.#choices = new Choices(this.#table.cards, choose);
    this.#table.felt.append(...byId("on-felt").children);
    byId("on-felt").replaceWith(this.#table.element);
    addEventListener("keydown", () => {
      this.#usesKeys = true;
    });
    addEventListener("pointerdown", () => {
      this.#usesKeys = false;
    });
  }

  /** @param {View} view */
  show(view) {
    const { state, step, ask, isLatest } = view;
    const hint = (ask && state.hint.opinion) ?? undefined;
    const isEnd = isLatest && ["over", "stopped"].includes(state.phase);
    this.#isSeated = state.seat !== null;
    this.#showResult(view, isEnd);
    showTool("hint", state.hint.offered, Boolean(ask) && !state.hint.why);
    showTool("take-back", state.takeBack.offered, Boolean(ask) && !state.takeBack.why);
    showTool("show-last", true, step.decision >= 8);
    this.#showTable(view, hint);
    this.#choices.show(ask, hint);
    this.#showPrompt(view, isEnd, hint);
    fill(byId("target"), `To ${state.rules.target}`);
    byId("looking-on").hidden = this.#isSeated;
    byId("keys").hidden = !this.#isSeated;
    byId("show-house").hidden = !state.rules.house;
    const panelsAt = `${step.hand} ${step.decision === SCORED}`;
    if (panelsAt !== this.#panelsAt) {
      fill(byId("score"), ...scorePanel(state, step));
      fill(byId("notes"), ...notesPanel(state, step));
      byId("notes").hidden = byId("show-notes").hidden = !byId("notes").firstChild;
    }
    this.#panelsAt = panelsAt;
    document.title = ask ? "Your turn · Spades" : "Spades";
    this.#keepFocus();
  }

  /** @param {View} view @param {Opinion} [hint] */
  #showTable({ state, step, ask, isStill }, hint) {
    const hand = state.hands[step.hand];
    const deal = hand.deal.map((cards, seat) => (seat === state.seat ? cards : ""));
    const moment = momentAt(state, hand, step.decision, deal);
    const isTrickOpen = endsTrick(step.decision) && !step.isSwept;
    const awaited =
      state.phase === "playing" && step.decision < SCORED ? state.awaited[0] : undefined;
    this.#table.show(
      {
        ...moment,
        title: `Hand ${step.hand}`,
        bottom: state.seat ?? 2,
        turn: isTrickOpen ? undefined : (moment.turn ?? awaited),
        swept: isTrickOpen ? moment.swept : 4 * moment.winners.length,
        legal: ask?.kind === "play" ? ask.legal.join("") : "",
        opinion: hint,
      },
      state.rules.bagLimit,
      isStill,
    );
  }

  /** @param {View} view @param {boolean} isEnd */
  #showResult({ state, step, connection }, isEnd) {
    const isClosed = connection === "closed";
    const { seat, phase, awaited, review } = state;
    byId("result").hidden = !isEnd && step.decision !== SCORED;
    if (byId("result").hidden) return;
    byId("result").classList.toggle("won", isEnd && seat !== null && seat % 2 === state.winner);
    fill(byId("scored"), ...resultParts(state, step, isEnd));
    byId("go-on").hidden =
      isClosed || phase !== "scored" || seat === null || !awaited.includes(seat);
    byId("review").hidden = isClosed || !isEnd || !review.link;
    byId("review").setAttribute("href", review.link ?? "");
    fill(byId("review"), review.why ? "Replay" : "Review");
    const working = review.status === "working" ? "The coach is reviewing the game…" : review.why;
    fill(byId("review-why"), isEnd && !isClosed && working);
  }

  /** @param {View} view @param {boolean} isEnd @param {Opinion} [hint] */
  #showPrompt({ state, step, ask, isSettled, notice, connection }, isEnd, hint) {
    const advice = hint ? hintText(hint) : state.hint.thinking && "The coach is thinking…";
    const question = ask && (advice || questionOf(state, ask));
    const waiting = isSettled && connection === "open" && waitingFor(state);
    const prompt = notice || question || waiting || "";
    const news = prompt || (isEnd ? outcomeOf(state) : "");
    if (news && news !== this.#prompt) tell(news);
    this.#prompt = news;
    fill(byId("prompt"), prompt || (!isEnd && step.decision !== SCORED && eventAt(state, step)));
    byId("prompt").className = notice ? "refusal" : hint ? "advice" : ask ? "asking" : "";
  }

  /** When what had the keyboard has left the table, the next thing to do takes it. */
  #keepFocus() {
    const focused = document.activeElement;
    const isSpent = !focused?.checkVisibility() || focused.matches("body, .card:not(.held)");
    if (!this.#usesKeys || !isSpent) return;
    const onward = [byId("go-on"), byId("review")].find((button) => button.checkVisibility());
    (this.#choices.first() ?? onward)?.focus({ preventScroll: true });
  }
}
