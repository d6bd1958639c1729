package spades.sdk;

import java.util.List;

/** A bot's entry point, and the rule for who takes a trick. */
public final class Spades {
  private Spades() {}

  /**
   * Plays for the referee named in the environment, and then ends the process. The class needs a
   * constructor without arguments. Its static fields are initialised before the clock starts.
   */
  public static void run(Class<? extends Bot> botClass) {
    String address = System.getenv().getOrDefault("SPADES_ADDRESS", "");
    if (address.isEmpty()) {
      System.err.println(
          "This is a Spades bot. The referee starts it and sets SPADES_ADDRESS."
              + " In its folder, try:\n\n    referee match . mason\n");
      System.exit(2);
    }
    String token = System.getenv().getOrDefault("SPADES_TOKEN", "");
    try {
      BotClass bots = new BotClass(botClass);
      Rehearsal.warmUp();
      new Client(bots, address, token).play();
    } catch (CannotPlayException problem) {
      System.err.println(problem.getMessage());
      System.exit(1);
    }
    // Threads that the bot started must not keep the process alive.
    System.exit(0);
  }

  /** The seat that is winning a whole or partial trick, whose first card {@code leader} played. */
  public static int trickWinner(List<Card> trick, int leader) {
    if (trick.isEmpty()) {
      throw new IllegalArgumentException("an empty trick has no winner");
    }
    int best = 0;
    for (int index = 1; index < trick.size(); index++) {
      Card card = trick.get(index);
      Card toBeat = trick.get(best);
      if (card.suit() == toBeat.suit() ? card.rank() > toBeat.rank() : card.suit() == Suit.SPADES) {
        best = index;
      }
    }
    return (leader + best) % 4;
  }
}
