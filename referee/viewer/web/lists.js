// The views of a whole record: its swings, its games and its summary.
import { grid, html, points, row, signed } from "./dom.js";
import { SEATS } from "./moment.js";
import { allMistakes } from "./opinions.js";
import {
  gameNumbered,
  knowsResult,
  lastDecision,
  linkTo,
  otherTable,
  replay,
  resultOf,
} from "./place.js";
import { choiceChip, percent } from "./values.js";

const MAX_MISTAKES = 100;

/** @param {Place} place @param {string} title @param {string} reason */
function closedToASeat(place, title, reason) {
  const href = linkTo(place, { seat: null, decision: 0 });
  const link = html("a", { href }, "Open all cards to see them.");
  return [html("h2", {}, title), html("p", "quiet", reason, link)];
}

/** @param {Game} game @param {number} hand */
function swingText(game, hand) {
  const swing = game.swings[hand];
  if (typeof swing !== "number") {
    const isFinished = [game, otherTable(game)].some((table) => table?.hands[hand]?.after);
    return `${isFinished ? "only one" : "neither"} table finished it`;
  }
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
  if (place.seat !== null)
    return closedToASeat(place, "Largest swings", "A seat does not know the swings.");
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
export function mistakeList(place) {
  const coach = replay.review?.coach;
  const title = `Worst mistakes, in ${coach}'s opinion`;
  if (place.seat !== null) return closedToASeat(place, title, "These name every seat's cards.");
  const mistakes = [...allMistakes].sort((a, b) => (b.opinion.loss ?? 0) - (a.opinion.loss ?? 0));
  const rows = mistakes.slice(0, MAX_MISTAKES).map(({ seat, choice, opinion, ...at }) => {
    const stage = at.decision < 4 ? "bidding" : `trick ${Math.floor(at.decision / 4)}`;
    const href = linkTo(place, { ...at, view: "table" });
    return row([
      html("a", { href }, `Game ${at.game.number}, hand ${at.hand}, ${stage}`),
      html("span", "name", `${at.game.bots[seat]} (${SEATS[seat]})`),
      choiceChip(choice),
      choiceChip(opinion.values[0][0]),
      Math.round(opinion.loss ?? 0),
      percent(opinion.chanceLost ?? 0, 1),
    ]);
  });
  const cut = mistakes.length > rows.length ? `, and these are the worst ${rows.length}` : "";
  const meaning =
    `This page's games have ${mistakes.length}${cut}. Each decision is judged by what its seat ` +
    `knew. A bot that plays better than ${coach} will also be told that it errs.`;
  const headings = ["", "Bot", "Chose", "Better", "Points lost", "Chance lost"];
  return [
    html("h2", {}, title),
    html("p", "quiet", rows.length ? meaning : "No loss was large and sure enough to show."),
    rows.length > 0 && html("div", "scroll", grid(headings, rows)),
  ];
}

/** @param {Place} place @param {Game} game */
function secondTableFaults(place, game) {
  return (game.second?.hands ?? []).flatMap((cut, hand) => {
    if (!cut.fault) return [];
    const href = linkTo(place, { view: "pair", game, hand, decision: lastDecision(cut) });
    return ["; ", html("a", { href, class: "fault" }, `fault at the second table in hand ${hand}`)];
  });
}

/** @param {Place} place */
export function gameList(place) {
  const rows = replay.games.map((game) => {
    const start = { view: "table", game, hand: 0, decision: 0 };
    const hand = game.hands.length - 1;
    const end = linkTo(place, { ...start, hand, decision: lastDecision(game.hands[hand]) });
    const fault = game.fault ? ` (${game.fault.kind})` : "";
    const result = html(
      "a",
      { href: end, class: fault ? "fault" : "plain" },
      resultOf(game),
      fault,
    );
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
      html("span", {}, result, ...secondTableFaults(place, game)),
    ];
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
