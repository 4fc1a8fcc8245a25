package dev.penstock.api;

import java.time.Duration;
import java.util.Optional;
import jdk.incubator.sql2.AdbaSessionProperty.TransactionIsolation;
import org.jspecify.annotations.Nullable;

/** The options of a transaction. Immutable. */
public final class Tx {
  private static final Tx DEFAULTS = new Tx(TransactionIsolation.NONE, false, false, 1, null);

  private final TransactionIsolation isolation;
  private final boolean readOnly;
  private final boolean deferrable;
  private final int attempts;
  private final @Nullable Duration timeout;

  private Tx(
      TransactionIsolation isolation,
      boolean readOnly,
      boolean deferrable,
      int attempts,
      @Nullable Duration timeout) {
    this.timeout = timeout;
    this.isolation = isolation;
    this.readOnly = readOnly;
    this.deferrable = deferrable;
    this.attempts = attempts;
  }

  /** The connection's own isolation level, and one attempt. */
  public static Tx defaults() {
    return DEFAULTS;
  }

  /** Each statement sees what was committed before it began. */
  public static Tx readCommitted() {
    return new Tx(TransactionIsolation.READ_COMMITTED, false, false, 1, null);
  }

  /** Every statement sees what was committed before the first began. */
  public static Tx repeatableRead() {
    return new Tx(TransactionIsolation.REPEATABLE_READ, false, false, 1, null);
  }

  /** As if transactions ran one at a time. Give it several {@link #attempts}. */
  public static Tx serializable() {
    return new Tx(TransactionIsolation.SERIALIZABLE, false, false, 1, null);
  }

  /** Makes the server refuse writes. */
  @CheckReturnValue
  public Tx readOnly() {
    return new Tx(isolation, true, deferrable, attempts, timeout);
  }

  /** Makes a serializable, read-only transaction wait for a snapshot on which it cannot fail. */
  @CheckReturnValue
  public Tx deferrable() {
    return new Tx(isolation, readOnly, true, attempts, timeout);
  }

  /**
   * How often the body may run. It runs again, after a short random pause, when the transaction
   * meets a serialization failure (40001), a deadlock (40P01) or a change of schema.
   */
  @CheckReturnValue
  public Tx attempts(int count) {
    if (count < 1) {
      throw new IllegalArgumentException(
          "A transaction needs at least 1 attempt, not " + count + ".");
    }
    return new Tx(isolation, readOnly, deferrable, count, timeout);
  }

  /**
   * Bounds the whole transaction: its wait for a connection, its body, every attempt and its
   * COMMIT. It is then rolled back at once, and fails with SQLSTATE 57014. A commit that is already
   * under way reports its true outcome, or 08007.
   */
  @CheckReturnValue
  public Tx timeout(Duration limit) {
    if (limit.isNegative() || limit.isZero()) {
      throw new IllegalArgumentException("A timeout must be positive, but is " + limit + ".");
    }
    return new Tx(isolation, readOnly, deferrable, attempts, limit);
  }

  /** The time limit, if it has one. */
  public Optional<Duration> timeout() {
    return Optional.ofNullable(timeout);
  }

  /** How often the body may run. */
  public int maxAttempts() {
    return attempts;
  }

  /** The isolation level, or NONE for the connection's own. */
  public TransactionIsolation isolation() {
    return isolation;
  }

  /** Whether {@link #readOnly} was asked for. */
  public boolean isReadOnly() {
    return readOnly;
  }

  /** Whether {@link #deferrable} was asked for. */
  public boolean isDeferrable() {
    return deferrable;
  }
}
