package jdk.incubator.sql2;

import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.logging.Logger;
import java.util.stream.Collector;
import org.jspecify.annotations.Nullable;

/**
 * A thread-safe queue of member operations, and their factory. It is not a transaction.
 *
 * <p>By default a group is sequential and dependent: members run in the order submitted, and after
 * a failure the rest are skipped, up to the next {@linkplain #catchOperation catch}. No member runs
 * before the group is submitted, and work behind the group waits until it is {@linkplain #close
 * closed}.
 *
 * <p>SQL is sent as written, with {@code $1}, {@code $2} and so on as placeholders.
 *
 * @param <S> the type of the members' results
 * @param <T> the type of the group's result
 */
public interface OperationGroup<S extends @Nullable Object, T extends @Nullable Object>
    extends Operation<T>, AutoCloseable {
  /**
   * Lets the members run in any order.
   *
   * @throws IllegalStateException if repeated, or once the group has a member or is submitted
   */
  OperationGroup<S, T> parallel();

  /**
   * Keeps a member's failure from affecting the other members or the group.
   *
   * @throws IllegalStateException if repeated, or once the group has a member or is submitted
   */
  OperationGroup<S, T> independent();

  /**
   * Runs the members only if {@code condition} yields true. Otherwise they are skipped and the
   * group yields null.
   *
   * @throws IllegalStateException if repeated, or once the group has a member or is submitted
   */
  OperationGroup<S, T> conditional(CompletionStage<Boolean> condition);

  /** Folds the members' results into the group's, which is otherwise null. */
  OperationGroup<S, T> collect(Collector<S, ?, T> collector);

  /**
   * Creates a member that ends the skipping after a failure, and keeps that failure from failing
   * the group. It is never skipped and yields null.
   *
   * @throws IllegalStateException if this group is parallel or independent
   */
  PrimitiveOperation<S> catchOperation();

  /** Submits a {@link #catchOperation}. */
  default OperationGroup<S, T> catchErrors() {
    catchOperation().submit();
    return this;
  }

  /** Creates a member that runs one statement for many sets of parameters. */
  <R extends S> ArrayRowCountOperation<R> arrayRowCountOperation(String sql);

  /** Creates a member that yields how many rows its statement changed or selected. */
  <R extends S> ParameterizedRowCountOperation<R> rowCountOperation(String sql);

  /** Creates a member that runs a statement, discards any rows and yields null. */
  Operation<S> operation(String sql);

  /** Creates a member that calls a procedure or function and reads its out values. */
  <R extends S> OutOperation<R> outOperation(String sql);

  /** Creates a member that collects the rows of a query. */
  <R extends S> ParameterizedRowOperation<R> rowOperation(String sql);

  /** Creates a member that streams the rows of a query. */
  <R extends S> ParameterizedRowPublisherOperation<R> rowPublisherOperation(String sql);

  /** Creates a member whose SQL gives several results. */
  <R extends S> MultiOperation<R> multiOperation(String sql);

  /**
   * Creates a member that rolls the transaction back if it is rollback-only, and otherwise commits
   * it. It yields what the server did. Like any member it can be skipped, which rolls back, so
   * prefer {@link #commitMaybeRollback}.
   *
   * @throws IllegalStateException if this group is parallel, or the transaction was ended before
   * @throws IllegalArgumentException if the completion belongs to another session
   */
  Operation<TransactionOutcome> endTransactionOperation(TransactionCompletion completion);

  /**
   * Submits a catch and then an {@link #endTransactionOperation}, so that the transaction ends even
   * after a failure. An independent group skips nothing, and gets no catch.
   */
  default CompletionStage<TransactionOutcome> commitMaybeRollback(
      TransactionCompletion completion) {
    // Created first, so that a refused completion leaves no catch in the queue.
    Operation<TransactionOutcome> end = endTransactionOperation(completion);
    PrimitiveOperation<S> catcher;
    try {
      catcher = catchOperation();
    } catch (IllegalStateException independentGroup) {
      return end.submit().getCompletionStage();
    }
    catcher.submit();
    return end.submit().getCompletionStage();
  }

  /** Creates a member that runs application code in its turn. */
  <R extends S> LocalOperation<R> localOperation();

  /**
   * Replaces the inherited logger for this group and its members. Parameter values are never
   * logged.
   *
   * @throws NullPointerException if the logger is null
   */
  OperationGroup<S, T> logger(Logger logger);

  /**
   * Returns {@code value} as a SQL string literal. One with a backslash takes the form {@code
   * E'...'}, which means the same under any server setting.
   */
  default String enquoteLiteral(String value) {
    return Quoting.literal(value);
  }

  /**
   * Returns a name fit for SQL text: a {@linkplain #isSimpleIdentifier simple} one as it is, unless
   * {@code alwaysQuote}, and any other within one pair of double quotes.
   *
   * @throws IllegalArgumentException if the name is empty, is over 128 characters long, or holds a
   *     NUL or an inner double quote
   */
  default String enquoteIdentifier(String identifier, boolean alwaysQuote) {
    return !alwaysQuote && isSimpleIdentifier(identifier)
        ? identifier
        : Quoting.identifier(identifier);
  }

  /** Tells whether a name is an ASCII letter, then letters, digits or underscores, 128 at most. */
  default boolean isSimpleIdentifier(String identifier) {
    return Quoting.isSimple(identifier);
  }

  /**
   * Returns {@code value} as a national character literal: {@code N'...'}, or with a backslash its
   * long form, {@code NCHAR E'...'}.
   */
  default String enquoteNCharLiteral(String value) {
    return Quoting.nationalLiteral(value);
  }

  /**
   * Says that no more members will come, so that the group can complete. It does not wait, and
   * closing again is harmless.
   */
  @Override
  void close();

  /** Sets one time budget, which the members share. */
  @Override
  OperationGroup<S, T> timeout(Duration minTime);

  @Override
  OperationGroup<S, T> onError(Consumer<Throwable> handler);
}
