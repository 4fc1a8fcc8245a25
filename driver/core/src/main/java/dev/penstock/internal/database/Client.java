package dev.penstock.internal.database;

import dev.penstock.api.CopyTarget;
import dev.penstock.api.Query;
import dev.penstock.api.SqlClient;
import dev.penstock.api.Tx;
import dev.penstock.error.PenstockException;
import dev.penstock.internal.protocol.Failures;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a database, a transaction and a session do alike: turn calls into jobs. */
abstract sealed class Client implements SqlClient permits PenstockDatabase, Pinned {
  final Engine engine;

  Client(Engine engine) {
    this.engine = engine;
  }

  /** Finds a job its connection. It may have been withdrawn already. */
  abstract void route(Job<?> job);

  /** Runs the body in a new transaction or savepoint. */
  abstract Bracket bracket(Tx options);

  /** The transaction that a write of this client's would wrongly outlast, if any. */
  @Nullable OuterTransaction outerTransaction() {
    return engine.outerTransaction();
  }

  private boolean isPinned() {
    return this instanceof Pinned;
  }

  final @Nullable PenstockException defectOf(BoundSql sql) {
    PenstockException misuse = Verbs.misuse(sql.scanned(), isPinned());
    return misuse == null ? sql.defect() : misuse;
  }

  /** Starts a job, or fails it with its defect. */
  final <T extends @Nullable Object> CompletableFuture<T> submit(
      Job<T> job, @Nullable RuntimeException defect, @Nullable Deadline deadline) {
    job.owner = this instanceof Pinned pinned ? pinned : null;
    job.outer = outerTransaction();
    if (defect == null && job.outer != null) {
      defect = Objects.requireNonNull(engine.writeGuard).restrict(job);
    }
    job.observe();
    if (defect == null) {
      job.admit(deadline);
    } else {
      job.withdraw(defect);
    }
    route(job);
    return job.result;
  }

  /** Starts a job that goes at the pace of the application's subscriber. */
  @SuppressWarnings("FutureReturnValueIgnored") // the subscriber hears the outcome
  void stream(StreamJob<?> job, @Nullable RuntimeException defect, @Nullable Deadline deadline) {
    job.owner = this instanceof Pinned pinned ? pinned : null;
    engine.streams.add(job);
    job.open();
    submit(job, defect, deadline);
  }

  @Override
  public final Query sql(String sql, @Nullable Object @Nullable ... arguments) {
    // Java passes a lone null, or a lone String[], as the whole of the arguments.
    boolean lone = arguments == null || arguments.getClass() != Object[].class;
    @Nullable Object[] each =
        lone ? new @Nullable Object[] {arguments} : Objects.requireNonNull(arguments);
    return new PenstockQuery(this, BoundSql.of(sql, each, engine.types), null);
  }

  @Override
  public final CompletableFuture<List<Long>> batch(String sql, Iterable<?> elements) {
    return batch(BatchJob.counts(engine, sql), elements);
  }

  @Override
  public final <T> CompletableFuture<List<T>> batch(
      String sql, Iterable<?> elements, Class<T> rowType) {
    return batch(BatchJob.rows(engine, sql, rowType), elements);
  }

  private <T> CompletableFuture<List<T>> batch(BatchJob<T> job, Iterable<?> elements) {
    RuntimeException defect = Verbs.misuseInBatch(job.scanned());
    defect = defect == null ? Verbs.misuse(job.scanned(), isPinned()) : defect;
    defect = defect == null ? job.fill(Objects.requireNonNull(elements, "elements")) : defect;
    if (defect == null && job.batchSize() == 0) {
      job.deliver(job.value(), null);
      return job.result;
    }
    return submit(job, defect, null);
  }

  @Override
  public final CompletableFuture<Void> script(String sql) {
    return submit(new ScriptJob(engine, sql), Failures.inSql(sql), null);
  }

  @Override
  public CompletableFuture<List<Long>> atomically(List<? extends Query> queries) {
    List<PenstockQuery> own = own(queries);
    // The body does not wait for the counts, so the COMMIT leaves with the statements.
    return engine.settings.observer() == null
        ? inOwnTransaction(transaction -> transaction.countAll(own, null))
        : atomicallyObserved(own);
  }

