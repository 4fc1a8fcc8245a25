package dev.penstock.pgadba;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import jdk.incubator.sql2.Result;

/** Completes a publisher operation's result once the rows end, if its subscriber has not. */
record Finisher(Flow.Subscriber<? super Result.RowColumn> own, CompletableFuture<?> result)
    implements Flow.Subscriber<Result.RowColumn> {
  @Override
  public void onSubscribe(Flow.Subscription subscription) {
    own.onSubscribe(subscription);
  }

  @Override
  public void onNext(Result.RowColumn row) {
    own.onNext(new Cursor(row));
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
