package dev.penstock.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A TCP relay on 127.0.0.1 that stands in for a network: it can be slow, fall silent or break.
 *
 * <p>The whole delay is spent on the way to the server. A client sees the same round trip as from
 * half each way, at half the cost in timers and in their error.
 */
public final class Relay implements AutoCloseable {
  private static final int BACKLOG = 1024;

  private final ServerSocket listener;
  private final Duration roundTrip;
  private final Set<RelayLink> links = ConcurrentHashMap.newKeySet();
  private final AtomicLong roundTrips = new AtomicLong();
  private final AtomicLong requestBytes = new AtomicLong();
  private final AtomicLong replyBytes = new AtomicLong();
  private final Tripwire requestTrip = new Tripwire();
  private final Tripwire replyTrip = new Tripwire();
  private volatile InetSocketAddress server;
  private volatile boolean dribbling;
  private volatile long bitsPerSecond;
  private boolean silent;

  private Relay(ServerSocket listener, InetSocketAddress server, Duration roundTrip) {
    this.listener = listener;
    this.server = server;
    this.roundTrip = roundTrip;
  }

  /** Starts a relay to a server that adds {@code roundTrip}, or nothing if that is zero. */
  public static Relay to(String host, int port, Duration roundTrip) {
    if (roundTrip.isNegative()) {
      throw new IllegalArgumentException("A round trip cannot be negative: " + roundTrip);
    }
    var server = new InetSocketAddress(host, port);
    try {
      var listener = new ServerSocket(0, BACKLOG, InetAddress.getLoopbackAddress());
      var relay = new Relay(listener, server, roundTrip);
      var acceptor = new Thread(relay::accept, "relay-accept");
      acceptor.setDaemon(true);
      acceptor.start();
      return relay;
    } catch (IOException e) {
      throw new UncheckedIOException("Could not open a loopback port for the relay", e);
    }
  }

  /** The port to which clients connect. */
  public int port() {
    return listener.getLocalPort();
  }

  /** Sends later connections to another port of the server's host. */
  public void redirect(int port) {
    server = new InetSocketAddress(server.getAddress(), port);
  }

  /** Drops the current connections, with whatever they hold. New ones are still accepted. */
  public void cut() {
    // A copy, since a client may be back with a new link before the last old one is closed.
    List.copyOf(links).forEach(RelayLink::close);
  }

  /** Once: lets this many more bytes reach the server, then drops the connection that sent them. */
  public void cutAfterRequestBytes(long count) {
    requestTrip.set(count, RelayLink::close);
  }

  /** Once: delivers this many more of the server's bytes, then drops their connection. */
  public void cutAfterReplyBytes(long count) {
    replyTrip.set(count, RelayLink::close);
  }

  /**
   * Once: delivers this many more of the server's bytes, and {@code replacement} in place of all
   * that follow on their connection, which stays open.
   */
  public void replaceAfterReplyBytes(long count, byte... replacement) {
    replyTrip.set(count, link -> link.replaceReplies(replacement));
  }

  /** Sends bytes to every current client, as if from the server. */
  public void inject(byte... bytes) throws IOException {
    // A copy, since a client may be back with a new link before the last old one has its bytes.
    for (RelayLink link : List.copyOf(links)) {
      link.sendToClient(bytes, bytes.length);
    }
  }

  /** Delivers replies a byte at a time, or whole again. */
  public void dribble(boolean dribbling) {
    this.dribbling = dribbling;
  }

  /** Limits each direction of each connection to a bandwidth, or to none if that is zero. */
  public void limitBandwidth(long bitsPerSecond) {
    if (bitsPerSecond < 0) {
      throw new IllegalArgumentException("A bandwidth cannot be negative: " + bitsPerSecond);
    }
    this.bitsPerSecond = bitsPerSecond;
  }

  /** How many bytes have gone to the server, over all connections. */
  public long requestBytes() {
    return requestBytes.get();
  }

  /** How many bytes have gone to clients, over all connections. */
  public long replyBytes() {
    return replyBytes.get();
  }

  /** How many connections are open. */
  public int connections() {
    return links.size();
  }

  /** Holds all traffic, hang-ups included, or lets it flow again with nothing lost. */
  public synchronized void silence(boolean silent) {
    this.silent = silent;
    notifyAll();
  }

  /**
   * How often a client has sent after the last delivered reply, over all connections. The first
   * bytes of a connection count as one.
   */
  public long roundTrips() {
    return roundTrips.get();
  }

  @Override
  public void close() {
    try {
      listener.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      cut();
    }
  }

  synchronized void awaitSound() throws InterruptedException {
    while (silent) {
      wait();
    }
  }

  boolean isDribbling() {
    return dribbling;
  }

  long bandwidth() {
    return bitsPerSecond;
  }

  void countRequestBytes(int count) {
    requestBytes.addAndGet(count);
  }

  void countReplyBytes(int count) {
    replyBytes.addAndGet(count);
  }

  void countRoundTrip() {
    roundTrips.incrementAndGet();
  }

  void forget(RelayLink link) {
    links.remove(link);
  }

  private void accept() {
    try {
      while (true) {
        var link = new RelayLink(this, listener.accept(), roundTrip, requestTrip, replyTrip);
        links.add(link);
        link.start(server);
      }
    } catch (IOException closed) {
      // Also drops a link that was accepted while the relay closed.
      close();
    }
  }
}
