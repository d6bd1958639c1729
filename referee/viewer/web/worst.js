// A bot's worst or best hands in the whole record, by cause.
import { grid, html, row } from "./dom.js";
import { gameNumbered, lastDecision, linkTo, replay } from "./place.js";

/** @param {string} label @param {string[]} choices */
function filterMenu(label, choices) {
  const options = choices.map((choice) => html("option", {}, choice));
  return /** @type {HTMLSelectElement} */ (html("select", { "aria-label": label }, ...options));
}

export const filterMenus = [
  filterMenu("Bot", replay.worst.bots),
  filterMenu("Cause", replay.worst.causes),
  filterMenu("Gain or loss", ["Losses", "Gains"]),
];

/** @param {Place} place */
function filteredHands(place) {
  const [bot, cause, direction] = place.filters;
  const { extent, rows } = replay.worst.lists[bot][cause][direction];
  const view = cause === replay.worst.causes.length - 1 ? "pair" : "table";
  const drawn = rows.map(([number, hand, [gap, ...cells]]) => {
    const game = gameNumbered(number);
    const where = `Game ${number}, hand ${hand}`;
    const decision = game ? lastDecision(game.hands[hand]) : 0;
    const href = game && linkTo(place, { view, game, hand, decision });
    return row([gap, href ? html("a", { href }, where) : `${where} *`, ...cells]);
  });
  const headings = ["Gap", "Hand", "As", "Its team", "The other team"];
  return [
    html("p", "quiet", `${replay.worst.bots[bot]} ${extent}`),
    rows.some(([number]) => !gameNumbered(number)) &&
      html("p", "quiet", "* Not on this page. See it with referee replay RECORD --game G --open."),
    rows.length > 0 && html("div", "scroll", grid(headings, drawn)),
  ];
}

/** @param {Place} place */
export function worstList(place) {
  const found = html("div", "found", ...filteredHands(place));
  filterMenus.forEach((menu, index) => {
    menu.selectedIndex = place.filters[index];
  });
  return [html("h2", {}, "Worst and best hands"), html("div", "filters", ...filterMenus), found];
}
