import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import spades.sdk.Bot;
import spades.sdk.Card;
import spades.sdk.Spades;
import spades.sdk.Suit;
import spades.sdk.View;

/** A simple Spades bot. Change it, then see whether it got better with `referee match`. */
public final class Starter implements Bot {
  private static final Comparator<Card> BY_COST =
      Comparator.comparing((Card card) -> card.suit() == Suit.SPADES).thenComparingInt(Card::rank);

  public static void main(String[] args) {
    Spades.run(Starter.class);
  }

  /** Gamble only when far behind. */
  @Override
  public boolean blindNil(View view) {
    return view.score().get(1 - view.team()) - view.score().get(view.team()) >= 400;
  }

  /** A trick for each ace and king, and for each spade after the third. */
  @Override
  public int bid(View view) {
    int highCards = (int) view.hand().stream().filter(card -> card.rank() >= Card.KING).count();
    int spades = (int) view.hand().stream().filter(card -> card.suit() == Suit.SPADES).count();
    view.note("high cards: " + highCards + ", spades: " + spades);
    int boldness = Integer.parseInt(view.options().getOrDefault("boldness", "0"));
    int tricks = highCards + Math.max(0, spades - 3) + boldness;
    return Math.min(Math.max(tricks, 1), Collections.max(view.legalBids()));
  }

  /** Lead an ace or any card. Win as cheaply as possible, unless partner is winning. */
  @Override
  public Card play(View view) {
    List<Card> legal = view.legalCards();
    if (view.trick().isEmpty()) {
      Card any = legal.get((int) (view.seed() % legal.size()));
      return legal.stream().filter(card -> card.rank() == Card.ACE).findFirst().orElse(any);
    }
    if (Spades.trickWinner(view.trick(), view.leader()) == view.partner()) {
      return cheapest(legal);
    }
    List<Card> winners = legal.stream().filter(card -> wouldWin(card, view)).toList();
    return cheapest(winners.isEmpty() ? legal : winners);
  }

  static boolean wouldWin(Card card, View view) {
    List<Card> trick = new ArrayList<>(view.trick());
    trick.add(card);
    return Spades.trickWinner(trick, view.leader()) == view.seat();
  }

  /** The lowest rank, keeping spades for last. Of equals, the first. */
  static Card cheapest(List<Card> cards) {
    return Collections.min(cards, BY_COST);
  }
}
