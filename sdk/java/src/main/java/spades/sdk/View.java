package spades.sdk;

import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import spades.sdk.v1.Wire;

/**
 * All that a seat may know at one decision. Seats are 0 to 3 for North, East, South and West, and a
 * seat's team is {@code seat % 2}. The lists cannot be changed.
 */
public final class View {
  private static final int MAX_ESTIMATES = 14;

  private final Wire.Decision decision;
  private final Rules rules;
  private final Map<String, String> options;
  private final List<Card> hand;
  private final List<Card> legalCards;
  private final List<Card> plays;
  private final Map<Object, Wire.Estimate> estimates = new LinkedHashMap<>();
  private String note = "";

  View(Wire.Decision decision, Rules rules, Map<String, String> options) {
    this.decision = decision;
    this.rules = rules;
    this.options = options;
    hand = cards(decision.getHandValueList());
    legalCards = cards(decision.getLegalCardsValueList());
    plays = cards(decision.getPlaysValueList());
  }

  /** Starts a view for a unit test. */
  public static ViewBuilder builder() {
    return new ViewBuilder();
  }

  /** The seat that decides. */
  public int seat() {
    return decision.getSeat();
  }

  /** The seat opposite. */
  public int partner() {
    return (seat() + 2) % 4;
  }

  /** This seat's index in {@link #score} and {@link #bags}. */
  public int team() {
    return seat() % 2;
  }

  /** The seat that dealt. The next seat clockwise bids first and leads first. */
  public int dealer() {
    return decision.getDealer();
  }

  /** The seat that led the current trick, or is about to. */
  public int leader() {
    return decision.getLeader();
  }

  /** How many hands of this game came before this one. */
  public int handNumber() {
    return decision.getHandNumber();
  }

  /** The cards still held, in ascending order. Empty for a blind nil offer. */
  public List<Card> hand() {
    return hand;
  }

  /** The bids to choose from, in ascending order; 0 is nil. Empty unless a bid is asked. */
  public List<Integer> legalBids() {
    return decision.getLegalBidsList();
  }

  /** The legal bid nearest to this one, or the lower of two. Nil only if asked for, or forced. */
  public int nearestBid(double wanted) {
    if (legalBids().isEmpty()) {
      throw new IllegalStateException("nearestBid is for a bid, and none is asked");
    }
    int best = legalBids().get(0);
    for (int bid : legalBids()) {
      if ((best == 0 && wanted != 0) || 2 * wanted > best + bid) {
        best = bid;
      }
    }
    return best;
  }

  /** The cards to choose from, in ascending order. Empty unless a card is asked. */
  public List<Card> legalCards() {
    return legalCards;
  }

  /** By seat: empty until the bid is made, and 0 for nil or blind nil. */
  public List<OptionalInt> bids() {
    return decision.getBidsList().stream()
        .map(bid -> bid < 0 ? OptionalInt.empty() : OptionalInt.of(bid))
        .toList();
  }

  /** By seat: whether the bid was blind nil. */
  public List<Boolean> blindNils() {
    return decision.getBlindNilsList();
  }

  /** All cards played in this hand, in order. */
  public List<Card> plays() {
    return plays;
  }

  /** The cards of the current trick, starting with the leader's. */
  public List<Card> trick() {
    return plays.subList(plays.size() / 4 * 4, plays.size());
  }

  /** By seat: the tricks won in this hand. */
  public List<Integer> tricks() {
    return decision.getTricksList();
  }

  /** Whether spades have been broken in this hand. */
  public boolean spadesBroken() {
    return decision.getSpadesBroken();
  }

  /** By team: the score before this hand. */
  public List<Integer> score() {
    return decision.getScoreList();
  }

  /** By team: the bags before this hand. */
  public List<Integer> bags() {
    return decision.getBagsList();
  }

  /** The rules of this game. */
  public Rules rules() {
    return rules;
  }

  /** The bot's own settings, from its bot.toml and from --option. */
  public Map<String, String> options() {
    return options;
  }

  /** The move time plus the seat's bank, as the decision was sent. Empty when the clock is off. */
  public Optional<Duration> timeLeft() {
    return decision.hasTimeLeftMs()
        ? Optional.of(Duration.ofMillis(Integer.toUnsignedLong(decision.getTimeLeftMs())))
        : Optional.empty();
  }

  /** 32 random bits, never negative. A bot that uses no other randomness can be replayed. */
  public long seed() {
    return Integer.toUnsignedLong(decision.getSeed());
  }

  /** Attaches a remark of up to 500 characters for the replay. A later call replaces it. */
  public void note(String text) {
    note = String.valueOf(text);
  }

  String note() {
    return note;
  }

  /**
   * Says what you think a card is worth. A later call for the same choice replaces it, and 14
   * choices are kept. Pass {@code Double.NaN} for a number that you do not know.
   *
   * @param points your team's expected gain over the other in this hand, bags charged
   * @param win its chance of winning the game, from 0 to 1
   */
  public void report(Card card, double points, double win) {
    keep(card, Wire.Estimate.newBuilder().setCardValue(card.toWire()), points, win);
  }

  /** The same for a bid. */
  public void report(int bid, double points, double win) {
    keep(bid, Wire.Estimate.newBuilder().setBid(bid), points, win);
  }

  /** The same for a yes or no to blind nil. */
  public void report(boolean blindNil, double points, double win) {
    keep(blindNil, Wire.Estimate.newBuilder().setBlindNil(blindNil), points, win);
  }

  Collection<Wire.Estimate> estimates() {
    return estimates.values();
  }

  private void keep(Object choice, Wire.Estimate.Builder estimate, double points, double win) {
    if (!Double.isNaN(points)) {
      estimate.setPoints((float) points);
    }
    if (!Double.isNaN(win)) {
      estimate.setWin((float) win);
    }
    if (estimates.size() < MAX_ESTIMATES || estimates.containsKey(choice)) {
      estimates.put(choice, estimate.build());
    }
  }

  private static List<Card> cards(List<Integer> numbers) {
    Card[] cards = new Card[numbers.size()];
    Arrays.setAll(cards, index -> Card.fromWire(numbers.get(index)));
    return List.of(cards);
  }
}
