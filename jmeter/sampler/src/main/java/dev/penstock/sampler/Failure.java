package dev.penstock.sampler;

import org.jspecify.annotations.Nullable;

/** Why a step failed, in words that may go into a result file. */
record Failure(String code, String description) {
  /** A server's message may quote an argument, except where it is about privileges. */
  static Failure of(@Nullable String sqlState, @Nullable String message) {
    if (sqlState == null) {
      return new Failure("none", "an error without a SQLSTATE, such as a pool's timeout");
    }
    String words = sqlState.equals("42501") ? " (" + message + ")" : "";
    return new Failure(sqlState, "SQLSTATE " + sqlState + words);
  }
}
