package dev.penstock.r2dbc;

import dev.penstock.internal.front.Demand;
import dev.penstock.internal.front.Log;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.Level;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscriber;
import org.reactivestreams.Subscription;

/**
 * A subscriber, and the Reactive Streams rules for talking to it. Its source signals from one
 * executor, where a task of the source's runs whenever the subscriber has asked for something.
 */
final class Emitter<T> implements Subscription {
  private final Demand demand = new Demand();
  private final AtomicBoolean wakeDue = new AtomicBoolean();
  private final Executor executor;
  private final Runnable onWake;

  /** Null once it must hear no more, so that it can be collected. */
  private volatile @Nullable Subscriber<? super T> subscriber;

  private volatile @Nullable RuntimeException misuse;
  private volatile boolean ready;

  Emitter(Subscriber<? super T> subscriber, Executor executor, Runnable onWake) {
    this.subscriber = Objects.requireNonNull(subscriber, "subscriber");
    this.executor = executor;
    this.onWake = onWake;
  }

  /** Signals onSubscribe, from any thread. Nothing wakes the source until that has returned. */
  void open() {
    try {
      Objects.requireNonNull(subscriber).onSubscribe(this);
    } catch (RuntimeException | Error thrown) {
      dismiss(thrown);
    }
    ready = true;
    if (misuse != null) {
      wake();
    }
  }

  /** Whether onSubscribe has returned. */
  boolean isReady() {
    return ready;
  }

  @Override
  public void request(long count) {
    if (count <= 0) {
      misuse = Demand.notPositive(count);
      wake();
    } else if (demand.add(count)) {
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
  void wake() {
    if (ready && wakeDue.compareAndSet(false, true)) {
      executor.execute(
          () -> {
            wakeDue.set(false);
            onWake.run();
          });
    }
  }

  /** Whether it would take another item. Any thread may ask. */
  boolean isListening() {
    return subscriber != null && misuse == null;
  }

  /** Like {@link #isListening}, but first reports a request that broke the rules. */
  boolean isOpen() {
    if (misuse != null) {
      end(misuse);
    }
    return subscriber != null;
  }

  boolean hasDemand() {
    return demand.exists();
  }

  /** Returns false if the subscriber did not take it. */
  boolean emit(T item) {
    Subscriber<? super T> to = subscriber;
    try {
      if (to != null) {
        demand.spend();
        to.onNext(item);
      }
      return to != null;
    } catch (RuntimeException | Error thrown) {
      dismiss(thrown);
      return false;
    }
  }

  /** Returns false if the subscriber had gone. */
  boolean end(@Nullable Throwable failure) {
    Subscriber<? super T> to = subscriber;
    subscriber = null;
    Throwable cause = failure == null ? misuse : failure;
    if (to != null) {
      Log.guard(
          Log.DEFAULT, "A subscriber", cause == null ? to::onComplete : () -> to.onError(cause));
    }
    return to != null;
  }

  /** A subscriber that throws counts as having cancelled. */
  private void dismiss(Throwable thrown) {
    Log.DEFAULT.log(Level.WARNING, "A subscriber threw", thrown);
    cancel();
  }
}
