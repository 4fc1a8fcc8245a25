package dev.penstock.internal.adba;

import dev.penstock.internal.engine.Call;
import dev.penstock.internal.engine.Lease;
import dev.penstock.internal.engine.Transaction;
import jdk.incubator.sql2.Operation;
import jdk.incubator.sql2.TransactionOutcome;
import org.jspecify.annotations.Nullable;

/** COMMIT or ROLLBACK. It yields what the server did, and rolls back even when it is skipped. */
final class TransactionEnd extends SqlMember<TransactionOutcome, Operation<TransactionOutcome>>
    implements Operation<TransactionOutcome> {
  private final Completion ending;
  private @Nullable Throwable refusal;
  private boolean commit;
  private boolean committed;
  private @Nullable Throwable endedBySql;

  TransactionEnd(Group<?, ?> group, Completion ending) {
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
  String sql() {
    return commit ? "COMMIT" : "ROLLBACK";
  }

  @Override
  boolean mayEndTransaction() {
    return false; // it surely does, and the scheduler knows
  }

  @Override
  void start() {
    commit = session.transactions.decide(refusal == null);
    super.start();
  }

  @Override
  Call send(Lease lease) {
    return session.transactions.end(
        lease,
        commit,
        timeoutMillis(),
        outcome -> {
          Throwable error = outcome.error();
          committed = outcome.result() == Transaction.Result.COMMITTED;
          endedBySql = error == ending.broken() ? error : null;
          if (error == null) {
            onSuccess();
          } else {
            fail(error);
          }
        });
  }

  @Override
  void refuse(Throwable reason) {
    if (transaction == ending && session.scheduler.lease() != null) {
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
  TransactionOutcome result() {
    return committed ? TransactionOutcome.COMMIT : TransactionOutcome.ROLLBACK;
  }

  @Override
  void conclude() {
    if (endedBySql != null) {
      revise(null, endedBySql, false);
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
