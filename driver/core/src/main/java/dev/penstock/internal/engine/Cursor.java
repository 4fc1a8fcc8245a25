package dev.penstock.internal.engine;

import dev.penstock.internal.common.Failures;
import dev.penstock.internal.protocol.Portal;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Pages a call's rows through a portal. Between pages the call is not with the server, so other
 * calls of its transaction can run. The lease's thread owns it.
 */
final class Cursor {
  private final Call call;
  private final int pageSize;
  private @Nullable Portal portal;

  /** The request for the first page, once that has come and there are more. */
  private @Nullable CallRequest first;

  private boolean betweenPages;
  private @Nullable Throwable closedFor;

  Cursor(Call call, int pageSize) {
    this.call = call;
    this.pageSize = pageSize;
  }

  Portal portal(Lease lease) {
    if (portal == null) {
      portal = new Portal(lease.nextNumber(), pageSize);
    }
    return portal;
  }

  /** Whether the portal exists, so that the next request only fetches. */
  boolean isOpen() {
    return first != null;
  }

  /** A page has been answered. Returns false if that ends the call. */
  boolean pause(CallRequest page, @Nullable Throwable failure, boolean hasMore) {
    Transaction transaction = Objects.requireNonNull(page.transaction);
    // It met a savepoint that had failed and was yet to be rolled back. The portal is unharmed.
    boolean awaitsRollback =
        first != null
            && page.savepoint != first.savepoint
            && Failures.hasState(failure, Failures.TRANSACTION_FAILED);
    if (!awaitsRollback && (failure != null || !hasMore)) {
      free(page);
      return false;
    }
    first = first == null ? page : first;
    if (call.markQueued()) {
      betweenPages = true;
      transaction.addCursor(this);
      if (closedFor != null) {
        close(closedFor);
      } else if (!awaitsRollback) {
        call.sink.pageEnd();
        resume();
      }
    }
    return true;
  }

  void resume() {
    CallRequest opened = first;
    if (opened != null && betweenPages && call.sink.ready() && !call.isDone()) {
      betweenPages = false;
      opened.lease.inTurn(
          () -> {
            betweenPages = true;
            if (opened.lease.transaction() != opened.transaction) {
              onTransactionEnd();
            } else if (!call.isDone()) {
              betweenPages = false;
              opened.lease.send(call);
            }
          });
    }
  }

  void onTransactionEnd() {
    String message = "The transaction ended before all rows were fetched. Read them first.";
    close(Failures.uncertain(Failures.WRONG_TRANSACTION, message, call.sql.text(), null));
  }

  /** While a page is on its way, this takes effect when that has come. */
  void close(Throwable reason) {
    closedFor = closedFor == null ? reason : closedFor;
    if (first != null && betweenPages) {
      betweenPages = false;
      free(first);
      call.withdraw(closedFor);
    }
  }

  private void free(CallRequest page) {
    Transaction transaction = Objects.requireNonNull(page.transaction);
    transaction.removeCursor(this);
    if (portal != null && transaction == page.lease.transaction() && page.lease.isOpen()) {
      page.lease.connection().backend().close(portal);
    }
  }
}
