package dev.penstock.sampler;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.api.Row;
import dev.penstock.api.SqlClient;
import dev.penstock.error.PenstockException;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Penstock's {@code Database}, with its default settings. */
final class PenstockDriver implements Driver {
  private final Database database;

  PenstockDriver(String url, int connections) {
    database = Penstock.builder().url(url).maxConnections(connections).build();
  }

  String identity(Duration patience) {
    try {
      return database.sql(IDENTITY).timeout(patience).one(String.class).join();
    } catch (CompletionException e) {
      throw new SqlLoadException(
          "Penstock cannot reach the database: "
              + PenstockException.in(e).orElseThrow(() -> e).getMessage());
    }
  }

  @Override
  public @Nullable Failure run(TypedStep step, ArgumentFile.Line line) {
    try {
      if (step.isTransaction()) {
        database.transactionBlocking(transaction -> run(transaction, step, line));
      } else {
        run(database, step, line);
      }
      return null;
    } catch (CompletionException | PenstockException e) {
      PenstockException cause = PenstockException.in(e).orElseThrow(() -> e);
      return Failure.of(cause.getSqlState(), cause.getMessage());
    }
  }

  private static long run(SqlClient client, TypedStep step, ArgumentFile.Line line) {
    long rows = 0;
    for (TypedStatement statement : step.statements()) {
      var query = client.sql(statement.penstockSql(), statement.argumentsIn(line));
      rows +=
          statement.returnsRows()
              ? query.list(PenstockDriver::readColumns).join().size()
              : query.count().join();
    }
    return rows;
  }

  private static boolean readColumns(Row row) {
    int columns = row.columns().size();
    for (int column = 0; column < columns; column++) {
      row.get(column);
    }
    return true;
  }

  @Override
  public void close() {
    database.close();
  }
}
