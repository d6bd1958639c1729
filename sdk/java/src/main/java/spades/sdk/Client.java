package spades.sdk;

import io.grpc.Status;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import spades.sdk.v1.Wire;

/** Dials the referee and answers it, again and again if its welcome says to reconnect. */
final class Client {
  private static final int PROTOCOL_VERSION = 1;
  private static final int MAX_BATCH = 1024;
  private static final long FIRST_PAUSE_MILLIS = 250;
  private static final long LONGEST_PAUSE_MILLIS = 5000;

  private final BotClass botClass;
  private final String address;
  private final Wire.Hello hello;
  private boolean welcomed;
  private boolean reconnect;
  private long pauseMillis = FIRST_PAUSE_MILLIS;

  Client(BotClass botClass, String address, String token) {
    this.botClass = botClass;
    this.address = address;
    hello =
        Wire.Hello.newBuilder()
            .setProtocolVersion(PROTOCOL_VERSION)
            .setToken(token)
            .setMaxBatch(MAX_BATCH)
            .setMayBidBlindNil(botClass.mayBidBlindNil())
            .build();
  }

  void play() throws CannotPlayException {
    EventLoopGroup network =
        new MultiThreadIoEventLoopGroup(
            1, new DefaultThreadFactory("spades-network", true), NioIoHandler.newFactory());
    while (true) {
      Status ending = playStream(network);
      if (!ending.isOk()) {
        if (!reconnect || isFinal(ending)) {
          throw new CannotPlayException(describe(ending));
        }
        if (pauseMillis == FIRST_PAUSE_MILLIS) {
          System.err.println(describe(ending) + "; dialling again");
        }
      }
      if (!reconnect) {
        return;
      }
      // Unlike Thread.sleep, this is not cut short by an interrupt that a strategy left behind.
      new CompletableFuture<>().completeOnTimeout(null, pauseMillis, TimeUnit.MILLISECONDS).join();
      pauseMillis = Math.min(2 * pauseMillis, LONGEST_PAUSE_MILLIS);
    }
  }

  private Status playStream(EventLoopGroup network) throws CannotPlayException {
    try (Connection connection = new Connection(address, network)) {
      connection.send(Wire.PlayRequest.newBuilder().setHello(hello).build());
      Session session = null;
      for (var next = connection.receive(); next.isPresent(); next = connection.receive()) {
        Wire.PlayResponse message = next.get();
        if (message.hasWelcome()) {
          welcomed = true;
          reconnect = message.getWelcome().getReconnect();
          pauseMillis = FIRST_PAUSE_MILLIS;
          session = new Session(botClass, message.getWelcome());
        } else if (message.hasBatch() && session != null) {
          session.handle(
              message.getBatch(),
              reply -> connection.send(Wire.PlayRequest.newBuilder().setReply(reply).build()));
        }
      }
      return connection.ending();
    }
  }

  private static boolean isFinal(Status status) {
    return status.getCode() == Status.Code.UNAUTHENTICATED
        || status.getCode() == Status.Code.FAILED_PRECONDITION;
  }

  private String describe(Status status) {
    String reason =
        status.getCause() == null ? status.getDescription() : status.getCause().getMessage();
    return (welcomed ? "Lost" : "Could not join")
        + " the referee at "
        + address
        + ": "
        + (reason == null ? status.getCode() : reason.lines().findFirst().orElse(""));
  }
}
