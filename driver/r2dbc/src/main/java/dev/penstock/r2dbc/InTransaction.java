package dev.penstock.r2dbc;

import dev.penstock.internal.database.WriteGuard;
import java.util.Objects;
import org.reactivestreams.Subscriber;
import org.reactivestreams.Subscription;

/**
 * Tells the {@link WriteGuard} that a subscriber's code runs inside its connection's transaction.
 * Spring keeps a reactive transaction in Reactor's context, which a Database cannot see.
 */
record InTransaction<T>(Transactions transactions, Subscriber<T> subscriber)
    implements Subscriber<T> {
  InTransaction {
    Objects.requireNonNull(subscriber, "subscriber");
  }

  @Override
  public void onSubscribe(Subscription subscription) {
    subscriber.onSubscribe(subscription);
  }

  @Override
  public void onNext(T item) {
    WriteGuard.within(transactions.current(), () -> subscriber.onNext(item));
  }

  @Override
  public void onError(Throwable failure) {
    WriteGuard.within(transactions.current(), () -> subscriber.onError(failure));
  }

  @Override
  public void onComplete() {
    WriteGuard.within(transactions.current(), subscriber::onComplete);
  }
}
