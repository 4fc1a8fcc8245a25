package dev.penstock.r2dbc;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.database.LeasedJob;
import dev.penstock.internal.database.RowView;
import dev.penstock.internal.front.Observation;
import dev.penstock.internal.front.Stage;
import dev.penstock.internal.mapping.Columns;
import dev.penstock.internal.mapping.Parameters;
import dev.penstock.internal.protocol.CommandTag;
import dev.penstock.internal.protocol.Failures;
import dev.penstock.internal.protocol.Portal;
import dev.penstock.internal.protocol.Request.Form;
import dev.penstock.internal.protocol.Request.Scope;
import io.r2dbc.spi.Result;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscriber;

/**
 * One run of a statement. It is never stopped on the server, since that could undo a write or hit a
 * neighbour: rows that nobody wants are read and dropped.
 *
 * <p>A query with a fetch size pages through a portal if it is in a transaction. Each page takes a
 * turn of its own, so other statements run between them.
 */
@SuppressWarnings("FutureReturnValueIgnored") // the callbacks here do not throw
final class Execution {
  private final Session session;
  private final Transactions transactions;
  private final SqlText sql;
  private final List<Arguments> sets;
  private final int fetchSize;
  private final boolean isQuery;
  private final Results results;
  private @Nullable Observation observation;
  private long turn;

  /** The transaction that it was subscribed in, if any. Only one that has lobs can outlast it. */
  private @Nullable Long origin;

  /** The tag of a single statement. It is not to be believed until the statement has committed. */
  private CommandTag tag = CommandTag.EMPTY;

  private long rows;
  private @Nullable Paging paging;
  private boolean betweenPages;
  private boolean hadSeveralPages;

  /** A portal, and the state of the transaction when it was opened. */
  private record Paging(Portal portal, long transaction, long rollbacks) {}

  Execution(
      Session session,
      SqlText sql,
      List<Arguments> sets,
      int fetchSize,
      Subscriber<? super Result> subscriber) {
    this.session = session;
    this.transactions = session.transactions;
    this.sql = sql;
    this.sets = sets;
    this.fetchSize = fetchSize;
    isQuery = sql.isQuery();
    results = new Results(session, sql, subscriber, this::onRoom);
  }

  /** On the subscribing thread. */
  void start() {
    if (!results.open()) {
      return;
    }
    observation =
        Observation.start(session.lease.settings(), sql.text(), isBatch() ? sets.size() : 0);
    CompletableFuture<?> lobs = null;
    for (Arguments set : sets) {
      if (set.hasLobs()) {
        lobs = lobs == null ? set.readLobs() : lobs.thenCompose(before -> set.readLobs());
      }
    }
    if (lobs == null) {
      session.submit(this::takeTurn);
    } else {
      // Their source may need this connection, so it joins the queue only afterwards.
      boolean isLate = !lobs.isDone();
      session.submit(() -> origin = transactions.isOpen() ? transactions.number() : null);
      lobs.whenComplete((read, failure) -> session.submit(() -> afterLobs(isLate, failure)));
    }
  }

  private void afterLobs(boolean isLate, @Nullable Throwable failure) {
    boolean inOrigin = origin != null && origin == transactions.number();
    Throwable problem = Stage.unwrap(failure);
    if (problem == null && isLate && results.isUnwanted()) {
      problem =
          Failures.of(Failures.CANCELLED, "It was cancelled while its Blob or Clob was read.");
    } else if (problem == null && origin != null && !inOrigin) {
      String message = "The transaction ended while a Blob or Clob was read. Await the statement.";
      problem = Failures.of(Failures.WRONG_TRANSACTION, message);
    }
    if (problem == null) {
      takeTurn();
    } else if (inOrigin) {
      end(problem);
    } else {
      report(problem); // a transaction that is open now may be another borrower's
    }
  }

  private boolean isBatch() {
    return sets.size() > 1;
  }

  private void takeTurn() {
    turn = session.turn();
    if (transactions.isDue() && !sql.startsWithBegin()) {
      sendAfter(transactions::begin);
    } else if (transactions.isOpen() && sql.isScript() && sql.startsWithCommit()) {
      // The server would roll back, and then run the rest of the text as if it had committed.
      sendAfter(transactions::requireCommittable);
    } else {
      send();
    }
  }

  private void sendAfter(Supplier<CompletableFuture<?>> step) {
    session.hold();
    step.get()
        .whenComplete(
            (done, failure) -> {
              if (failure == null) {
                send();
              } else {
                end(failure);
              }
              session.proceed();
            });
  }

