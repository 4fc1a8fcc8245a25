package dev.penstock.internal.net;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Collections;
import org.jspecify.annotations.Nullable;

/** Tries a host's addresses in turn, until one accepts. */
final class Dialer {
  private final ArrayDeque<InetAddress> untried = new ArrayDeque<>();
  private final EventLoop loop;
  private final int port;
  private final Runnable onReady;
  private @Nullable Link attempt;

  Dialer(EventLoop loop, String host, int port, Runnable onReady) throws IOException {
    this.loop = loop;
    this.port = port;
    this.onReady = onReady;
    Collections.addAll(untried, InetAddress.getAllByName(host));
  }

  /** The connected socket, or null for now. Throws the last failure when no address is left. */
  @Nullable Link poll() throws IOException {
    while (true) {
      try {
        if (attempt == null) {
          attempt = new Link(loop, new InetSocketAddress(untried.remove(), port), onReady);
        }
        return attempt.finishConnect() ? attempt : null;
      } catch (IOException e) {
        close();
        if (untried.isEmpty()) {
          throw e;
        }
      }
    }
  }

  void close() {
    if (attempt != null) {
      attempt.close(false);
      attempt = null;
    }
  }
}
