package dev.penstock.internal.engine;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.mapping.Parameters;
import dev.penstock.internal.wire.Unicode;
import org.jspecify.annotations.Nullable;

/** Finds what the server could only answer by hanging up, before it is sent. */
public final class Sendable {
  /** The server's limit for a message is 1 GiB. */
  private static final long MOST_BYTES = 1_000_000_000;

  private Sendable() {}

  /** Why this SQL cannot be sent, if it cannot. */
  public static @Nullable PenstockException defectOf(String sql) {
    String message = "The SQL holds a NUL or half of a surrogate pair, which cannot be sent.";
    return Unicode.fitsCString(sql)
        ? null
        : Failures.of(Failures.BAD_CHARACTER, message, sql, null);
  }

  /** Why these parameters cannot be sent, if they cannot. */
  public static @Nullable PenstockException defectOf(Parameters parameters, String sql) {
    String message = "The parameters exceed the server's limit of 1 GB for one statement.";
    return parameters.size() <= MOST_BYTES
        ? null
        : Failures.of(Failures.LIMIT_EXCEEDED, message, sql, null);
  }

  /** A value that could not be converted, as the driver's own failure. Any other stays as it is. */
  public static Throwable explain(Throwable failure, String sql) {
    return failure instanceof ClassCastException unfit
        ? Failures.of(Failures.BAD_VALUE, String.valueOf(unfit.getMessage()), sql, unfit.getCause())
        : failure;
  }
}
