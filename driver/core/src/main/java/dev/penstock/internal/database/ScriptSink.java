package dev.penstock.internal.database;

import dev.penstock.internal.common.Failures;
import dev.penstock.internal.engine.Stage;
import dev.penstock.internal.engine.Transaction;
import dev.penstock.internal.sql.Effect;
import dev.penstock.internal.sql.Sql;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * For any number of statements. They may not leave the connection in another transaction, or in
 * none.
 */
final class ScriptSink extends ResultSink<Void> {
  ScriptSink(Client client, Sql sql) {
    super(client, sql);
  }

  @Override
  @Nullable Void value() {
    Transaction transaction = lease().transaction();
    if (!sql.beginsOrEndsTransaction()) {
      return null;
    } else if (transaction != null && transaction.state() == Transaction.State.ENDED_BY_SQL) {
      throw Stage.unchecked(Objects.requireNonNull(transaction.failure()));
    } else if (transaction == null && lease().rollBackIfLeftOpen()) {
      String message =
          "The script left a transaction open, which was rolled back. End it with COMMIT.";
      throw call().hasRun(Effect.ENDS_TRANSACTION)
          ? Failures.uncertain(Failures.WRONG_TRANSACTION, message, sql.text(), null)
          : Failures.of(Failures.WRONG_TRANSACTION, message, sql.text(), null);
    }
    return null;
  }

  @Override
  public Throwable translate(Throwable failure) {
    if (sql.beginsOrEndsTransaction() && lease().transaction() == null) {
      lease().rollBackIfLeftOpen();
    }
    return super.translate(failure);
  }
}
