// The opinions in a page, and which of them a view may know.
import { choiceAt } from "./moment.js";
import { maySee, replay } from "./place.js";
import { lossText } from "./values.js";

export const DECLINED = "no blind nil";

/** In the order of play. @param {Game} game @returns {Valued[]} */
function opinionsIn(game) {
  return game.hands.flatMap((played, hand) =>
    played.turns.flatMap((seat, decision) => {
      const [offer, opinion] = [played.offers?.[decision], played.opinions[decision]];
      const at = { game, hand, decision, seat };
      return [
        ...(offer ? [{ ...at, choice: DECLINED, opinion: offer }] : []),
        ...(opinion ? [{ ...at, choice: choiceAt(played, decision), opinion }] : []),
      ];
    }),
  );
}

/** Above 0 if the first comes later in the page. @param {Valued | Place} a @param {Valued | Place} b */
function order(a, b) {
  return a.game.number - b.game.number || a.hand - b.hand || a.decision - b.decision;
}

/** Another seat's values would give its cards away. @param {Place} place */
export function opinionAt(place) {
  const hand = place.game.hands[place.hand];
  return maySee(place, hand.turns[place.decision]) ? hand.opinions[place.decision] : undefined;
}

/** The game's opinions. A seat knows only its own, up to now. @param {Place} place */
export function knownOpinions(place) {
  return opinionsIn(place.game).filter(
    (each) => place.seat === null || (each.seat === place.seat && order(each, place) <= 0),
  );
}

/** @param {Place} place */
export function knownMistakes(place) {
  return knownOpinions(place).filter(({ opinion }) => opinion.isMistake);
}

/** @param {Opinion} opinion @param {Game} game @param {number} seat */
export function ownerOf(opinion, game, seat) {
  return opinion.loss === undefined ? game.bots[seat] : (replay.review?.coach ?? "");
}

/** @param {Opinion} opinion */
export function mistakeText(opinion) {
  return `a mistake of ${lossText(opinion)}`;
}

export const allMistakes = replay.games
  .filter((game) => game.reviewed)
  .flatMap(opinionsIn)
  .filter(({ opinion }) => opinion.isMistake);

/** The next mistake that the view may see, or the previous. @param {Place} place @param {number} direction */
export function mistakeBeside(place, direction) {
  return allMistakes
    .filter((each) => maySee(place, each.seat) && direction * order(each, place) > 0)
    .at(direction > 0 ? 0 : -1);
}
