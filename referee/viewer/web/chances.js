// The chance of winning through a game, and how much of each hand's change was skill or luck.
import { html, signed, svg } from "./dom.js";
import { SCORED, SEATS, SIDES } from "./moment.js";
import { knownOpinions, mistakeText, ownerOf } from "./opinions.js";
import { handsAcross, handsSoFar, knowsResult, linkTo, replay } from "./place.js";
import { percent } from "./values.js";

const PLOT = { width: 320, left: 40, right: 10, top: 8, line: 76, bars: 22, gap: 8 };
/** The least chance that a mistake must lose for a dot. More dots would hide the line. */
const LEAST_DOT = 0.03;

/** @typedef {{hand: number, decision: number, chance: number}} Point */

/** @param {number[]} numbers */
function sum(numbers) {
  return numbers.reduce((total, each) => total + each, 0);
}

/**
 * A point for each trick and for the bidding. Each seat knows other cards, so their mean is drawn.
 * @param {Place} place @param {Valued[]} opinions @param {number} team @returns {Point[]}
 */
function chancePoints(place, opinions, team) {
  /** @type {Map<string, Point[]>} */
  const rounds = new Map();
  for (const { hand, decision, seat, choice, opinion } of opinions) {
    const win = opinion.values.find(([each]) => each === choice)?.[2] ?? null;
    if (win === null) continue;
    const key = `${hand} ${Math.floor(decision / 4)}`;
    const point = { hand, decision, chance: seat % 2 === team ? win : 1 - win };
    rounds.set(key, [...(rounds.get(key) ?? []), point]);
  }
  const points = [...rounds.values()].map((round) => ({
    ...round[0],
    chance: sum(round.map(({ chance }) => chance)) / round.length,
  }));
  const { hands, winner, ending, fault } = place.game;
  const last = hands.length - 1;
  // A forfeit is neither skill nor luck, and a second table has no end.
  if (ending && !fault && points.at(-1)?.hand === last && knowsResult(place, last)) {
    const chance = winner === null ? 0.5 : Number(winner === team);
    points.push({ hand: last, decision: SCORED, chance });
  }
  return points;
}

/**
 * By hand. Skill is the chance that the other side gave away, less ours, and luck is the rest.
 * @param {Point[]} points @param {Valued[]} opinions @param {number} team
 */
function skillAndLuck(points, opinions, team) {
  const ends = new Map(points.map(({ hand, chance }) => [hand, chance]));
  let before = 0.5;
  return [...ends].map(([hand, chance]) => {
    const gifts = opinions
      .filter((each) => each.hand === hand)
      .map(({ seat, opinion }) => (seat % 2 === team ? -1 : 1) * (opinion.chanceLost ?? 0));
    const [skill, change] = [sum(gifts), chance - before];
    before = chance;
    return { hand, skill, luck: change - skill };
  });
}

/** @param {number} share */
function changeText(share) {
  return `${signed(Math.round(100 * share) || 0)}%`;
}

/**
 * @param {Place} place @param {Point[]} points @param {Valued[]} mistakes
 * @param {ReturnType<typeof skillAndLuck>} shares
 */
