package dev.penstock.benchmarks.client;

import java.util.List;

/** The statements that the clients send. */
final class Sql {
  static final String ECHO = "select $1::int4";
  static final String INSERT = "insert into stored values ($1)";

  /** Three different statements, so that no driver can turn them into a batch. */
  static final List<String> TRANSACTION =
      List.of(INSERT, "insert into stored values ($1 + 1)", "insert into stored values ($1 + 2)");

  /** Where records of {@link Table#MIXED} are stored. */
  static final String RECORDS = "stored_records";

  static final String INSERT_RECORD =
      "insert into " + RECORDS + " values ($1, $2, $3, $4, $5, $6, $7, $8, $9)";

  private Sql() {}
}
