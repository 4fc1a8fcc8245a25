package dev.penstock.r2dbc;

import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Translates between Java's names for time zones and the server's. In Java +02:00 and GMT+2 lie
 * east of Greenwich. The server reads them as POSIX does, as lying west.
 */
final class TimeZones {
  /** A URL's decoder turns a plus sign into a space. */
  private static final Pattern JAVA_OFFSET =
      Pattern.compile("(?i)(?:GMT|UTC|UT)?([-+ ]?)(\\d\\d??)(?::?(\\d\\d)(?::?(\\d\\d))?)?");

  private static final Pattern POSIX_OFFSET =
      Pattern.compile("(?:<[^>]*>|[A-Za-z]*)([-+]?)(\\d\\d?)(?::(\\d\\d?)(?::(\\d\\d?))?)?");

  private TimeZones() {}

  /** The value of the server's TimeZone for a zone as Java spells it. */
  static String toSetting(String id) {
    Matcher parts = JAVA_OFFSET.matcher(id);
    if (!parts.matches()) {
      return id.equals("Z") || id.equals("UT") ? "UTC" : id;
    }
    try {
      int east = seconds(parts);
      return east == 0 ? "UTC" : "GMT" + ZoneOffset.ofTotalSeconds(-east).getId();
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(
          "The option timeZone is a name such as Asia/Tokyo, or an offset of up to 18 hours.", e);
    }
  }

  /** The zone that the server reports. If Java has none like it, UTC names the same instants. */
  static ZoneId ofSetting(String setting) {
    Matcher parts = POSIX_OFFSET.matcher(setting);
    try {
      return parts.matches()
          ? ZoneOffset.ofTotalSeconds(-seconds(parts))
          : ZoneId.of(setting.replaceFirst("^posix/", ""), ZoneId.SHORT_IDS).normalized();
    } catch (DateTimeException unknown) {
      return ZoneOffset.UTC;
    }
  }

  /** Whether their clocks always agree, as those of UTC and Etc/UTC do. */
  static boolean areAlike(ZoneId one, ZoneId other) {
    return one.normalized().getRules().equals(other.normalized().getRules());
  }

  private static int seconds(Matcher offset) {
    int sign = offset.group(1).equals("-") ? -1 : 1;
    return ZoneOffset.ofHoursMinutesSeconds(
            sign * number(offset, 2), sign * number(offset, 3), sign * number(offset, 4))
        .getTotalSeconds();
  }

  private static int number(Matcher offset, int group) {
    String digits = offset.group(group);
    return digits == null ? 0 : Integer.parseInt(digits);
  }
}
