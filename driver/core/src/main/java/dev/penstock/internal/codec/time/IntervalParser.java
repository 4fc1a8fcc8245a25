package dev.penstock.internal.codec.time;

import dev.penstock.internal.codec.base.ConversionException;
import dev.penstock.type.Interval;
import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads an interval in any IntervalStyle. The styles are told apart by their looks, since a change
 * of the setting can be reported after rows that already follow it.
 */
final class IntervalParser {
  /** A sign, a number or 1-2 or 3:04:05, and any unit. A lone T starts ISO 8601's time. */
  private static final Pattern PART = Pattern.compile("T|([+-]?)([0-9][0-9.:-]*) ?([a-zYMDHS]*)");

  private long months;
  private long days;
  private long micros;

  private IntervalParser() {}

  static Interval parse(String text) {
    if (text.endsWith("infinity")) {
      return text.startsWith("-") ? Interval.NEGATIVE_INFINITY : Interval.INFINITY;
    }
    // postgres_verbose negates the whole with "ago". sql_standard does so with one leading minus,
    // and signs every part when their signs differ.
    boolean leadingMinus = text.matches("-[0-9: .]+");
    IntervalParser sum = new IntervalParser();
    boolean inTime = false;
    for (Matcher part = PART.matcher(text); part.find(); ) {
      if (part.group().equals("T")) {
        inTime = true;
      } else {
        boolean negative = (leadingMinus || part.group(1).equals("-")) != text.endsWith("ago");
        String unit = inTime && part.group(3).equals("M") ? "min" : part.group(3);
        sum.add(negative ? -1 : 1, part.group(2), unit);
      }
    }
    return new Interval(Math.toIntExact(sum.months), Math.toIntExact(sum.days), sum.micros);
  }

  private void add(int sign, String amount, String unit) {
    int dash = amount.indexOf('-');
    if (amount.contains(":")) {
      micros += sign * new IsoText(amount).clockMicros();
    } else if (dash > 0) {
      add(sign, amount.substring(0, dash), "year");
      add(sign, amount.substring(dash + 1), "mon");
    } else {
      BigDecimal value = new BigDecimal(amount).multiply(BigDecimal.valueOf(sign));
      switch (unit) {
        case "Y", "year", "years" -> months += 12 * value.longValueExact();
        case "M", "mon", "mons" -> months += value.longValueExact();
        case "D", "day", "days", "" -> days += value.longValueExact();
        case "H", "hour", "hours" -> micros += 3_600_000_000L * value.longValueExact();
        case "min", "mins" -> micros += 60_000_000L * value.longValueExact();
        case "S", "sec", "secs" -> micros += value.movePointRight(6).longValueExact();
        default -> throw new ConversionException("the server's text has an unknown unit");
      }
    }
  }
}
