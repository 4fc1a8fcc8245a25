package jdk.incubator.sql2;

import org.jspecify.annotations.Nullable;

/** An error from the database, or from the connection to it. */
public class SqlException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final @Nullable String sqlState;
  private final int vendorCode;
  private final @Nullable String sql;
  private final int position;

  /** Wraps a cause, with no state, code, SQL or position. */
  public SqlException(@Nullable Throwable cause) {
    this(cause == null ? null : cause.toString(), cause, null, -1, null, -1);
  }

  /** Creates an error. Pass null or -1 for what is not known. */
  public SqlException(
      @Nullable String message,
      @Nullable Throwable cause,
      @Nullable String sqlState,
      int vendorCode,
      @Nullable String sql,
      int position) {
    super(message, cause);
    this.sqlState = sqlState;
    this.vendorCode = vendorCode;
    this.sql = sql;
    this.position = position;
  }

  /** Returns the five-character SQLSTATE, such as {@code 23505}, or null. */
  public @Nullable String getSqlState() {
    return sqlState;
  }

  /** Returns the driver's number for the error, or -1. In Penstock it is an all-digit SQLSTATE. */
  public int getVendorCode() {
    return vendorCode;
  }

  /** Returns where the error is, as an index from 0 into {@link #getSqlString}, or -1. */
  public int getPosition() {
    return position;
  }

  /** Returns the SQL that failed, or null. */
  public @Nullable String getSqlString() {
    return sql;
  }
}