function plot(place, points, mistakes, shares) {
  const { width, left, right, top, line, bars, gap } = PLOT;
  const axis = top + line + gap + bars;
  const height = shares.length ? axis + bars + 2 : 2 * top + line;
  const step = (width - left - right) / handsAcross(place);
  const x = (/** @type {{hand: number, decision: number}} */ at) =>
    left + (at.hand + at.decision / SCORED) * step;
  const y = (/** @type {number} */ chance) => top + (1 - chance) * line;
  const ruling = (/** @type {number} */ level, /** @type {string} */ label) => [
    svg("line", { x1: left, x2: width - right, y1: level, y2: level }),
    svg("text", { x: left - 6, y: level + 4 }, label),
  ];
  const bands = handsSoFar(place).map((_, hand) => {
    const share = shares.find((each) => each.hand === hand);
    const split = share ? `: skill ${changeText(share.skill)}, luck ${changeText(share.luck)}` : "";
    const href = linkTo(place, { hand, decision: 0 });
    return svg(
      "a",
      { href, class: hand === place.hand ? "current" : "", tabindex: -1 },
      svg("title", {}, `Hand ${hand}${split}`),
      svg("rect", { x: left + hand * step, y: 0, width: step, height, rx: 4 }),
    );
  });
  const largest = Math.max(
    0.1,
    ...shares.flatMap(({ skill, luck }) => [skill, luck].map(Math.abs)),
  );
  const columns = shares.flatMap(({ hand, skill, luck }) =>
    Object.entries({ skill, luck }).map(([kind, share], index) => {
      const d = `M${left + (hand + 0.18 + 0.34 * index) * step},${axis}v${(-share / largest) * bars}`;
      return svg("path", { class: kind, d: `${d}h${0.3 * step}V${axis}Z` });
    }),
  );
  const dots = mistakes.map(({ hand, decision, seat, opinion }) => {
    const at = points.filter((point) => x(point) <= x({ hand, decision })).pop();
    const r = Math.min(5, 2 + Math.sqrt(Math.max(0, opinion.chanceLost ?? 0)) * 7);
    return svg(
      "a",
      { href: linkTo(place, { hand, decision }), tabindex: -1 },
      svg("title", {}, `${SEATS[seat]}: ${mistakeText(opinion)}`),
      svg("circle", { cx: x({ hand, decision }), cy: y(at?.chance ?? 0.5), r }),
    );
  });
  const trace = points.map((point) => `L${x(point).toFixed(1)},${y(point.chance).toFixed(1)}`);
  return svg(
    "svg",
    {
      viewBox: `0 0 ${width} ${height}`,
      class: "chart",
      "aria-label": "Chance of winning by hand",
    },
    ...bands,
    ...[1, 0.5, 0].flatMap((chance) => ruling(y(chance), percent(chance))),
    ...(shares.length ? ruling(axis, "") : []),
    ...columns,
    svg("line", { class: "now", x1: x(place), x2: x(place), y1: top, y2: top + line }),
    svg("path", { d: `M${left},${y(0.5)}${trace.join("")}` }),
    ...dots,
  );
}

/** What luck holds besides the cards: the play of the seats that are not judged here. @param {Place} place */
function luckLabel({ game, seat }) {
  return seat === null && game.reviewed?.length === 4 ? "luck" : "luck and others' play";
}

/** The panel's parts, or none if the view knows of no chances. @param {Place} place */
export function chanceParts(place) {
  const { game, seat } = place;
  const opinions = knownOpinions(place).filter(
    ({ opinion }) => !game.reviewed || opinion.loss !== undefined,
  );
  const isOneSided = opinions.length > 0 && opinions.every((each) => each.seat % 2);
  const team = seat === null ? Number(isOneSided) : seat % 2;
  const points = chancePoints(place, opinions, team);
  const heading = html("h2", {}, "Chance of winning ", html("i", `side team${team}`, SIDES[team]));
  if (!points.length) {
    if (!replay.review) return [];
    const none = seat === null ? "" : ` for ${SEATS[seat]} so far`;
    const why = game.reviewed
      ? `${replay.review.coach} gave no chances${none}.`
      : "This table was not reviewed.";
    return [heading, html("p", "quiet name", why)];
  }
  const owners = new Set(opinions.map((each) => ownerOf(each.opinion, game, each.seat)));
  const mistakes = opinions.filter(
    ({ opinion }) => opinion.isMistake && (opinion.chanceLost ?? 0) >= LEAST_DOT,
  );
  const shares = game.reviewed ? skillAndLuck(points, opinions, team) : [];
  const end = points[points.length - 1].chance;
  const skill = sum(shares.map((share) => share.skill));
  // Rounded so that the two add up.
  const luck = (Math.round(100 * end) - 50 - Math.round(100 * skill)) / 100;
  const legend = html(
    "p",
    "legend",
    html("span", "skill", "skill ", html("b", {}, changeText(skill))),
    " ",
    html("span", "luck", `${luckLabel(place)} `, html("b", {}, changeText(luck))),
  );
  const whose = [...owners].map((owner) => `${owner}'s`).join(" and ");
  return [
    heading,
    html("div", `team${team}`, plot(place, points, mistakes, shares)),
    shares.length > 0 && legend,
    html(
      "p",
      "quiet name",
      `From 50% to ${percent(end)}, in ${whose} opinion.`,
      mistakes.length > 0 && " Dots are large mistakes.",
    ),
  ];
}
