package dev.penstock.internal.protocol;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.wire.MessageReader;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Builds the driver's exceptions, and names the SQLSTATEs that it raises or acts on. */
public final class Failures {
  public static final String UNSET_PARAMETER = "07001";
  public static final String CANNOT_CONNECT = "08001";
  public static final String NO_CONNECTION = "08003";
  public static final String CONNECTION_LOST = "08006";
  public static final String COMMIT_UNKNOWN = "08007";
  public static final String NOT_SUPPORTED = "0A000";
  public static final String TOO_MANY_ROWS = "21000";
  public static final String BAD_CHARACTER = "22021";
  public static final String TRANSACTION_FAILED = "25P02";
  public static final String NO_SUCH_STATEMENT = "26000";
  public static final String LOGIN_REFUSED = "28000";
  public static final String INVALID_TRANSACTION_END = "2D000";
  public static final String OUTCOME_UNKNOWN = "40003";
  public static final String QUEUE_FULL = "53000";
  public static final String LIMIT_EXCEEDED = "54000";
  public static final String CANCELLED = "57014";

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
        message, null, fields.getOrDefault('C', "XX000"), sql, fields, false);
  }

  /** The same failure, for a statement that may have taken effect all the same. */
  public static PenstockException asUncertain(PenstockException failure, @Nullable String sql) {
    return new PenstockException(
        String.valueOf(failure.getMessage()),
        failure.getCause(),
        Objects.requireNonNullElse(failure.getSqlState(), CONNECTION_LOST),
        sql,
        failure.getFields(),
        true);
  }
}
