package dev.penstock.internal.common;

/** What a connection is borrowed for. */
public enum Use {
  /** Standalone statements, which are given up as soon as the server has answered. */
  STATEMENT("statement", "statements"),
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

  /** Such as "2 batches". */
  public String counted(long count) {
    return count + " " + (count == 1 ? one : many);
  }
}
