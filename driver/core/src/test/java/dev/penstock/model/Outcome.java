package dev.penstock.model;

import java.util.List;
import jdk.incubator.sql2.Result;
import jdk.incubator.sql2.SqlException;
import jdk.incubator.sql2.SqlSkippedException;

/** How a stage settled, reduced to what the model predicts. */
record Outcome(boolean succeeded, Object detail) {
  static final Outcome SKIPPED = failure("skipped");
  static final Outcome SYNTAX_ERROR = failure("42601");
  static final Outcome CHECK_VIOLATION = failure("23514");
  static final Outcome DEFERRED_VIOLATION = failure("23503");
  static final Outcome STOPPED = failure("57014");
  static final Outcome TRANSACTION_ABORTED = failure("25P02");
  static final Outcome NO_SAVEPOINT = failure("3B001");
  static final Outcome BAD_PARAMETER = failure(ClassCastException.class.getSimpleName());
  static final Outcome FAILED_PARAMETER = failure(IllegalArgumentException.class.getSimpleName());
  static final Outcome USER_FAILURE = failure(UserFailure.class.getSimpleName());

  /** What the programs' own code throws. */
  static final class UserFailure extends RuntimeException {}

  static Outcome success(Object value) {
    return new Outcome(true, plain(value));
  }

  static Outcome of(Throwable failure) {
    if (failure instanceof SqlSkippedException) {
      return SKIPPED;
    }
    return failure(
        failure instanceof SqlException sql
            ? sql.getSqlState()
            : (failure instanceof ClassCastException
                    ? ClassCastException.class
                    : failure.getClass())
                .getSimpleName());
  }

  static Outcome behindSkip(Throwable failure) {
    return of(failure instanceof SqlSkippedException ? failure.getCause() : failure);
  }

  private static Outcome failure(String name) {
    return new Outcome(false, name);
  }

  private static Object plain(Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(Outcome::plain).toList();
    }
    return value instanceof Result.RowCount count ? count.getCount() : value;
  }

  @Override
  public String toString() {
    return (succeeded ? "ok " : "") + detail;
  }
}
