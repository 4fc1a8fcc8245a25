package dev.penstock.internal.net;

import dev.penstock.internal.wire.Frontend;
import dev.penstock.internal.wire.MessageReader;
import dev.penstock.internal.wire.ProtocolViolation;
import dev.penstock.internal.wire.WireBuffer;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** One socket on a loop, plain or with TLS. It never blocks. */
final class Transport {
  private static final Logger LOG = Logger.getLogger("dev.penstock");

  /** What the server says to a request for TLS. */
  enum Answer {
    PENDING,
    YES,
    NO
  }

  private final SocketChannel channel;
  private final SelectionKey key;
  private @Nullable WireBuffer tlsRequest;
  private @Nullable TlsLayer tls;
  private boolean reading = true;
  private boolean writeBlocked;

  /** Starts to connect. {@code onReady} runs whenever the socket can make progress. */
  Transport(EventLoop loop, SocketAddress address, TcpOptions options, Runnable onReady)
      throws IOException {
    boolean tcp = address instanceof InetSocketAddress;
    channel = tcp ? SocketChannel.open() : SocketChannel.open(StandardProtocolFamily.UNIX);
    try {
      channel.configureBlocking(false);
      if (tcp) {
        options.applyTo(channel);
      }
      int interest = channel.connect(address) ? SelectionKey.OP_WRITE : SelectionKey.OP_CONNECT;
      key = loop.register(channel, interest, onReady);
    } catch (IOException | RuntimeException e) {
      channel.close();
      throw e;
    }
  }

  /** Hands the socket to another user. */
  void onReady(Runnable onReady) {
    key.attach(onReady);
  }

  /** Whether the socket is connected. Throws if it never will be. */
  boolean finishConnect() throws IOException {
    return channel.finishConnect();
  }

  /** Reads one byte alone, as anything behind it could have been planted before the handshake. */
  Answer askForTls() throws IOException {
    if (tlsRequest == null) {
      tlsRequest = new WireBuffer();
      Frontend.sslRequest(tlsRequest);
    }
    write(tlsRequest);
    ByteBuffer answer = ByteBuffer.allocate(1);
    int count = channel.read(answer);
    if (count < 0) {
      throw new EOFException("the server closed it");
    } else if (count == 0) {
      return Answer.PENDING;
    }
    return switch (answer.get(0)) {
      case 'S' -> Answer.YES;
      case 'N' -> Answer.NO;
      // Nothing vouches for the error's text yet, so it is not shown.
      case 'E' -> throw new IOException("it answered the request for TLS with an error");
      default -> throw new ProtocolViolation("bytes that are no PostgreSQL message");
    };
  }

  void startTls(SSLEngine engine) throws SSLException {
    tls = new TlsLayer(channel, engine);
  }

  /** Null for a plain socket. */
  @Nullable SSLEngine engine() {
    return tls == null ? null : tls.engine();
  }

  /** Goes on with the handshake, and returns whether it is over. */
  boolean handshake(MessageReader in) throws IOException {
    TlsLayer layer = Objects.requireNonNull(tls);
    boolean done = layer.handshake(in);
    writeBlocked = layer.hasUnsent();
    updateInterest();
    return done;
  }

  /** Returns how many bytes came, or -1 at the end of the stream. */
  int read(MessageReader in) throws IOException {
    if (tls != null) {
      return tls.read(in);
    }
    int count = channel.read(in.space());
    in.filled(Math.max(count, 0));
    return count;
  }

  /** Writes what the socket will take, and returns how much that was. */
  int write(WireBuffer out) throws IOException {
    int count = tls == null ? writePlain(out) : tls.write(out);
    writeBlocked = tls == null ? out.size() > 0 : tls.hasUnsent();
    updateInterest();
    return count;
  }

  private int writePlain(WireBuffer out) throws IOException {
    int before = out.size();
    for (boolean full = false; out.size() > 0 && !full; ) {
      ByteBuffer pending = out.pending();
      int count = channel.write(pending);
      full = pending.hasRemaining();
      out.drained(count);
    }
    return before - out.size();
  }

  boolean isWriteBlocked() {
    return writeBlocked;
  }

  boolean isReading() {
    return reading;
  }

  /** While reading is off, TCP holds the server back. */
  void setReading(boolean on) {
    reading = on;
    updateInterest();
  }

  private void updateInterest() {
    key.interestOps(
        (reading ? SelectionKey.OP_READ : 0) | (writeBlocked ? SelectionKey.OP_WRITE : 0));
  }

  /** A reset makes the server's next write fail, so that it starts on nothing more. */
  void close(boolean reset) {
    try (channel) {
      if (!channel.isConnected()) {
        return;
      } else if (reset && channel.supportedOptions().contains(StandardSocketOptions.SO_LINGER)) {
        channel.setOption(StandardSocketOptions.SO_LINGER, 0);
      } else if (!reset && tls != null && !tls.hasUnsent()) {
        tls.close();
      }
    } catch (IOException | RuntimeException e) {
      LOG.log(Level.FINE, "A socket failed to close cleanly", e);
    }
  }
}