  /** Unlike with transaction(), the caller has not asked for a transaction apart from its own. */
  private CompletableFuture<List<Long>> inOwnTransaction(
      Function<Pinned, CompletionStage<List<Long>>> body) {
    OuterTransaction outer = outerTransaction();
    return bracket(outer == null ? Tx.defaults() : Tx.defaults().readOnly())
        .runInPlace(
            transaction -> {
              transaction.openedIn = outer;
              return body.apply(transaction);
            });
  }

  /** The body runs on a network thread, if at all, so the first attempt's jobs are made here. */
  @SuppressWarnings("FutureReturnValueIgnored") // the callback does not throw
  private CompletableFuture<List<Long>> atomicallyObserved(List<PenstockQuery> queries) {
    List<CountJob> jobs = new ArrayList<>();
    for (PenstockQuery query : queries) {
      CountJob job = new CountJob(engine, query.sql());
      job.observe();
      jobs.add(job);
    }
    AtomicBoolean taken = new AtomicBoolean();
    CompletableFuture<List<Long>> counts =
        inOwnTransaction(tx -> tx.countAll(queries, taken.getAndSet(true) ? null : jobs));
    counts.whenComplete(
        (none, failure) -> {
          if (!taken.getAndSet(true)) {
            for (CountJob job : jobs) {
              Objects.requireNonNull(job.observation).end(failure);
            }
          }
        });
    return counts;
  }

  static List<PenstockQuery> own(List<? extends Query> queries) {
    List<PenstockQuery> own = new ArrayList<>();
    for (Query query : queries) {
      if (!(query instanceof PenstockQuery made)) {
        throw new IllegalArgumentException("atomically() takes only queries that sql() made.");
      }
      own.add(made);
    }
    return own;
  }

  @Override
  public final <T extends @Nullable Object> CompletableFuture<T> transaction(
      Tx options, Function<SqlClient, ? extends CompletionStage<T>> body) {
    return bracket(options).run(Objects.requireNonNull(body, "body"));
  }

  @Override
  public final <T extends @Nullable Object> T transactionBlocking(
      Tx options, Function<SqlClient, T> body) {
    return bracket(options).runBlocking(Objects.requireNonNull(body, "body"));
  }

  @Override
  public final <T> CompletableFuture<Long> copyIn(
      CopyTarget target, Class<T> type, Iterable<? extends T> rows) {
    Objects.requireNonNull(rows, "rows");
    return copyIn(new RowUpload(target, type, job -> rows.iterator()));
  }

  @Override
  public final <T> CompletableFuture<Long> copyIn(
      CopyTarget target, Class<T> type, Flow.Publisher<? extends T> rows) {
    Objects.requireNonNull(rows, "rows");
    return copyIn(new RowUpload(target, type, job -> job.read(rows, PenstockQuery.READ_AHEAD)));
  }

  @Override
  public final CompletableFuture<Long> copyIn(String sql, Path file) {
    return copyIn(ByteUpload.of(sql, file));
  }

  @Override
  public final CompletableFuture<Long> copyIn(String sql, InputStream bytes) {
    return copyIn(ByteUpload.of(sql, bytes));
  }

  @Override
  public final CompletableFuture<Long> copyIn(String sql, Flow.Publisher<ByteBuffer> bytes) {
    return copyIn(ByteUpload.of(sql, bytes));
  }

  private CompletableFuture<Long> copyIn(Upload upload) {
    return submit(new CopyInJob(engine, upload), Verbs.notCopy(upload.sql(), true), null);
  }

  @Override
  public final Flow.Publisher<ByteBuffer> copyOut(String sql) {
    PenstockException defect = Verbs.notCopy(sql, false);
    return subscriber -> stream(StreamJob.copy(engine, sql, 0, subscriber), defect, null);
  }

  @Override
  public final CompletableFuture<Long> copyOut(String sql, OutputStream bytes) {
    return new Download(this, sql).to(Objects.requireNonNull(bytes, "bytes"));
  }

  @Override
  public final CompletableFuture<Long> copyOut(String sql, Path file) {
    return new Download(this, sql).to(Objects.requireNonNull(file, "file"));
  }
}
