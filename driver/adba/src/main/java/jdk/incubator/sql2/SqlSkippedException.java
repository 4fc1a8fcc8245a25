package jdk.incubator.sql2;

import org.jspecify.annotations.Nullable;

/** Says that an operation did not run. The cause is the reason. */
public class SqlSkippedException extends SqlException {
  private static final long serialVersionUID = 1L;

  /** Creates a skip. Pass null or -1 for what is not known. */
  public SqlSkippedException(
      @Nullable String message,
      @Nullable Throwable cause,
      @Nullable String sqlState,
      int vendorCode,
      @Nullable String sql,
      int position) {
    super(message, cause, sqlState, vendorCode, sql, position);
  }

  /** Creates a skip with the message, state, code, SQL and position of its cause. */
  public SqlSkippedException(SqlException cause) {
    super(
        cause.getMessage(),
        cause,
        cause.getSqlState(),
        cause.getVendorCode(),
        cause.getSqlString(),
        cause.getPosition());
  }

  /** Creates a skip with no state, code, SQL or position. */
  public SqlSkippedException(@Nullable Throwable cause) {
    super(cause);
  }
}
