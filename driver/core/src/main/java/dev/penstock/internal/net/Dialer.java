package dev.penstock.internal.net;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Looks a host up and tries its addresses in turn, until one accepts. */
final class Dialer {
  private final ArrayDeque<InetAddress> untried = new ArrayDeque<>();
  private final EventLoop loop;
  private final int port;
  private final Runnable onReady;
  private @Nullable Link attempt;
  private @Nullable IOException lookupFailure;

  Dialer(EventLoop loop, String host, int port, Runnable onReady) {
    this.loop = loop;
    this.port = port;
    this.onReady = onReady;
    // The JDK's lookup blocks, and a loop may have other connections to serve.
    Thread lookup = new Thread(() -> lookUp(host), "penstock-lookup");
    lookup.setDaemon(true);
    lookup.start();
  }

  private void lookUp(String host) {
    try {
      List<InetAddress> found = List.of(InetAddress.getAllByName(host));
      loop.execute(() -> untried.addAll(found));
    } catch (IOException | RuntimeException e) {
      loop.execute(() -> lookupFailure = new IOException("the host is unknown (" + e + ")", e));
    }
    loop.execute(onReady);
  }

  /** The connected socket, or null for now. Throws the last failure when no address is left. */
  @Nullable Link poll() throws IOException {
    if (lookupFailure != null) {
      throw lookupFailure;
    }
    while (attempt != null || !untried.isEmpty()) {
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
    return null;
  }

  void close() {
    if (attempt != null) {
      attempt.close(false);
      attempt = null;
    }
  }
}
