// The views of a whole record: its swings, its games and its summary.
import { grid, html, points, row, signed } from "./dom.js";
import {
  gameNumbered,
  knowsResult,
  lastDecision,
  linkTo,
  otherTable,
  replay,
  resultOf,
} from "./place.js";

/** @param {Game} game @param {number} hand */
function swingText(game, hand) {
  const swing = game.swings[hand];
  if (typeof swing !== "number") return "only one table finished it";
  return swing ? `${signed(Math.abs(swing))} to ${game.gainers?.[swing > 0 ? 0 : 1]}` : "no swing";
}

/** @param {Place} place */
export function swingHeadline(place) {
  const { game, hand, seat } = place;
  const other = /** @type {Game} */ (otherTable(game));
  if (!other.hands[hand]) {
    const ended = `Game ${other.number} ended in hand ${other.hands.length - 1}: ${resultOf(other)}.`;
    return [`Hand ${hand} at one table`, html("small", {}, ended)];
  }
  return [
    `Hand ${hand} at both tables`,
    knowsResult(place) && `: ${swingText(game, hand)}`,
    seat !== null &&
      html("small", {}, "Each table shows its own bot's view. Neither saw the other table."),
  ];
}

/** @param {Place} place */
export function swingList(place) {
  if (place.seat !== null) {
    const link = html(
      "a",
      { href: linkTo(place, { seat: null, decision: 0 }) },
      "Open all cards to see them.",
    );
    return [
      html("h2", {}, "Largest swings"),
      html("p", "quiet", "A seat does not know the swings.", link),
    ];
  }
  const rows = replay.swings.map(({ game: number, hand }) => {
    const game = /** @type {Game} */ (gameNumbered(number));
    const other = /** @type {Game} */ (otherTable(game));
    const href = linkTo(place, { game, hand, decision: 4 });
    const changes = [game, other].map((table) => table.hands[hand].change?.map(signed).join(", "));
    const current = hand === place.hand && [game, other].includes(place.game);
    const where = [game.second ? number : `${number} and ${other.number}`, hand];
    return row(
      [html("a", { href }, swingText(game, hand)), ...where, ...changes.map(String)],
      current,
    );
  });
  const meaning =
    "A swing is a team's lead on one deal, added over both tables, so the luck of the cards " +
    `cancels. Each bag counts as ${points(-replay.rules.bagCost)}.`;
  const headings = ["Swing", "Games", "Hand", "First table (N/S, E/W)", "Second table"];
  return [
    html("h2", {}, "Largest swings"),
    html("p", "quiet", rows.length ? meaning : "No hand went differently at its two tables."),
    rows.length > 0 && html("div", "scroll", grid(headings, rows)),
  ];
}

/** @param {Place} place */
export function gameList(place) {
  const rows = replay.games.map((game) => {
    const start = { view: "table", game, hand: 0, decision: 0 };
    const hand = game.hands.length - 1;
    const end = linkTo(place, { ...start, hand, decision: lastDecision(game.hands[hand]) });
    const fault = game.fault ? ` (${game.fault.kind})` : "";
    const cut = game.second?.hands.findIndex((each) => each.fault) ?? -1;
    const toCut = linkTo(place, { view: "pair", game, hand: cut, decision: Infinity });
    const cells = [
      html(
        "a",
        { href: linkTo(place, start) },
        `Game ${game.number}`,
        game.fault && html("small", "fault", " fault"),
      ),
      ...game.teams.map((team, side) => html(side === game.winner ? "b" : "span", "name", team)),
      html("span", "score", game.score.map(points).join(" : ")),
      game.hands.length,
      html("a", { href: end, class: fault ? "fault" : "plain" }, resultOf(game), fault),
    ];
    if (cut >= 0) {
      const link = html("a", { href: toCut, class: "fault" }, "fault at the second table");
      cells.push(html("span", {}, cells.pop() ?? "", "; ", link));
    }
    return row(cells, game === place.game);
  });
  return [
    html("h2", {}, "Games"),
    html("p", "quiet", replay.selection),
    html("div", "scroll", grid(["", "N/S", "E/W", "Score", "Hands", "Result"], rows)),
  ];
}

export function summaryParts() {
  const { headline, lines, tables } = replay.summary;
  const drawn = tables.map(([headings, ...cells]) => {
    const rows = cells.map((line) => row(line));
    return html("div", "scroll", grid(headings, rows));
  });
  return [
    html("h2", {}, headline),
    ...lines.map((line) => html("p", "quiet", line)),
    ...drawn,
    html("p", "quiet", replay.selection),
  ];
}
