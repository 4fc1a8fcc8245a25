package dev.penstock.contract;

import static dev.penstock.contract.Stages.eventually;
import static dev.penstock.contract.Stages.submit;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import jdk.incubator.sql2.OperationGroup;
import jdk.incubator.sql2.Result.RowColumn;

/** A subscriber that records its signals: each row's first value, and the rest by name. */
class Probe implements Flow.Subscriber<RowColumn> {
  final List<Object> signals = Collections.synchronizedList(new ArrayList<>());
  final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();

  /** Completes with the number of rows at onComplete, and fails at onError. */
  final CompletableFuture<Object> end = new CompletableFuture<>();

  private final long initialDemand;

  Probe(long initialDemand) {
    this.initialDemand = initialDemand;
  }

  /** Submits a publisher of the query whose result is this subscriber's end. */
  CompletableFuture<Object> subscribeTo(OperationGroup<Object, ?> group, String sql) {
    return submit(group.rowPublisherOperation(sql).subscribe(this, end));
  }

  void awaitSignals(Object... expected) {
    eventually(() -> assertThat(signals.toArray()).containsExactly(expected));
  }

  @Override
  public void onSubscribe(Flow.Subscription given) {
    signals.add("subscribe");
    subscription.complete(given);
    if (initialDemand > 0) {
      given.request(initialDemand);
    }
  }

  @Override
  public void onNext(RowColumn row) {
    signals.add(row.get());
  }

  @Override
  public void onError(Throwable error) {
    signals.add("error");
    end.completeExceptionally(error);
  }

  @Override
  public void onComplete() {
    signals.add("complete");
    end.complete(signals.size() - 2);
  }
}
