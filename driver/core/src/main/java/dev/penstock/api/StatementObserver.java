package dev.penstock.api;

import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Hears of each statement, batch, script, stream, COPY and ADBA operation with SQL, for metrics and
 * traces. It is not told the arguments, nor of SQL of the driver's own, such as BEGIN and COMMIT.
 *
 * <p>It is called on many threads, network threads among them, and must not block. What it throws
 * is logged, and harms no statement.
 */
@FunctionalInterface
public interface StatementObserver {
  /**
   * Called on the thread that submits the work, or subscribes to it.
   *
   * @return what is to hear of the end, exactly once, or null to leave this work unobserved
   */
  @Nullable Consumer<End> onStart(Start start);

  /** Work that has been submitted. */
  interface Start {
    /** The SQL, with its placeholders. */
    String sql();

    /** The number of a batch's elements, or 0 if it is no batch or they are yet to come. */
    int batchSize();

    /** Where it is to run. */
    ServerAddress address();
  }

  /** How work ended. */
  interface End {
    /** The time until it was sent: all of {@link #elapsed}, if it never was. */
    Duration queued();

    /** The time from its submission to its end. A stream's includes its reader's pauses. */
    Duration elapsed();

    /** The rows changed or selected, added up over a batch or script, as far as it got. */
    long rows();

    /**
     * What it failed with, or null. A stream of rows that its reader ends early has not failed. The
     * server's message may quote values, so take care where it is recorded.
     */
    @Nullable Throwable error();
  }
}
