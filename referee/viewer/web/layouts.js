// Where things lie on a replay's felt, which has room for four open hands.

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

/** @param {HTMLElement} board @returns {Layout} */
export function openLayout(board) {
  const isNarrow = board.clientWidth < NARROW_BELOW_PIXELS;
  const usual = isNarrow ? NARROW : WIDE;
  const spot = (/** @type {typeof WIDE.trick} */ { x, y }) => {
    return (/** @type {number} */ side) => ({ x: x[side], y: y[side] });
  };
  return {
    isNarrow,
    card: isNarrow ? 13 : 7.6,
    plate: spot(usual.plates),
    trick: spot(usual.trick),
    fan(side, held, legal, isValued) {
      const { hands, spacing, rowLength, rowGap, lift } =
        isValued && side % 2 && isNarrow ? SPREAD : usual;
      const rows = side % 2 ? Math.ceil(held.length / rowLength) : 1;
      const across = Math.ceil(held.length / rows);
      const room = side % 2 ? rowLength : 13;
      const strip =
        spacing[side % 2] * (isValued ? Math.min(WIDEST, (room - 1) / (across - 1)) : 1);
      // A fourth row goes above the others, clear of the plate.
      const middle = Math.max((rows - 1) / 2, rows - 2);
      return held.map((card, index) => {
        const line = Math.floor(index / across);
        const offset = (index % across) - (Math.min(across, held.length - line * across) - 1) / 2;
        const y = hands.y[side] + (line - middle) * rowGap + offset * offset * 0.035;
        return {
          x: hands.x[side] + offset * strip,
          y: y - (legal.includes(card) ? lift / rows : 0),
          turn: isValued ? 0 : offset * 1.2,
          strip,
        };
      });
    },
  };
}
