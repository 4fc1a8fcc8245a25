package dev.penstock.everyday;

import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;

/** A subscriber that keeps what it is sent. */
public class Recorder<T> implements Flow.Subscriber<T> {
  final List<T> items = Collections.synchronizedList(new ArrayList<>());
  final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();
  final CompletableFuture<List<T>> end = new CompletableFuture<>();

  private final long initialDemand;

  Recorder(long initialDemand) {
    this.initialDemand = initialDemand;
  }

  static <T> Recorder<T> subscribe(Flow.Publisher<T> publisher, long initialDemand) {
    var recorder = new Recorder<T>(initialDemand);
    publisher.subscribe(recorder);
    return recorder;
  }

  public static <T> CompletableFuture<List<T>> all(Flow.Publisher<T> publisher) {
    return subscribe(publisher, Long.MAX_VALUE).end;
  }

  Recorder<T> awaitItems(int count) {
    eventually(() -> assertThat(items.size()).isEqualTo(count));
    return this;
  }

  void request(long count) {
    await(subscription).request(count);
  }

  void cancel() {
    await(subscription).cancel();
  }

  @Override
  public void onSubscribe(Flow.Subscription given) {
    subscription.complete(given);
    if (initialDemand > 0) {
      given.request(initialDemand);
    }
  }

  @Override
  public void onNext(T item) {
    items.add(item);
  }

  @Override
  public void onError(Throwable failure) {
    end.completeExceptionally(failure);
  }

  @Override
  public void onComplete() {
    end.complete(items);
  }
}
