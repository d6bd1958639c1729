package spades.sdk;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import spades.sdk.v1.Wire;

class SessionTest {
  private static final int PLAIN = 0;
  private static final int SLOW = 1;
  private static final int THROWS = 2;
  private static final int LONG_NOTE = 3;
  private static final int REPORTS = 4;

  private final PrintStream standardError = System.err;
  private final ByteArrayOutputStream log = new ByteArrayOutputStream();

  /** Bids how often it has been asked, and does what the seed says. */
  static class Scripted implements Bot {
    private int asked;

    @Override
    public int bid(View view) {
      long start = System.nanoTime();
      while (view.seed() == SLOW && System.nanoTime() - start < 5_000_000) {
        Thread.onSpinWait();
      }
      if (view.seed() == THROWS) {
        throw new StackOverflowError("x".repeat(5000));
      }
      if (view.seed() == LONG_NOTE) {
        view.note((char) 0xD800 + "🂡".repeat(600));
      }
      for (int bid = 0; view.seed() == REPORTS && bid < 20; bid++) {
        view.report(bid, bid, Double.NaN);
        view.report(0, -bid, 0.5);
      }
      return ++asked;
    }

    @Override
    public Card play(View view) {
      return view.legalCards().get(0);
    }
  }

  static final class Unmakeable extends Scripted {
    Unmakeable() {
      throw new IllegalStateException("no model");
    }

    @Override
    public boolean blindNil(View view) {
      return true;
    }
  }

  @BeforeEach
  void captureLog() {
    System.setErr(new PrintStream(log));
  }

  @AfterEach
  void restoreLog() {
    System.setErr(standardError);
  }

  @Test
  void everySlowDecisionEndsItsReply() throws Exception {
    List<Long> lastIds = new ArrayList<>();
    session(Scripted.class)
        .handle(
            bids(PLAIN, SLOW, SLOW, PLAIN).build(),
            reply -> lastIds.add(reply.getAnswers(reply.getAnswersCount() - 1).getId()));
    assertTrue(lastIds.containsAll(List.of(1L, 2L, 3L)), lastIds.toString());
  }

  @Test
  void anUnknownKindIsRefused() throws Exception {
    Wire.Batch.Builder batch = bids(PLAIN);
    batch.setDecisions(0, batch.getDecisions(0).toBuilder().setKindValue(9));
    Wire.Answer answer = answers(session(Scripted.class), batch).get(0);
    assertTrue(answer.getError().getMessage().contains("no decision of kind 9"));
  }

  @Test
  void anErrorCostsOneDecision() throws Exception {
    List<Wire.Answer> answers = answers(session(Scripted.class), bids(THROWS, PLAIN));
    assertEquals(300, answers.get(0).getError().getMessage().length());
    assertEquals(4000, answers.get(0).getError().getTrace().length());
    assertTrue(log.toString().contains("Scripted.bid"));
    assertEquals(1, answers.get(1).getBid());
  }

  @Test
  void anErrorInTheConstructorIsAnswered() throws Exception {
    Wire.Error error = answers(session(Unmakeable.class), bids(PLAIN)).get(0).getError();
    assertEquals("java.lang.IllegalStateException: no model", error.getMessage());
  }

  @Test
  void notesAreCutBetweenCharacters() throws Exception {
    String note = answers(session(Scripted.class), bids(LONG_NOTE)).get(0).getNote();
    assertEquals("?" + "🂡".repeat(499), note);
  }

  @Test
  void estimatesAreReplacedByChoiceAndFourteenAreKept() throws Exception {
    var kept = answers(session(Scripted.class), bids(REPORTS)).get(0).getEstimatesList();
    assertEquals(14, kept.size());
    assertEquals(List.of(-19f, 0.5f), List.of(kept.get(0).getPoints(), kept.get(0).getWin()));
    assertEquals(13, kept.get(13).getBid());
    assertFalse(kept.get(13).hasWin());
  }

  @Test
  void botsLastUntilTheirTableCloses() throws Exception {
    Session session = session(Scripted.class);
    answers(session, bids(PLAIN, PLAIN));
    List<Wire.Answer> answers = answers(session, bids(PLAIN, PLAIN).addClosedTables(1));
    assertEquals(List.of(2, 1), answers.stream().map(Wire.Answer::getBid).toList());
  }

  @Test
  void blindNilIsOfferedOnlyIfOverridden() throws Exception {
    assertFalse(new BotClass(Scripted.class).mayBidBlindNil());
    assertTrue(new BotClass(Unmakeable.class).mayBidBlindNil());
  }

  private static Session session(Class<? extends Bot> type) throws CannotPlayException {
    return new Session(new BotClass(type), Wire.Welcome.getDefaultInstance());
  }

  private static Wire.Batch.Builder bids(int... seeds) {
    Wire.Batch.Builder batch = Wire.Batch.newBuilder();
    for (int id = 0; id < seeds.length; id++) {
      var decision = Wire.Decision.newBuilder().setId(id).setTable(id).setSeed(seeds[id]);
      batch.addDecisions(decision.setKind(Wire.DecisionKind.DECISION_KIND_BID));
    }
    return batch;
  }

  private static List<Wire.Answer> answers(Session session, Wire.Batch.Builder batch) {
    List<Wire.Answer> answers = new ArrayList<>();
    session.handle(batch.build(), reply -> answers.addAll(reply.getAnswersList()));
    return answers;
  }
}
