package dev.penstock.internal.database;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.pool.Use;
import dev.penstock.internal.protocol.Backend;
import dev.penstock.internal.protocol.Failures;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Any number of statements. It may not leave the connection in another transaction, or in none. */
final class ScriptJob extends Job<Void> {
  private long transactionEnds;

  ScriptJob(Engine engine, String sql) {
    super(engine, sql);
  }

  @Override
  Use use() {
    return Use.SCRIPT;
  }

  @Override
  public Form form() {
    return Form.SCRIPT;
  }

  @Override
  boolean isBarrier() {
    return true;
  }

  @Override
  void onStart(Lane on) {
    transactionEnds = on.connection.backend().transactionEnds();
  }

  @Override
  @Nullable Void value() {
    return null;
  }

  @Override
  public void onSuccess() {
    PenstockException misuse = checkTransaction();
    if (misuse == null) {
      super.onSuccess();
    } else {
      super.onFailure(misuse);
    }
  }

  @Override
  public void onFailure(RuntimeException failure) {
    if (lane().connection.isOpen()) {
      checkTransaction();
    } else if (owner != null && owner.block != null) {
      owner.block.mayHaveCommitted = true;
    }
    super.onFailure(failure);
  }

  @Override
  public void onDropped(PenstockException cause) {
    super.onFailure(cause);
  }

  private @Nullable PenstockException checkTransaction() {

    Backend backend = lane().connection.backend();
    if (owner != null && owner.isTransaction()) {
      if (!backend.endedTransaction(scanned(), transactionEnds)) {
        return null;
      }
      String message =
          "The script ended the transaction that it ran in. Leave that to transaction().";
      PenstockException ended =
          Failures.uncertain(Failures.INVALID_TRANSACTION_END, message, sql(), null);
      owner.onBroken(ended);
      Objects.requireNonNull(owner.block).mayHaveCommitted = true;
      return ended;
    } else if (!backend.inTransaction()) {
      return null;
    }
    lane().addFirst(new ControlJob(engine, "ROLLBACK"));
    String message =
        "The script left a transaction open, which was rolled back. End it with COMMIT.";
    return backend.transactionEnds() == transactionEnds
        ? Failures.of(Failures.WRONG_TRANSACTION, message, sql(), null)
        : Failures.uncertain(Failures.WRONG_TRANSACTION, message, sql(), null);
  }
}
