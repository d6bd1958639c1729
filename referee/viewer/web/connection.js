// Talking to the table's server, at addresses relative to the page's own.

const RETRY_MILLISECONDS = 1500;

/**
 * Pass on every state, and what becomes of the connection, until the table closes.
 * @param {(state: State) => void} onState @param {(connection: Connection) => void} onConnection
 */
export function follow(onState, onConnection) {
  let stop = () => {};
  let isClosed = false;

  /** @param {State | null} state Null if the link leads nowhere any more. */
  function receive(state) {
    isClosed ||= state?.closed ?? true;
    if (state) onState(state);
    onConnection(isClosed ? "closed" : "open");
    if (isClosed) stop();
  }

  function retry() {
    stop();
    const timer = setTimeout(connect, RETRY_MILLISECONDS);
    stop = () => clearTimeout(timer);
  }

  async function connect() {
    try {
      const response = await fetch("state", { cache: "no-store" });
      if (!response.ok && response.status !== 404) throw new Error(response.statusText);
      receive(response.ok ? await response.json() : null);
    } catch {
      if (isClosed) return;
      onConnection("lost");
      return retry();
    }
    if (isClosed) return;
    // A browser has six connections to a server, so a hidden tab asks now and then and holds none.
    if (document.hidden) return retry();
    stop();
    const stream = new EventSource("events");
    stream.onmessage = (event) => receive(JSON.parse(event.data));
    stream.onerror = retry;
    stop = () => stream.close();
  }

  document.addEventListener("visibilitychange", () => isClosed || connect());
  for (const change of ["online", "offline"]) addEventListener(change, () => isClosed || connect());
  connect();
}

/** Resolves to why the action was refused, or to "". @param {string} action @param {object} body */
export async function post(action, body) {
  try {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch(action, { method: "POST", headers, body: JSON.stringify(body) });
    return response.ok ? "" : `${(await response.json()).detail}`;
  } catch {
    return "That did not reach the table. Try again.";
  }
}
