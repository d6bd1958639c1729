import type { BotClass } from "./bot";

/** Play as `botClass` for the referee named in the environment, then end the process. */
export function run(botClass: BotClass): void {
  if (typeof botClass !== "function" || !botClass.prototype) {
    throw new TypeError("run() takes a class: write run(MyBot), not run(new MyBot())");
  }
  const address = process.env.SPADES_ADDRESS;
  if (!address) {
    console.error(
      "This is a Spades bot. The referee starts it and sets SPADES_ADDRESS. In its folder, try:\n\n" +
        "    referee match . mason\n",
    );
    process.exit(2);
  }
  // Exit outright, as a timer or worker of the bot's would keep the process alive.
  loadClient()
    .play(botClass, address, process.env.SPADES_TOKEN ?? "")
    .then(
      () => process.exit(0),
      (error: Error) => {
        console.error(error.message);
        process.exit(1);
      },
    );
}

/** gRPC loads only now, so unit tests do without it. Its source maps would slow every start. */
function loadClient(): typeof import("./client") {
  const mapped = process.sourceMapsEnabled;
  if (mapped) process.setSourceMapsEnabled(false);
  const client = require("./client");
  if (mapped) process.setSourceMapsEnabled(true);
  return client;
}
