package dev.penstock.internal.database;

import dev.penstock.internal.front.Demand;
import dev.penstock.internal.front.Mailbox;
import dev.penstock.internal.front.Observation;
import dev.penstock.internal.protocol.CommandTag;
import dev.penstock.internal.protocol.Failures;
import dev.penstock.internal.protocol.Portal;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/**
 * A stream in a transaction. It fetches a page at a time from a portal, so the connection is free
 * for the statements that its subscriber runs meanwhile. Its mailbox owns its state.
 */
final class PagedStream<T> implements Flow.Subscription, Paced {
  private static final int PAGE_SIZE = 256;

  private final class Page extends RowsJob.All<T> {
    private final boolean first;
    private final long resumes = transaction.resumes();

    Page(boolean first) {
      super(PagedStream.this.transaction.engine, sql, mapping);
      this.first = first;
    }

    /** The stream is observed as a whole. */
    @Override
    void observe() {}

    @Override
    void onStart(Lane on) {
      if (whole != null) {
        whole.onSent();
      }
    }

    @Override
    public Form form() {
      return first ? Form.STATEMENT : Form.FETCH;
    }

    @Override
    public Portal portal() {
      return portal;
    }

    @Override
    void deliver(@Nullable List<T> rows, @Nullable Throwable failure) {
      boolean more = tag().equals(CommandTag.SUSPENDED);
      mailbox.execute(() -> onPage(this, rows, more, failure));
    }
  }

  private final Mailbox mailbox = new Mailbox(Mailbox.CALLER);
  private final Pinned transaction;
  private final BoundSql sql;
  private final Mapping<T> mapping;
  private final Outlet<T> outlet;
  private final Portal portal;
  private final @Nullable Deadline deadline;
  private final @Nullable Observation whole;
  private Iterator<T> page = Collections.emptyIterator();
  private boolean fetching = true;
  private boolean portalOpen;
  private boolean exhausted;
  private boolean outlived;

  PagedStream(
      Pinned transaction,
      BoundSql sql,
      Mapping<T> mapping,
      @Nullable Deadline deadline,
      Flow.Subscriber<? super T> subscriber) {
    this.transaction = transaction;
    this.sql = sql;
    this.mapping = mapping;
    this.deadline = deadline;
    outlet = new Outlet<>(subscriber, sql.text());
    portal = new Portal(transaction.nextNumber(), PAGE_SIZE);
    whole = Observation.start(transaction.engine.settings, sql.text(), 0);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // a page delivers to the mailbox
  void start() {
    transaction.remember(this);
    mailbox.execute(() -> outlet.open(this));
    transaction.submit(new Page(true), transaction.defectOf(sql), deadline);
  }

  @Override
  public void request(long count) {
    if (count <= 0) {
      mailbox.execute(() -> fail(Demand.notPositive(count)));
    } else if (outlet.request(count)) {
      mailbox.execute(this::advance);
    }
  }

  @Override
  public boolean checkStalled() {
    return outlet.checkStalled();
  }

  @Override
  public void abandon(RuntimeException reason) {
    mailbox.execute(() -> fail(reason));
  }

  @Override
  public void cancel() {
    outlet.cancel();
    mailbox.execute(this::advance);
  }

  /** Its transaction takes no more work, so its reader may never be heard from again. */
  void onTransactionEnd() {
    if (whole != null) {
      mailbox.execute(
          () -> {
            outlived = true;
            if (!fetching) {
              endObservation(null);
            }
          });
    }
  }

  private void endObservation(@Nullable Throwable failure) {
    if (whole != null) {
      whole.end(failure);
    }
  }

  private void onPage(
      Page answered, @Nullable List<T> rows, boolean more, @Nullable Throwable failure) {
    // It met a savepoint that had failed and was yet to be rolled back. The portal is unharmed.
    if (!answered.first
        && transaction.wasSuspendedSince(answered.resumes)
        && Failures.hasState(failure, Failures.TRANSACTION_FAILED)
        && transaction.isSound()) {
      transaction.whenResumed(() -> transaction.submitPage(new Page(false), deadline));
      return;
    }
    fetching = false;
    if (rows == null) {
      fail(Objects.requireNonNull(failure));
      return;
    }
    if (whole != null) {
      whole.addRows(rows.size());
    }
    page = rows.iterator();
    portalOpen = true;
    exhausted = !more;
    advance();
  }

  private void fail(Throwable failure) {
    endObservation(failure);
    outlet.end(failure);
    advance();
  }

  private void advance() {
    try {
      while (page.hasNext() && outlet.hasDemand() && outlet.isOpen()) {
        outlet.emit(page.next());
      }
    } catch (Throwable thrown) {
      endObservation(thrown);
      outlet.end(thrown);
    }
    if (!outlet.isOpen()) {
      transaction.forget(this);
    }
    if (fetching) {
      return;
    } else if (!outlet.isOpen()
        || (outlived && !outlet.hasDemand())
        || (exhausted && !page.hasNext())) {
      endObservation(null);
    }
    if (portalOpen && (exhausted || !outlet.isOpen())) {
      portalOpen = false;
      transaction.closePortal(portal);
    }
    if (page.hasNext() || !outlet.isOpen()) {
      return;
    } else if (exhausted) {
      transaction.forget(this);
      outlet.end(null);
    } else if (outlet.hasDemand()) {
      fetching = true;
      transaction.submitPage(new Page(false), deadline);
    }
  }
}
