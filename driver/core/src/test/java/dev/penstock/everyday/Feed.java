package dev.penstock.everyday;

import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Publishes a stream to one subscriber, on the thread that asks. What it throws is an onError. */
final class Feed<T> implements Flow.Publisher<T>, Flow.Subscription {
  final CompletableFuture<Void> cancelled = new CompletableFuture<>();

  private final Iterator<T> items;
  private final AtomicLong demand = new AtomicLong();
  private volatile Flow.Subscriber<? super T> subscriber;
  private volatile boolean ended;

  Feed(Stream<T> items) {
    this.items = items.iterator();
  }

  @Override
  public void subscribe(Flow.Subscriber<? super T> given) {
    subscriber = given;
    given.onSubscribe(this);
  }

  @Override
  public void request(long count) {
    if (demand.getAndAdd(count) > 0) {
      return;
    }
    do {
      emit();
    } while (!ended && demand.decrementAndGet() > 0);
  }

  @Override
  public void cancel() {
    ended = true;
    cancelled.complete(null);
  }

  private void emit() {
    if (ended) {
      return;
    }
    T next;
    try {
      if (!items.hasNext()) {
        ended = true;
        subscriber.onComplete();
        return;
      }
      next = items.next();
    } catch (RuntimeException e) {
      ended = true;
      subscriber.onError(e);
      return;
    }
    subscriber.onNext(next);
  }
}
