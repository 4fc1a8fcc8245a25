package dev.penstock.internal.net;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** The thread of an {@link EventLoop}. Other threads can see here whether user code holds it up. */
public final class NetworkThread extends Thread {
  private static final AtomicInteger THREADS = new AtomicInteger();
  private static final long WAITING = Long.MIN_VALUE;

  private final boolean shared;
  private volatile long turnStarted = WAITING;

  /** A shared one may serve several connections. */
  public NetworkThread(Runnable body, boolean shared) {
    super(null, body, "penstock-net-" + THREADS.incrementAndGet(), 0, false);
    this.shared = shared;
    setDaemon(true);
  }

  public static boolean isCurrent() {
    return Thread.currentThread() instanceof NetworkThread;
  }

  public static boolean isCurrentShared() {
    return Thread.currentThread() instanceof NetworkThread current && current.shared;
  }

  /** How many nanoseconds it has been away from its sockets. */
  public long busyFor(long now) {
    long started = turnStarted;
    return started == WAITING ? 0 : now - started;
  }

  /** The innermost frame that is not the JDK's. */
  public static String blockingFrame(StackTraceElement[] stack) {
    return Stream.of(stack)
        .filter(each -> !each.getClassName().matches("(java|jdk|sun)\\..*"))
        .findFirst()
        .map(String::valueOf)
        .orElse("an unknown frame");
  }

  void onTurnStart() {
    if (turnStarted == WAITING) {
      turnStarted = System.nanoTime();
    }
  }

  void onTurnEnd() {
    turnStarted = WAITING;
  }
}
