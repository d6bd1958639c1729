// Talking to the table's server, at addresses relative to the page's own.

const RETRY_MILLISECONDS = 1500;
/** A stream can die without a sign, as when a phone changes networks. */
const RENEW_MILLISECONDS = 30_000;
const PATIENCE_MILLISECONDS = 20_000;

/** Null if the link leads nowhere any more, and undefined for no answer. @returns {Promise<State | null | undefined>} */
async function fetchState() {
  try {
    const signal = AbortSignal.timeout(PATIENCE_MILLISECONDS);
    const response = await fetch("state", { cache: "no-store", signal });
    if (response.ok) return await response.json();
    return response.status === 404 ? null : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Pass on every state, and what becomes of the connection, until the table closes.
 * @param {(state: State) => void} onState @param {(connection: Connection) => void} onConnection
 */
export function follow(onState, onConnection) {
  let stop = () => {};
  let isClosed = false;

  /** @param {State | null} state */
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
    const state = await fetchState();
    if (isClosed) return;
    if (state === undefined) onConnection("lost");
    else receive(state);
    if (isClosed) return;
    // A browser has six connections to a server, so a hidden tab asks now and then and holds none.
    if (state === undefined || document.hidden) return retry();
    stop();
    const stream = new EventSource("events");
    stream.onmessage = (event) => receive(JSON.parse(event.data));
    stream.onerror = retry;
    const renewal = setTimeout(connect, RENEW_MILLISECONDS);
    stop = () => {
      stream.close();
      clearTimeout(renewal);
    };
  }

  document.addEventListener("visibilitychange", () => isClosed || connect());
  for (const change of ["online", "offline"]) addEventListener(change, () => isClosed || connect());
  connect();
}

/** Resolves to why the action was refused, or to "". @param {string} action @param {object} body */
export async function post(action, body) {
  try {
    const headers = { "Content-Type": "application/json" };
    const signal = AbortSignal.timeout(PATIENCE_MILLISECONDS);
    const response = await fetch(action, {
      method: "POST",
      headers,
      signal,
      body: JSON.stringify(body),
    });
    return response.ok ? "" : `${(await response.json()).detail}`;
  } catch {
    return "That did not reach the table. Try again.";
  }
}
