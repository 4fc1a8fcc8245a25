package dev.penstock.benchmarks;

import java.util.List;

/**
 * A table of cases, and the servers that they need. A suite is public, and is listed in {@code
 * META-INF/services}.
 */
public interface Suite {
  String name();

  /**
   * Lists the cases, and starts nothing. Each contender's JVM calls this too, on an instance that
   * is never set up, to find its own entries.
   */
  List<Case> cases(Size size);

  /** Runs once, in the harness's JVM, before any case. */
  void setUp(Stage stage) throws Exception;

  /** Whether it uses {@link Stage#host}. */
  default boolean takesHost() {
    return false;
  }

  default Pace pace(Size size) {
    return Pace.of(size);
  }
}
