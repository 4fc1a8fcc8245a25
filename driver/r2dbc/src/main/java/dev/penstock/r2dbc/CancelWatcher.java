package dev.penstock.r2dbc;

import java.util.concurrent.atomic.AtomicBoolean;
import org.reactivestreams.Subscriber;
import org.reactivestreams.Subscription;

/** A subscriber that runs a task if the one that it stands for cancels before the end. */
final class CancelWatcher<T> implements Subscriber<T> {
  private final AtomicBoolean ended = new AtomicBoolean();
  private final Subscriber<? super T> subscriber;
  private final Runnable onCancel;

  CancelWatcher(Subscriber<? super T> subscriber, Runnable onCancel) {
    this.subscriber = subscriber;
    this.onCancel = onCancel;
  }

  @Override
  public void onSubscribe(Subscription subscription) {
    subscriber.onSubscribe(
        new Subscription() {
          @Override
          public void request(long count) {
            subscription.request(count);
          }

          @Override
          public void cancel() {
            subscription.cancel();
            if (ended.compareAndSet(false, true)) {
              onCancel.run();
            }
          }
        });
  }

  @Override
  public void onNext(T item) {
    subscriber.onNext(item);
  }

  @Override
  public void onError(Throwable failure) {
    if (ended.compareAndSet(false, true)) {
      subscriber.onError(failure);
    }
  }

  @Override
  public void onComplete() {
    if (ended.compareAndSet(false, true)) {
      subscriber.onComplete();
    }
  }
}
