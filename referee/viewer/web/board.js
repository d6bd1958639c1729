// A replay's table, with its caption, its verdict and the words under it.

import { heldOrder } from "./cards.js";
import { commentaryAt } from "./commentary.js";
import { fill, html, signed } from "./dom.js";
import { openLayout } from "./layouts.js";
import { choiceAt, momentAt, SCORED, SEATS, SIDES } from "./moment.js";
import { opinionAt } from "./opinions.js";
import { isForfeit, linkTo, maySee, replay, tableName } from "./place.js";
import { Table } from "./table.js";
import { bidValues } from "./values.js";

/** @param {Place} place */
function hasSeenCards(place) {
  if (place.seat === null) return true;
  return place.decision >= (place.game.hands[place.hand].sent[place.seat] ?? Infinity);
}

/** @param {Place} place @returns {Moment} */
function momentOf(place) {
  const { game, decision } = place;
  const hand = game.hands[place.hand];
  const isOpen = (/** @type {number} */ seat) => maySee(place, seat) && hasSeenCards(place);
  const deal = hand.deal.map((cards, seat) => (isOpen(seat) ? cards : ""));
  const moment = momentAt(game, hand, decision, deal);
  if (decision === SCORED) {
    moment.plays = [];
    hand.deal.forEach((cards, seat) => {
      moment.seats[seat].held = [...cards].sort(heldOrder);
    });
  }
  return {
    ...moment,
    title: `${tableName(game)} · Hand ${place.hand}`,
    bottom: place.seat ?? 2,
    isForfeit: isForfeit(place),
    legal: (isOpen(hand.turns[decision]) && hand.legal[decision]) || "",
    chosen: choiceAt(hand, decision),
    opinion: opinionAt(place),
  };
}

/** The result, with the winner's name kept to one line. @param {Game} game */
function shortResult({ winner, teams, ending }) {
  if (winner === null) return [`Drawn ${ending}`];
  const name = html("span", { class: "one-line", title: teams[winner] }, teams[winner]);
  return [name, ` (${SIDES[winner]}) wins ${ending}`];
}

/** What the middle of the table says when a hand is over. @param {Place} place */
function verdictAt(place) {
  const { game } = place;
  const hand = game.hands[place.hand];
  const isLast = place.hand === game.hands.length - 1;
  if (place.decision === SCORED) {
    const changes = (hand.change ?? []).map((change, team) =>
      html("p", `team${team}`, html("i", "side", SIDES[team]), html("b", {}, signed(change))),
    );
    const title = isLast && game.ending ? shortResult(game) : [`Hand ${place.hand}`];
    return [html("h3", {}, ...title), ...changes];
  }
  return [];
}

/** Which table this is, whose view it is, and a link to it alone. @param {Place} place */
function captionOf(place) {
  const { game, seat } = place;
  const href = linkTo(place, { view: "table" });
  return [
    html("a", { href }, `${tableName(game)} alone`),
    seat !== null && html("span", {}, `As ${SEATS[seat]} saw it: `, html("b", {}, game.bots[seat])),
  ];
}

export class Board {
  /** @type {Place | null} */
  #place = null;
  #table = new Table(openLayout);
  #caption = html("div", "caption");
  #verdict = html("div", "verdict");
  #bids = html("div", "bids");
  #commentary = html("div", { class: "commentary", "aria-live": "polite", "aria-atomic": "true" });
  #more = html("button", { type: "button", class: "more", "aria-expanded": "false" }, "More");
  element = this.#table.element;

  constructor() {
    this.element.prepend(this.#caption);
    this.element.append(html("div", "words", this.#commentary, this.#more));
    this.#table.felt.append(this.#bids, this.#verdict);
    this.#more.addEventListener("click", () => {
      const isOpen = this.#commentary.classList.toggle("open");
      this.#more.ariaExpanded = `${isOpen}`;
      fill(this.#more, isOpen ? "Less" : "More");
      this.#offerMore();
    });
    new ResizeObserver(() => requestAnimationFrame(() => this.#offerMore())).observe(this.element);
  }

  /** @param {Place} place */
  show(place) {
    const before = this.#place;
    const isNewDeal = before?.game !== place.game || before.hand !== place.hand;
    this.#place = place;
    const moment = momentOf(place);
    this.#table.show(moment, replay.rules.bagLimit, isNewDeal || before.seat !== place.seat);
    fill(this.#caption, ...(place.view === "pair" ? captionOf(place) : []));
    fill(this.#verdict, ...verdictAt(place));
    fill(this.#commentary, ...commentaryAt(place));
    this.#offerMore();
    const opinion = place.decision < 4 && moment.opinion;
    fill(this.#bids, opinion ? bidValues(opinion, moment.chosen) : null);
  }

  /** The words keep one height, so that the controls stay put. Any that overflow get a button. */
  #offerMore() {
    const { classList } = this.#commentary;
    const isOpen = classList.contains("open");
    classList.remove("open");
    this.#more.hidden = this.#commentary.scrollHeight <= this.#commentary.clientHeight + 2;
    classList.toggle("open", isOpen);
  }
}
