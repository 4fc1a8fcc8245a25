package dev.penstock.changes.internal;

import dev.penstock.changes.Change;
import dev.penstock.changes.ChangeHandler;
import dev.penstock.changes.ChangePosition;
import dev.penstock.changes.ChangeStream;
import dev.penstock.changes.ChangeTransaction;
import dev.penstock.internal.engine.Stage;
import java.time.Instant;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** Hands each transaction to a handler, and confirms it when that returns. */
public final class HandlerDelivery implements Delivery {
  private final ChangeHandler handler;

  private HandlerDelivery(ChangeHandler handler) {
    this.handler = handler;
  }

  public static ChangeStream start(
      Source source, @Nullable ChangePosition after, ChangeHandler handler) {
    Follower follower = new Follower(source, after);
    follower.start(new HandlerDelivery(handler));
    return follower;
  }

  @Override
  public void deliver(Incoming transaction, Progress progress) {
    View view = new View(transaction);
    Throwable thrown = null;
    try {
      handler.handle(view);
    } catch (Throwable e) {
      thrown = e;
    }
    // The handler may have wrapped or swallowed the iterator's failure.
    Throwable broken = view.expire();
    if (broken != null) {
      throw Stage.unchecked(broken);
    } else if (thrown != null) {
      throw new ConsumerFailure(thrown);
    }
    long number = progress.onDelivered(transaction.position);
    try {
      if (!transaction.isSnapshot()) {
        transaction.skipRest();
      }
    } finally {
      progress.confirm(number, transaction.endLsn);
    }
  }

  /** The handler may pass it to another thread, so it takes a lock. */
  private static final class View implements ChangeTransaction {
    private final Incoming transaction;
    private @Nullable Throwable broken;
    private boolean isIterated;
    private boolean hasExpired;

    View(Incoming transaction) {
      this.transaction = transaction;
    }

    @Override
    public ChangePosition position() {
      return transaction.position;
    }

    @Override
    public Instant commitTime() {
      return transaction.commitTime;
    }

    @Override
    public boolean isSnapshot() {
      return transaction.isSnapshot();
    }

    @Override
    public synchronized Iterator<Change> iterator() {
      if (isIterated) {
        throw new IllegalStateException(
            "A transaction's changes can be read only once. To read them again, as a retry would,"
                + " copy them to a list first.");
      }
      isIterated = true;
      return new Iterator<>() {
        @Override
        public boolean hasNext() {
          return hasMore();
        }

        @Override
        public Change next() {
          return take();
        }
      };
    }

    private synchronized boolean hasMore() {
      if (hasExpired) {
        throw new IllegalStateException(
            "The handler has returned, which confirmed the transaction. Read it before returning.");
      } else if (broken != null) {
        throw Stage.unchecked(broken);
      }
      try {
        return transaction.hasNext();
      } catch (RuntimeException | Error e) {
        broken = e;
        throw e;
      }
    }

    private synchronized Change take() {
      hasMore();
      return transaction.next();
    }

    /** Returns why the transaction could not be read, if it could not. */
    synchronized @Nullable Throwable expire() {
      hasExpired = true;
      return broken;
    }

    @Override
    public String toString() {
      return (isSnapshot() ? "snapshot " : "transaction ") + position();
    }
  }
}
