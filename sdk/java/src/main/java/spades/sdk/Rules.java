package spades.sdk;

import java.util.OptionalInt;
import spades.sdk.v1.Wire;

/** The parts of the game that a rules file can change. */
public final class Rules {
  /** What the tricks of a failed nil count for. */
  public enum FailedNilTricks {
    /** Each is a point and a bag, and none helps the partner's bid. */
    BAGS,
    /** They are pooled with the partner's tricks. */
    PARTNER,
    /** They count for nothing. */
    IGNORED
  }

  /** Which bids there are. */
  public enum Bidding {
    /** Any bid. */
    FREE,
    /** The number of spades held. */
    MIRROR,
    /** The number of spades held, or nil. */
    WHIZ,
    /** Exactly one partner bids nil, and the other at least 4. */
    SUICIDE
  }

  static final Rules STANDARD =
      new Rules(
          Wire.Rules.newBuilder()
              .setTarget(500)
              .setMaxHands(50)
              .setBlindNil(true)
              .setBagLimit(10)
              .setBagPenalty(100)
              .build());

  private final Wire.Rules wire;

  Rules(Wire.Rules wire) {
    this.wire = wire;
  }

  /** A game ends when a team has this many points and the scores differ. */
  public int target() {
    return wire.getTarget();
  }

  /** If present, a game also ends when a team is at or below this and the scores differ. */
  public OptionalInt floor() {
    return wire.hasFloor() ? OptionalInt.of(wire.getFloor()) : OptionalInt.empty();
  }

  /** A game ends after this many hands at the latest. */
  public int maxHands() {
    return wire.getMaxHands();
  }

  /** Whether blind nil may be bid. */
  public boolean blindNil() {
    return wire.getBlindNil();
  }

  /** If present, only a team that is at least this far behind may bid blind nil. */
  public OptionalInt blindNilMinDeficit() {
    return wire.hasBlindNilMinDeficit()
        ? OptionalInt.of(wire.getBlindNilMinDeficit())
        : OptionalInt.empty();
  }

  /** Whether two partners' bids may add up to 13 at most. */
  public boolean capTeamBid() {
    return wire.getCapTeamBid();
  }

  /** Whether a spade led from a hand of nothing but spades breaks spades. */
  public boolean forcedLeadBreaksSpades() {
    return wire.getForcedLeadBreaksSpades();
  }

  /** What the tricks of a failed nil count for. */
  public FailedNilTricks failedNilTricks() {
    return switch (wire.getFailedNilTricks()) {
      case FAILED_NIL_TRICKS_PARTNER -> FailedNilTricks.PARTNER;
      case FAILED_NIL_TRICKS_IGNORED -> FailedNilTricks.IGNORED;
      default -> FailedNilTricks.BAGS;
    };
  }

  /** Each time a team has this many bags, it loses them and {@link #bagPenalty} points. */
  public int bagLimit() {
    return wire.getBagLimit();
  }

  /** The cost of {@link #bagLimit} bags. */
  public int bagPenalty() {
    return wire.getBagPenalty();
  }

  /** The second partner to bid must bring the team's bid up to this. Nil counts as 0. */
  public int minTeamBid() {
    return wire.getMinTeamBid();
  }

  /** Whether a contract of ten or more that is made scores 200, plus its bags. */
  public boolean tenFor200() {
    return wire.getTenFor200();
  }

  /** Which bids there are. {@link View#legalBids} allows for this and every other rule. */
  public Bidding bidding() {
    return switch (wire.getBidding()) {
      case BIDDING_MIRROR -> Bidding.MIRROR;
      case BIDDING_WHIZ -> Bidding.WHIZ;
      case BIDDING_SUICIDE -> Bidding.SUICIDE;
      default -> Bidding.FREE;
    };
  }
}
