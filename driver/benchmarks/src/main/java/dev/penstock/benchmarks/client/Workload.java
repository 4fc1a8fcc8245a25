package dev.penstock.benchmarks.client;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One kind of request that a {@link Client} serves, and its right answer. */
public enum Workload {
  ECHO("queries", null),
  /** An echo whose latency is recorded. */
  TIMED_ECHO("queries", null),
  TRANSACTION("transactions", null),
  BATCH("rows", null),
  STORE("records", null),
  READ_TEXTS("rows", Table.TEXTS),
  READ_MIXED("rows", Table.MIXED),
  READ_ARRAYS("rows", Table.INT_ARRAYS);

  /** Above the JVM's cached Integers, and never the 0 that no rows would sum to. */
  private static final int FIRST_ECHO = 1000;

  /** What a rate counts. */
  final String unit;

  /** The table that a request reads, if any. */
  final @Nullable Table table;

  Workload(String unit, @Nullable Table table) {
    this.unit = unit;
    this.table = table;
  }

  /** Between them, a turn's requests insert 0, 1, 2 and so on, this many each. */
  int valuesStored(int size) {
    return switch (this) {
      case TRANSACTION -> Sql.TRANSACTION.size();
      case BATCH -> size;
      default -> 0;
    };
  }

  /** The requests, each of {@code size} units, as a client sends them. */
  public Turn.Requests requests(Client client, int size) {
    return new Turn.Requests() {
      @Override
      public void send(int request, Client.Answer answer) {
        switch (Workload.this) {
          case ECHO, TIMED_ECHO -> client.echo(FIRST_ECHO + request, answer);
          case TRANSACTION -> client.transaction(request * valuesStored(size), answer);
          case BATCH -> client.batch(request * size, size, answer);
          case STORE -> ((Client.Storing) client).store(Table.toStore(size), answer);
          case READ_TEXTS, READ_MIXED, READ_ARRAYS ->
              ((Client.Reading) client).read(Objects.requireNonNull(table), answer);
        }
      }

      @Override
      public int rightAnswer(int request) {
        return switch (Workload.this) {
          case ECHO, TIMED_ECHO -> FIRST_ECHO + request;
          case TRANSACTION -> valuesStored(size);
          default -> size;
        };
      }
    };
  }
}
