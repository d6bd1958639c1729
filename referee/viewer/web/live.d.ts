// What a live table's server sends. `referee/playing/state.py` says what each part means.

interface LiveHand extends Play {
  deal: string[];
  notes: Record<number, string>;
}

interface Ask {
  turn: number;
  kind: "blind_nil" | "bid" | "play";
  legal: string[];
  refused: Record<string, string>;
}

interface State extends Players {
  version: number;
  seat: number | null;
  phase: "starting" | "playing" | "scored" | "over" | "stopped";
  closed: boolean;
  notice: string;
  awaited: number[];
  people: boolean[];
  rules: Rules;
  winner: number | null;
  ending: string | null;
  fault: { seat: number; text: string } | null;
  hands: LiveHand[];
  ask: Ask | null;
  hint: { offered: boolean; why: string; thinking: boolean; opinion: Opinion | null };
  takeBack: { offered: boolean; why: string };
  review: { status: "none" | "working" | "ready"; why: string; link: string | null };
}

type Connection = "open" | "lost" | "closed";

/** How far the page has shown the game: to just before `decision`. */
interface Step {
  hand: number;
  decision: number;
  /** Whether the trick that has just ended has gone to its winner. */
  isSwept: boolean;
}

/** What the page shows. */
interface View {
  state: State;
  step: Step;
  /** Only once it may be answered. */
  ask: Ask | null;
  /** Whether the page has caught up with the game. */
  isLatest: boolean;
  /** Whether it has also let the last move be seen. */
  isSettled: boolean;
  isStill: boolean;
  connection: Connection;
  /** Why the last thing that was tried was refused. */
  notice: string;
}
