package spades.sdk;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** A card, with a rank from 2 to 14, the ace. Cards sort by suit and then by rank. */
public record Card(Suit suit, int rank) implements Comparable<Card> {
  public static final int JACK = 11;
  public static final int QUEEN = 12;
  public static final int KING = 13;
  public static final int ACE = 14;

  private static final String SUIT_LETTERS = "CDHS";
  private static final String RANK_LETTERS = "23456789TJQKA";
  private static final Suit[] SUITS = Suit.values();

  public Card {
    Objects.requireNonNull(suit, "suit");
    if (rank < 2 || rank > ACE) {
      throw new IllegalArgumentException("a rank runs from 2 to 14, so it cannot be " + rank);
    }
  }

  /** Reads a card written suit first, such as "SA", "HT" or "c2". */
  public static Card parse(String text) {
    String name = text.strip().toUpperCase(Locale.ROOT);
    if (name.length() == 2) {
      int suit = SUIT_LETTERS.indexOf(name.charAt(0));
      int rank = RANK_LETTERS.indexOf(name.charAt(1));
      if (suit >= 0 && rank >= 0) {
        return new Card(SUITS[suit], rank + 2);
      }
    }
    throw new IllegalArgumentException(
        "\"" + text + "\" is not a card; write the suit and then the rank, as in SA, HT or C2");
  }

  /** Reads cards that are separated by spaces, such as "SA HT C2". */
  public static List<Card> parseAll(String text) {
    return text.isBlank()
        ? List.of()
        : Arrays.stream(text.strip().split("\\s+")).map(Card::parse).toList();
  }

  static Card fromWire(int number) {
    return new Card(SUITS[number / 16], number % 16);
  }

  int toWire() {
    return 16 * suit.ordinal() + rank;
  }

  @Override
  public int compareTo(Card other) {
    return Integer.compare(toWire(), other.toWire());
  }

  @Override
  public String toString() {
    return "" + SUIT_LETTERS.charAt(suit.ordinal()) + RANK_LETTERS.charAt(rank - 2);
  }
}
