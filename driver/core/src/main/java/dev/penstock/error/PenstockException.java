package dev.penstock.error;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import jdk.incubator.sql2.SqlException;
import org.jspecify.annotations.Nullable;

/**
 * A failure of the server, the network or the driver. It always has a SQLSTATE. The other fields
 * are the server's, and are null where it sent none.
 */
public final class PenstockException extends SqlException {
  private static final long serialVersionUID = 1L;

  private final Map<Character, String> fields;
  private final boolean mayHaveRun;

  /**
   * Creates a failure.
   *
   * @param sql the statement that failed, if any
   * @param fields the server's report, by the field codes of the protocol's ErrorResponse
   * @param mayHaveRun see {@link #mayHaveRun()}
   */
  public PenstockException(
      String message,
      @Nullable Throwable cause,
      String sqlState,
      @Nullable String sql,
      Map<Character, String> fields,
      boolean mayHaveRun) {
    super(message, cause, sqlState, vendorCode(sqlState), sql, position(sql, fields.get('P')));
    this.fields = Map.copyOf(fields);
    this.mayHaveRun = mayHaveRun;
  }

  /** The failure itself, or the one inside the wrappers that futures put around it. */
  public static Optional<PenstockException> in(Throwable thrown) {
    Throwable cause = thrown;
    while (cause instanceof CompletionException || cause instanceof ExecutionException) {
      cause = cause.getCause();
    }
    return cause instanceof PenstockException failure ? Optional.of(failure) : Optional.empty();
  }

  private static int vendorCode(String sqlState) {
    return sqlState.matches("[0-9]{5}") ? Integer.parseInt(sqlState) : -1;
  }

  // The server counts code points from 1; a String is indexed by chars from 0.
  private static int position(@Nullable String sql, @Nullable String reported) {
    if (sql == null || reported == null || !reported.matches("[1-9][0-9]{0,8}")) {
      return -1;
    }
    int codePoints = Integer.parseInt(reported) - 1;
    return codePoints > sql.codePointCount(0, sql.length())
        ? -1
        : sql.offsetByCodePoints(0, codePoints);
  }

  /**
   * Whether the statement may have taken effect despite this failure, as when the connection is
   * lost before its answer. When false, it was never sent or the server undid it.
   */
  public boolean mayHaveRun() {
    return mayHaveRun;
  }

  /** ERROR, FATAL or PANIC, never translated. */
  public @Nullable String getSeverity() {
    return fields.getOrDefault('V', fields.get('S'));
  }

  /** The server's secondary message. It can quote values. */
  public @Nullable String getDetail() {
    return fields.get('D');
  }

  /** The server's advice. */
  public @Nullable String getHint() {
    return fields.get('H');
  }

  /** The server's call stack of functions and generated queries. */
  public @Nullable String getWhere() {
    return fields.get('W');
  }

  /** The schema of the object concerned. */
  public @Nullable String getSchema() {
    return fields.get('s');
  }

  /** The table concerned. */
  public @Nullable String getTable() {
    return fields.get('t');
  }

  /** The column concerned. */
  public @Nullable String getColumn() {
    return fields.get('c');
  }

  /** The data type concerned. */
  public @Nullable String getDataType() {
    return fields.get('d');
  }

  /** The constraint or index that was violated. */
  public @Nullable String getConstraint() {
    return fields.get('n');
  }

  /** The function in the server's source that raised the error. */
  public @Nullable String getRoutine() {
    return fields.get('R');
  }

  /** Every field that the server sent, by its code in the protocol's ErrorResponse. */
  public Map<Character, String> getFields() {
    return fields;
  }
}
