// Turns the referee's batches into calls on a bot, and its choices into replies.
import { inspect } from "node:util";
import type { Bot, BotClass } from "./bot";
import { Card } from "./cards";
import * as pb from "./generated/spades_sdk/v1/spades";
import type { View } from "./view";
import { cut, numberOf, type Remarks, type Settings, settingsOf, viewOf } from "./wire";

// Replying this often leaves a slow decision last in its reply, where it pays for itself.
const REPLY_AFTER_MS = 3;
const MAX_NOTE_CHARS = 500;
const MAX_ESTIMATES = 14;
const MAX_ERROR_CHARS = 300;
const MAX_TRACE_CHARS = 4000;
const { DECISION_KIND_PLAY: PLAY, DECISION_KIND_BID: BID } = pb.DecisionKind;
const RETURN = { card: "play() must return", bid: "bid() must return" };
const REPORT = { card: "report() takes", bid: "report() takes" };

export function helloFor(botClass: BotClass, token: string): pb.Hello {
  const mayBidBlindNil = "blindNil" in botClass.prototype;
  return { protocolVersion: 1, token, maxBatch: 1024, mayBidBlindNil, wantsResults: false };
}

/** One stream's bots, by table. */
export class Session {
  private readonly bots = new Map<bigint, Bot>();
  private readonly settings: Settings;

  constructor(
    private readonly botClass: BotClass,
    welcome: pb.Welcome,
  ) {
    this.settings = settingsOf(welcome);
  }

  /** Work through a batch, yielding each reply as it falls due. */
  async *handle(batch: pb.Batch): AsyncGenerator<pb.Reply> {
    for (const table of batch.closedTables) this.bots.delete(table);
    let answers: pb.Answer[] = [];
    let due = performance.now() + REPLY_AFTER_MS;
    for (const decision of batch.decisions) {
      const answer: pb.Answer = { id: decision.id, note: "", estimates: [] };
      try {
        const view = viewOf(decision, this.settings, remarksIn(answer, decision.kind));
        const choice = ask(this.botAt(decision.table), decision.kind, view);
        const made = choice instanceof Promise ? await choice : choice;
        fillIn(answer, decision.kind, made, RETURN);
      } catch (error) {
        answer.error = report(error);
      }
      answers.push(answer);
      if (performance.now() > due) {
        yield { answers, earlierUs: 0 };
        answers = [];
        due = performance.now() + REPLY_AFTER_MS;
      }
    }
    if (answers.length > 0) yield { answers, earlierUs: 0 };
  }

  private botAt(table: bigint): Bot {
    let bot = this.bots.get(table);
    if (!bot) {
      bot = new this.botClass();
      // The hello goes out before any instance exists, so it cannot see a field.
      if (bot.blindNil && !("blindNil" in this.botClass.prototype)) {
        throw new TypeError("blindNil must be a method, not a field: write blindNil(view) { ... }");
      }
      this.bots.set(table, bot);
    }
    return bot;
  }
}

function ask(bot: Bot, kind: pb.DecisionKind, view: View): unknown {
  if (kind === PLAY) return bot.play(view);
  if (kind === BID) return bot.bid(view);
  if (kind === pb.DecisionKind.DECISION_KIND_BLIND_NIL) return bot.blindNil?.(view);
  throw new RangeError(`this SDK knows no decision of kind ${kind}; update it`);
}

function remarksIn(answer: pb.Answer, kind: pb.DecisionKind): Remarks {
  const reported: unknown[] = [];
  // A number too large for 32 bits would fail the encoding of the whole reply.
  const float = (value?: number | null) => (value == null ? undefined : Math.fround(value));
  return {
    note(text) {
      answer.note = cut(String(text), MAX_NOTE_CHARS);
    },
    report(choice, points, win) {
      const estimate = { points: float(points), win: float(win) };
      fillIn(estimate, kind, choice, REPORT);
      if (!reported.includes(choice)) reported.push(choice);
      const index = reported.indexOf(choice);
      if (index < MAX_ESTIMATES) answer.estimates[index] = estimate;
    },
  };
}

function fillIn(
  answer: pb.Answer | pb.Estimate,
  kind: pb.DecisionKind,
  choice: unknown,
  rule: typeof RETURN,
): void {
  if (kind === PLAY) {
    if (!(choice instanceof Card)) {
      throw new TypeError(`${rule.card} a Card from view.legalCards, not ${inspect(choice)}`);
    }
    answer.card = numberOf(choice);
  } else if (kind === BID) {
    // Anything but a 32-bit integer would fail the encoding of the whole reply.
    if (typeof choice !== "number" || (choice | 0) !== choice) {
      throw new TypeError(`${rule.bid} one of view.legalBids, not ${inspect(choice)}`);
    }
    answer.bid = choice;
  } else {
    answer.blindNil = Boolean(choice);
  }
}

function report(error: unknown): pb.Error {
  const trace = inspect(error);
  console.error(trace);
  const message = error instanceof Error ? `${error.name}: ${error.message}` : `Threw ${trace}`;
  return { message: cut(message, MAX_ERROR_CHARS), trace: cut(trace, MAX_TRACE_CHARS) };
}
