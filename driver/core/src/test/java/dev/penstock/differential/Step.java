package dev.penstock.differential;

import java.util.List;

/**
 * One call on a pool.
 *
 * @param millis the timeout, or the time after which it is cancelled
 */
record Step(Way way, int millis, String sql, List<Object> arguments) {
  enum Way {
    PLAIN,
    TIMED,
    CANCELLED,
    AS_TENANT,
    IN_TRANSACTION
  }

  static Step of(String sql, Object... arguments) {
    return new Step(Way.PLAIN, 0, sql, List.of(arguments));
  }

  Step run(Way other, int after) {
    return new Step(other, after, sql, arguments);
  }

  String tenant() {
    return "tenant" + arguments.get(0);
  }

  @Override
  public String toString() {
    return way + (millis == 0 ? " " : " after " + millis + " ms ") + sql + " " + arguments;
  }
}
