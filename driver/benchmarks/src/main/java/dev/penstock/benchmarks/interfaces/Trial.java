package dev.penstock.benchmarks.interfaces;

import java.util.Locale;

/**
 * A level of each factor.
 *
 * @param count the rows to fetch: one with each lookup, or else all with one query
 */
record Trial(
    Work work, int count, Transport transport, Connection connection, Output output, boolean tls) {
  enum Work {
    LOOKUPS,
    SMALL,
    LARGE
  }

  enum Transport {
    SOCKET,
    LOCAL,
    REMOTE
  }

  enum Connection {
    NEW,
    KEPT
  }

  enum Output {
    NONE,
    NULL,
    FILE
  }

  static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  String name() {
    String levels = String.join("-", word(work), word(transport), word(connection), word(output));
    return tls ? levels + "-tls" : levels;
  }

  /** Whether one connection runs the statement many times. */
  boolean repeats() {
    return work == Work.LOOKUPS && connection == Connection.KEPT;
  }
}
