package dev.penstock.r2dbc;

import dev.penstock.internal.protocol.Failures;
import io.r2dbc.spi.Batch;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.ConnectionMetadata;
import io.r2dbc.spi.IsolationLevel;
import io.r2dbc.spi.Lifecycle;
import io.r2dbc.spi.Result;
import io.r2dbc.spi.Statement;
import io.r2dbc.spi.TransactionDefinition;
import io.r2dbc.spi.ValidationDepth;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.reactivestreams.Publisher;

/** Checks the SPI's arguments, and gives each call its turn in the session once subscribed to. */
final class PenstockConnection implements Connection, Lifecycle {
  private final Session session;
  private final Transactions transactions;
  private final Server server;
  private final int fetchSize;

  PenstockConnection(Session session, Server server, int fetchSize) {
    this.session = session;
    this.transactions = session.transactions;
    this.server = server;
    this.fetchSize = fetchSize;
  }

  private Publisher<Void> inTurn(Supplier<CompletableFuture<?>> action) {
    Publisher<Void> work =
        Once.completing(() -> session.inTurn(() -> action.get().thenApply(any -> true)));
    return subscriber -> work.subscribe(new InTransaction<>(transactions, subscriber));
  }

  private Publisher<Void> command(String sql) {
    return inTurn(() -> session.command(sql));
  }

  @Override
  public Statement createStatement(String sql) {
    return new PenstockStatement(session, session.read(sql), fetchSize);
  }

  @Override
  public Batch createBatch() {
    List<String> statements = new ArrayList<>();
    return new Batch() {
      @Override
      public Batch add(String sql) {
        if (session.read(sql).placeholders() > 0) {
          throw new IllegalArgumentException(
              "A Batch takes no parameters. Use a Statement and its add(): " + sql);
        }
        statements.add(sql);
        return this;
      }

      @Override
      public Publisher<? extends Result> execute() {
        // The line break ends any comment.
        return statements.isEmpty()
            ? Once.<Result>of(null)
            : createStatement(String.join("\n;", statements)).execute();
      }
    };
  }

  @Override
  public Publisher<Void> beginTransaction() {
    return inTurn(transactions::begin);
  }

  @Override
  public Publisher<Void> beginTransaction(TransactionDefinition definition) {
    Definition wanted = Definition.of(Errors.given(definition, "definition"));
    return inTurn(() -> transactions.begin(wanted));
  }

  @Override
  public Publisher<Void> commitTransaction() {
    return inTurn(transactions::commit);
  }

  @Override
  public Publisher<Void> rollbackTransaction() {
    return inTurn(transactions::rollback);
  }

  @Override
  public Publisher<Void> createSavepoint(String name) {
    String sql = "SAVEPOINT " + savepoint(name);
    return inTurn(() -> transactions.begin().thenCompose(begun -> session.command(sql)));
  }

  @Override
  public Publisher<Void> releaseSavepoint(String name) {
    return command("RELEASE SAVEPOINT " + savepoint(name));
  }

  @Override
  public Publisher<Void> rollbackTransactionToSavepoint(String name) {
    return command("ROLLBACK TO SAVEPOINT " + savepoint(name));
  }

  private static String savepoint(String name) {
    if (Errors.given(name, "savepoint's name").isEmpty() || Failures.inSql(name) != null) {
      throw new IllegalArgumentException("A savepoint's name cannot be empty or hold a NUL.");
    }
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  @Override
  public boolean isAutoCommit() {
    return transactions.isAutoCommit();
  }

  @Override
  public Publisher<Void> setAutoCommit(boolean autoCommit) {
    return inTurn(() -> transactions.setAutoCommit(autoCommit));
  }

  @Override
  public IsolationLevel getTransactionIsolationLevel() {
    return Objects.requireNonNullElse(transactions.isolation(), server.isolation());
  }

  @Override
  public Publisher<Void> setTransactionIsolationLevel(IsolationLevel isolationLevel) {
    IsolationLevel level = Definition.checked(isolationLevel);
    return inTurn(() -> transactions.setIsolation(level));
  }

  @Override
  public Publisher<Void> setLockWaitTimeout(Duration timeout) {
    return command("SET lock_timeout = " + Session.millis(timeout));
  }

  @Override
  public Publisher<Void> setStatementTimeout(Duration timeout) {
    return command("SET statement_timeout = " + Session.millis(timeout));
  }

  @Override
  public ConnectionMetadata getMetadata() {
    return server;
  }

  @Override
  public Publisher<Boolean> validate(ValidationDepth depth) {
    return Errors.given(depth, "depth") == ValidationDepth.LOCAL
        ? new Once<>(() -> CompletableFuture.supplyAsync(this::isFit, session.lease))
        : new Once<>(this::ping);
  }

  /** A transaction that has failed refuses even empty SQL, which is an answer too. */
  private CompletableFuture<Boolean> ping() {
    return session.inTurn(
        () ->
            session
                .command("")
                .handle(
                    (answer, failure) ->
                        isFit()
                            && (failure == null
                                || Failures.hasState(failure, Failures.TRANSACTION_FAILED))));
  }

  private boolean isFit() {
    return session.lease.isOpen() && !session.lease.isRetired();
  }

  @Override
  public Publisher<Void> postAllocate() {
    return Once.of(null);
  }

  /** Or else the writes of a pool's next borrower would join a transaction that never commits. */
  @Override
  public Publisher<Void> preRelease() {
    return inTurn(transactions::reset);
  }

  @Override
  public Publisher<Void> close() {
    return Once.completing(session::close);
  }

  /** Closes a connection that nobody took. */
  @SuppressWarnings("FutureReturnValueIgnored") // it never fails
  void release() {
    session.close();
  }
}
