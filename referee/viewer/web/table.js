// The card table, drawn from a moment. Its cards are made once and then only moved, so that CSS can
// animate them. A card that is face down is a bare back, which knows nothing of its face.
import { cardElement, cardName, DECK, heldOrder } from "./cards.js";
import { fill, html, points } from "./dom.js";
import { SEATS, SIDES, UNKNOWN } from "./moment.js";
import { showValue } from "./values.js";

/** @param {HTMLElement} element @param {Spot} spot */
function moveTo(element, { x, y, turn = 0, size = 1, strip = 0 }, layer = 0) {
  for (const [name, value] of Object.entries({ x, y, turn, size, strip, layer })) {
    element.style.setProperty(`--${name}`, `${value}`);
  }
}

/** @param {Moment["teams"][0]} standing @param {number} team @param {number} bagLimit */
function teamScore({ name, score, bags, contract, counted }, team, bagLimit) {
  return html(
    "div",
    `team team${team}`,
    html("b", "total", points(score)),
    html("span", "name", html("i", "side", SIDES[team]), " ", name),
    html(
      "small",
      {},
      contract > 0 && html("span", {}, `${counted} of ${contract} tricks`),
      html("span", {}, `${bags}/${bagLimit}\u00a0bags`),
    ),
  );
}

/** When room is short a name's stem gives way first. @param {string} name @param {string} stem */
function plateName(name, stem) {
  const rest = html("span", {}, name.slice(stem.length));
  return html("span", { class: "name", title: name }, stem && html("span", "stem", stem), rest);
}

export class Table {
  /** @type {Moment | null} */
  #moment = null;
  #bagLimit = 0;
  #fit;
  #backs = SEATS.map(() =>
    Array.from({ length: 13 }, () => html("div", { "aria-hidden": "true" })),
  );
  #plates = SEATS.map(() => html("div"));
  /** In the order in which they are held, which the keyboard follows. */
  cards;
  status = html("div", "status");
  scores = html("div", "scores");
  felt = html("div", "felt", this.status, ...this.#plates, ...this.#backs.flat());
  element = html("div", "board", this.scores, html("div", "rail", this.felt));

  /** @param {(board: HTMLElement) => Layout} fit @param {string} tag The cards' kind of element. */
  constructor(fit, tag = "div") {
    this.#fit = fit;
    this.cards = new Map([...DECK].sort(heldOrder).map((card) => [card, cardElement(card, tag)]));
    this.felt.append(...this.cards.values());
    for (const card of this.#pieces()) card.hidden = true;
    const refit = () => this.#moment && this.show(this.#moment, this.#bagLimit, true);
    new ResizeObserver(() => requestAnimationFrame(refit)).observe(this.felt);
  }

  /** @param {Moment} moment @param {number} bagLimit @param {boolean} isStill Nothing is to fly. */
  show(moment, bagLimit, isStill) {
    const layout = this.#fit(this.element);
    const sideOf = (/** @type {number} */ seat) => (seat - moment.bottom + 6) % 4;
    this.element.classList.toggle("narrow", layout.isNarrow);
    this.felt.classList.toggle("still", isStill);
    this.felt.style.setProperty("--card", `${layout.card}cqw`);
    const unused = new Set(this.#pieces());

    /** @type {(element: HTMLElement, seat: number, states: Record<string, boolean>) => void} */
    const dress = (element, seat, states) => {
      element.className = ["card", ...Object.keys(states).filter((key) => states[key])].join(" ");
      element.dataset.seat = SEATS[seat];
      element.ariaHidden = `${Boolean(states.back || states.taken)}`;
      element.inert = Boolean(states.taken);
      element.hidden = false;
      unused.delete(element);
    };

    moment.plays.forEach(({ card, seat }, index) => {
      const element = /** @type {HTMLElement} */ (this.cards.get(card));
      if (element.hidden && !isStill) this.#turnUp(element, seat);
      const winner = moment.winners[Math.floor(index / 4)];
      const taken = index < moment.swept;
      dress(element, seat, { taken, trick: !taken, winning: !taken && seat === winner });
      showValue(element, card, undefined, false, `${cardName(card)}, played by ${SEATS[seat]}`);
      const spot = taken ? layout.plate(sideOf(winner)) : layout.trick(sideOf(seat));
      moveTo(element, { ...spot, turn: ((index * 7) % 9) - 4 }, 20 + index);
    });
    moment.seats.forEach(({ held }, seat) => {
      const choices = moment.turn === seat ? moment.legal : "";
      const opinion = choices ? moment.opinion : undefined;
      layout.fan(sideOf(seat), held, choices, Boolean(opinion)).forEach((spot, index) => {
        const card = held[index];
        const element = this.cards.get(card) ?? this.#backs[seat][index];
        const [back, legal] = [card === UNKNOWN, choices.includes(card)];
        const chosen = legal && card === moment.chosen;
        dress(element, seat, { held: true, back, legal, barred: choices !== "" && !legal, chosen });
        if (!back) showValue(element, card, opinion, chosen);
        moveTo(element, spot, index + 1);
      });
      this.#showPlate(moment, seat, sideOf(seat));
      moveTo(this.#plates[seat], layout.plate(sideOf(seat)));
    });
    for (const element of unused) {
      element.hidden = true;
      element.className = "";
    }
    const broken = moment.isBroken && html("small", {}, "spades broken");
    fill(this.status, html("b", {}, moment.title), html("span", {}, moment.stage, broken));
    fill(this.scores, ...moment.teams.map((each, team) => teamScore(each, team, bagLimit)));
    [this.#moment, this.#bagLimit] = [moment, bagLimit];
  }

  #pieces() {
    return [...this.cards.values(), ...this.#backs.flat()];
  }

  /** Put a card where the seat's last back lies, to fly from there. @param {HTMLElement} element @param {number} seat */
  #turnUp(element, seat) {
    const back = this.#backs[seat].filter(({ hidden }) => !hidden).pop();
    if (!back) return;
    element.style.cssText = back.style.cssText;
    element.className = "card";
    element.hidden = false;
    element.getBoundingClientRect();
  }

  /** @param {Moment} moment @param {number} seat @param {number} side */
  #showPlate(moment, seat, side) {
    const { name, stem, bid, won } = moment.seats[seat];
    const plate = this.#plates[seat];
    const forfeits = Boolean(moment.isForfeit) && moment.turn === seat;
    const waiting = forfeits ? "forfeits" : seat === moment.dealer ? "dealer" : "to bid";
    const verb = bid === "blind nil" ? "" : "bid ";
    const tally = bid ? [verb, html("b", {}, bid), " · won\u00a0", html("b", {}, won)] : [waiting];
    plate.className = `plate team${seat % 2}`;
    plate.classList.toggle("on-turn", moment.turn === seat);
    plate.classList.toggle("forfeits", forfeits);
    Object.assign(plate.dataset, { seat: SEATS[seat], side, call: moment.plays.length ? "" : bid });
    fill(
      plate,
      html("i", { role: "img", title: SEATS[seat] }, SEATS[seat][0]),
      plateName(name, stem),
      html("span", "tally", ...tally),
    );
  }
}
