package dev.penstock.internal.protocol;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.mapping.Parameters;
import dev.penstock.internal.wire.MessageReader;
import dev.penstock.internal.wire.Unicode;
import java.util.HashMap;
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
  public static final String LIMIT_EXCEEDED = "54000";
  public static final String CONNECTION_BUSY = "55000";
  public static final String CANCELLED = "57014";
  public static final String CANNOT_CONNECT_NOW = "57P03";
  public static final String INTERNAL_ERROR = "XX000";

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

  /** Why this SQL cannot be sent, if it cannot. */
  public static @Nullable PenstockException inSql(String sql) {
    String message = "The SQL holds a NUL or half of a surrogate pair, which cannot be sent.";
    return Unicode.fitsCString(sql) ? null : of(BAD_CHARACTER, message, sql, null);
  }

  /** Why these parameters cannot be sent, if they cannot. */
  public static @Nullable PenstockException inParameters(Parameters parameters, String sql) {
    // The server refuses a message of 1 GiB by hanging up.
    String message = "The parameters exceed the server's limit of 1 GB for one statement.";
    return parameters.size() <= 1_000_000_000 ? null : of(LIMIT_EXCEEDED, message, sql, null);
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

  /** Reads an ErrorResponse or a NoticeResponse. */
  static Map<Character, String> readFields(MessageReader in) {
    Map<Character, String> fields = new HashMap<>();
    for (byte code = in.int8(); code != 0; code = in.int8()) {
      fields.put((char) code, in.cstring());
    }
    return fields;
  }

  static PenstockException fromServer(
      Map<Character, String> fields, @Nullable String sql, String suffix) {
    String message = fields.getOrDefault('M', "The server gave no reason") + suffix;
    return new PenstockException(
        message, null, fields.getOrDefault('C', INTERNAL_ERROR), sql, fields, false);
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
    return new PenstockException(
        String.valueOf(failure.getMessage()),
        failure.getCause(),
        Objects.requireNonNullElse(failure.getSqlState(), CONNECTION_LOST),
        sql,
        failure.getFields(),
        mayHaveRun);
  }
}
