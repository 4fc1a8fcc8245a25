package dev.penstock.benchmarks;

/** What a turn may measure beside its rate. Times are in nanoseconds. */
public enum Figure {
  /** The client's CPU time, over all its threads. */
  CPU("cpu_us_each", Kind.COST, 1e3),
  ALLOCATED("bytes_each", Kind.COST, 1),
  ROUND_TRIPS("round_trips_each", Kind.COST, 1),
  /** The bytes from the server to the client. */
  WIRE_BYTES("wire_bytes_each", Kind.COST, 1),
  /** The median latency of the turn's requests. */
  MEDIAN("median_us", Kind.TIME, 1e3),
  P99("p99_us", Kind.TIME, 1e3),
  SLOWEST("slowest_us", Kind.PEAK, 1e3),
  /** The start of a process, which the turn's time leaves out. */
  STARTUP("startup_ms", Kind.TIME, 1e6),
  /** Transactions that the server refused, which the turn's units leave out. */
  FAILURES("failures", Kind.COUNT, 1);

  final String column;
  final Kind kind;

  /** How many of a sample's units make one of the column's. */
  final double scale;

  Figure(String column, Kind kind, double scale) {
    this.column = column;
    this.kind = kind;
    this.scale = scale;
  }

  /** How the figures of several turns make one. */
  enum Kind {
    /** Summed, and shown for each unit of work. */
    COST,
    /** Summed. */
    COUNT,
    /** The median. */
    TIME,
    /** The highest. */
    PEAK
  }
}
