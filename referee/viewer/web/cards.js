// Drawing cards. Suits are shapes, so they look alike everywhere and need no colour.
import { html, svg } from "./dom.js";

export const DECK = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
const SUITS = ["clubs", "diamonds", "hearts", "spades"];
const RANKS = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"];
/** @type {Record<string, string>} */
const HONOURS = { J: "jack", Q: "queen", K: "king", A: "ace" };
/** Red and black alternate in a held hand. */
const HELD_ORDER = ["spades", "hearts", "clubs", "diamonds"];
/** For 2 to 10: the heights of the pips in both side columns, and in the middle one. */
const PIPS = [
  [[], [34, 106]],
  [[], [34, 70, 106]],
  [[34, 106], []],
  [[34, 106], [70]],
  [[34, 70, 106], []],
  [[34, 70, 106], [52]],
  [
    [34, 70, 106],
    [52, 88],
  ],
  [[31, 57, 83, 109], [70]],
  [
    [31, 57, 83, 109],
    [44, 96],
  ],
];

/** @param {string} card */
export function identify(card) {
  const index = DECK.indexOf(card);
  return { suit: SUITS[Math.floor(index / 13)], rank: RANKS[index % 13], height: index % 13 };
}

/** @param {string} card */
export function cardName(card) {
  const { suit, rank } = identify(card);
  return `${HONOURS[rank] ?? rank} of ${suit}`;
}

/** @param {string} first @param {string} second */
export function heldOrder(first, second) {
  const [a, b] = [identify(first), identify(second)];
  return HELD_ORDER.indexOf(a.suit) - HELD_ORDER.indexOf(b.suit) || b.height - a.height;
}

/** @param {string} suit @param {number} x @param {number} y @param {number} size */
function pip(suit, x, y, size) {
  const turn = y > 70 ? 180 : 0;
  const transform = `translate(${x} ${y}) rotate(${turn}) scale(${size / 20}) translate(-10 -10)`;
  return svg("use", { href: `#${suit}`, transform });
}

/** A part of a face, the right way up and upside down. @param {() => Element[]} draw */
function bothWays(draw) {
  return [svg("g", {}, ...draw()), svg("g", { transform: "rotate(180 50 70)" }, ...draw())];
}

/** @param {string} card */
function middleOf(card) {
  const { suit, rank, height } = identify(card);
  if (rank === "A") return [pip(suit, 50, 70, suit === "spades" ? 52 : 40)];
  if (rank in HONOURS) {
    const frame = svg("rect", { class: "frame", x: 29, y: 18, width: 42, height: 104, rx: 3 });
    return [frame, ...bothWays(() => [svg("use", { href: `#${HONOURS[rank]}` })])];
  }
  const [sides, middle] = PIPS[height];
  return [
    ...sides.flatMap((y) => [pip(suit, 38, y, 16), pip(suit, 62, y, 16)]),
    ...middle.map((y) => pip(suit, 50, y, sides.length ? 16 : 21)),
  ];
}

/** @param {string} card */
export function cardElement(card, tag = "div") {
  const { suit, rank } = identify(card);
  const squeeze = { textLength: 25, lengthAdjust: "spacingAndGlyphs" };
  const corners = bothWays(() => [
    svg("text", { x: 16, y: 28, ...(rank === "10" ? squeeze : {}) }, rank),
    pip(suit, 16, 44, 20),
  ]);
  const frame = { viewBox: "0 0 100 140", class: suit, "aria-hidden": "true" };
  const face = svg("svg", frame, ...middleOf(card), ...corners);
  return html(tag, { class: "card", role: "img" }, face, html("b", "value"));
}

/** A card in a line of text. @param {string} card */
export function cardChip(card) {
  const { suit, rank } = identify(card);
  const symbol = svg("svg", { viewBox: "0 0 20 20" }, svg("use", { href: `#${suit}` }));
  const attributes = { class: `chip ${suit}`, role: "img", "aria-label": cardName(card) };
  return html("span", attributes, rank, symbol);
}
