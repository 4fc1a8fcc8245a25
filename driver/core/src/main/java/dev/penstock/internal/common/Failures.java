package dev.penstock.internal.common;

import dev.penstock.error.PenstockException;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Builds the driver's exceptions, and names the SQLSTATEs that it raises or acts on. */
public final class Failures {
  public static final String NO_ROW = "02000";
  public static final String UNSET_PARAMETER = "07001";
  public static final String CANNOT_CONNECT = "08001";
  public static final String NO_CONNECTION = "08003";
  public static final String CONNECTION_LOST = "08006";
  public static final String COMMIT_UNKNOWN = "08007";
  public static final String PROTOCOL_VIOLATION = "08P01";
  public static final String NOT_SUPPORTED = "0A000";
  public static final String TOO_MANY_ROWS = "21000";
  public static final String BAD_VALUE = "22000";
  public static final String BAD_CHARACTER = "22021";
  public static final String BAD_TEXT = "22P02";
  public static final String WRONG_TRANSACTION = "25000";
  public static final String ACTIVE_TRANSACTION = "25001";
  public static final String READ_ONLY = "25006";
  public static final String TRANSACTION_FAILED = "25P02";
  public static final String NO_SUCH_STATEMENT = "26000";
  public static final String LOGIN_REFUSED = "28000";
  public static final String INVALID_TRANSACTION_END = "2D000";
  public static final String SERIALIZATION_FAILURE = "40001";
  public static final String OUTCOME_UNKNOWN = "40003";
  public static final String DEADLOCK = "40P01";
  public static final String BAD_COLUMN = "42P10";
  public static final String QUEUE_FULL = "53000";
  public static final String OUT_OF_MEMORY = "53200";
  public static final String TOO_MANY_CONNECTIONS = "53300";
  public static final String LIMIT_EXCEEDED = "54000";
  public static final String CONNECTION_BUSY = "55000";
  public static final String LOCK_TIMEOUT = "55P03";
  public static final String CANCELLED = "57014";
  public static final String CANNOT_CONNECT_NOW = "57P03";
  public static final String INTERNAL_ERROR = "XX000";

  private static final int LONGEST_SQL_SHOWN = 2000;

  private Failures() {}

  /** A failure that left the database as it was. */
  public static PenstockException of(String sqlState, String message) {
    return of(sqlState, message, null, null);
  }

  public static PenstockException of(
      String sqlState, String message, @Nullable String sql, @Nullable Throwable cause) {
    return new PenstockException(message, cause, sqlState, sql, Map.of(), false);
  }

  /** A failure after which the statement may have taken effect. */
  public static PenstockException uncertain(
      String sqlState, String message, @Nullable String sql, @Nullable Throwable cause) {
    return new PenstockException(message, cause, sqlState, sql, Map.of(), true);
  }

  /** For the argument of this number, which has no placeholder. */
  public static PenstockException spareArgument(int number, String sql) {
    String message =
        "The statement got argument %1$s but has no $%1$s outside its quotes and comments. Remove the argument, or write the placeholder without quotes, as in $%1$s * interval '1 day': %2$s";
    return of(UNSET_PARAMETER, message.formatted(number, sql), sql, null);
  }

  public static boolean hasState(@Nullable Throwable failure, String sqlState) {
    return failure instanceof PenstockException e && sqlState.equals(e.getSqlState());
  }

  /** The same failure, for a statement that may have taken effect all the same. */
  public static PenstockException asUncertain(PenstockException failure, @Nullable String sql) {
    return copy(failure, sql, true);
  }

  /** The same failure, for work that is known to have had no effect. */
  public static PenstockException asCertain(PenstockException failure, @Nullable String sql) {
    return copy(failure, sql, false);
  }

  public static PenstockException copy(
      PenstockException failure, @Nullable String sql, boolean mayHaveRun) {
    return copy(failure, String.valueOf(failure.getMessage()), sql, mayHaveRun);
  }

  /** A copy whose message ends with {@link #sqlLine}. */
  public static PenstockException withSqlLine(PenstockException failure) {
    return copy(
        failure,
        failure.getMessage() + sqlLine(failure),
        failure.getSqlString(),
        failure.mayHaveRun());
  }

  /** A line that shows the failure's SQL, unless its message does. It stops short of a password. */
  public static String sqlLine(PenstockException failure) {
    String sql = failure.getSqlString();
    if (sql == null || sql.isBlank()) {
      return "";
    }
    String start =
        sql.length() > LONGEST_SQL_SHOWN ? sql.substring(0, LONGEST_SQL_SHOWN) + "…" : sql;
    String shown = start.replaceFirst("(?is)(password).*", "$1 …");
    String message = String.valueOf(failure.getMessage());
    return message.contains(sql) || message.endsWith(shown) ? "" : "\n  SQL: " + shown;
  }

  private static PenstockException copy(
      PenstockException failure, String message, @Nullable String sql, boolean mayHaveRun) {
    return new PenstockException(
        message,
        failure.getCause(),
        Objects.requireNonNullElse(failure.getSqlState(), CONNECTION_LOST),
        sql,
        failure.getFields(),
        mayHaveRun);
  }

  /** What the server said in an ErrorResponse, with something added to its message. */
  public static PenstockException fromServer(
      Map<Character, String> fields, @Nullable String sql, String suffix) {
    String message = fields.getOrDefault('M', "The server gave no reason") + suffix;
    return new PenstockException(
        message, null, fields.getOrDefault('C', INTERNAL_ERROR), sql, fields, false);
  }

  /** Whether it is one of the driver's failures, and the work may have taken effect. */
  public static boolean mayHaveRun(@Nullable Throwable failure) {
    return failure instanceof PenstockException reported && reported.mayHaveRun();
  }
}
