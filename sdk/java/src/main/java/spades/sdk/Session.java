package spades.sdk;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import spades.sdk.v1.Wire;

/** Turns the referee's batches into calls on one bot for each table, and choices into replies. */
final class Session {
  private static final int MAX_NOTE_CHARS = 500;
  private static final int MAX_ERROR_CHARS = 300;
  private static final int MAX_TRACE_CHARS = 4000;
  // Replying this often leaves a slow decision last in its reply, where it pays for itself.
  private static final long REPLY_AFTER_NANOS = 3_000_000;

  private final BotClass botClass;
  private final Rules rules;
  private final Map<String, String> options;
  private final Map<Long, Bot> bots = new HashMap<>();

  Session(BotClass botClass, Wire.Welcome welcome) {
    this.botClass = botClass;
    rules = new Rules(welcome.getRules());
    options = Map.copyOf(welcome.getOptionsMap());
  }

  /** Sends each reply as it falls due, and stops early if {@code send} returns false. */
  void handle(Wire.Batch batch, Predicate<Wire.Reply> send) {
    batch.getClosedTablesList().forEach(bots::remove);
    var decisions = batch.getDecisionsList().iterator();
    while (decisions.hasNext()) {
      Wire.Reply.Builder reply = Wire.Reply.newBuilder();
      long start = System.nanoTime();
      do {
        reply.addAnswers(answer(decisions.next()));
      } while (decisions.hasNext() && System.nanoTime() - start < REPLY_AFTER_NANOS);
      if (!send.test(reply.build())) {
        return;
      }
    }
  }

  private Wire.Answer.Builder answer(Wire.Decision decision) {
    Wire.Answer.Builder answer = Wire.Answer.newBuilder().setId(decision.getId());
    try {
      View view = new View(decision, rules, options);
      Bot bot = bots.get(decision.getTable());
      if (bot == null) {
        bot = botClass.create();
        bots.put(decision.getTable(), bot);
      }
      switch (decision.getKind()) {
        case DECISION_KIND_PLAY ->
            answer.setCardValue(
                Objects.requireNonNull(bot.play(view), "play() returned null, not a card")
                    .toWire());
        case DECISION_KIND_BID -> answer.setBid(bot.bid(view));
        case DECISION_KIND_BLIND_NIL -> answer.setBlindNil(bot.blindNil(view));
        default ->
            throw new UnsupportedOperationException(
                "this SDK knows no decision of kind " + decision.getKindValue());
      }
      return answer.setNote(cut(view.note(), MAX_NOTE_CHARS)).addAllEstimates(view.estimates());
    } catch (Throwable error) { // Errors too: a stack overflow should cost one game only.
      return answer.setError(report(error));
    }
  }

  private static Wire.Error report(Throwable error) {
    StringWriter trace = new StringWriter();
    error.printStackTrace(new PrintWriter(trace));
    System.err.print(trace);
    return Wire.Error.newBuilder()
        .setMessage(cut(error.toString(), MAX_ERROR_CHARS))
        .setTrace(cut(trace.toString(), MAX_TRACE_CHARS))
        .build();
  }

  /** The limit counts code points. Encoding replaces a lone surrogate, which UTF-8 cannot hold. */
  private static String cut(String text, int limit) {
    boolean fits = text.codePointCount(0, text.length()) <= limit;
    String kept = fits ? text : text.substring(0, text.offsetByCodePoints(0, limit));
    return new String(kept.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8);
  }
}
