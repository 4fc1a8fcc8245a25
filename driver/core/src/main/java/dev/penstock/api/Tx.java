package dev.penstock.api;

/** The options of a transaction. Immutable. */
public final class Tx {
  private static final Tx DEFAULTS = new Tx("", false, false, 1);

  private final String isolation;
  private final boolean readOnly;
  private final boolean deferrable;
  private final int attempts;

  private Tx(String isolation, boolean readOnly, boolean deferrable, int attempts) {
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
    return new Tx("READ COMMITTED", false, false, 1);
  }

  /** Every statement sees what was committed before the first began. */
  public static Tx repeatableRead() {
    return new Tx("REPEATABLE READ", false, false, 1);
  }

  /** As if transactions ran one at a time. Give it several {@link #attempts}. */
  public static Tx serializable() {
    return new Tx("SERIALIZABLE", false, false, 1);
  }

  /** Makes the server refuse writes. */
  public Tx readOnly() {
    return new Tx(isolation, true, deferrable, attempts);
  }

  /** Makes a serializable, read-only transaction wait for a snapshot on which it cannot fail. */
  public Tx deferrable() {
    return new Tx(isolation, readOnly, true, attempts);
  }

  /**
   * How often the body may run. It runs again, after a short random pause, when the transaction
   * meets a serialization failure (40001), a deadlock (40P01) or a change of schema.
   */
  public Tx attempts(int count) {
    if (count < 1) {
      throw new IllegalArgumentException(
          "A transaction needs at least 1 attempt, not " + count + ".");
    }
    return new Tx(isolation, readOnly, deferrable, count);
  }

  /** How often the body may run. */
  public int maxAttempts() {
    return attempts;
  }

  /** The statement that begins such a transaction. */
  public String beginSql() {
    return "BEGIN"
        + (isolation.isEmpty() ? "" : " ISOLATION LEVEL " + isolation)
        + (readOnly ? " READ ONLY" : "")
        + (deferrable ? " DEFERRABLE" : "");
  }

  @Override
  public String toString() {
    return beginSql() + ", attempts: " + attempts;
  }
}
