package dev.penstock.internal.adba;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.protocol.CommandTag;
import dev.penstock.internal.protocol.Failures;
import jdk.incubator.sql2.Operation;
import jdk.incubator.sql2.TransactionOutcome;
import org.jspecify.annotations.Nullable;

/** COMMIT or ROLLBACK. It yields what the server did, and rolls back even when it is skipped. */
final class TransactionEnd extends SqlMember<TransactionOutcome, Operation<TransactionOutcome>>
    implements Operation<TransactionOutcome> {
  private final Transaction ending;
  private @Nullable Throwable refusal;
  private boolean commit;
  private boolean committed;

  TransactionEnd(Group<?, ?> group, Transaction ending) {
    super(group, "");
    this.ending = ending;
  }

  @Override
  Role role() {
    return Role.TRANSACTION_END;
  }

  @Override
  boolean spendsCredit() {
    return false;
  }

  @Override
  long queuedSize() {
    return -1;
  }

  @Override
  void seal() {
    super.seal();
    group().admission.endTransaction(ending);
  }

  @Override
  public String sql() {
    return commit ? "COMMIT" : "ROLLBACK";
  }

  /** One message, so that no cancel request can fail it between a Parse and an Execute. */
  @Override
  public Form form() {
    return Form.SCRIPT;
  }

  @Override
  boolean mayEndTransaction() {
    return false; // it surely does, and the scheduler knows
  }

  @Override
  public Scope scope() {
    return Scope.ALONE;
  }

  @Override
  void start() {
    commit = session.transactions.end(refusal == null);
    super.start();
  }

  @Override
  void refuse(Throwable reason) {
    if (transaction == ending && session.scheduler.connection() != null) {
      refusal = reason;
      timeoutNanos = 0;
      holdPlace(); // a cancelled one is already resolved
      start();
    } else {
      ending.ended = true;
      super.refuse(reason);
    }
  }

  @Override
  boolean interrupt() {
    return commit && super.interrupt();
  }

  @Override
  public void onCommandComplete(CommandTag tag) {
    // COMMIT answers ROLLBACK in a failed transaction, but COMMIT if there was none to end.
    committed = tag.text().equals("COMMIT") && ending.broken == null;
  }

  @Override
  TransactionOutcome result() {
    return committed ? TransactionOutcome.COMMIT : TransactionOutcome.ROLLBACK;
  }

  @Override
  public void onFailure(RuntimeException failure) {
    session.transactions.onEndFailed();
    fail(commit ? describeFailedCommit(failure) : failure);
  }

  static Throwable describeFailedCommit(Throwable failure) {
    return failure instanceof PenstockException lost && lost.mayHaveRun()
        ? Failures.uncertain(
            Failures.COMMIT_UNKNOWN,
            "COMMIT was sent, and its outcome is unknown. " + lost.getMessage(),
            "COMMIT",
            lost)
        : failure;
  }

  @Override
  void conclude() {
    if (ending.endedBySql) {
      revise(null, ending.broken, false);
    } else if (refusal != null) {
      revise(null, refusal, false);
    } else if (value() == TransactionOutcome.ROLLBACK) {
      // It may have left before the failure that skips it was known.
      Throwable earlier = earlierFailure();
      if (earlier != null) {
        revise(null, skip(earlier), false);
      }
    }
  }

  @Override
  public String toString() {
    return "end of a transaction";
  }
}
