// Where things lie on a live table's felt, which is whatever shape the screen leaves it.
import { identify } from "./cards.js";
import { UNKNOWN } from "./moment.js";

// Lengths here are pixels.
const THUMB = 40;
const BID_PAD = { height: 132, fitsBetweenPlatesFrom: 800 };
const COMPACT_BELOW = { width: 620, height: 400 };

/** The lengths of a hand's two rows. A suit is kept together if it can be. @param {string[]} held @param {number} most */
function twoRows(held, most) {
  const cuts = held.map((_, cut) => cut).filter((cut) => Math.max(cut, held.length - cut) <= most);
  const cost = (/** @type {number} */ cut) =>
    Math.abs(held.length - 2 * cut - 0.5) +
    (identify(held[cut]).suit === identify(held[cut - 1]).suit ? 4 : 0);
  const [cut] = cuts.sort((a, b) => cost(a) - cost(b));
  return [cut, held.length - cut];
}

/** @param {HTMLElement} felt @param {boolean} isSeated An onlooker holds no cards. @returns {Layout} */
export function seatedLayout(felt, isSeated) {
  const { clientWidth: width, clientHeight: height } = felt;
  const isNarrow = width < COMPACT_BELOW.width;
  const isShort = height < COMPACT_BELOW.height;
  const card = Math.max(
    52,
    Math.min(width * (isNarrow ? 0.2 : 0.115), height * (isNarrow ? 0.14 : 0.17)),
  );
  const room = width - card - (isNarrow ? Math.max(6, width * 0.3 - 86) : 60);
  const perRow = Math.max(7, Math.floor(room / THUMB) + 1);
  const [rowGap, lift] = [card * 0.92, card * (isNarrow ? 0.17 : 0.22)];
  // The nearest row runs off the edge of the felt, as cards do out of a hand.
  const nearRow = height - card * (isNarrow || isShort ? 0.52 : 0.58);
  const back = Math.min(card * 0.52, 54);
  const edge = isShort ? 36 : back * 1.3 + 14;
  const handTop = nearRow - card * 0.7 - lift - (perRow < 13 ? rowGap : 0);
  const bottom = isSeated ? handTop - (isShort ? 20 : 26) : height - edge;
  const middle = (edge + bottom) / 2;
  const inset = isNarrow ? width * 0.125 + 4 : Math.max(92, width * 0.125);
  const across = width - (isNarrow ? 4 * inset - 8 : 2 * inset + 170);
  const played = Math.min(card * 1.05, across / 2.65, (bottom - edge - 48) / 2.6);
  const isPadWide = isSeated && width < BID_PAD.fitsBetweenPlatesFrom;
  const beside = Math.min(
    middle + back * 0.5,
    isPadWide ? Math.max(edge + 20, handTop - BID_PAD.height - 28) : height,
  );
  const plates = {
    x: [width / 2, width - inset, width / 2, inset],
    y: [edge, beside, bottom, beside],
  };
  felt.style.setProperty("--hand-top", `${handTop}px`);
  felt.style.setProperty("--middle", `${middle}px`);
  felt.style.setProperty("--ring", `${played * 3.1}px`);

  const unit = 100 / width;
  /** @type {(x: number, y: number, more?: Partial<Spot>) => Spot} */
  const spot = (x, y, more) => ({ x: x * unit, y: y * unit, ...more });

  /** Backs spread from one point behind a plate. @param {number} side @param {number} count */
  function tucked(side, count) {
    const isTight = isNarrow && side % 2;
    const [reach, away] = [back * (isTight ? 0.7 : 3), side === 2 ? -1 : 1];
    const top = plates.y[side] - away * (back * 0.5 + (isTight ? 14 : 2));
    return Array.from({ length: count }, (_, index) => {
      const turn = (index - (count - 1) / 2) * (isTight ? 5 : 3);
      const angle = (turn * Math.PI) / 180;
      const [x, y] = [reach * Math.sin(angle), away * reach * (1 - Math.cos(angle))];
      return spot(plates.x[side] + x, top + y, { turn: away * turn, size: back / card });
    });
  }

  /** @param {string[]} held @param {string} legal */
  function inHand(held, legal) {
    const rows =
      held.length <= perRow || held[0] === UNKNOWN ? [held.length] : twoRows(held, perRow);
    const strip = Math.min(room / (Math.max(...rows) - 1), Math.max(THUMB + 6, card * 0.64));
    const first = nearRow - (rows.length > 1 ? rowGap : perRow < 13 ? rowGap / 2 : 0);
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
