package dev.penstock.flow;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.function.Supplier;
import jdk.incubator.sql2.Result;
import jdk.incubator.sql2.Session;

/**
 * A query's first column as a publisher: each subscriber gets its own session and operation. It
 * keeps no state and hands over the driver's subscription, so the driver alone upholds Flow's
 * rules.
 */
record QueryPublisher(Supplier<Session> sessions, String sql) implements Flow.Publisher<Long> {
  @Override
  public void subscribe(Flow.Subscriber<? super Long> subscriber) {
    Objects.requireNonNull(subscriber);
    try (Session session = sessions.get()) {
      session
          .rowPublisherOperation(sql)
          .subscribe(new FirstColumn(subscriber), CompletableFuture.completedFuture(null))
          .submit();
    }
  }

  /** The TCK compares elements with {@code equals}, which rows do not define. */
  private record FirstColumn(Flow.Subscriber<? super Long> target)
      implements Flow.Subscriber<Result.RowColumn> {
    @Override
    public void onSubscribe(Flow.Subscription subscription) {
      target.onSubscribe(subscription);
    }

    @Override
    public void onNext(Result.RowColumn row) {
      target.onNext(row.get(Long.class));
    }

    @Override
    public void onError(Throwable failure) {
      target.onError(failure);
    }

    @Override
    public void onComplete() {
      target.onComplete();
    }
  }
}
