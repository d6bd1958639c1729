package spades.sdk;

import io.grpc.CallOptions;
import io.grpc.ChannelCredentials;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.TlsChannelCredentials;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.StreamObserver;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.UnixDomainSocketAddress;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import spades.sdk.v1.RefereeServiceGrpc;
import spades.sdk.v1.Wire;

/** One stream to the referee, as blocking calls for the thread that decides. */
final class Connection implements AutoCloseable {
  private static final String UNIX = "unix:";
  private static final String TLS = "tls://";

  private final EventLoopGroup network;
  private final ManagedChannel channel;
  private final StreamObserver<Wire.PlayRequest> outbox;
  private final BlockingQueue<Optional<Wire.PlayResponse>> inbox = new LinkedBlockingQueue<>();
  private volatile Status ending;

  /** The group must have exactly one thread, on which {@link #send} relies. */
  Connection(String address, EventLoopGroup network) throws CannotPlayException {
    this.network = network;
    try {
      channel =
          builderFor(address)
              .eventLoopGroup(network)
              .directExecutor()
              .proxyDetector(target -> null)
              .disableRetry()
              .disableServiceConfigLookUp()
              .build();
    } catch (IllegalArgumentException error) {
      throw new CannotPlayException(
          "Cannot dial " + address + ": SPADES_ADDRESS is host:port, unix:PATH or tls://host:port");
    }
    var stock = RefereeServiceGrpc.getPlayMethod();
    var play = stock.toBuilder(stock.getRequestMarshaller(), new ResponseMarshaller()).build();
    outbox =
        ClientCalls.asyncBidiStreamingCall(
            channel.newCall(play, CallOptions.DEFAULT), new Listener());
  }

  /** Returns once the message has been written, and tells whether the stream is still open. */
  boolean send(Wire.PlayRequest message) {
    outbox.onNext(message);
    // The network thread works in order, so this task ends after the write that was just queued.
    network.submit(() -> {}).awaitUninterruptibly();
    return ending == null;
  }

  /** The next message, or nothing when the stream has ended. */
  Optional<Wire.PlayResponse> receive() {
    while (true) {
      try {
        return inbox.take();
      } catch (InterruptedException leftByTheBot) {
        // A strategy that leaves its thread interrupted must not end the other games.
      }
    }
  }

  /** How the stream ended, once {@link #receive} has returned nothing. */
  Status ending() {
    return ending;
  }

  @Override
  public void close() {
    channel.shutdownNow();
  }

  private static NettyChannelBuilder builderFor(String address) throws CannotPlayException {
    if (address.startsWith(UNIX)) {
      var socket = UnixDomainSocketAddress.of(address.substring(UNIX.length()));
      return NettyChannelBuilder.forAddress(socket, InsecureChannelCredentials.create())
          .channelType(NioDomainSocketChannel.class, UnixDomainSocketAddress.class)
          // Unsets an option that only TCP has, and that Netty would warn about.
          .withOption(ChannelOption.SO_KEEPALIVE, null)
          .overrideAuthority("localhost");
    }
    boolean secure = address.startsWith(TLS);
    String target = "dns:///" + address.substring(secure ? TLS.length() : 0);
    ChannelCredentials credentials = secure ? trustedRoots() : InsecureChannelCredentials.create();
    return NettyChannelBuilder.forTarget(target, credentials)
        .channelType(NioSocketChannel.class)
        // Keeps a remote bot's idle stream open through NAT, and notices when it is dead. A
        // sandbox's socket has no pings, as they would seem unanswered while its bot is stopped.
        .keepAliveTime(60, TimeUnit.SECONDS);
  }

  private static ChannelCredentials trustedRoots() throws CannotPlayException {
    String file = System.getenv().getOrDefault("SPADES_CA_FILE", "");
    if (file.isEmpty()) {
      return TlsChannelCredentials.create();
    }
    try (InputStream pem = new FileInputStream(file)) {
      CertificateFactory.getInstance("X.509").generateCertificate(pem);
      return TlsChannelCredentials.newBuilder().trustManager(new File(file)).build();
    } catch (IOException | CertificateException error) {
      throw new CannotPlayException(
          "Cannot read PEM certificates from SPADES_CA_FILE " + file + ": " + error.getMessage());
    }
  }

  private final class Listener implements StreamObserver<Wire.PlayResponse> {
    @Override
    public void onNext(Wire.PlayResponse message) {
      inbox.add(Optional.of(message));
    }

    @Override
    public void onError(Throwable error) {
      end(Status.fromThrowable(error));
    }

    @Override
    public void onCompleted() {
      end(Status.OK);
    }

    private void end(Status status) {
      ending = status;
      inbox.add(Optional.empty());
    }
  }
}
