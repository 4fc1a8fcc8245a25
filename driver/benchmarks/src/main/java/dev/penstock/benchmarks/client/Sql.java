package dev.penstock.benchmarks.client;

import java.util.List;

/** The statements that every client sends. Each has one int4 parameter. */
public final class Sql {
  static final String ECHO = "select $1::int4";
  static final String INSERT = "insert into stored values ($1)";

  /** Three different statements, so that no driver can turn them into a batch. */
  public static final List<String> TRANSACTION =
      List.of(INSERT, "insert into stored values ($1 + 1)", "insert into stored values ($1 + 2)");

  private Sql() {}
}
