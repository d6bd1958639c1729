// The bot's end of the stream.
import { existsSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { type ChannelCredentials, credentials, type StatusObject, status } from "@grpc/grpc-js";
import type { BotClass } from "./bot";
import * as pb from "./generated/spades_sdk/v1/spades";
import { helloFor, Session } from "./session";

const CHANNEL_OPTIONS = {
  // Proxy variables would divert even a loopback address.
  "grpc.enable_http_proxy": 0,
  "grpc.enable_retries": 0,
  // Even without retries, a write that fits in their buffer counts as done before it has left.
  "grpc.retry_buffer_size": 0,
  "grpc.enable_channelz": 0,
  "grpc.service_config_disable_resolution": 1,
  // A shared connection would add its own pause to each redial.
  "grpc.use_local_subchannel_pool": 1,
};
// Keeps a remote bot's idle stream open through NAT, and notices when it is dead.
const PINGS = { "grpc.keepalive_time_ms": 60_000 };
const FINAL_STATUSES = [status.UNAUTHENTICATED, status.FAILED_PRECONDITION];
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5000;
const TLS = "tls://";
// Node.js would trust only its own list, which serves where none of these exists.
const SYSTEM_ROOTS = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/cert.pem",
];

/** Dial the referee and answer it, again and again if its welcome says to reconnect. */
export async function play(botClass: BotClass, address: string, token: string): Promise<void> {
  const secure = address.startsWith(TLS);
  const target = secure ? address.slice(TLS.length) : address;
  const trust = secure ? tlsCredentials() : credentials.createInsecure();
  // A sandbox stops its bot between turns, so a ping would seem to go unanswered.
  const options = { ...CHANNEL_OPTIONS, ...(address.startsWith("unix:") ? {} : PINGS) };
  let reconnect: boolean | undefined;
  let pause = FIRST_PAUSE_MS;
  for (;;) {
    const client = new pb.RefereeServiceClient(target, trust, options);
    const { code, details } = await playStream(client, botClass, token, (welcome) => {
      reconnect = welcome.reconnect;
      pause = FIRST_PAUSE_MS;
    });
    client.close();
    if (code !== status.OK) {
      const what = reconnect === undefined ? "Could not join" : "Lost";
      const why = details.replace(/\s+/g, " ").replace(/\.? Resolution note: ?$/, "");
      const problem = `${what} the referee at ${address}: ${why}`;
      if (!reconnect || FINAL_STATUSES.includes(code)) throw new Error(problem);
      if (pause === FIRST_PAUSE_MS) console.error(`${problem}; dialling again`);
    }
    if (!reconnect) return;
    await sleep(pause);
    pause = Math.min(2 * pause, LONGEST_PAUSE_MS);
  }
}

function playStream(
  client: pb.RefereeServiceClient,
  botClass: BotClass,
  token: string,
  onWelcome: (welcome: pb.Welcome) => void,
): Promise<StatusObject> {
  const stream = client.play();
  let session: Session | undefined;
  let work = Promise.resolve();
  let open = true;

  async function answer(replies: AsyncIterable<pb.Reply>): Promise<void> {
    for await (const reply of replies) {
      // Wait until it has left: the next decision blocks the event loop, and the socket with it.
      if (open) await new Promise((sent) => stream.write({ reply }, sent));
      if (!open) return;
    }
  }

  return new Promise((resolve, reject) => {
    stream.on("data", ({ welcome, batch }: pb.PlayResponse) => {
      if (welcome) {
        onWelcome(welcome);
        session = new Session(botClass, welcome);
      } else if (session && batch) {
        const replies = session.handle(batch);
        work = work.then(() => answer(replies)).catch(reject);
      }
    });
    // The status follows every error, and says the same.
    stream.on("error", () => {});
    stream.on("status", (ending: StatusObject) => {
      open = false;
      resolve(ending);
    });
    stream.write({ hello: helloFor(botClass, token) });
  });
}

function tlsCredentials(): ChannelCredentials {
  const { SPADES_CA_FILE: caFile, SSL_CERT_FILE: systemFile = "" } = process.env;
  const file = caFile || [systemFile, ...SYSTEM_ROOTS].find(existsSync);
  try {
    return credentials.createSsl(file ? readFileSync(file) : null);
  } catch (error) {
    const what = caFile ? "SPADES_CA_FILE" : "the system's certificates in";
    throw new Error(`Cannot read ${what} ${file}: ${(error as Error).message}`);
  }
}
