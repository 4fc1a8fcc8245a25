package dev.penstock.internal.pool;

/** What a connection is borrowed for. */
public enum Use {
  /** Pipelined statements that commit alone. It is given back when the pool runs short. */
  SHARED("shared", "shared"),
  TRANSACTION("transaction", "transactions"),
  SESSION("session", "sessions"),
  STREAM("stream", "streams"),
  BATCH("batch", "batches"),
  SCRIPT("script", "scripts"),
  COPY("COPY", "COPYs");

  private final String one;
  private final String many;

  Use(String one, String many) {
    this.one = one;
    this.many = many;
  }

  String counted(long count) {
    return count + " " + (count == 1 ? one : many);
  }
}
