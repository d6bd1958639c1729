package spades.sdk;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import spades.sdk.v1.Wire;

class HouseRulesTest {
  @Test
  void theyArriveAndBiddingIsFreeByDefault() {
    assertEquals(Rules.Bidding.FREE, Rules.STANDARD.bidding());
    var sent = Wire.Rules.newBuilder().setMinTeamBid(4).setTenFor200(true);
    Rules rules = new Rules(sent.setBidding(Wire.Bidding.BIDDING_WHIZ).build());
    assertEquals(4, rules.minTeamBid());
    assertTrue(rules.tenFor200());
    assertEquals(Rules.Bidding.WHIZ, rules.bidding());
  }

  @Test
  void theNearestBidIsNilOnlyIfAskedForOrForced() {
    View view = View.builder().legalBids(0, 4, 6).build();
    var found = Stream.of(0.0, 0.1, 5.0, 5.1, 1e30).map(view::nearestBid).toList();
    assertEquals(List.of(0, 4, 4, 6, 6), found);
    assertEquals(0, View.builder().legalBids(0).build().nearestBid(3));
    assertEquals(2, View.builder().legalBids(2, 3).build().nearestBid(0));
  }
}
