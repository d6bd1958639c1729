import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import spades.sdk.Bot;
import spades.sdk.Card;
import spades.sdk.Spades;
import spades.sdk.Suit;
import spades.sdk.View;

/** A simple Spades bot. Change it, then see whether it got better with `referee match`. */
public final class Starter implements Bot {
  private static final Map<Integer, Integer> HIGH_CARD_POINTS =
      Map.of(Card.ACE, 4, Card.KING, 3, Card.QUEEN, 1);

  /** Spades are dearest, then high ranks. The suit settles a tie. */
  private static final Comparator<Card> BY_COST =
      Comparator.comparing(Starter::isSpade).thenComparingInt(Card::rank).thenComparing(Card::suit);

  public static void main(String[] args) {
    Spades.run(Starter.class);
  }

  /** A trick for four points, and three points for each spade after the second. */
  @Override
  public int bid(View view) {
    List<Card> hand = view.hand();
    int spades = (int) hand.stream().filter(Starter::isSpade).count();
    int high = hand.stream().mapToInt(card -> HIGH_CARD_POINTS.getOrDefault(card.rank(), 0)).sum();
    int points = high + 3 * Math.max(0, spades - 2);
    int risk = hand.stream().mapToInt(Starter::nilRisk).sum();
    view.note("points: " + points + ", nil risk: " + risk);
    double tricks = points / 4.0 + option(view, "boldness", 0);
    if (risk <= option(view, "max_nil_risk", 10) && bidOf(view, view.partner()) != 0) {
      return view.nearestBid(0);
    }
    return view.nearestBid(Math.max(Math.floor(tricks), 1));
  }

  /** Duck, cover partner's nil, lead an ace, or win as cheaply as possible. */
  @Override
  public Card play(View view) {
    Stream<Card> legal = view.legalCards().stream();
    Card cheapest = Collections.min(view.legalCards(), BY_COST);
    if (shouldDuck(view)) {
      return legal.filter(card -> !wins(card, view)).max(BY_COST).orElse(cheapest);
    }
    if (bidOf(view, view.partner()) == 0) {
      return legal.filter(card -> wins(card, view)).max(BY_COST).orElse(cheapest);
    }
    if (view.trick().isEmpty()) {
      return legal.filter(card -> card.rank() == Card.ACE).min(BY_COST).orElse(cheapest);
    }
    if (Spades.trickWinner(view.trick(), view.leader()) == view.partner()) {
      return cheapest;
    }
    return legal.filter(card -> wins(card, view)).min(BY_COST).orElse(cheapest);
  }

  /** Tricks hurt a nil, and a team that has made its bid and has bags enough. */
  static boolean shouldDuck(View view) {
    int mine = bidOf(view, view.seat());
    int partners = bidOf(view, view.partner());
    int won = view.tricks().get(view.seat()) + view.tricks().get(view.partner());
    int extra = won - mine - partners;
    int bags = view.bags().get(view.team()) + extra;
    boolean hasEnough = extra >= 0 && bags >= option(view, "max_bags", 4);
    return mine == 0 || (partners != 0 && hasEnough);
  }

  /** High cards endanger a nil, and so does any spade. */
  static int nilRisk(Card card) {
    return isSpade(card) ? Math.max(2, card.rank() - 6) : Math.max(0, card.rank() - 10);
  }

  static boolean wins(Card card, View view) {
    List<Card> trick = new ArrayList<>(view.trick());
    trick.add(card);
    return Spades.trickWinner(trick, view.leader()) == view.seat();
  }

  static boolean isSpade(Card card) {
    return card.suit() == Suit.SPADES;
  }

  /** A seat's bid, or -1 until it is made. */
  static int bidOf(View view, int seat) {
    return view.bids().get(seat).orElse(-1);
  }

  static double option(View view, String name, double fallback) {
    String text = view.options().get(name);
    return text == null ? fallback : Double.parseDouble(text);
  }
}
