package dev.penstock.internal.pool;

import dev.penstock.internal.net.Connection;
import dev.penstock.internal.protocol.Command;
import dev.penstock.internal.protocol.Failures;
import dev.penstock.internal.protocol.Request;
import java.util.concurrent.CompletableFuture;

/** Wipes what a borrower left on a connection, in one round trip, or else drops the connection. */
final class Reset implements Connection.Listener {
  private static final int TIMEOUT_MILLIS = 5_000;

  /** DISCARD ALL, less the two parts that would cost the statement cache its worth. */
  private static final String WIPE =
      "RESET ALL; SET SESSION AUTHORIZATION DEFAULT; RESET ROLE; CLOSE ALL; UNLISTEN *;"
          + " SELECT pg_catalog.pg_advisory_unlock_all(); DISCARD TEMP; DISCARD SEQUENCES";

  private final CompletableFuture<Boolean> done = new CompletableFuture<>();
  private final Connection connection;
  private boolean sent;

  private Reset(Connection connection) {
    this.connection = connection;
  }

  /** Whether a connection may be lent again as it is. */
  static boolean isNeedless(Connection connection, Use use) {
    if (!connection.wasUsed() || !connection.isOpen()) {
      return true;
    }
    // Behind a pooler the server process is not this client's to wipe.
    boolean wipes =
        connection.settings().pooler() == null
            && (use == Use.SESSION
                || use == Use.SCRIPT
                || connection.backend().leftovers().arePossible());
    // One that is not ready has a cancel request under way, which may yet end in its closing.
    return !wipes
        && connection.isReady()
        && !connection.isBusy()
        && !connection.mayBeInTransaction();
  }

  /** Runs on the connection's loop. The future never fails: the connection is clean or closed. */
  static CompletableFuture<?> run(Connection connection) {
    Reset reset = new Reset(connection);
    connection.setListener(reset);
    if (connection.isBusy()) {
      reset.drop();
    } else {
      reset.onProgress();
    }
    return reset.done.handle(
        (clean, failure) -> {
          connection.backend().leftovers().onWiped();
          connection.setListener(NOBODY);
          return connection;
        });
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored")
  public void onProgress() {
    if (!connection.isOpen()) {
      done.complete(false);
    } else if (!sent && connection.isReady()) {
      sent = true;
      String sql = connection.settings().pooler() == null ? wipe() : "ROLLBACK";
      CompletableFuture<Boolean> answer = new CompletableFuture<>();
      answer.handle((clean, failure) -> failure == null ? done.complete(true) : drop());
      connection.send(
          new Command(sql, Request.Form.SCRIPT, Request.Scope.ALONE, TIMEOUT_MILLIS, answer));
      connection.backend().forgetSessionStatements();
    }
  }

  private String wipe() {
    return (connection.mayBeInTransaction() ? "ROLLBACK; " : "")
        + WIPE
        + (connection.backend().hasSqlPrepared() ? "; DEALLOCATE ALL" : "");
  }

  private boolean drop() {
    connection.abort(Failures.of(Failures.NO_CONNECTION, "The connection could not be reset."));
    return done.complete(false);
  }
}
