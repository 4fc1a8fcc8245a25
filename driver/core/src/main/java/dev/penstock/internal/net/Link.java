package dev.penstock.internal.net;

import dev.penstock.internal.wire.MessageReader;
import dev.penstock.internal.wire.WireBuffer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.logging.Level;
import java.util.logging.Logger;

/** One TCP socket on a loop. It never blocks. */
final class Link {
  private static final Logger LOG = Logger.getLogger("dev.penstock");

  final InetSocketAddress address;
  private final SocketChannel channel;
  private final SelectionKey key;
  private boolean reading = true;
  private boolean writeBlocked;

  /** Starts to connect. {@code onReady} runs whenever the socket can make progress. */
  Link(EventLoop loop, InetSocketAddress address, Runnable onReady) throws IOException {
    this.address = address;
    channel = SocketChannel.open();
    try {
      channel.configureBlocking(false);
      channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
      channel.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
      int interest = channel.connect(address) ? SelectionKey.OP_WRITE : SelectionKey.OP_CONNECT;
      key = loop.register(channel, interest, onReady);
    } catch (IOException | RuntimeException e) {
      channel.close();
      throw e;
    }
  }

  /** Whether the socket is connected. Throws if it never will be. */
  boolean finishConnect() throws IOException {
    return channel.finishConnect();
  }

  /** Returns how many bytes came, or -1 at the end of the stream. */
  int read(MessageReader in) throws IOException {
    int count = channel.read(in.space());
    in.filled(Math.max(count, 0));
    return count;
  }

  /** Writes what the socket will take, and returns how much that was. */
  int write(WireBuffer out) throws IOException {
    int before = out.size();
    writeBlocked = false;
    while (out.size() > 0 && !writeBlocked) {
      ByteBuffer pending = out.pending();
      int count = channel.write(pending);
      writeBlocked = pending.hasRemaining();
      out.drained(count);
    }
    updateInterest();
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
      if (reset && channel.isConnected()) {
        channel.setOption(StandardSocketOptions.SO_LINGER, 0);
      }
    } catch (IOException e) {
      LOG.log(Level.FINE, "A socket failed to close cleanly", e);
    }
  }
}
