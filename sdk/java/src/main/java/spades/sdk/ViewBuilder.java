package spades.sdk;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import spades.sdk.v1.Wire;

/**
 * Makes a view for a unit test, under the standard rules. It starts as North's first turn of a
 * game. Cards are written as in "SA HT C2". Nothing checks that the position could arise.
 */
public final class ViewBuilder {
  private final Wire.Decision.Builder decision = Wire.Decision.newBuilder();
  private final Map<String, String> options = new HashMap<>();

  ViewBuilder() {
    dealer(3).bids(-1, -1, -1, -1).blindNils(false, false, false, false);
    tricks(0, 0, 0, 0).score(0, 0).bags(0, 0).legalBids(IntStream.rangeClosed(0, 13).toArray());
  }

  /** The leader follows from this and from the length of the current trick. */
  public ViewBuilder seat(int seat) {
    decision.setSeat(seat);
    return this;
  }

  public ViewBuilder dealer(int seat) {
    decision.setDealer(seat);
    return this;
  }

  public ViewBuilder handNumber(int number) {
    decision.setHandNumber(number);
    return this;
  }

  public ViewBuilder hand(String cards) {
    decision.clearHand().addAllHandValue(numbers(cards).stream().sorted().toList());
    return this;
  }

  /** Without this, the whole hand is legal. */
  public ViewBuilder legalCards(String cards) {
    decision.clearLegalCards().addAllLegalCardsValue(numbers(cards).stream().sorted().toList());
    return this;
  }

  /** Without this, 0 to 13 are legal. */
  public ViewBuilder legalBids(int... bids) {
    decision.clearLegalBids().addAllLegalBids(IntStream.of(bids).sorted().boxed().toList());
    return this;
  }

  public ViewBuilder plays(String cards) {
    decision.clearPlays().addAllPlaysValue(numbers(cards));
    return this;
  }

  /** A bid that is not yet made is -1. */
  public ViewBuilder bids(int north, int east, int south, int west) {
    decision.clearBids().addAllBids(List.of(north, east, south, west));
    return this;
  }

  public ViewBuilder blindNils(boolean north, boolean east, boolean south, boolean west) {
    decision.clearBlindNils().addAllBlindNils(List.of(north, east, south, west));
    return this;
  }

  public ViewBuilder tricks(int north, int east, int south, int west) {
    decision.clearTricks().addAllTricks(List.of(north, east, south, west));
    return this;
  }

  public ViewBuilder spadesBroken(boolean broken) {
    decision.setSpadesBroken(broken);
    return this;
  }

  public ViewBuilder score(int northSouth, int eastWest) {
    decision.clearScore().addScore(northSouth).addScore(eastWest);
    return this;
  }

  public ViewBuilder bags(int northSouth, int eastWest) {
    decision.clearBags().addBags(northSouth).addBags(eastWest);
    return this;
  }

  public ViewBuilder timeLeft(Duration time) {
    decision.setTimeLeftMs(Math.toIntExact(time.toMillis()));
    return this;
  }

  public ViewBuilder seed(long seed) {
    decision.setSeed((int) seed);
    return this;
  }

  public ViewBuilder option(String key, String value) {
    options.put(key, value);
    return this;
  }

  public View build() {
    return new View(toWire().build(), Rules.STANDARD, Map.copyOf(options));
  }

  Wire.Decision.Builder toWire() {
    Wire.Decision.Builder whole = decision.build().toBuilder();
    if (whole.getLegalCardsCount() == 0) {
      whole.addAllLegalCardsValue(decision.getHandValueList());
    }
    return whole.setLeader(Math.floorMod(whole.getSeat() - whole.getPlaysCount(), 4));
  }

  private static List<Integer> numbers(String cards) {
    return Card.parseAll(cards).stream().map(Card::toWire).toList();
  }
}