  private void send() {
    long size = 0;
    PenstockException defect = Failures.inSql(sql.text());
    for (Arguments set : sets) {
      size += set.parameters().size();
      defect = defect == null ? Failures.inParameters(set.parameters(), sql.text()) : defect;
    }
    if (defect != null) {
      end(defect);
      return;
    } else if (!isQuery) {
      session.hold();
    } else if (fetchSize > 0 && transactions.isOpen() && !isBatch() && sql.mayHaveRows()) {
      paging =
          new Paging(new Portal(turn, fetchSize), transactions.number(), transactions.rollbacks());
    }
    if (observation != null) {
      observation.onSent();
    }
    boolean isScript = sql.isScript() && sql.placeholders() == 0;
    session.lease.send(
        new Part(isBatch() ? Form.BATCH : isScript ? Form.SCRIPT : Form.STATEMENT, size));
  }

  /** A reader has taken something, or left. */
  private void onRoom() {
    Paging pages = paging;
    if (pages == null) {
      session.lease.resumeReading();
    } else if (betweenPages && results.isUnwanted()) {
      betweenPages = false;
      end(null);
    } else if (betweenPages && results.hasRoom()) {
      betweenPages = false;
      session.submit(() -> fetch(pages));
    }
  }

  private void fetch(Paging pages) {
    if (transactions.number() == pages.transaction()) {
      session.lease.send(new Part(Form.FETCH, 0));
    } else {
      String message = "The transaction ended before all rows were fetched. Read them first.";
      report(Failures.uncertain(Failures.WRONG_TRANSACTION, message, sql.text(), null));
    }
  }

  /** A rollback to a savepoint may have closed it, and then closing it would fail. */
  private void closePortal(Paging pages) {
    session.inTurn(
        () ->
            transactions.number() == pages.transaction()
                    && transactions.rollbacks() == pages.rollbacks()
                ? session.command(pages.portal().closeSql()).thenApply(closed -> true)
                : CompletableFuture.completedFuture(false));
  }

  private void end(@Nullable Throwable failure) {
    if (failure == null && paging != null) {
      closePortal(paging);
    }
    if (failure != null) {
      transactions.onFailure(failure);
    } else if (hadSeveralPages) {
      count(rows); // the last tag counts only the last page
    } else {
      count(tag);
    }
    report(failure);
  }

  private void report(@Nullable Throwable failure) {
    if (observation != null) {
      observation.end(failure);
    }
    results.end(failure == null ? null : Errors.translated(failure));
  }

  private void count(CommandTag completed) {
    String text = completed.text();
    if (!text.isEmpty() && Character.isDigit(text.charAt(text.length() - 1))) {
      count(completed.getCount());
    }
  }

  private void count(long count) {
    if (observation != null) {
      observation.addRows(count);
    }
    results.add(new Segments.Count(count));
  }

  /** The statement, or a later page of it. */
  private final class Part extends LeasedJob {
    private final Form form;
    private final Scope scope = transactions.scope();

    Part(Form form, long size) {
      super(session.lease, sql.text(), size);
      this.form = form;
    }

    @Override
    public Form form() {
      return form;
    }

    @Override
    public Scope scope() {
      return scope;
    }

    @Override
    public int batchSize() {
      return sets.size();
    }

    @Override
    public Parameters parameters(int execution) {
      return sets.get(execution).parameters();
    }

    /** A fetch size says that there may be too many rows to hold while types are looked up. */
    @Override
    public boolean describesFirst() {
      return sql.mayHaveRows() && (isBatch() || (fetchSize > 0 && form == Form.STATEMENT));
    }

    @Override
    public @Nullable Portal portal() {
      return paging == null ? null : paging.portal();
    }

    /** Work behind it may be what its reader is waiting for. */
    @Override
    protected boolean hasRoom() {
      return paging != null || results.hasRoom() || session.hasWorkBehind(turn);
    }

    @Override
    public void onRow(Columns columns, byte[] data, int at, int end) {
      rows++;
      if (!results.isUnwanted()) {
        RowView values = new RowView(columns, data, at, rows, sql());
        results.add(new PenstockRow(columns, values, end - at, session.zone()));
      }
    }

    @Override
    public void onNotice(Map<Character, String> fields) {
      super.onNotice(fields);
      results.add(Segments.Notice.of(fields));
    }

    @Override
    public void onCommandComplete(CommandTag completed) {
      transactions.onTag(completed);
      if (form == Form.BATCH || form == Form.SCRIPT) {
        count(completed);
        results.endResult();
      } else {
        tag = completed;
      }
    }

    @Override
    protected void onEnd(@Nullable Throwable failure) {
      session.refreshStandardStrings();
      if (!isQuery) {
        transactions.refresh();
        session.proceed();
      }
      if (failure == null && tag.equals(CommandTag.SUSPENDED)) {
        betweenPages = true;
        hadSeveralPages = true;
        results.release();
        onRoom();
      } else if (failure == null && Transactions.isRollback(tag) && sql.startsWithCommit()) {
        end(transactions.rolledBack());
      } else {
        end(failure);
      }
    }
  }
}
