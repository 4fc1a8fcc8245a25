package dev.penstock.pgadba;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;

/** Completes a publisher operation's result once the rows end, if its subscriber has not. */
record Finisher<T>(Flow.Subscriber<T> own, CompletableFuture<?> result)
    implements Flow.Subscriber<T> {
  @Override
  public void onSubscribe(Flow.Subscription subscription) {
    own.onSubscribe(subscription);
  }

  @Override
  public void onNext(T row) {
    own.onNext(row);
  }

  @Override
  public void onError(Throwable failure) {
    own.onError(failure);
  }

  @Override
  public void onComplete() {
    own.onComplete();
    result.complete(null);
  }
}
