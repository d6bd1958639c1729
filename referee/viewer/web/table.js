// One card table. Its 52 cards are made once and then only moved, so that CSS can animate them.
import { cardElement, DECK, heldOrder } from "./cards.js";
import { commentaryAt } from "./commentary.js";
import { fill, html, points, signed } from "./dom.js";
import { choiceAt, opinionAt } from "./opinions.js";
import { isForfeit, linkTo, maySee, replay, SCORED, SEATS, SIDES, tableName } from "./place.js";
import { bidValues, showValue } from "./values.js";

// Lengths are hundredths of the felt's width. Lists run clockwise from the top.
const WIDE = {
  hands: { x: [50, 82, 50, 18], y: [8.2, 28.6, 55.4, 28.6] },
  plates: { x: [50, 82, 50, 18], y: [17.6, 41.4, 46, 41.4] },
  trick: { x: [50, 58.4, 50, 41.6], y: [26.6, 31.8, 37, 31.8] },
  spacing: [3.3, 3.1],
  rowLength: 7,
  rowGap: 6.4,
  lift: 1,
};
const NARROW = {
  hands: { x: [50, 83, 50, 17], y: [13, 57, 108, 57] },
  plates: { x: [50, 81, 50, 19], y: [30, 82, 91, 82] },
  trick: { x: [50, 59.5, 50, 40.5], y: [48, 58, 68, 58] },
  spacing: [6.2, 4.3],
  rowLength: 5,
  rowGap: 10,
  lift: 1.8,
};
/** A phone's side hand, spread to make room for its values. */
const SPREAD = { ...NARROW, spacing: [6.2, 6.2], rowLength: 4, rowGap: 11.4, lift: 0 };
/** The most that cards are spread for their values, as a share of the usual spacing. */
const WIDEST = 1.45;
const NARROW_BELOW_PIXELS = 520;

/** @param {HTMLElement} element @param {number} x @param {number} y */
function moveTo(element, x, y, turn = 0, layer = 0) {
  for (const [name, value] of Object.entries({ x, y, turn, layer })) {
    element.style.setProperty(`--${name}`, `${value}`);
  }
}

/** The hand, and how much of it has happened. @param {Place} place */
function progressAt(place) {
  const hand = place.game.hands[place.hand];
  const played = Math.max(0, Math.min(place.decision - 4, hand.plays.length));
  const scored = place.decision === SCORED;
  // A full trick stays on the table until the next lead.
  const swept = Math.max(0, Math.ceil(played / 4) - 1) * 4;
  return { hand, played, swept, scored, tricks: Math.floor(played / 4) };
}

/** @param {Place} place */
function hasSeenCards(place) {
  if (place.seat === null) return true;
  return place.decision >= (place.game.hands[place.hand].sent[place.seat] ?? Infinity);
}

