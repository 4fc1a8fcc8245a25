package dev.penstock.internal.codec.time;

import dev.penstock.internal.codec.base.ConversionException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;

/** A cursor over the server's ISO dates and times, and the writers of the same forms. */
final class IsoText {
  static final long MICROS_PER_SECOND = 1_000_000;
  static final long MICROS_PER_DAY = 86_400 * MICROS_PER_SECOND;

  private final String text;
  private int at;

  IsoText(String text) {
    this.text = text;
  }

  /** Reads a date, and the space after it. The era stands at the very end of the text. */
  LocalDate date() {
    int year = (int) number();
    if (at < 4 || !take('-')) {
      throw new ConversionException(
          "the server sent it as text in a DateStyle other than ISO", "Set DateStyle to ISO");
    }
    int month = (int) number();
    take('-');
    int day = (int) number();
    take(' ');
    return LocalDate.of(text.endsWith(" BC") ? 1 - year : year, month, day);
  }

  LocalDateTime dateTime() {
    return date().atTime(LocalTime.ofNanoOfDay(clockMicros() * 1000));
  }

  /** Reads hours, then any minutes, seconds and fraction. */
  long clockMicros() {
    long seconds = number() * 3600;
    seconds += take(':') ? number() * 60 : 0;
    seconds += take(':') ? number() : 0;
    long fraction = 0;
    if (take('.')) {
      int from = at;
      fraction = number();
      for (int digits = at - from; digits < 6; digits++) {
        fraction *= 10;
      }
    }
    return seconds * MICROS_PER_SECOND + fraction;
  }

  int offsetSeconds() {
    int sign = text.charAt(at++) == '-' ? -1 : 1;
    return sign * (int) (clockMicros() / MICROS_PER_SECOND);
  }

  private boolean take(char expected) {
    boolean found = at < text.length() && text.charAt(at) == expected;
    at += found ? 1 : 0;
    return found;
  }

  private long number() {
    long value = 0;
    while (at < text.length() && text.charAt(at) >= '0' && text.charAt(at) <= '9') {
      value = value * 10 + (text.charAt(at++) - '0');
    }
    return value;
  }

  /** Writes a date, then the given time of day and zone, then the era. */
  static String date(LocalDate date, String time) {
    int year = date.getYear();
    StringBuilder text = pad(new StringBuilder(40), year > 0 ? year : 1 - year, 4);
    pad(text.append('-'), date.getMonthValue(), 2);
    pad(text.append('-'), date.getDayOfMonth(), 2);
    return text.append(time).append(year > 0 ? "" : " BC").toString();
  }

  /** Writes the magnitude of a span as hours, minutes, seconds and any fraction. */
  static String clock(long micros) {
    long seconds = Math.abs(micros / MICROS_PER_SECOND);
    long fraction = Math.abs(micros % MICROS_PER_SECOND);
    StringBuilder text = pad(new StringBuilder(), seconds / 3600, 2);
    pad(text.append(':'), seconds / 60 % 60, 2);
    pad(text.append(':'), seconds % 60, 2);
    int digits = 6;
    for (; fraction != 0 && fraction % 10 == 0; fraction /= 10) {
      digits--;
    }
    return (fraction == 0 ? text : pad(text.append('.'), fraction, digits)).toString();
  }

  static String offset(ZoneOffset offset) {
    int seconds = offset.getTotalSeconds();
    return (seconds < 0 ? "-" : "+")
        + clock(seconds * MICROS_PER_SECOND).replaceFirst("(:00)+$", "");
  }

  /** Rounds half to even, as the server does with a literal. */
  static long roundToMicros(long nanos) {
    long micros = nanos / 1000;
    long rest = nanos % 1000;
    return rest > 500 || (rest == 500 && micros % 2 == 1) ? micros + 1 : micros;
  }

  private static StringBuilder pad(StringBuilder text, long value, int width) {
    for (long bound = 10; --width > 0; bound *= 10) {
      if (value < bound) {
        text.append('0');
      }
    }
    return text.append(value);
  }
}
