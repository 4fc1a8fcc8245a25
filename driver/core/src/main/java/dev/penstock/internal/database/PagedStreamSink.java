package dev.penstock.internal.database;

import dev.penstock.internal.common.Failures;
import dev.penstock.internal.sql.Sql;
import java.util.ArrayDeque;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/**
 * A stream in a transaction. It holds one page of rows at a time, so the connection is free for the
 * statements that its subscriber runs meanwhile.
 */
final class PagedStreamSink<T> extends RowStreamSink<T> {
  static final int PAGE_SIZE = 256;

  private final ArrayDeque<T> page = new ArrayDeque<>();

  /** Set once the call has ended, to what the subscriber is told when it has had the last page. */
  private @Nullable Runnable ending;

  PagedStreamSink(
      Client client,
      Sql sql,
      Mapping<? extends T> mapping,
      @Nullable T inPlaceOfNull,
      Flow.Subscriber<? super T> subscriber) {
    super(client, sql, mapping, inPlaceOfNull, subscriber);
  }

  @Override
  boolean holdsConnection() {
    return false;
  }

  @Override
  void accept(T item) {
    page.add(item);
  }

  @Override
  public boolean ready() {
    return page.isEmpty() && out.hasDemand();
  }

  @Override
  public void pageEnd() {
    drain();
  }

  @Override
  void onWake() {
    drain();
    super.onWake();
  }

  private void drain() {
    try {
      while (!page.isEmpty() && out.hasDemand() && out.isOpen()) {
        out.emit(page.remove());
      }
    } catch (RuntimeException | Error thrown) {
      out.end(thrown);
      interrupt(thrown);
    }
    if (!out.isOpen()) {
      page.clear();
      super.onWake();
    }
    if (page.isEmpty() && ending != null) {
      ending.run();
    }
  }

  @Override
  void stop(Throwable reason) {
    call().closeCursor(reason);
  }

  @Override
  public void abandon(RuntimeException reason) {
    lease()
        .execute(
            () -> {
              out.end(reason);
              interrupt(reason);
              drain();
            });
  }

  /** Its transaction may end before its reader has asked for more, and perhaps it never will. */
  @Override
  public boolean isError(Throwable failure) {
    return super.isError(failure) && !Failures.hasState(failure, Failures.WRONG_TRANSACTION);
  }

  @Override
  void deliver(@Nullable Throwable failure) {
    if (Failures.hasState(failure, Failures.WRONG_TRANSACTION)) {
      client.engine.shutdown().forget(this); // nothing waits for its reader any more
    }
    lease()
        .execute(
            () -> {
              ending = () -> super.deliver(failure);
              drain();
            });
  }
}
