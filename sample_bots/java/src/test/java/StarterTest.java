import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import spades.sdk.Card;
import spades.sdk.View;

class StarterTest {
  @Test
  void bidsItsHighCardsAndLongSpades() {
    View view = View.builder().hand("C2 C3 D6 D8 D9 H4 H5 HA S2 S3 S7 SK SA").build();
    assertEquals(5, new Starter().bid(view));
  }

  @Test
  void winsCheaplyButDucksForNil() {
    var position = View.builder().seat(1).plays("H9").legalCards("H2 H4 HJ HA");
    assertEquals(Card.parse("HJ"), new Starter().play(position.bids(3, 4, 3, 2).build()));
    assertEquals(Card.parse("H4"), new Starter().play(position.bids(3, 0, 3, 2).build()));
  }
}
