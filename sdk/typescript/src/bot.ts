import type { Card } from "./cards";
import type { View } from "./view";

/**
 * A strategy. Each seat of each game gets its own instance. It may be made anew before any
 * decision, so its fields are a cache and the view is the truth.
 *
 * A method may be `async`; decisions are still made one at a time.
 */
export interface Bot {
  /** Choose from `view.legalBids`; 0 is nil. */
  bid(view: View): number | Promise<number>;
  /** Choose from `view.legalCards`. */
  play(view: View): Card | Promise<Card>;
  /** Whether to bid nil without seeing the cards. Asked only if the class has this method. */
  blindNil?(view: View): boolean | Promise<boolean>;
}

export type BotClass = new () => Bot;
