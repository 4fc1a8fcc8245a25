package dev.penstock.api;

import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs SQL: on a pool as a {@link Database}, or on the one connection of a transaction or a
 * session, in the order of the calls. Thread-safe.
 *
 * <p>A future fails with a {@code PenstockException}, or else with what the application's own
 * function threw. Completing it early, as {@code cancel} and {@code orTimeout} do, stops the work.
 */
public interface SqlClient {
  /**
   * One statement, with an argument for each of {@code $1}, {@code $2} and so on. The arguments are
   * copied now. Nothing runs until a method of the query says what to return.
   *
   * <p>A lone {@code null} is one NULL, and a lone array such as a {@code String[]} is one array.
   * Only an {@code Object[]} is spread.
   */
  @CheckReturnValue
  Query sql(String sql, @Nullable Object @Nullable ... arguments);

  /** A statement that was put together from fragments. */
  @CheckReturnValue
  default Query sql(Fragment statement) {
    return sql(statement.text(), statement.arguments());
  }

  /** Short for {@code sql(statement.bind(values))}: see {@link NamedSql#bind}. */
  @CheckReturnValue
  default Query sql(NamedSql statement, Object values) {
    return sql(statement.bind(values));
  }

  /**
   * Runs a statement once for each element, all or nothing, and yields a count for each. An element
   * is a record or an {@code Object[]} that holds the arguments in order, or else the only
   * argument.
   */
  CompletableFuture<List<Long>> batch(String sql, Iterable<?> elements);

  /** Runs a batch, and yields the rows of all its elements, in order. */
  <T> CompletableFuture<List<T>> batch(String sql, Iterable<?> elements, Class<T> rowType);

  /** Runs a batch whose elements are records, beans or Maps that fill the statement's names. */
  default CompletableFuture<List<Long>> batch(NamedSql statement, Iterable<?> elements) {
    return batch(statement.text(), statement.argumentsOfEach(elements));
  }

  /** Runs a batch with named parameters, and yields the rows of all its elements, in order. */
  default <T> CompletableFuture<List<T>> batch(
      NamedSql statement, Iterable<?> elements, Class<T> rowType) {
    return batch(statement.text(), statement.argumentsOfEach(elements), rowType);
  }

  /**
   * A client whose work all runs with this server setting, such as a tenant's id for row-level
   * security. The setting ends with each statement or transaction. The client is cheap and
   * immutable, and calls chain.
   *
   * @param value its {@code toString()} is the setting's text
   */
  @CheckReturnValue
  SqlClient with(String name, Object value);

  /**
   * Runs a body's statements all or nothing, in one round trip, and yields what its stage does. The
   * body runs at once and only starts statements, since COMMIT leaves when it returns. Combine
   * their futures with {@code thenCombine}; {@code thenCompose} or {@code join} throws, and then
   * nothing is committed.
   */
  <T extends @Nullable Object> CompletableFuture<T> atomically(
      Function<SqlClient, ? extends CompletionStage<T>> body);

  /**
   * Runs the body in a transaction for each subscriber, and publishes what the body's publisher
   * does. The transaction commits at its end, and rolls back if it fails or is cancelled.
   */
  @CheckReturnValue
  <T> Flow.Publisher<T> publishInTransaction(
      Tx options, Function<SqlClient, ? extends Flow.Publisher<T>> body);

  /**
   * Like {@link #publishInTransaction}, for a stream that blocks. The body runs on the calling
   * thread. Close the stream, or read it to the end, to end the transaction.
   */
  <T extends @Nullable Object> Stream<T> streamInTransaction(
      Tx options, Function<SqlClient, Stream<T>> body);

  /** Runs statements that semicolons separate. They are all or nothing unless they commit. */
  CompletableFuture<Void> script(String sql);

  /** Runs queries all or nothing, in one round trip, and yields a count for each. */
  CompletableFuture<List<Long>> atomically(List<? extends Query> queries);

  /** Runs queries all or nothing, in one round trip, and yields a count for each. */
  default CompletableFuture<List<Long>> atomically(Query... queries) {
    return atomically(List.of(queries));
  }

