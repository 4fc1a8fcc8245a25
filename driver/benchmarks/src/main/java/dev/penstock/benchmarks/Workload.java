package dev.penstock.benchmarks;

import dev.penstock.benchmarks.client.Client;
import dev.penstock.benchmarks.client.Sql;
import dev.penstock.benchmarks.client.Table;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One kind of request, and its right answer. A turn numbers its requests from 0. */
enum Workload {
  ECHO("queries", 1),
  /** An echo whose latency is recorded. */
  TIMED_ECHO("queries", 1),
  TRANSACTION("transactions", 1),
  BATCH("rows", 10_000),
  STORE("records", 10_000),
  READ_TEXTS(Table.TEXTS),
  READ_MIXED(Table.MIXED),
  READ_ARRAYS(Table.INT_ARRAYS);

  /** Above the JVM's cached Integers, and never the 0 that no rows would sum to. */
  private static final int FIRST_ECHO = 1000;

  /** What a rate counts. */
  final String unit;

  /** How many units a request has, unless a test shrinks it. */
  final int fullSize;

  /** The table that a request reads, if any. */
  final @Nullable Table table;

  Workload(String unit, int fullSize) {
    this.unit = unit;
    this.fullSize = fullSize;
    table = null;
  }

  Workload(Table table) {
    unit = "rows";
    fullSize = 50_000;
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

  void send(Client client, int request, int size, Client.Answer answer) {
    switch (this) {
      case ECHO, TIMED_ECHO -> client.echo(FIRST_ECHO + request, answer);
      case TRANSACTION -> client.transaction(request * valuesStored(size), answer);
      case BATCH -> client.batch(request * size, size, answer);
      case STORE -> ((Client.Storing) client).store(Table.toStore(size), answer);
      case READ_TEXTS, READ_MIXED, READ_ARRAYS ->
          ((Client.Reading) client).read(Objects.requireNonNull(table), answer);
    }
  }

  int rightAnswer(int request, int size) {
    return switch (this) {
      case ECHO, TIMED_ECHO -> FIRST_ECHO + request;
      case TRANSACTION -> valuesStored(size);
      default -> size;
    };
  }
}
