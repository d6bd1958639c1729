// A live table's panels: the score, the rules, the last trick, the bots' notes and the result.
import { cardElement } from "./cards.js";
import { grid, html, points, row, signed } from "./dom.js";
import { choiceAt, SCORED, SEATS, SIDES } from "./moment.js";
import { bagFootnote, sheetCells, sheetHeadings } from "./sheet.js";
import { outcomeOf, teamIs, whoIs } from "./telling.js";
import { choiceChip, showValue } from "./values.js";

/** The hands whose scores have been shown. @param {State} state @param {Step} step */
function scoredHands({ hands }, { hand, decision }) {
  return hands.slice(0, hand + Number(decision === SCORED));
}

/** @param {State} state @param {Step} step */
export function scorePanel(state, step) {
  const hands = scoredHands(state, step);
  const rows = hands.map((hand, index) =>
    row([index, ...sheetCells(hand, 0), ...sheetCells(hand, 1)]),
  );
  const { house, target, bagLimit, bagPenalty } = state.rules;
  const sheet = [grid(sheetHeadings(), rows), bagFootnote(hands, state.rules)];
  return [
    html("h2", {}, "Score"),
    rows.length
      ? html("div", "sheet", ...sheet)
      : html("p", "quiet", "No hand has been scored yet."),
    html("h2", {}, "Rules"),
    house !== "" && html("p", "house", house),
    html(
      "p",
      "quiet",
      `The game is to ${target}. Follow suit if you can; spades are trumps. A team that takes the `,
      "tricks that it bid scores 10 for each, and otherwise loses as much. Extra tricks are bags: ",
      `every ${bagLimit} cost ${bagPenalty}. Nil is a bid to take none, for 100 won or lost.`,
    ),
  ];
}

/** On the latest hand that was scored. @param {State} state @param {Step} step */
export function notesPanel(state, step) {
  const hands = scoredHands(state, step);
  const hand = hands.at(-1);
  const notes = Object.entries(hand?.notes ?? {});
  if (!hand || !notes.length) return [];
  const items = notes.map(([key, note]) => {
    const decision = Number(key);
    const seat = hand.turns[decision];
    const when = decision < 4 ? " bid " : `, trick ${Math.floor(decision / 4)}: `;
    const who = html("b", `side team${seat % 2}`, SEATS[seat]);
    const move = [who, ` (${state.bots[seat]})`, when, choiceChip(choiceAt(hand, decision))];
    return html("li", {}, html("p", {}, ...move), html("p", "note", note));
  });
  return [
    html("h2", {}, `The bots' notes on hand ${hands.length - 1}`),
    html("ul", "notes", ...items),
  ];
}

/** @param {State} state @param {Step} step */
export function lastTrickPanel(state, { hand, decision }) {
  const { plays, turns, winners } = state.hands[hand];
  const trick = Math.min(Math.floor(decision / 4) - 2, winners.length - 1);
  const cards = [...plays.slice(4 * trick, 4 * trick + 4)].map((card, index) => {
    const [element, seat] = [cardElement(card), turns[4 * trick + index + 4]];
    showValue(element, card);
    element.classList.toggle("winning", seat === winners[trick]);
    return html("li", `team${seat % 2}`, html("i", "side", whoIs(state, seat)), element);
  });
  const story = `${whoIs(state, turns[4 * trick + 4])} led. ${whoIs(state, winners[trick])} won it.`;
  return [html("h2", {}, `Trick ${trick + 1}`), html("ol", "last", ...cards), html("p", {}, story)];
}

/** @param {State} state @param {LiveHand} hand @param {number} team */
function teamResult(state, { parts, change, after, before, bids, winners }, team) {
  const reasons = (parts?.[team] ?? []).map(([reason, share]) =>
    html("li", {}, html("span", {}, reason), html("span", {}, signed(share))),
  );
  const tricks = [team, team + 2].map((seat) => {
    const won = winners.filter((winner) => winner === seat).length;
    const bid = Number(bids[seat]) ? `bid ${bids[seat]}` : bids[seat];
    return html(
      "li",
      {},
      html("span", {}, whoIs(state, seat)),
      html("span", {}, `${bid}, won ${won}`),
    );
  });
  const name = teamIs(state, team);
  return html(
    "div",
    `share team${team}`,
    html("i", "side", name, name !== SIDES[team] && html("small", {}, ` ${SIDES[team]}`)),
    html("b", {}, points((after ?? before).score[team])),
    change !== null && html("span", "quiet", `${signed(change[team])} this hand`),
    html("ul", {}, ...reasons),
    after !== null && html("ul", "quiet", ...tricks),
  );
}

/** At the end of a hand, or of the game. @param {State} state @param {Step} step @param {boolean} isEnd */
export function resultParts(state, step, isEnd) {
  const { fault, ending, winner, teams } = state;
  const how = ending && `${winner === null ? "Drawn" : `${teams[winner]} won`} ${ending}.`;
  const why = isEnd && (fault?.text ?? how);
  const shares = [0, 1].map((team) => teamResult(state, state.hands[step.hand], team));
  return [
    html("h2", {}, isEnd ? outcomeOf(state) : `Hand ${step.hand}`),
    why ? html("p", "quiet", why) : null,
    html("div", "shares", ...shares),
  ];
}
