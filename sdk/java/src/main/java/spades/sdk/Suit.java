package spades.sdk;

/** The suits, in the order in which hands are sorted. */
public enum Suit {
  CLUBS,
  DIAMONDS,
  HEARTS,
  SPADES
}
