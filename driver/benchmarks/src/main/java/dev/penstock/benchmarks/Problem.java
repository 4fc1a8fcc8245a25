package dev.penstock.benchmarks;

import java.util.Objects;

/** A contender's wrong answer, failure, hang or absence, which takes it out of a case. */
public final class Problem extends Exception {
  private static final String UNAVAILABLE = "not available: ";

  public Problem(String message) {
    super(message);
  }

  public static Problem wrong(String what) {
    return new Problem("wrong result: " + what);
  }

  /** For a contender that this machine cannot run. It never fails a run. */
  public static Problem unavailable(String why) {
    return new Problem(UNAVAILABLE + why);
  }

  /** Tells in one line what went wrong. */
  static String describe(Throwable e) {
    String text = e instanceof Problem ? Objects.requireNonNull(e.getMessage()) : "failed: " + e;
    return text.strip().replaceAll("\\s+", " ");
  }

  static boolean isAbsence(String description) {
    return description.startsWith(UNAVAILABLE);
  }
}
