// What the referee puts in a page. Seats are 0 to 3 from North, teams 0 (N/S) and 1 (E/W).
// A card is one letter, from "a" (the two of clubs) to "Z" (the ace of spades).

interface Totals {
  score: number[];
  bags: number[];
}

/** A card's letter or a bid's name, its points and chance to win, and its gap to the best. */
type Value = [string, number | null, number | null, number | null];

/** What the choices at a decision are worth, best first. Only a coach's has a loss. */
interface Opinion {
  values: Value[];
  /** Of the gaps. */
  unit: string;
  loss?: number;
  chanceLost?: number;
  isMistake?: boolean;
}

/** A decision that has an opinion. */
interface Valued {
  game: Game;
  hand: number;
  decision: number;
  seat: number;
  choice: string;
  opinion: Opinion;
}

/** What everyone at a table sees of a hand. */
interface Play {
  dealer: number;
  bids: string[];
  contracts: number[];
  plays: string;
  /** The seat at each decision. In an unfinished hand, the last is the decision not yet made. */
  turns: number[];
  /** The first decision with spades broken. */
  broken: number | null;
  winners: number[];
  /** After each number of tricks: those that count towards each team's contract. */
  counted: number[][];
  before: Totals;
  after: Totals | null;
  change: number[] | null;
  /** By team: the reasons for the change, each with its points. */
  parts: [string, number][][] | null;
  fault?: Fault;
}

interface Hand extends Play {
  deal: string[];
  /** These four are by decision. */
  legal: string[];
  micros: (number | null)[];
  notes: Record<number, string>;
  opinions: Record<number, Opinion>;
  /** In a review, by decision: blind nils that were declined, where the coach would have bid one. */
  offers?: Record<number, Opinion>;
  /** By seat: the decision that first brought it its cards. */
  sent: (number | null)[];
}

interface Fault {
  seat: number;
  kind: string;
  detail: string;
  trace: string;
  /** Why the seat's own view lacks its cards, if it does. */
  covered: string;
}

interface Players {
  bots: string[];
  /** By seat: the start of its bot's name that another bot's shares. */
  stems: string[];
  teams: string[];
}

interface Game extends Players {
  number: number;
  hands: Hand[];
  score: number[];
  winner: number | null;
  /** A second table has no ending. */
  ending: string | null;
  fault: Fault | null;
  /** With hand pairs: the table that played each hand again. */
  second?: Game;
  /** The number of the table with the same cards. A second table has its real game's. */
  other: number | null;
  /** By hand: what this game's North and South gained over both tables. */
  swings: (number | null)[];
  /** Whom a positive swing favours, and whom a negative one. */
  gainers?: string[];
  /** In a reviewed game: the seats that the coach judged. */
  reviewed: number[] | null;
}

interface Rules {
  house: string;
  target: number;
  bagLimit: number;
  bagPenalty: number;
}

interface Replay {
  summary: { title: string; headline: string; lines: string[]; tables: string[][][] };
  selection: string;
  opening: { game: number; seat: number | null };
  /** `worst` is the opening game's worst mistake. */
  review: { coach: string; worst: { hand: number; decision: number } | null } | null;
  rules: Rules & { bagCost: number };
  swings: { game: number; hand: number }[];
  /** `lists` is by bot, by cause, then losses and gains. A row is a game, a hand and its text. */
  worst: {
    bots: string[];
    causes: string[];
    lists: { extent: string; rows: [number, number, string[]][] }[][][];
  };
  games: Game[];
}

/** Where the viewer is: just before `decision`, seeing what `seat` knew, or else everything. */
interface Place {
  view: string;
  game: Game;
  hand: number;
  decision: number;
  seat: number | null;
  /** For the list of hands: the bot, the cause, and 1 for gains. */
  filters: number[];
}

/** All that a table draws. */
interface Moment {
  title: string;
  stage: string;
  isBroken: boolean;
  /** The seat nearest to the reader. */
  bottom: number;
  dealer: number;
  turn: number | undefined;
  isForfeit?: boolean;
  /** `held` is in order, with "?" for each card that is face down. */
  seats: { name: string; stem: string; held: string[]; bid: string; won: number }[];
  teams: { name: string; score: number; bags: number; contract: number; counted: number }[];
  plays: { card: string; seat: number }[];
  winners: number[];
  /** How many of the plays have gone to their winners. */
  swept: number;
  /** Of the seat on turn: the cards that it may play, the one that it will, and their values. */
  legal: string;
  chosen?: string;
  opinion?: Opinion;
}

/** Lengths are hundredths of the felt's width. `strip` is what shows of a card in a fan. */
interface Spot {
  x: number;
  y: number;
  turn?: number;
  size?: number;
  strip?: number;
}

/** Where things lie on a felt. Its sides run clockwise from the top. */
interface Layout {
  isNarrow: boolean;
  /** A card's width. */
  card: number;
  plate(side: number): Spot;
  trick(side: number): Spot;
  fan(side: number, held: string[], legal: string, isValued: boolean): Spot[];
}
