package dev.penstock.r2dbc;

import dev.penstock.internal.database.Lease;
import dev.penstock.internal.net.Durations;
import dev.penstock.internal.protocol.Request.Scope;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The order of one connection's work. Steps take their turns as they were subscribed to. A query
 * does not wait for the one before it. Whatever could begin or end a transaction holds the rest
 * back until it is answered, so each step knows whether it runs in one.
 *
 * <p>The lease's thread owns all state here, and in all that a step makes.
 */
@SuppressWarnings("FutureReturnValueIgnored") // the callbacks here do not throw
final class Session {
  final Lease lease;
  final Transactions transactions = new Transactions(this);
  private final boolean reuses;
  private final ArrayDeque<Runnable> waiting = new ArrayDeque<>();

  /** How many steps have joined the queue, and how many of them have had their turn. */
  private long joined;

  private long turns;
  private int holds;
  private volatile boolean standardStrings = true;
  private @Nullable String zoneSetting;
  private ZoneId zone = ZoneOffset.UTC;

  /** It gives the connection back to its pool when it closes, if it reuses. */
  Session(Lease lease, boolean reuses) {
    this.lease = lease;
    this.reuses = reuses;
    refreshStandardStrings();
  }

  /** Reads SQL as the server now would. Any thread may call this. */
  SqlText read(String sql) {
    return SqlText.of(sql, standardStrings);
  }

  /** To be called when a statement of the application's has ended. */
  void refreshStandardStrings() {
    if (lease.isOpen()) {
      standardStrings = !"off".equals(lease.backend().parameter("standard_conforming_strings"));
    }
  }

  /** A time limit as the server's settings take it. */
  static String millis(Duration limit) {
    if (Errors.given(limit, "timeout").isNegative()) {
      throw new IllegalArgumentException("A timeout cannot be negative. Zero is unlimited.");
    }
    return limit.isZero()
        ? "0"
        : Integer.toString(Durations.toTimeoutMillis(Durations.toNanos(limit)));
  }

  /** The time zone that the server last reported. */
  ZoneId zone() {
    String reported = lease.backend().parameter("TimeZone");
    if (reported != null && !reported.equals(zoneSetting)) {
      zoneSetting = reported;
      zone = TimeZones.ofSetting(reported);
    }
    return zone;
  }

  /** Any thread may call this. */
  void submit(Runnable step) {
    lease.execute(
        () -> {
          joined++;
          waiting.add(step);
          advance();
          lease.resumeReading(); // a result that waited for its reader is now in the way
        });
  }

  /** Runs an action in its turn, and nothing else until it ends. Any thread may call this. */
  <T extends @Nullable Object> CompletableFuture<T> inTurn(Supplier<CompletableFuture<T>> action) {
    CompletableFuture<T> outcome = new CompletableFuture<>();
    submit(
        () -> {
          hold();
          action
              .get()
              .whenComplete(
                  (value, failure) -> {
                    proceed();
                    if (failure == null) {
                      outcome.complete(value);
                    } else {
                      outcome.completeExceptionally(failure);
                    }
                  });
        });
    return outcome;
  }

  /** The number of the step whose turn it is. */
  long turn() {
    return turns;
  }

  /** Whether a step has joined the queue since the one with this number. */
  boolean hasWorkBehind(long turn) {
    return joined > turn;
  }

  /** Keeps later steps waiting until {@link #proceed}. */
  void hold() {
    holds++;
  }

  void proceed() {
    holds--;
    if (!waiting.isEmpty()) {
      lease.execute(this::advance);
    }
  }

  private void advance() {
    while (holds == 0 && !waiting.isEmpty()) {
      turns++;
      waiting.remove().run();
    }
  }

  /** For an action that has its turn. */
  CompletableFuture<Control> command(String sql, Scope scope) {
    Control control = new Control(this, sql, scope);
    lease.send(control);
    return control.answered;
  }

  CompletableFuture<Control> command(String sql) {
    return command(sql, transactions.scope());
  }

  /** Lets the work before it end first. Any thread may call this, and more than once. */
  CompletableFuture<Boolean> close() {
    CompletableFuture<Boolean> closed = new CompletableFuture<>();
    submit(
        () ->
            lease.end(
                reuses,
                () -> {
                  transactions.onClosed();
                  closed.complete(true);
                }));
    return closed;
  }
}
