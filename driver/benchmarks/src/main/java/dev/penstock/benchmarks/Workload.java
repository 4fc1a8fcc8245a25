package dev.penstock.benchmarks;

import dev.penstock.benchmarks.client.Client;
import dev.penstock.benchmarks.client.Sql;

/** One kind of request, and its right answer. A turn numbers its requests from 0. */
enum Workload {
  ECHO("queries", 1, 0),
  TRANSACTION("transactions", 1, Sql.TRANSACTION.size()),
  BATCH("rows", 10_000, 10_000);

  /** Above the JVM's cached Integers, and never the 0 that no rows would sum to. */
  private static final int FIRST_ECHO = 1000;

  /** What a rate counts. */
  final String unit;

  final int unitsPerRequest;

  /** Between them, a turn's requests insert 0, 1, 2 and so on, this many each. */
  final int rowsStored;

  Workload(String unit, int unitsPerRequest, int rowsStored) {
    this.unit = unit;
    this.unitsPerRequest = unitsPerRequest;
    this.rowsStored = rowsStored;
  }

  void send(Client client, int request, Client.Answer answer) {
    switch (this) {
      case ECHO -> client.echo(FIRST_ECHO + request, answer);
      case TRANSACTION -> client.transaction(request * rowsStored, answer);
      case BATCH -> client.batch(request * rowsStored, rowsStored, answer);
    }
  }

  int rightAnswer(int request) {
    return this == ECHO ? FIRST_ECHO + request : rowsStored;
  }
}
