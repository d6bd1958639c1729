package spades.sdk;

/**
 * A strategy. Each seat of each game gets its own instance, which may be made anew before any
 * decision: its fields are a cache, and the view is the truth. All calls come from one thread.
 */
public interface Bot {
  /** One of {@link View#legalBids}; 0 is nil. */
  int bid(View view);

  /** One of {@link View#legalCards}. */
  Card play(View view);

  /**
   * Whether to bid blind nil, before seeing the hand. Offered only to a bot that overrides this.
   */
  default boolean blindNil(View view) {
    return false;
  }
}
