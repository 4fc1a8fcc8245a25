package dev.penstock.faults;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;

/** A subscriber that takes one item, and the rest when it is told to. */
class Reader<T> implements Flow.Subscriber<T> {
  final CompletableFuture<T> first = new CompletableFuture<>();
  final CompletableFuture<List<T>> end = new CompletableFuture<>();
  final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();
  private final List<T> items = new ArrayList<>();

  void readTheRest() {
    subscription.thenAccept(given -> given.request(Long.MAX_VALUE));
  }

  @Override
  public void onSubscribe(Flow.Subscription given) {
    given.request(1);
    subscription.complete(given);
  }

  @Override
  public void onNext(T item) {
    objectIfEnded();
    items.add(item);
    first.complete(item);
  }

  @Override
  public void onError(Throwable failure) {
    objectIfEnded();
    end.completeExceptionally(failure);
  }

  @Override
  public void onComplete() {
    objectIfEnded();
    end.complete(items);
  }

  private void objectIfEnded() {
    if (end.isDone()) {
      end.obtrudeException(new AssertionError("A signal came after the last"));
    }
  }
}
