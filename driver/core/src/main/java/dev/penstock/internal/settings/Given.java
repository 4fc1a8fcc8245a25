package dev.penstock.internal.settings;

import dev.penstock.internal.wire.Unicode;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An option as the user wrote it. No message quotes its value.
 *
 * @param origin such as "the URL" or "PGHOST"
 * @param quotable false if even the key may be a piece of a password
 */
record Given(String key, String value, String origin, boolean quotable) {
  private static final Pattern DURATION = Pattern.compile("(\\d{1,18}(?:\\.\\d{1,9})?) ?([a-z]*)");
  private static final Map<String, ChronoUnit> UNITS =
      Map.of(
          "ms", ChronoUnit.MILLIS,
          "s", ChronoUnit.SECONDS,
          "min", ChronoUnit.MINUTES,
          "h", ChronoUnit.HOURS,
          "d", ChronoUnit.DAYS);

  Given(String key, String value, String origin) {
    this(key, value, origin, true);
  }

  /** Case and underscores do not matter in a key. */
  static String normalize(String name) {
    return name.replace("_", "").toLowerCase(Locale.ROOT);
  }

  boolean is(String name) {
    return normalize(key).equals(normalize(name));
  }

  Given withValue(String other) {
    return new Given(key, other, origin, quotable);
  }

  String text() {
    if (!Unicode.fitsCString(value)) {
      throw bad("holds a NUL or half of a surrogate pair");
    }
    return value;
  }

  boolean flag() {
    return switch (value.toLowerCase(Locale.ROOT)) {
      case "true", "on", "yes", "1" -> true;
      case "false", "off", "no", "0" -> false;
      default -> throw bad("must be true or false");
    };
  }

  long number() {
    try {
      return Long.parseLong(value.strip());
    } catch (NumberFormatException e) {
      throw bad("must be a whole number");
    }
  }

  int integer() {
    long number = number();
    if (number != (int) number) {
      throw bad("is out of range");
    }
    return (int) number;
  }

  /** A number with a unit, or else of {@code usual}. */
  Duration duration(ChronoUnit usual) {
    Matcher parts = DURATION.matcher(value.strip());
    ChronoUnit unit =
        !parts.matches() ? null : parts.group(2).isEmpty() ? usual : UNITS.get(parts.group(2));
    if (unit == null) {
      throw bad(
          "must be a number of %s, or have one of the units ms, s, min, h and d"
              .formatted(usual == ChronoUnit.SECONDS ? "seconds" : "milliseconds"));
    }
    BigDecimal nanos =
        new BigDecimal(parts.group(1)).multiply(BigDecimal.valueOf(unit.getDuration().toNanos()));
    return Duration.ofNanos(nanos.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue());
  }

  /** The choice that the value spells, whatever its case, hyphens and underscores. */
  <T> T oneOf(List<T> choices) {
    for (T choice : choices) {
      if (normalize(spell(choice).replace('-', '_')).equals(normalize(value.replace('-', '_')))) {
        return choice;
      }
    }
    throw bad("must be one of " + String.join(", ", choices.stream().map(Given::spell).toList()));
  }

  private static String spell(Object choice) {
    return choice instanceof Enum<?> constant
        ? constant.name().toLowerCase(Locale.ROOT).replace('_', '-')
        : choice.toString();
  }

  /** Only for a key that is known, and therefore no piece of a password. */
  IllegalArgumentException bad(String what) {
    return new IllegalArgumentException("In %s, %s %s.".formatted(origin, key, what));
  }

  @Override
  public String toString() {
    return quotable ? key + " in " + origin : "an option in " + origin;
  }
}
