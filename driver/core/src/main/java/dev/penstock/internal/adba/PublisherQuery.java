package dev.penstock.internal.adba;

import dev.penstock.internal.front.Demand;
import dev.penstock.internal.front.Log;
import dev.penstock.internal.front.Stage;
import dev.penstock.internal.net.Connection;
import dev.penstock.internal.protocol.Failures;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicBoolean;
import jdk.incubator.sql2.ParameterizedRowPublisherOperation;
import jdk.incubator.sql2.Result.RowColumn;
import org.jspecify.annotations.Nullable;

/** A statement whose rows go to a Flow.Subscriber. Without demand, the socket is not read. */
final class PublisherQuery<T extends @Nullable Object>
    extends RowReceiver<T, ParameterizedRowPublisherOperation<T>>
    implements ParameterizedRowPublisherOperation<T> {

  private final class Subscription implements Flow.Subscription {
    @Override
    public void request(long count) {
      if (count <= 0) {
        session.mailbox.execute(() -> onBadRequest(count));
      } else if (demand.add(count)) {
        resumeLater();
      }
    }

    @Override
    public void cancel() {
      subscriber = null;
      resumeLater();
    }
  }

  private final Demand demand = new Demand();
  private final AtomicBoolean resumePosted = new AtomicBoolean();

  /** Null once it must hear no more, so that it can be collected. */
  private volatile Flow.@Nullable Subscriber<? super RowColumn> subscriber;

  private @Nullable CompletionStage<? extends T> outcome;
  private boolean subscribed;

  PublisherQuery(Group<?, ?> group, String sql) {
    super(group, sql);
  }

  @Override
  public ParameterizedRowPublisherOperation<T> subscribe(
      Flow.Subscriber<? super RowColumn> given, CompletionStage<? extends T> result) {
    once("subscribe", outcome, given);
    outcome = once("subscribe", outcome, result);
    subscriber = given;
    return this;
  }

  @Override
  boolean hasUserCode() {
    return outcome != null;
  }

  @Override
  void start() {
    open();
    super.start();
  }

  /** Signals onSubscribe, which must come before anything else. */
  private void open() {
    Flow.Subscriber<? super RowColumn> to = subscriber;
    if (!subscribed && to != null) {
      subscribed = true;
      try {
        to.onSubscribe(new Subscription());
      } catch (Throwable thrown) {
        spoil(thrownByUser(thrown));
      }
    }
  }

  @Override
  boolean wantsRows() {
    return subscriber != null && super.wantsRows();
  }

  @Override
  public boolean describesFirst() {
    return true;
  }

  @Override
  public boolean readyForRow() {
    open();
    return demand.exists() || !wantsRows();
  }

  @Override
  void accept(RowColumn row) {
    Flow.Subscriber<? super RowColumn> to = subscriber;
    if (to != null) {
      demand.spend();
      to.onNext(row);
    }
  }

  /** One task at a time: a subscriber may well ask for each row by itself. */
  private void resumeLater() {
    if (!resumePosted.get() && resumePosted.compareAndSet(false, true)) {
      session.mailbox.execute(this::resumeReading);
    }
  }

  private void resumeReading() {
    resumePosted.set(false);
    Connection connection = session.scheduler.connection();
    if (connection != null) {
      connection.resumeReading();
    }
  }

  private void onBadRequest(long count) {
    if (subscriber != null) {
      Throwable mistake = Demand.notPositive(count);
      spoil(mistake);
      signalError(mistake);
      resumeReading();
    }
  }

  @Override
  void stopWaitingForDemand() {
    if (wantsRows()) {
      // The statement may yet succeed, but with rows missing the operation must not.
      String message = "The operation was cancelled, and its remaining rows discarded.";
      spoil(Failures.uncertain(Failures.CANCELLED, message, sql(), null));
      resumeLater();
    }
  }

  @Override
  void beforeResult() {
    open();
  }

  @Override
  @Nullable T result() {
    Flow.Subscriber<? super RowColumn> to = subscriber;
    subscriber = null;
    if (to != null) {
      to.onComplete();
    }
    return null;
  }

  /** The operation takes the outcome of the application's stage, which holds up nothing else. */
  @Override
  @SuppressWarnings("FutureReturnValueIgnored")
  void deliver(@Nullable T nothing) {
    if (outcome == null) {
      succeed(null);
      return;
    }
    CompletableFuture<T> copy = new CompletableFuture<>();
    outcome.handle(
        (value, thrown) ->
            thrown == null ? copy.complete(value) : copy.completeExceptionally(thrown));
    if (!copy.isDone()) {
      observe(copy, this::settleLate);
      detach();
      return;
    }
    copy.whenComplete(
        (value, thrown) -> {
          Throwable cause = Stage.unwrap(thrown);
          if (cause == null) {
            succeed(value);
          } else {
            failOnClient(cause);
          }
        });
  }

  @Override
  void announce() {
    Throwable failure = failure();
    if (failure != null) {
      signalError(failure);
    }
    super.announce();
  }

  private void signalError(Throwable failure) {
    open();
    Flow.Subscriber<? super RowColumn> to = subscriber;
    subscriber = null;
    if (to != null) {
      Log.guard(log(), "A subscriber's onError", () -> to.onError(failure));
    }
  }
}
