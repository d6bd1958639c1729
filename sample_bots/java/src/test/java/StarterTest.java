import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import spades.sdk.Card;
import spades.sdk.View;

class StarterTest {
  @Test
  void winsAsCheaplyAsPossible() {
    View view =
        View.builder().seat(1).plays("H9").hand("H2 HJ HA S3").legalCards("H2 HJ HA").build();
    assertEquals(Card.parse("HJ"), new Starter().play(view));
  }

  @Test
  void boldnessRaisesTheBid() {
    View view = View.builder().hand("C2 CK HA").option("boldness", "1").build();
    assertEquals(3, new Starter().bid(view));
  }
}
