package dev.penstock.benchmarks;

/** How much work a run does. {@link #TINY} is for tests, and its figures mean nothing. */
public enum Size {
  TINY,
  QUICK,
  DEFAULT,
  FULL;

  public <T> T pick(T tiny, T quick, T usual, T full) {
    return switch (this) {
      case TINY -> tiny;
      case QUICK -> quick;
      case DEFAULT -> usual;
      case FULL -> full;
    };
  }
}
