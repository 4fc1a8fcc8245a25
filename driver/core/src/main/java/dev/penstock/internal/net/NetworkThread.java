package dev.penstock.internal.net;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The thread of an {@link EventLoop}. Other threads can see here whether user code holds it up. */
public final class NetworkThread extends Thread {
  private static final AtomicInteger THREADS = new AtomicInteger();
  private static final long WAITING = Long.MIN_VALUE;

  /** Set on a caller's thread while it runs a loop in place of that loop's own. */
  private static final ThreadLocal<@Nullable NetworkThread> STANDS_IN_FOR = new ThreadLocal<>();

  private final boolean shared;
  private volatile Thread runner = this;
  private volatile long turnStarted = WAITING;

  /** A shared one may serve several connections. */
  public NetworkThread(Runnable body, boolean shared) {
    super(null, body, "penstock-net-" + THREADS.incrementAndGet(), 0, false);
    this.shared = shared;
    setDaemon(true);
  }

  public static boolean isCurrent() {
    return Thread.currentThread() instanceof NetworkThread || STANDS_IN_FOR.get() != null;
  }

  /** The thread that runs its loop now: itself, or a caller. */
  public Thread runner() {
    return runner;
  }

  boolean isShared() {
    return shared;
  }

  void onCallerEnters() {
    runner = Thread.currentThread();
    STANDS_IN_FOR.set(this);
  }

  void onCallerLeaves() {
    onTurnEnd();
    STANDS_IN_FOR.set(null);
    runner = this;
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
