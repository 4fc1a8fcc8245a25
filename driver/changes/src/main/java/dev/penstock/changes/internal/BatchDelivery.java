package dev.penstock.changes.internal;

import dev.penstock.changes.Change;
import dev.penstock.changes.ChangeBatch;
import dev.penstock.changes.ChangePosition;
import dev.penstock.internal.engine.Mailbox;
import dev.penstock.internal.engine.RowStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/** Publishes transactions in batches of bounded size, as its subscriber asks for them. */
public final class BatchDelivery implements Delivery {
  private static final int MOST_CHANGES = 1000;
  private static final int MOST_BYTES = 128 << 10;

  private final Follower follower;
  private final RowStream<ChangeBatch> stream;

  /** Confirms the newest transaction that has been published whole. */
  private Runnable confirmation = () -> {};

  private BatchDelivery(Follower follower, Flow.Subscriber<? super ChangeBatch> subscriber) {
    this.follower = follower;
    stream = new RowStream<>(subscriber, Mailbox.CALLER, this::onSignal);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the callback does not throw
  public static void start(
      Source source,
      @Nullable ChangePosition after,
      Flow.Subscriber<? super ChangeBatch> subscriber) {
    Follower follower = new Follower(source, after);
    BatchDelivery delivery = new BatchDelivery(follower, subscriber);
    delivery.stream.open();
    if (delivery.stream.isOpen()) {
      follower.ended().whenComplete((nothing, failure) -> delivery.stream.end(failure));
      follower.start(delivery);
    }
  }

  private void onSignal() {
    if (stream.isListening()) {
      follower.wake();
    } else {
      follower.stop(null);
    }
  }

  @Override
  public void deliver(Incoming transaction, Progress progress) {
    for (boolean isFirst = true, isLast = false; !isLast; isFirst = false) {
      List<Change> changes = new ArrayList<>();
      long limit = transaction.bytes + MOST_BYTES;
      do {
        changes.add(transaction.next());
        isLast = !transaction.hasNext();
      } while (!isLast && changes.size() < MOST_CHANGES && transaction.bytes < limit);
      follower.await(stream::hasDemand);
      if (isLast) {
        long number = progress.onDelivered(transaction.position);
        long endLsn = transaction.endLsn;
        confirmation = () -> progress.confirm(number, endLsn);
      }
      emit(
          new Batch(
              Collections.unmodifiableList(changes),
              isFirst,
              isLast,
              transaction.position,
              transaction.commitTime,
              transaction.isSnapshot(),
              confirmation));
    }
  }

  private void emit(Batch batch) {
    try {
      stream.emit(batch);
    } catch (Throwable e) {
      throw new ConsumerFailure(e);
    }
  }

  private record Batch(
      List<Change> changes,
      boolean isFirst,
      boolean isLast,
      ChangePosition position,
      Instant commitTime,
      boolean isSnapshot,
      Runnable confirmation)
      implements ChangeBatch {
    @Override
    public void confirm() {
      confirmation.run();
    }

    @Override
    public String toString() {
      return changes.size() + " changes of " + position;
    }
  }
}
