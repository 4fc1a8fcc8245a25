package dev.penstock.internal.engine;

import dev.penstock.internal.common.Log;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A subscriber, its demand, and Flow's rules for talking to it. Its source signals from one
 * executor, where a task of the source's runs whenever the subscriber has asked for more or has
 * left. That task then has its call {@link Call#resume resume}, by TCP or by portal.
 */
public final class RowStream<T> implements Flow.Subscription {
  private final AtomicLong demand = new AtomicLong();
  private final AtomicBoolean wakeDue = new AtomicBoolean();
  private final Executor executor;
  private final Runnable onWake;

  /** Null once it must hear no more, so that it can be collected. */
  private volatile Flow.@Nullable Subscriber<? super T> subscriber;

  private volatile @Nullable RuntimeException misuse;
  private volatile boolean subscribed;
  private volatile boolean stalled;

  public RowStream(Flow.Subscriber<? super T> subscriber, Executor executor, Runnable onWake) {
    this.subscriber = Objects.requireNonNull(subscriber, "subscriber");
    this.executor = executor;
    this.onWake = onWake;
  }

  /**
   * Signals onSubscribe, from any thread, and throws what that does. Nothing wakes the source until
   * it has returned.
   */
  public void open() {
    try {
      Objects.requireNonNull(subscriber).onSubscribe(this);
    } finally {
      subscribed = true;
      if (misuse != null) {
        wake();
      }
    }
  }

  /** Whether onSubscribe has returned. */
  public boolean isSubscribed() {
    return subscribed;
  }

  @Override
  public void request(long count) {
    stalled = false;
    if (count <= 0) {
      misuse =
          new IllegalArgumentException(
              "A non-positive subscription request, " + count + ", breaks Flow's rule 3.9.");
      wake();
    } else if (demand.getAndAccumulate(count, (a, b) -> a + b < 0 ? Long.MAX_VALUE : a + b) == 0) {
      wake();
    }
  }

  @Override
  public void cancel() {
    if (subscriber != null) {
      subscriber = null;
      wake();
    }
  }

  /** One task at a time: a subscriber may well ask for each item by itself. */
  public void wake() {
    if (subscribed && !wakeDue.get() && wakeDue.compareAndSet(false, true)) {
      executor.execute(
          () -> {
            wakeDue.set(false);
            onWake.run();
          });
    }
  }

  /** Whether it would take another item. Any thread may ask. */
  public boolean isListening() {
    return subscriber != null && misuse == null;
  }

  /** Like {@link #isListening}, but first reports a request that broke the rules. */
  public boolean isOpen() {
    if (misuse != null) {
      end(misuse);
    }
    return subscriber != null;
  }

  /** The request that broke the rules, if one did. */
  public @Nullable RuntimeException misuse() {
    return misuse;
  }

  public boolean hasDemand() {
    return demand.get() > 0;
  }

  /** Whether there has been no demand ever since this was last asked. */
  public boolean checkStalled() {
    boolean was = stalled;
    stalled = !hasDemand();
    return was && stalled;
  }

  /** Returns false if the subscriber had gone. It throws what the subscriber does. */
  public boolean emit(T item) {
    Flow.Subscriber<? super T> to = subscriber;
    if (to != null) {
      if (demand.get() != Long.MAX_VALUE) {
        demand.decrementAndGet();
      }
      to.onNext(item);
    }
    return to != null;
  }

  /** Signals onComplete, and throws what that does. */
  public void complete() {
    Flow.Subscriber<? super T> to = subscriber;
    subscriber = null;
    if (to != null) {
      to.onComplete();
    }
  }

  /** Returns false if the subscriber had gone. What the subscriber throws is logged. */
  public boolean end(@Nullable Throwable failure) {
    Flow.Subscriber<? super T> to = subscriber;
    subscriber = null;
    Throwable cause = failure == null ? misuse : failure;
    if (to != null) {
      Log.guard(
          Log.DEFAULT, "A subscriber", cause == null ? to::onComplete : () -> to.onError(cause));
    }
    return to != null;
  }
}
