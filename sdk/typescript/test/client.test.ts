// A real bot process against a scripted referee.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { on, once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { type TestContext, test } from "node:test";
import { promisify } from "node:util";
import { Server, ServerCredentials, type ServerDuplexStream, status } from "@grpc/grpc-js";
import * as pb from "../src/generated/spades_sdk/v1/spades";
import { Act } from "./puppet";

type Call = ServerDuplexStream<pb.PlayRequest, pb.PlayResponse>;
const PATIENT = { timeout: 120_000 };

function decision(act: Act, id = 1n, table = 1n): pb.Decision {
  const kind = pb.DecisionKind.DECISION_KIND_BID;
  return { ...pb.Decision.decode(new Uint8Array()), id, table, kind, seed: act };
}

function conversation(call: Call) {
  const requests = on(call, "data");
  const next = async (): Promise<pb.PlayRequest> => (await requests.next()).value[0];
  const send = (decisions: pb.Decision[], closedTables: bigint[] = []) =>
    call.write({ batch: { decisions, closedTables, handResults: [], gameResults: [] } });
  const welcome = (options = {}, reconnect = false) =>
    call.write({ welcome: { rules: undefined, clock: undefined, options, reconnect } });
  async function ask(decisions: pb.Decision[], closedTables: bigint[] = []) {
    send(decisions, closedTables);
    const answers: pb.Answer[] = [];
    while (answers.length < decisions.length)
      answers.push(...((await next()).reply?.answers ?? []));
    return answers;
  }
  return { call, next, send, welcome, ask };
}

async function start(t: TestContext) {
  const server = new Server();
  const calls = new PassThrough({ objectMode: true });
  server.addService(pb.RefereeServiceService, { play: (call: Call) => calls.write(call) });
  const bind = promisify(server.bindAsync.bind(server));
  const port = await bind("127.0.0.1:0", ServerCredentials.createInsecure());
  const env = { SPADES_ADDRESS: `127.0.0.1:${port}`, SPADES_TOKEN: "secret" };
  const bot = spawn(process.execPath, [join(__dirname, "puppet.js")], { env });
  t.after(() => {
    bot.kill();
    server.forceShutdown();
  });
  const exit = Promise.all([once(bot, "exit"), text(bot.stderr)]);
  const ended = exit.then(([[code], log]) => ({ code, log }));
  const incoming = calls[Symbol.asyncIterator]();
  async function accept() {
    const referee = conversation((await incoming.next()).value);
    return { ...referee, hello: (await referee.next()).hello };
  }
  return { ...(await accept()), accept, server, ended };
}

test("64-bit ids stay exact, and a table has its own bot until it closes", PATIENT, async (t) => {
  const referee = await start(t);
  assert.deepEqual([referee.hello?.token, referee.hello?.mayBidBlindNil], ["secret", false]);
  referee.welcome();
  const [a, b] = [2n ** 64n - 1n, 2n ** 64n - 2n];
  const ask = async (pairs: [bigint, bigint][], closed: bigint[] = []) => {
    const decisions = pairs.map(([id, table]) => decision(Act.Count, id, table));
    return (await referee.ask(decisions, closed)).map(({ id, bid }) => `${id}:${bid}`);
  };
  await ask([[a, a]]);
  const both: [bigint, bigint][] = [
    [a, a],
    [b, b],
  ];
  assert.deepEqual(await ask(both), [`${a}:2`, `${b}:1`]);
  assert.deepEqual(await ask(both, [a]), [`${a}:1`, `${b}:2`]);
  referee.call.end();
  assert.deepEqual(await referee.ended, { code: 0, log: "" });
});

test("a decision of an unknown kind is refused", PATIENT, async (t) => {
  const referee = await start(t);
  referee.welcome();
  const [answer] = await referee.ask([{ ...decision(Act.Count), kind: 9 as pb.DecisionKind }]);
  assert.match(answer?.error?.message ?? "", /no decision of kind 9/);
});

test("an early reply arrives while the next decision blocks", PATIENT, async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "spades-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "heard");
  const referee = await start(t);
  referee.welcome({ file });
  referee.send([decision(Act.Dawdle, 1n), decision(Act.BlockUntilFile, 2n)]);
  assert.equal((await referee.next()).reply?.answers.length, 1);
  writeFileSync(file, "");
  assert.equal((await referee.next()).reply?.answers[0]?.bid, 1);
});

test("an error costs one decision, and texts are cut between characters", PATIENT, async (t) => {
  const referee = await start(t);
  referee.welcome();
  const acts = [Act.Throw, Act.Fraction, Act.Later];
  const [thrown, fraction, later] = await referee.ask(acts.map((act) => decision(act)));
  assert.equal(thrown?.error?.message, `RangeError: ${"🂡".repeat(288)}`);
  assert.match(thrown?.error?.trace ?? "", /at Puppet\.bid/);
  assert.match(fraction?.error?.message ?? "", /bid\(\) must return .* not 2\.5/);
  assert.deepEqual([later?.bid, later?.note], [7, `\ufffd${"🂡".repeat(499)}`]);
  referee.call.end();
  assert.match((await referee.ended).log, /at Puppet\.bid/);
});

test("estimates are replaced by choice, and 14 are kept", PATIENT, async (t) => {
  const referee = await start(t);
  referee.welcome();
  const { estimates = [] } = (await referee.ask([decision(Act.Report)]))[0] ?? {};
  const seen = estimates.map(({ bid, points, win }) => `${bid} ${points} ${win}`);
  assert.deepEqual([seen.length, seen[0], seen[13]], [14, "0 Infinity 0.5", "13 13 undefined"]);
});

test("a view has the house rules", PATIENT, async (t) => {
  const referee = await start(t);
  const ask = async () => (await referee.ask([{ ...decision(Act.Rules), legalBids: [0, 5] }]))[0];
  referee.welcome();
  assert.equal((await ask())?.note, "free 0 false");
  const house = { minTeamBid: 4, tenFor200: true, bidding: pb.Bidding.BIDDING_WHIZ };
  const rules = { ...pb.Rules.decode(new Uint8Array()), ...house };
  referee.call.write({ welcome: { rules, clock: undefined, options: {}, reconnect: false } });
  const answer = await ask();
  assert.deepEqual([answer?.note, answer?.bid], ["whiz 4 true", 5]);
});

test("a later welcome replaces the settings; other messages are ignored", PATIENT, async (t) => {
  const referee = await start(t);
  referee.welcome({ bid: "3" });
  referee.call.write({});
  referee.welcome({ bid: "5" });
  assert.equal((await referee.ask([decision(Act.Option)]))[0]?.bid, 5);
});

test("a lost referee is reported in one line", PATIENT, async (t) => {
  const referee = await start(t);
  referee.welcome();
  await referee.ask([decision(Act.Count)]);
  referee.server.forceShutdown();
  const { code, log } = await referee.ended;
  assert.equal(code, 1);
  assert.match(log, /^Lost the referee at [^\n]*\n$/);
});

test("it redials when told to, until it is refused", PATIENT, async (t) => {
  const referee = await start(t);
  referee.welcome({}, true);
  referee.call.end();
  (await referee.accept()).call.emit("error", { code: status.UNAVAILABLE, details: "busy" });
  (await referee.accept()).call.emit("error", { code: status.UNAUTHENTICATED, details: "who?" });
  const { code, log } = await referee.ended;
  assert.equal(code, 1);
  assert.match(log, /who\?\n$/);
});
