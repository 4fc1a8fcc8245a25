package dev.penstock.internal.database;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.net.Durations;
import dev.penstock.internal.protocol.Failures;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The end of a query's time limit, which runs from its submission. */
record Deadline(Duration limit, long due) {
  static @Nullable Deadline after(@Nullable Duration limit) {
    return limit == null ? null : new Deadline(limit, System.nanoTime() + Durations.toNanos(limit));
  }

  Duration remaining() {
    return Duration.ofNanos(Math.max(0, due - System.nanoTime()));
  }

  PenstockException missed(String sql) {
    String message = "The timeout of %s passed before the statement could be sent.";
    return Failures.of(Failures.CANCELLED, message.formatted(Durations.describe(limit)), sql, null);
  }

  PenstockException unanswered(String sql) {
    String message =
        "The server did not answer within the timeout of %s, so the outcome is unknown.";
    return Failures.uncertain(
        Failures.OUTCOME_UNKNOWN, message.formatted(Durations.describe(limit)), sql, null);
  }
}
