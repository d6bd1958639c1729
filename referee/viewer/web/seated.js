// Where things lie on a live table's felt, which is whatever shape the screen leaves it.
import { identify } from "./cards.js";
import { UNKNOWN } from "./moment.js";

// Lengths here are pixels.
const THUMB = 40;
const NARROW_BELOW = 620;
const SHORT_BELOW = 400;
/** On a narrow felt the bids take its whole width, and this much above the hand. */
const PAD_HEIGHT = 160;

/** The lengths of a hand's two rows. A suit is kept together if it can be. @param {string[]} held @param {number} most */
function twoRows(held, most) {
  const cuts = held.map((_, cut) => cut).filter((cut) => Math.max(cut, held.length - cut) <= most);
  const cost = (/** @type {number} */ cut) =>
    Math.abs(held.length - 2 * cut - 0.5) +
    (identify(held[cut]).suit === identify(held[cut - 1]).suit ? 4 : 0);
  const [cut] = cuts.sort((a, b) => cost(a) - cost(b));
  return [cut, held.length - cut];
}

/** The sizes that suit a felt, and the middles of its plates. @param {HTMLElement} felt @param {boolean} isSeated */
function measure({ clientWidth: width, clientHeight: height }, isSeated) {
  const isShort = height < SHORT_BELOW;
  /** A phone on its side has no room for a plate between the trick and the hand. */
  const isFlat = isShort && width > 1.5 * height;
  const isNarrow = width < NARROW_BELOW;
  const share = isNarrow
    ? Math.min(width * 0.2, height * 0.14)
    : Math.min(width * 0.115, height * 0.17);
  const card = Math.max(52, share);
  const room = width - card - (isNarrow ? Math.max(6, width * 0.3 - 86) : 60);
  const perRow = isFlat ? 13 : Math.max(7, Math.floor(room / THUMB) + 1);
  const [rowGap, lift] = [perRow < 13 ? card * 0.92 : 0, card * (isNarrow ? 0.17 : 0.22)];
  // The nearest row runs off the edge of the felt, as cards do out of a hand.
  const nearRow = height - card * (isNarrow || isShort ? 0.52 : 0.58);
  const handTop = nearRow - card * 0.7 - lift - rowGap;
  const back = Math.min(card * 0.52, 54);
  const top = isShort ? 40 : back * 1.3 + 18;
  const bottom = isSeated ? handTop - (isShort ? 20 : 26) : height - 32;
  const free = isFlat ? bottom + 40 : bottom - (isSeated ? 0 : back);
  const middle = (top + free) / 2;
  const inset = isNarrow ? Math.min(width * 0.125 + 4, 60) : Math.max(92, width * 0.125);
  const across = width - (isNarrow ? 4 * inset - 8 : 2 * inset + 170);
  const played = Math.min(card * 1.05, across / 2.65, (free - top - 48) / 2.6);
  let beside = middle + back * 0.5;
  if (isFlat) beside = middle - 16;
  else if (isSeated && isNarrow) beside = Math.min(beside, handTop - PAD_HEIGHT);
  const plates = {
    x: [width / 2, width - inset, isFlat ? inset + 20 : width / 2, inset],
    y: [top, beside, bottom, beside],
  };
  return {
    isNarrow,
    card,
    room,
    perRow,
    rowGap,
    lift,
    nearRow,
    handTop,
    back,
    middle,
    played,
    plates,
  };
}

/** @param {HTMLElement} felt @param {boolean} isSeated An onlooker holds no cards. @returns {Layout} */
export function seatedLayout(felt, isSeated) {
  const width = felt.clientWidth;
  const sizes = measure(felt, isSeated);
  const { isNarrow, card, room, perRow, rowGap, lift, nearRow, back, middle, played, plates } =
    sizes;
  felt.style.setProperty("--hand-top", `${sizes.handTop}px`);
  felt.style.setProperty("--middle", `${middle}px`);
  felt.style.setProperty("--ring", `${played * 3.1}px`);

  const unit = 100 / width;
  /** @type {(x: number, y: number, more?: Partial<Spot>) => Spot} */
  const spot = (x, y, more) => ({ x: x * unit, y: y * unit, ...more });

  /** Backs spread from one point behind a plate. @param {number} side @param {number} count */
  function tucked(side, count) {
    const isTight = isNarrow && side % 2;
    const reach = back * (isTight ? 0.7 : 3);
    const top = plates.y[side] - back * 0.62 - (isTight ? 10 : 2);
    return Array.from({ length: count }, (_, index) => {
      const turn = (index - (count - 1) / 2) * (isTight ? 5 : 3);
      const angle = (turn * Math.PI) / 180;
      const [x, y] = [reach * Math.sin(angle), reach * (1 - Math.cos(angle))];
      return spot(plates.x[side] + x, top + y, { turn, size: back / card });
    });
  }

  /** @param {string[]} held @param {string} legal */
  function inHand(held, legal) {
    const rows =
      held.length <= perRow || held[0] === UNKNOWN ? [held.length] : twoRows(held, perRow);
    const span = held[0] === UNKNOWN ? room * 0.85 : room;
    const strip = Math.min(span / (Math.max(...rows) - 1), Math.max(THUMB + 6, card * 0.64));
    const first = nearRow - (rowGap * rows.length) / 2;
    const bend = isNarrow ? 1.3 : 0.9;
    const places = rows.flatMap((length, line) =>
      Array.from({ length }, (_, index) => ({ line, offset: index - (length - 1) / 2 })),
    );
    return places.map(({ line, offset }, index) => {
      const drop = (offset * offset * strip * bend * Math.PI) / 360;
      const y = first + line * rowGap + drop - (legal.includes(held[index]) ? lift : 0);
      return spot(width / 2 + offset * strip, y, { turn: offset * bend, strip: strip * unit });
    });
  }

  return {
    isNarrow,
    card: card * unit,
    plate: (side) => spot(plates.x[side], plates.y[side]),
    trick(side) {
      const [x, y] = [[0, 0.82, 0, -0.82][side], [-0.6, 0, 0.6, 0][side]];
      return spot(width / 2 + x * played, middle + y * played, { size: played / card });
    },
    fan: (side, held, legal) =>
      side === 2 && isSeated ? inHand(held, legal) : tucked(side, held.length),
  };
}
