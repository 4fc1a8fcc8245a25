package dev.penstock.internal.database;

import dev.penstock.internal.common.Failures;
import dev.penstock.internal.engine.Stage;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/** Reads a publisher as an iterator that blocks, a bounded number of items ahead. */
final class BlockingReader<T> implements Flow.Subscriber<Object>, Iterator<T> {
  private record End(@Nullable Throwable failure) {}

  /** Stands in for a null, which Flow cannot carry. */
  static final Object NULL = new Object();

  private final BlockingQueue<Object> arrived = new LinkedBlockingQueue<>();
  private final ArrayDeque<Object> taken = new ArrayDeque<>();
  private final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();
  private final Runnable beforeWaiting;
  private final int window;
  private volatile boolean closed;
  private int read;

  /** The task throws if waiting on the calling thread would never end. */
  BlockingReader(Runnable beforeWaiting, int window) {
    this.beforeWaiting = beforeWaiting;
    this.window = window;
  }

  @Override
  public void onSubscribe(Flow.Subscription given) {
    if (subscription.complete(given) && !closed) {
      given.request(window);
    } else {
      given.cancel();
    }
  }

  @Override
  public void onNext(Object item) {
    arrived.add(item);
  }

  @Override
  public void onError(Throwable failure) {
    arrived.add(new End(failure));
  }

  @Override
  public void onComplete() {
    arrived.add(new End(null));
  }

  /** Throws what the publisher failed with, in a CompletionException if it is checked. */
  @Override
  public boolean hasNext() {
    if (closed) {
      throw new IllegalStateException("The stream was closed while it was being read.");
    } else if (taken.isEmpty()) {
      await();
    }
    if (!(taken.element() instanceof End end)) {
      return true;
    } else if (end.failure != null) {
      throw Stage.thrownHere(end.failure);
    }
    return false;
  }

  private void await() {
    try {
      if (arrived.isEmpty()) {
        beforeWaiting.run();
      }
      taken.add(arrived.take());
      arrived.drainTo(taken);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      close();
      throw Failures.uncertain(Failures.CANCELLED, "The reading thread was interrupted.", null, e);
    }
  }

  @Override
  @SuppressWarnings({"unchecked", "NullAway", "ReferenceEquality"}) // T is nullable if NULL is sent
  public T next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    Object item = taken.remove();
    if (++read == window / 2) {
      read = 0;
      subscription.join().request(window / 2);
    }
    return item == NULL ? null : (T) item;
  }

  /** Cancels the subscription, and wakes the reader. Any thread may call this. */
  void close() {
    closed = true;
    arrived.add(
        new End(new IllegalStateException("The stream was closed while it was being read.")));
    if (subscription.isDone()) {
      subscription.join().cancel();
    }
  }
}
