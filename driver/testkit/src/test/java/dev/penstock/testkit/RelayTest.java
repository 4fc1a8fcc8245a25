package dev.penstock.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.Timeout.ThreadMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 30, threadMode = ThreadMode.SEPARATE_THREAD)
class RelayTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();

  @AutoClose private final ServerSocket listener = new ServerSocket(0, 10, LOOPBACK);
  @AutoClose private Relay relay;
  @AutoClose private Socket client = new Socket();
  @AutoClose private Socket server = new Socket();

  RelayTest() throws IOException {}

  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void carriesMoreThanItCanHoldUnchangedThenTheHangUp(int millis) throws Exception {
    connect(Duration.ofMillis(millis));
    byte[] sent = new byte[20_000_000];
    new Random(1).nextBytes(sent);
    inBackground(
        () -> {
          client.getOutputStream().write(sent);
          client.shutdownOutput();
        });
    inBackground(
        () -> {
          server.getInputStream().transferTo(server.getOutputStream());
          server.close();
        });
    assertThat(ByteBuffer.wrap(client.getInputStream().readAllBytes()))
        .isEqualTo(ByteBuffer.wrap(sent));
  }

  @Test
  void noRoundTripIsShorterThanTheDelayAndEachIsCounted() throws IOException {
    Duration delay = Duration.ofNanos(1_500_000);
    connect(delay);
    for (int i = 1; i <= 50; i++) {
      long start = System.nanoTime();
      assertCarries(client, server);
      assertCarries(server, client);
      assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(delay);
      assertThat(relay.roundTrips()).isEqualTo(i);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void bytesAreCountedAndComeNoFasterThanTheBandwidth(boolean reply) throws IOException {
    connect(Duration.ZERO);
    relay.limitBandwidth(800_000);
    byte[] sent = new byte[5000];
    new Random(1).nextBytes(sent);
    long start = System.nanoTime();
    (reply ? server : client).getOutputStream().write(sent);
    assertThat((reply ? client : server).getInputStream().readNBytes(sent.length)).isEqualTo(sent);
    assertThat(Duration.ofNanos(System.nanoTime() - start))
        .isGreaterThanOrEqualTo(Duration.ofMillis(50));
    assertThat(relay.replyBytes()).isEqualTo(reply ? sent.length : 0);
    assertThat(relay.requestBytes()).isEqualTo(reply ? 0 : sent.length);
  }

  @Test
  void requestsInFlightShareOneDelayAndOneRoundTrip() throws Exception {
    connect(Duration.ofMillis(500));
    for (int i = 0; i < 200; i++) {
      client.getOutputStream().write(i);
      Thread.sleep(1); // Keeps the writes apart: delayed in turn, they would miss the deadline.
    }
    assertThat(server.getInputStream().readNBytes(200)).hasSize(200);
    assertThat(relay.roundTrips()).isEqualTo(1);
  }

  @Test
  void aSenderThatRunsAheadIsHeldBack() throws IOException {
    relay = Relay.to("127.0.0.1", listener.getLocalPort(), Duration.ofHours(1));
    try (var sender = SocketChannel.open(new InetSocketAddress(LOOPBACK, relay.port()));
        var selector = Selector.open()) {
      sender.configureBlocking(false).register(selector, SelectionKey.OP_WRITE);
      var block = ByteBuffer.allocate(1 << 20);
      long sent = 0;
      while (selector.select(key -> {}, 300) > 0) {
        sent += sender.write(block.clear());
        assertThat(sent).isLessThan(100_000_000);
      }
    }
  }

  @Test
  void silenceHoldsBothDirectionsAndLosesNothing() throws IOException {
    connect(Duration.ZERO);
    relay.silence(true);
    for (Socket end : new Socket[] {client, server}) {
      end.getOutputStream().write(7);
    }
    for (Socket end : new Socket[] {client, server}) {
      end.setSoTimeout(100);
      assertThatThrownBy(end.getInputStream()::read).isInstanceOf(SocketTimeoutException.class);
      end.setSoTimeout(0);
    }
    relay.silence(false);
    assertThat(client.getInputStream().read()).isEqualTo(7);
    assertThat(server.getInputStream().read()).isEqualTo(7);
  }

  @Test
  void aCutDropsBothEndsButNotLaterConnections() throws IOException {
    connect(Duration.ofMillis(1));
    assertCarries(client, server);
    relay.cut();
    assertThat(client.getInputStream().read()).isEqualTo(-1);
    assertThat(server.getInputStream().read()).isEqualTo(-1);
    try (var next = new Socket(LOOPBACK, relay.port());
        var accepted = listener.accept()) {
      assertCarries(next, accepted);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void cutsInMidMessage(boolean reply) throws IOException {
    connect(Duration.ZERO);
    if (reply) {
      relay.cutAfterReplyBytes(3);
    } else {
      relay.cutAfterRequestBytes(3);
    }
    Socket from = reply ? server : client;
    Socket to = reply ? client : server;
    assertCarries(from, to);
    from.getOutputStream().write(new byte[] {1, 2, 3, 4});
    assertThat(to.getInputStream().readAllBytes()).containsExactly(1, 2);
  }

  @Test
  void injectsAndReplacesRepliesAByteAtATime() throws IOException {
    connect(Duration.ZERO);
    relay.dribble(true);
    assertCarries(server, client);
    relay.inject((byte) 7);
    relay.replaceAfterReplyBytes(2, (byte) 8, (byte) 9);
    server.getOutputStream().write(new byte[] {1, 2, 3, 4});
    assertThat(client.getInputStream().readNBytes(5)).containsExactly(7, 1, 2, 8, 9);
    assertThat(relay.connections()).isEqualTo(1);
    server.getOutputStream().write(5);
    server.close();
    assertThat(client.getInputStream().readAllBytes()).isEmpty();
  }

  @Test
  void hangsUpWhenTheServerIsNotThere() throws IOException {
    relay = Relay.to("127.0.0.1", listener.getLocalPort(), Duration.ZERO);
    listener.close();
    client = new Socket(LOOPBACK, relay.port());
    assertThat(client.getInputStream().read()).isEqualTo(-1);
  }

  private void connect(Duration roundTrip) throws IOException {
    relay = Relay.to("127.0.0.1", listener.getLocalPort(), roundTrip);
    client = new Socket(LOOPBACK, relay.port());
    client.setTcpNoDelay(true);
    server = listener.accept();
  }

  private static void assertCarries(Socket from, Socket to) throws IOException {
    from.getOutputStream().write(42);
    assertThat(to.getInputStream().read()).isEqualTo(42);
  }

  private static void inBackground(Io work) {
    new Thread(
            new FutureTask<>(
                () -> {
                  work.run();
                  return null;
                }))
        .start();
  }

  private interface Io {
    void run() throws IOException;
  }
}
