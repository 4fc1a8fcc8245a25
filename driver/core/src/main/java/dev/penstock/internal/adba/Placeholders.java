package dev.penstock.internal.adba;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.mapping.Parameters;
import org.jspecify.annotations.Nullable;

/** Parameter ids, and what can be wrong with a set of them. */
final class Placeholders {
  private Placeholders() {}

  /** The index, from 0, of "$1" or "1". Any number past the protocol's limit gives that limit. */
  static int indexOf(@Nullable String id) {
    long number = 0;
    if (id != null) {
      for (int i = id.startsWith("$") ? 1 : 0; i < id.length(); i++) {
        int digit = id.charAt(i) - '0';
        if (digit < 0 || digit > 9 || (digit == 0 && number == 0)) {
          number = 0;
          break;
        }
        number = Math.min(10 * number + digit, Parameters.MAX_COUNT + 1);
      }
    }
    if (number == 0) {
      throw new IllegalArgumentException(
          "A parameter's id is its placeholder, such as \"$1\" or \"1\", not \"" + id + "\".");
    }
    return (int) number - 1;
  }

  static IllegalArgumentException repeated(int index) {
    return new IllegalArgumentException("Parameter $" + (index + 1) + " is already set.");
  }

  static PenstockException tooMany(String sql) {
    String message =
        "A statement takes at most 65535 parameters. Split it, or use an array operation.";
    return Failures.of(Failures.LIMIT_EXCEEDED, message, sql, null);
  }

  /** A gap among the ids. One after the last id is for the server to find. */
  static @Nullable PenstockException gapIn(Parameters parameters, String sql) {
    for (int i = 0; i < parameters.count(); i++) {
      if (!parameters.isSet(i)) {
        String message = "Parameter $" + (i + 1) + " is not set. Set it, to null if need be.";
        return Failures.of(Failures.UNSET_PARAMETER, message, sql, null);
      }
    }
    return null;
  }

  static IllegalArgumentException failedStage(int index, Throwable cause) {
    return new IllegalArgumentException(
        "The stage for parameter $" + (index + 1) + " failed.", cause);
  }
}
