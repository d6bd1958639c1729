// Between the protocol's messages and the types that a bot sees.
import { Card } from "./cards";
import * as pb from "./generated/spades_sdk/v1/spades";
import { currentTrick, nearest, type Rules, type Seat, type Team, type View } from "./view";

export type Settings = Pick<View, "rules" | "options">;
export type Remarks = Pick<View, "note" | "report">;

const FAILED_NIL_TRICKS = new Map<pb.FailedNilTricks, Rules["failedNilTricks"]>([
  [pb.FailedNilTricks.FAILED_NIL_TRICKS_PARTNER, "partner"],
  [pb.FailedNilTricks.FAILED_NIL_TRICKS_IGNORED, "ignored"],
]);
const BIDDING = new Map<pb.Bidding, Rules["bidding"]>([
  [pb.Bidding.BIDDING_MIRROR, "mirror"],
  [pb.Bidding.BIDDING_WHIZ, "whiz"],
  [pb.Bidding.BIDDING_SUICIDE, "suicide"],
]);

/** Frozen, since every table shares them. */
export function settingsOf(welcome: pb.Welcome): Settings {
  const rules = welcome.rules ?? pb.Rules.decode(new Uint8Array());
  const failedNilTricks = FAILED_NIL_TRICKS.get(rules.failedNilTricks) ?? "bags";
  const bidding = BIDDING.get(rules.bidding) ?? "free";
  const { floor, blindNilMinDeficit } = rules;
  return {
    rules: Object.freeze({ ...rules, floor, blindNilMinDeficit, failedNilTricks, bidding }),
    options: Object.freeze(Object.assign(Object.create(null), welcome.options)),
  };
}

export function viewOf(decision: pb.Decision, settings: Settings, remarks: Remarks): View {
  const { seat } = decision;
  const plays = decision.plays.map(cardOf);
  return {
    seat: seat as Seat,
    partner: (seat ^ 2) as Seat,
    team: (seat & 1) as Team,
    opponents: (~seat & 1) as Team,
    dealer: decision.dealer as Seat,
    leader: decision.leader as Seat,
    handNumber: decision.handNumber,
    hand: decision.hand.map(cardOf),
    legalBids: decision.legalBids,
    legalCards: decision.legalCards.map(cardOf),
    bids: decision.bids.map((bid) => (bid < 0 ? undefined : bid)) as Four<number | undefined>,
    blindNils: decision.blindNils as Four<boolean>,
    plays,
    trick: currentTrick(plays),
    tricks: decision.tricks as Four<number>,
    spadesBroken: decision.spadesBroken,
    score: decision.score as [number, number],
    bags: decision.bags as [number, number],
    timeLeftMs: decision.timeLeftMs ?? Infinity,
    seed: decision.seed,
    rules: settings.rules,
    options: settings.options,
    note: remarks.note,
    report: remarks.report,
    nearestBid: (bid) => nearest(decision.legalBids, bid),
  };
}

type Four<T> = [T, T, T, T];

function cardOf(number: pb.Card): Card {
  return Card.of(number >> 4, number & 15);
}

export function numberOf(card: Card): pb.Card {
  return 16 * card.suit + card.rank;
}

/** At most `limit` characters, with no half of a surrogate pair, which UTF-8 cannot hold. */
export function cut(text: string, limit: number): string {
  const kept = text.length > limit ? [...text.slice(0, 2 * limit)].slice(0, limit).join("") : text;
  return kept.toWellFormed();
}
