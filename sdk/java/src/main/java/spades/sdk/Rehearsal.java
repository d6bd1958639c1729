package spades.sdk;

import java.io.IOException;
import spades.sdk.v1.Wire;

/** Made-up decisions that get the JVM's class loading done before the clock runs. */
final class Rehearsal {
  private Rehearsal() {}

  /** Leaves the author's bot out, as its decisions may be slow or have side effects. */
  static void warmUp() throws CannotPlayException {
    try {
      Wire.Welcome welcome = Wire.PlayResponse.parseFrom(welcome().toByteArray()).getWelcome();
      Wire.Batch batch = Wire.PlayResponse.parseFrom(batch().toByteArray()).getBatch();
      new Session(new BotClass(Understudy.class), welcome)
          .handle(batch, reply -> reply.toByteArray().length > 0);
    } catch (IOException impossible) {
      throw new AssertionError(impossible);
    }
  }

  private static Wire.PlayResponse welcome() {
    var welcome = Wire.Welcome.newBuilder().putOptions("key", "value");
    welcome.setRules(Wire.Rules.getDefaultInstance()).setClock(Wire.Clock.getDefaultInstance());
    return Wire.PlayResponse.newBuilder().setWelcome(welcome).build();
  }

  private static Wire.PlayResponse batch() {
    var decision = View.builder().hand("C2 HA").plays("H3").toWire();
    var batch = Wire.Batch.newBuilder().addClosedTables(1);
    batch.addDecisions(decision.setKind(Wire.DecisionKind.DECISION_KIND_BID));
    batch.addDecisions(decision.setKind(Wire.DecisionKind.DECISION_KIND_PLAY));
    return Wire.PlayResponse.newBuilder().setBatch(batch).build();
  }

  private static final class Understudy implements Bot {
    @Override
    public int bid(View view) {
      view.note(view.bids() + " " + view.timeLeft());
      view.report(view.nearestBid(3), 0, 0);
      return (int) view.hand().stream().filter(card -> card.rank() == Card.ACE).count();
    }

    @Override
    public Card play(View view) {
      // A record's equals and hashCode are generated at their first use, which is slow.
      Card card = view.hand().stream().distinct().findFirst().orElseThrow();
      view.note(card.hashCode() + " " + card.equals(view.trick().get(0)));
      return card;
    }
  }
}
