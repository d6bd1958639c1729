package spades.sdk;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import spades.sdk.v1.Wire;

class CardsTest {
  @Test
  void everyCardHasTheNameAndNumberOfTheProtocol() {
    for (Suit suit : Suit.values()) {
      for (int rank = 2; rank <= Card.ACE; rank++) {
        Card card = new Card(suit, rank);
        assertEquals(card, Card.fromWire(Wire.Card.valueOf("CARD_" + card).getNumber()));
        assertEquals(card, Card.fromWire(card.toWire()));
        assertEquals(card, Card.parse(card.toString()));
      }
    }
  }

  @Test
  void parsingForgivesCaseButNotNonsense() {
    assertEquals(new Card(Suit.HEARTS, 10), Card.parse(" ht "));
    for (String text : List.of("", "S", "AS", "S1", "S10")) {
      assertThrows(IllegalArgumentException.class, () -> Card.parse(text));
    }
  }

  @Test
  void theHighestSpadeOrElseTheHighestOfTheSuitLedWins() {
    assertEquals(2, Spades.trickWinner(Card.parseAll("H5 CA H9 H2"), 0));
    assertEquals(1, Spades.trickWinner(Card.parseAll("HA S2 S3 HK"), 3));
    assertEquals(2, Spades.trickWinner(Card.parseAll("D2"), 2));
    assertThrows(IllegalArgumentException.class, () -> Spades.trickWinner(List.of(), 0));
  }

  @Test
  void viewsDeriveTheTrickAndKeepTheSeedUnsigned() {
    View view =
        View.builder()
            .seat(1)
            .plays("C2 C3 C4 C5 H9 HT")
            .bids(0, -1, 3, 4)
            .seed(0xFFFFFFFFL)
            .build();
    assertEquals(Card.parseAll("H9 HT"), view.trick());
    assertEquals(3, view.leader());
    assertEquals(List.of(OptionalInt.of(0), OptionalInt.empty()), view.bids().subList(0, 2));
    assertEquals(0xFFFFFFFFL, view.seed());
  }
}
