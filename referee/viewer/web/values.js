// Drawing what choices are worth: on cards, on bids and in words. Nothing here knows of a replay.
import { cardChip, cardName, DECK } from "./cards.js";
import { fill, html, signed, svg } from "./dom.js";

/** @param {string} choice */
export function isCard(choice) {
  return choice.length === 1 && DECK.includes(choice);
}

/** A card or a bid in a line of text. @param {string} choice */
export function choiceChip(choice) {
  return isCard(choice) ? cardChip(choice) : html("span", "bid", choice);
}

/** @param {number} share */
export function percent(share, digits = 0) {
  return `${(100 * share).toFixed(digits)}%`;
}

/** @param {Value} value */
function worthText([, points, win]) {
  const parts = [
    points !== null &&
      `${signed(Math.round(points))} point${Math.abs(Math.round(points)) === 1 ? "" : "s"}`,
    win !== null && `${percent(win)} to win`,
  ];
  return parts.filter(Boolean).join(", ");
}

/**
 * How far a choice is from the best. It is squeezed to fit, since a cut number would be a wrong one.
 * @param {Opinion} opinion @param {Value} value
 */
function gapLabel(opinion, value) {
  const text = value === opinion.values[0] ? "★" : value[3] === null ? "" : signed(value[3]);
  const squeeze = text.length > 2 ? { textLength: 40, lengthAdjust: "spacingAndGlyphs" } : null;
  const box = { viewBox: "0 0 46 26", preserveAspectRatio: "none", "aria-hidden": "true" };
  return text ? svg("svg", box, svg("text", { x: 23, y: 21, ...squeeze }, text)) : null;
}

/** The look of a choice's value, and its words. @param {Opinion} opinion @param {Value} value @param {boolean} isChosen */
function described(opinion, value, isChosen) {
  const kind = value === opinion.values[0] ? "best" : isChosen && opinion.isMistake ? "wrong" : "";
  const verdict = { best: "the best", wrong: "a mistake", "": "" }[kind];
  return { kind, words: [worthText(value), verdict].filter(Boolean).join(", ") };
}

/**
 * Name a card or a bid's button, and show its value, or none if the opinion has none for it.
 * @param {HTMLElement} element @param {string} choice @param {Opinion} [opinion]
 */
export function showValue(element, choice, opinion, isChosen = false, name = cardName(choice)) {
  const tag = /** @type {HTMLElement} */ (element.lastElementChild);
  const value = opinion?.values.find(([each]) => each === choice);
  const { kind, words } =
    opinion && value ? described(opinion, value, isChosen) : { kind: "", words: "" };
  tag.className = `value ${kind}`;
  fill(tag, opinion && value ? gapLabel(opinion, value) : null);
  element.title = words;
  element.ariaLabel = name + (words && `: ${words}`);
}

/** Each valued bid, from nil upwards. @param {Opinion} opinion @param {string} [chosen] */
export function bidValues(opinion, chosen) {
  const height = (/** @type {Value} */ [bid]) => Number(bid) || -bid.length;
  const cells = [...opinion.values]
    .sort((a, b) => height(a) - height(b))
    .map((value) => {
      const [bid] = value;
      const { kind, words } = described(opinion, value, bid === chosen);
      const attributes = { title: words, "aria-label": `${bid}: ${words}` };
      const gap = html("b", `value ${kind}`, gapLabel(opinion, value));
      const cell = html("li", attributes, html("span", {}, bid), gap);
      cell.classList.toggle("offer", bid.includes("blind"));
      cell.classList.toggle("chosen", bid === chosen);
      return cell;
    });
  return html("ul", { "aria-label": "What each bid is worth" }, ...cells);
}

/** @param {Opinion} opinion */
export function lossText({ loss = 0, chanceLost = 0 }) {
  const chance = chanceLost >= 0.0005 ? ` and ${percent(chanceLost, 1)} of a win` : "";
  return `${Math.round(loss)} points${chance}`;
}

/** @param {Opinion} opinion @param {string} choice @param {string} owner */
export function verdictOn(opinion, choice, owner) {
  const [[best]] = opinion.values;
  const whose = html("span", "name", owner);
  if (opinion.loss === undefined) {
    const own = opinion.values.find(([each]) => each === choice);
    return [whose, "'s own estimate", own ? `: ${worthText(own)}.` : " leaves this choice out."];
  }
  if (best === choice) return [whose, " agrees."];
  const prefers = [whose, " prefers ", choiceChip(best)];
  if (!opinion.isMistake) return [...prefers, ", but the gap is small or unsure."];
  return [html("b", "wrong", "Mistake:"), " ", ...prefers, `, by ${lossText(opinion)}.`];
}

/** How to read the values. @param {Opinion} opinion */
export function valueKey({ values, loss, unit }) {
  const isNoisy = loss !== undefined && values.slice(1).some((value) => (value[3] ?? 0) > 0);
  const gaps = `the others show their gap in ${unit}`;
  return `★ is ${worthText(values[0])}; ${gaps}${isNoisy ? ". Above 0 is noise, or no help to win" : ""}.`;
}

/** Whose opinion this is, what it makes of the choice, and its key. @param {Opinion} opinion @param {string} choice @param {string} owner */
export function opinionLines(opinion, choice, owner) {
  return [
    html("p", "opinion", ...verdictOn(opinion, choice, owner)),
    opinion.values.length > 1 && html("p", "quiet key", valueKey(opinion)),
  ];
}