  /**
   * Runs a body in a transaction, which commits if the body's stage succeeds and rolls back if not.
   * The body must use the client that it is given, which is dead afterwards. Inside a transaction
   * this makes a savepoint, and takes only {@link Tx#defaults}.
   *
   * <p>The end waits for every statement that the body started. If one failed on the server or
   * could not be sent, all is rolled back and the future fails with the first such error, even if
   * the body ignored it. To carry on after an error, run the statement in a savepoint.
   */
  <T extends @Nullable Object> CompletableFuture<T> transaction(
      Tx options, Function<SqlClient, ? extends CompletionStage<T>> body);

  /** Runs a body in a transaction or savepoint with the default options. */
  default <T extends @Nullable Object> CompletableFuture<T> transaction(
      Function<SqlClient, ? extends CompletionStage<T>> body) {
    return transaction(Tx.defaults(), body);
  }

  /**
   * Like {@link #transaction(Tx, Function)}, but the body runs on the calling thread and may block.
   * A failure is thrown as itself, without the CompletionException that {@code join} adds.
   */
  <T extends @Nullable Object> T transactionBlocking(Tx options, Function<SqlClient, T> body);

  /** Runs a blocking body in a transaction or savepoint with the default options. */
  default <T extends @Nullable Object> T transactionBlocking(Function<SqlClient, T> body) {
    return transactionBlocking(Tx.defaults(), body);
  }

  /**
   * Stores rows with COPY, all or nothing, and yields their number. The type is a record class,
   * whose components name the columns, or {@code Object[].class}. The rows are read on a thread of
   * the driver's that may block, no faster than the server takes them. If their source throws, the
   * failure (57014) names the row and has that exception as its cause.
   */
  <T> CompletableFuture<Long> copyIn(CopyTarget target, Class<T> type, Iterable<? extends T> rows);

  /** Like {@link #copyIn(CopyTarget, Class, Iterable)}, from a publisher. */
  <T> CompletableFuture<Long> copyIn(
      CopyTarget target, Class<T> type, Flow.Publisher<? extends T> rows);

  /** Short for {@code copyIn(CopyTarget.of(table), type, rows)}. */
  default <T> CompletableFuture<Long> copyIn(
      String table, Class<T> type, Iterable<? extends T> rows) {
    return copyIn(CopyTarget.of(table), type, rows);
  }

  /** Short for {@code copyIn(CopyTarget.of(table), type, rows)}. */
  default <T> CompletableFuture<Long> copyIn(
      String table, Class<T> type, Flow.Publisher<? extends T> rows) {
    return copyIn(CopyTarget.of(table), type, rows);
  }

  /** Like {@link #copyIn(CopyTarget, Class, Iterable)}, from a stream, which is left open. */
  default <T> CompletableFuture<Long> copyIn(
      CopyTarget target, Class<T> type, Stream<? extends T> rows) {
    Iterable<T> once = () -> rows.<T>map(row -> row).iterator();
    return copyIn(target, type, once);
  }

  /** Short for {@code copyIn(CopyTarget.of(table), type, rows)}. */
  default <T> CompletableFuture<Long> copyIn(
      String table, Class<T> type, Stream<? extends T> rows) {
    return copyIn(CopyTarget.of(table), type, rows);
  }

  /** Feeds a file to {@code COPY ... FROM STDIN}, and yields the number of rows. */
  CompletableFuture<Long> copyIn(String sql, Path file);

  /** Feeds a stream to {@code COPY ... FROM STDIN}. The stream is left open. */
  CompletableFuture<Long> copyIn(String sql, InputStream bytes);

  /** Feeds buffers to {@code COPY ... FROM STDIN}. Each is copied before onNext returns. */
  CompletableFuture<Long> copyIn(String sql, Flow.Publisher<ByteBuffer> bytes);

  /** Runs {@code COPY ... TO STDOUT} for each subscriber, which gets a buffer for each row. */
  @CheckReturnValue
  Flow.Publisher<ByteBuffer> copyOut(String sql);

  /**
   * Writes what {@code COPY ... TO STDOUT} sends, on a thread of the driver's that may block, and
   * yields the number of rows. The stream is flushed and left open.
   */
  CompletableFuture<Long> copyOut(String sql, OutputStream bytes);

  /** Writes it to a file, which is created or replaced only once all has arrived. */
  CompletableFuture<Long> copyOut(String sql, Path file);
}
