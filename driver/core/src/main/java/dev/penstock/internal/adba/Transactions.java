package dev.penstock.internal.adba;

import dev.penstock.internal.adba.Member.Role;
import dev.penstock.internal.net.Connection;
import dev.penstock.internal.protocol.Command;
import dev.penstock.internal.protocol.Failures;
import dev.penstock.internal.protocol.Request;
import org.jspecify.annotations.Nullable;

/** Which transaction a session's members run in as they take their turns, and how it may end. */
final class Transactions {
  private final SessionCore session;
  private @Nullable Transaction open;

  /** Whether a member failed on the client inside a transaction that plain SQL began. */
  private boolean sqlTransactionDoomed;

  Transactions(SessionCore session) {
    this.session = session;
  }

  @Nullable Transaction open() {
    return open;
  }

  /** The open transaction, or else the one that the member would be the first of. */
  @Nullable Transaction of(Member<?, ?> member) {
    Transaction own = member.submittedIn;
    return open != null || own == null || own.ended ? open : own;
  }

  /** Why the member must not run in this transaction, or outside one, if there is a reason. */
  static @Nullable Throwable reasonToSkip(Member<?, ?> member, @Nullable Transaction in) {
    if (in != null && in.broken != null && member.role() != Role.TRANSACTION_END) {
      return in.broken;
    }
    Transaction own = member.submittedIn;
    boolean misplaced = own != null ? own != in : in != null && member.group().submittedIn != in;
    return misplaced && member.role() != Role.GROUP
        ? new IllegalStateException(
            "Its turn came on the wrong side of a transaction's end. Submit each group, and all of"
                + " its members, before the work that is to follow it.")
        : null;
  }

  void onStart(Member<?, ?> member, @Nullable Transaction in) {
    open = in;
    member.transaction = in;
    if (in != null && member.hasUserCode()) {
      in.userCodeRunning++;
    }
  }

  /** Sends BEGIN ahead of the open transaction's first statement. */
  @SuppressWarnings("FutureReturnValueIgnored")
  void beginIfNeeded(Connection connection) {
    Transaction in = open;
    if (in != null && !in.begun) {
      in.begun = true;
      Command begin = Command.of("BEGIN", Request.Form.STATEMENT, Request.Scope.BEGIN);
      begin.done().whenComplete((done, failure) -> in.broken = failure);
      connection.send(begin);
    }
  }

  /** To be called with the server's answer to SQL that could have ended the open transaction. */
  void checkStillOpen(String sql) {
    Connection connection = session.scheduler.connection();
    if (open != null && open.broken == null && connection != null && !serverIsInTransaction()) {
      open.endedBySql = true;
      open.broken =
          Failures.uncertain(
              Failures.INVALID_TRANSACTION_END,
              "SQL inside the transaction ended it. Leave that to commitMaybeRollback.",
              sql,
              null);
    }
  }

  void onFinish(Member<?, ?> member) {
    Transaction in = member.transaction;
    if (in != null) {
      in.doomed |= member.failedOnClient();
      in.userCodeRunning -= member.hasUserCode() ? 1 : 0;
    } else {
      sqlTransactionDoomed =
          (sqlTransactionDoomed || member.failedOnClient()) && serverIsInTransaction();
    }
  }

  private boolean serverIsInTransaction() {
    Connection connection = session.scheduler.connection();
    return connection != null && connection.backend().inTransaction();
  }

  /** Ends the open transaction, if any, and returns whether to commit it. */
  boolean end(boolean mayCommit) {
    boolean commit = mayCommit && !sqlTransactionDoomed && (open == null || open.tryCommit());
    if (open != null) {
      open.ended = true;
    }
    open = null;
    sqlTransactionDoomed = false;
    return commit;
  }
}