/** @param {Place} place @param {number} team */
function teamScore(place, team) {
  const { hand, scored, tricks } = progressAt(place);
  const totals = (scored && hand.after) || hand.before;
  const taken = `${hand.counted[tricks][team]} of ${hand.contracts[team]} tricks · `;
  const bags = `${totals.bags[team]}/${replay.rules.bagLimit}\u00a0bags`;
  return html(
    "div",
    `team team${team}`,
    html("b", "total", points(totals.score[team])),
    html("span", "name", html("i", "side", SIDES[team]), place.game.teams[team]),
    html("small", {}, place.decision >= 4 && hand.contracts[team] > 0 && taken, bags),
  );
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
  const { hand, scored } = progressAt(place);
  const isLast = place.hand === game.hands.length - 1;
  if (scored) {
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

/** A bot's name. When room is short its stem gives way first. @param {Game} game @param {number} seat */
function plateName({ bots, stems }, seat) {
  const stem = stems[seat] !== "" && html("span", "stem", stems[seat]);
  const rest = html("span", {}, bots[seat].slice(stems[seat].length));
  return html("span", { class: "name", title: bots[seat] }, stem, rest);
}

export class Table {
  /** @type {Place | null} */
  #place = null;
  #layout = WIDE;
  #cards = new Map([...DECK].map((card) => [card, cardElement(card)]));
  #plates = SEATS.map(() => html("div"));
  #caption = html("div", "caption");
  #scores = html("div", "scores");
  #status = html("div", "status");
  #verdict = html("div", "verdict");
  #bids = html("div", "bids");
  #commentary = html("div", { class: "commentary", "aria-live": "polite", "aria-atomic": "true" });
  #more = html("button", { type: "button", class: "more", "aria-expanded": "false" }, "More");
  #felt = html("div", "felt", this.#status, ...this.#cards.values(), ...this.#plates);
  element = html(
    "div",
    "board",
    this.#caption,
    this.#scores,
    html("div", "rail", this.#felt),
    html("div", "words", this.#commentary, this.#more),
  );

  constructor() {
    this.#felt.append(this.#bids, this.#verdict);
    this.#more.addEventListener("click", () => {
      const isOpen = this.#commentary.classList.toggle("open");
      this.#more.ariaExpanded = `${isOpen}`;
      fill(this.#more, isOpen ? "Less" : "More");
      this.#offerMore();
    });
    new ResizeObserver(() => requestAnimationFrame(() => this.#refit())).observe(this.element);
  }

  /** @param {Place} place */
  show(place) {
    const before = this.#place;
    const isNewDeal = before?.game !== place.game || before.hand !== place.hand;
    this.#place = place;
    this.#layout = this.#fittingLayout();
    this.element.classList.toggle("narrow", this.#layout === NARROW);
    // Cards that flew to a new deal, or round to a new viewer, would give hidden ones away.
    this.#felt.classList.toggle("still", isNewDeal || before.seat !== place.seat);
    for (let seat = 0; seat < 4; seat++) {
      this.#showHeld(place, seat);
      this.#showPlate(place, seat);
    }
    const { hand, tricks, scored } = progressAt(place);
    if (!scored) this.#showPlayed(place);
    const trick = `Trick ${Math.min(tricks + 1, 13)}`;
    const stage = place.decision < 4 ? "Bidding" : scored ? "Scored" : trick;
    const broken = hand.broken !== null && place.decision >= hand.broken && !scored;
    fill(
      this.#status,
      html("b", {}, `${tableName(place.game)} · Hand ${place.hand}`),
      html("span", {}, stage, broken && " · spades broken"),
    );
    fill(this.#caption, ...(place.view === "pair" ? captionOf(place) : []));
    fill(this.#scores, teamScore(place, 0), teamScore(place, 1));
    fill(this.#verdict, ...verdictAt(place));
    fill(this.#commentary, ...commentaryAt(place));
    this.#offerMore();
    const opinion = place.decision < 4 && opinionAt(place);
    fill(this.#bids, opinion ? bidValues(opinion, choiceAt(hand, place.decision)) : null);
  }

  /** The words keep one height, so that the controls stay put. Any that overflow get a button. */
  #offerMore() {
    const { classList } = this.#commentary;
    const isOpen = classList.contains("open");
    classList.remove("open");
    this.#more.hidden = this.#commentary.scrollHeight <= this.#commentary.clientHeight + 2;
    classList.toggle("open", isOpen);
  }

  #fittingLayout() {
    return this.element.clientWidth < NARROW_BELOW_PIXELS ? NARROW : WIDE;
  }

  #refit() {
    if (this.#place && this.#fittingLayout() !== this.#layout) this.show(this.#place);
    else this.#offerMore();
  }

  /** The viewer sits at the bottom. @param {number} seat */
  #sideOf(seat) {
    return (seat - (this.#place?.seat ?? 2) + 6) % 4;
  }

  /**
   * @param {string} card @param {Record<string, boolean>} states @param {number} seat
   * @param {Opinion} [opinion]
   */
  #dress(card, states, seat, opinion) {
    const element = /** @type {HTMLElement} */ (this.#cards.get(card));
    element.className = ["card", ...Object.keys(states).filter((key) => states[key])].join(" ");
    element.dataset.seat = SEATS[seat];
    showValue(element, card, opinion, states.chosen);
    element.ariaHidden = `${Boolean(states.back || states.taken)}`;
    return element;
  }

  /** @param {Place} place @param {number} seat */
  #showHeld(place, seat) {
    const { hand, played, scored } = progressAt(place);
    const open = scored || (maySee(place, seat) && hasSeenCards(place));
    const gone = scored ? "" : hand.plays.slice(0, played);
    const held = [...hand.deal[seat]].filter((card) => !gone.includes(card));
    // A hidden card leaves from the end, because its place in a sorted hand would tell tales.
    held.sort(open ? heldOrder : (a, b) => hand.plays.indexOf(b) - hand.plays.indexOf(a));
    const choices = open && hand.turns[place.decision] === seat ? hand.legal[place.decision] : "";
    const side = this.#sideOf(seat);
    const opinion = choices ? opinionAt(place) : undefined;
    const isSpread = opinion && side % 2 && this.#layout === NARROW;
    const { hands, spacing, rowLength, rowGap, lift } = isSpread ? SPREAD : this.#layout;
    const rows = side % 2 ? Math.ceil(held.length / rowLength) : 1;
    const across = Math.ceil(held.length / rows);
    const room = side % 2 ? rowLength : 13;
    const apart = spacing[side % 2] * (opinion ? Math.min(WIDEST, (room - 1) / (across - 1)) : 1);
    // A fourth row goes above the others, clear of the plate.
    const middle = Math.max((rows - 1) / 2, rows - 2);
    held.forEach((card, index) => {
      const line = Math.floor(index / across);
      const offset = (index % across) - (Math.min(across, held.length - line * across) - 1) / 2;
      const legal = choices.includes(card);
      const chosen = legal && card === hand.plays[played];
      const states = { held: true, back: !open, legal, barred: choices !== "" && !legal, chosen };
      const x = hands.x[side] + offset * apart;
      const y = hands.y[side] + (line - middle) * rowGap + offset * offset * 0.035;
      const element = this.#dress(card, states, seat, opinion);
      element.style.setProperty("--strip", `${apart}`);
      moveTo(element, x, y - (legal ? lift / rows : 0), opinion ? 0 : offset * 1.2, index + 1);
    });
  }

  /** @param {Place} place */
  #showPlayed(place) {
    const { hand, played, swept } = progressAt(place);
    for (let index = 0; index < played; index++) {
      const seat = hand.turns[index + 4];
      const winner = hand.winners[Math.floor(index / 4)];
      const taken = index < swept;
      const winning = !taken && played % 4 === 0 && seat === winner;
      const element = this.#dress(hand.plays[index], { taken, trick: !taken, winning }, seat);
      const spots = taken ? this.#layout.plates : this.#layout.trick;
      const side = this.#sideOf(taken ? winner : seat);
      const tilt = ((index * 7) % 9) - 4;
      moveTo(element, spots.x[side], spots.y[side], tilt, 20 + index);
    }
  }

  /** @param {Place} place @param {number} seat */
  #showPlate(place, seat) {
    const { hand, tricks } = progressAt(place);
    const plate = this.#plates[seat];
    const bid = hand.turns.slice(0, place.decision).includes(seat) ? hand.bids[seat] : "";
    const won = hand.winners.slice(0, tricks).filter((winner) => winner === seat).length;
    const forfeits = isForfeit(place) && hand.turns[place.decision] === seat;
    const waiting = forfeits ? "forfeits" : seat === hand.dealer ? "dealer" : "to bid";
    const verb = bid === "blind nil" ? "" : "bid ";
    const tally = bid ? [verb, html("b", {}, bid), " · won ", html("b", {}, won)] : [waiting];
    plate.className = `plate team${seat % 2}`;
    plate.classList.toggle("on-turn", hand.turns[place.decision] === seat);
    plate.classList.toggle("forfeits", forfeits);
    plate.dataset.seat = SEATS[seat];
    fill(
      plate,
      html("i", { title: SEATS[seat] }, SEATS[seat][0]),
      plateName(place.game, seat),
      html("span", "tally", ...tally),
    );
    const side = this.#sideOf(seat);
    moveTo(plate, this.#layout.plates.x[side], this.#layout.plates.y[side]);
  }
}
