package dev.penstock.internal.codec.base;

import dev.penstock.type.Inet;
import dev.penstock.type.Interval;
import java.net.InetAddress;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Locale;

/** The conversions that lose nothing. One table serves arguments and results alike. */
public final class Conversions {
  private Conversions() {}

  public static <T> T to(Class<T> target, Object value) {
    return target.cast(target.isInstance(value) ? value : convert(value, target));
  }

  private static Object convert(Object value, Class<?> target) {
    if (Number.class.isAssignableFrom(target)) {
      if (value instanceof Number number) {
        return Numbers.convert(number, target);
      } else if (value instanceof String text) {
        return Numbers.convert(Numbers.parse(text.strip()), target);
      }
    } else if (value instanceof String text) {
      if (target == Boolean.class) {
        return parseBoolean(text);
      } else if (target == Character.class && text.length() == 1) {
        return text.charAt(0);
      }
    } else if (value instanceof Interval interval) {
      if (target == Duration.class || target == Period.class) {
        return toAmount(interval, target);
      }
    } else if (value instanceof Inet inet && InetAddress.class.isAssignableFrom(target)) {
      if (!inet.equals(Inet.of(inet.address()))) {
        throw new ConversionException(
            "the address has a prefix length, which an InetAddress cannot hold", "Read it as Inet");
      } else if (target.isInstance(inet.address())) {
        return inet.address();
      }
    } else if (value instanceof OffsetDateTime moment) {
      if (target == Instant.class) {
        return toInstant(moment);
      } else if (target == ZonedDateTime.class) {
        return moment.toZonedDateTime();
      }
    } else if (target == OffsetDateTime.class) {
      if (value instanceof Instant instant) {
        return toOffsetDateTime(instant);
      } else if (value instanceof ZonedDateTime zoned) {
        return zoned.toOffsetDateTime();
      }
    }
    throw ConversionException.unrelated();
  }

  private static Object toAmount(Interval interval, Class<?> target) {
    try {
      return target == Duration.class ? interval.toDuration() : interval.toPeriod();
    } catch (ArithmeticException e) {
      throw new ConversionException(String.valueOf(e.getMessage()), "Read it as Interval");
    }
  }

  private static boolean parseBoolean(String text) {
    return switch (text.strip().toLowerCase(Locale.ROOT)) {
      case "t", "true", "y", "yes", "on", "1" -> true;
      case "f", "false", "n", "no", "off", "0" -> false;
      default -> throw new ConversionException("the text is not a boolean");
    };
  }

  private static Instant toInstant(OffsetDateTime moment) {
    if (moment.equals(OffsetDateTime.MAX)) {
      return Instant.MAX;
    }
    return moment.equals(OffsetDateTime.MIN) ? Instant.MIN : moment.toInstant();
  }

  private static OffsetDateTime toOffsetDateTime(Instant instant) {
    if (instant.equals(Instant.MAX)) {
      return OffsetDateTime.MAX;
    }
    try {
      return instant.equals(Instant.MIN) ? OffsetDateTime.MIN : instant.atOffset(ZoneOffset.UTC);
    } catch (DateTimeException e) {
      throw ConversionException.outOfRange();
    }
  }
}
