// What a person chooses with: the cards in their hand, and a pad of bids.
import { byId, fill, html } from "./dom.js";
import { showValue } from "./values.js";

const BIDS = ["nil", ...Array.from({ length: 13 }, (_, index) => `${index + 1}`)];
const OFFER = { "no blind nil": "See my cards", "blind nil": "Bid blind nil" };
/** @type {Record<string, number>} */
const ARROWS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

/** @param {string} label */
function padButton(label) {
  return html("button", { type: "button" }, html("span", {}, label), html("b", "value"));
}

export class Choices {
  #bids = new Map(BIDS.map((bid) => [bid, padButton(bid)]));
  #offer = new Map(Object.entries(OFFER).map(([choice, label]) => [choice, padButton(label)]));
  #cards;
  /** @type {HTMLElement[]} */
  #legal = [];

  /** @param {Map<string, HTMLElement>} cards @param {(choice: string) => void} choose */
  constructor(cards, choose) {
    this.#cards = cards;
    fill(byId("bid-buttons"), ...this.#bids.values());
    fill(byId("offer-buttons"), ...this.#offer.values());
    for (const [choice, button] of [...cards, ...this.#bids, ...this.#offer]) {
      button.addEventListener("click", () => button.role === "img" || choose(choice));
    }
    addEventListener("keydown", (event) => this.#onKey(event));
  }

  /** Call it after the table is drawn. @param {Ask | null} ask @param {Opinion} [hint] */
  show(ask, hint) {
    byId("bid").hidden = ask?.kind !== "bid";
    byId("offer").hidden = ask?.kind !== "blind_nil";
    for (const [bid, button] of this.#bids) showValue(button, bid, hint, false, `Bid ${bid}`);
    for (const [choice, button] of this.#offer) {
      showValue(button, choice, hint, false, button.firstChild?.textContent ?? "");
    }
    for (const card of this.#cards.values()) {
      const isHeld = card.classList.contains("held");
      card.role = isHeld ? null : "img";
      card.tabIndex = isHeld ? 0 : -1;
    }
    this.#legal = [];
    for (const [choice, button] of [...this.#cards, ...this.#bids, ...this.#offer]) {
      const isLegal = Boolean(ask?.legal.includes(choice));
      // A barred choice stays within reach, so that it can say why it is barred.
      button.ariaDisabled = isLegal || button.role === "img" ? null : "true";
      if (isLegal) this.#legal.push(button);
    }
  }

  /** Where the keyboard should start. */
  first() {
    return this.#legal.find((button) => button !== this.#bids.get("nil")) ?? this.#legal[0];
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    // A key that is held down would play every turn.
    if (event.repeat && [" ", "Enter"].includes(event.key)) return event.preventDefault();
    const way = ARROWS[event.key];
    if (!way || event.altKey || event.metaKey || !this.#legal.length) return;
    if (document.activeElement?.closest("dialog, aside")) return;
    const place = this.#legal.indexOf(/** @type {HTMLElement} */ (document.activeElement));
    (place < 0 ? this.first() : this.#legal.at((place + way) % this.#legal.length))?.focus();
    event.preventDefault();
  }
}
