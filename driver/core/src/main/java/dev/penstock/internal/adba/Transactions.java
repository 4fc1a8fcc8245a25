package dev.penstock.internal.adba;

import dev.penstock.internal.adba.Member.Role;
import dev.penstock.internal.net.Connection;
import dev.penstock.internal.protocol.Command;
import dev.penstock.internal.protocol.Failures;
import dev.penstock.internal.protocol.Request;
import dev.penstock.internal.sql.Effect;
import dev.penstock.internal.sql.Sql;
import org.jspecify.annotations.Nullable;

/** Which transaction a session's members run in as they take their turns, and how it may end. */
final class Transactions {

  private final SessionCore session;
  private @Nullable Transaction open;

  /** Whether plain SQL may have begun a transaction, which an end operation then ends too. */
  private boolean sqlMayHaveBegun;

  /** Whether a member failed on the client inside such a transaction. */
  private boolean sqlTransactionDoomed;

  /** The server's count of ended transactions when the last member was sent. */
  private long endsSeen;

  private boolean rollbackDue;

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
    if (in != null && feedsUserCode(member)) {
      in.userCodeRunning++;
    }
  }

  /** Sends a member, behind a BEGIN if it is the open transaction's first statement. */
  void send(SqlMember<?, ?> member, Connection connection) {
    if (open != null
        && (member.scope() == Request.Scope.TRANSACTION || member.mayEndTransaction())) {
      begin(open, connection);
    }
    endsSeen = connection.backend().transactionEnds();
    connection.send(member);
    sqlMayHaveBegun |=
        member.transaction == null
            && connection.mayBeInTransaction()
            && (member.form() == Request.Form.SCRIPT
                || member.scanned().has(Effect.BEGINS_TRANSACTION));
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private static void begin(Transaction in, Connection connection) {
    if (!in.begun) {
      in.begun = true;
      Command begin = Command.of("BEGIN", Request.Form.STATEMENT, Request.Scope.BEGIN);
      begin.done().whenComplete((done, failure) -> in.broken = failure);
      connection.send(begin);
    }
  }

  /** Whether an unfinished member could still force this transaction to roll back. */
  boolean endMustWait(@Nullable Transaction in) {
    return in == null || !in.begun || in.userCodeRunning > 0 || sqlMayHaveBegun;
  }

  /** A cancel request can fail COMMIT or ROLLBACK so early that the server's block stays open. */
  void onEndFailed() {
    Connection connection = session.scheduler.connection();
    rollbackDue = connection != null && !connection.isBusy() && serverIsInTransaction();
  }

  /** Finishes what a failed end left. Returns false while that has to wait. */
  boolean tidyUp(Connection connection) {
    if (rollbackDue && connection.isReady()) {
      rollbackDue = false;
      connection.send(Command.of("ROLLBACK", Request.Form.SCRIPT, Request.Scope.ALONE));
    }
    return !rollbackDue;
  }

  /** To be called with the server's answer to SQL that could have ended the open transaction. */
  void checkStillOpen(Sql sql) {
    Connection connection = session.scheduler.connection();
    if (open == null || open.broken != null || connection == null) {
      return;
    }
    if (connection.backend().endedTransaction(sql, endsSeen)) {
      open.endedBySql = true;
      open.broken =
          Failures.uncertain(
              Failures.INVALID_TRANSACTION_END,
              "SQL inside the transaction ended it. Leave that to commitMaybeRollback.",
              sql.text(),
              null);
    }
  }

  void onFinish(Member<?, ?> member) {
    Transaction in = member.transaction;
    if (in != null) {
      in.doomed |= member.failedOnClient();
      in.userCodeRunning -= feedsUserCode(member) ? 1 : 0;
    } else {
      sqlTransactionDoomed =
          (sqlTransactionDoomed || member.failedOnClient()) && serverIsInTransaction();
      sqlMayHaveBegun &= !session.ledger.isEmpty() || serverIsInTransaction();
    }
  }

  private static boolean feedsUserCode(Member<?, ?> member) {
    return member.hasUserCode() || (member.group != null && member.group.results.hasCollector());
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
    sqlMayHaveBegun = false;
    return commit;
  }
}
