package dev.penstock.internal.database;

import dev.penstock.internal.front.Demand;
import dev.penstock.internal.front.Log;
import dev.penstock.internal.protocol.Failures;
import java.util.Objects;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/** A subscriber, and the rules for talking to it. Signals must come one at a time. */
final class Outlet<T> {
  private final Demand demand = new Demand();
  private volatile boolean stalled;
  private final String sql;

  /** Null once it must hear no more, so that it can be collected. */
  private volatile Flow.@Nullable Subscriber<? super T> subscriber;

  Outlet(Flow.Subscriber<? super T> subscriber, String sql) {
    this.subscriber = Objects.requireNonNull(subscriber, "subscriber");
    this.sql = sql;
  }

  void open(Flow.Subscription subscription) {
    try {
      Objects.requireNonNull(subscriber).onSubscribe(subscription);
    } catch (RuntimeException | Error thrown) {
      end(thrown);
      subscription.cancel();
    }
  }

  /** Adds a positive count. Returns true if the source must be woken. */
  boolean request(long count) {
    stalled = false;
    return demand.add(count);
  }

  /** Whether there has been no demand ever since this was last asked. */
  boolean checkStalled() {
    boolean was = stalled;
    stalled = !hasDemand();
    return was && stalled;
  }

  boolean hasDemand() {
    return demand.exists();
  }

  boolean isOpen() {
    return subscriber != null;
  }

  /** Throws what the subscriber does. */
  void emit(@Nullable T item) {
    Flow.Subscriber<? super T> to = subscriber;
    if (to == null) {
      return;
    }
    demand.spend();
    if (item != null) {
      to.onNext(item);
    } else if (to instanceof BlockingReader<?> reader) {
      reader.onNull();
    } else {
      String message = "A publisher cannot emit the NULL in a row. Read a record, or use coalesce.";
      throw Failures.uncertain(Failures.BAD_VALUE, message, sql, null);
    }
  }

  void cancel() {
    subscriber = null;
  }

  void end(@Nullable Throwable failure) {
    Flow.Subscriber<? super T> to = subscriber;
    subscriber = null;
    if (to != null) {
      Log.guard(
          Log.DEFAULT,
          "A subscriber",
          failure == null ? to::onComplete : () -> to.onError(failure));
    }
  }
}
