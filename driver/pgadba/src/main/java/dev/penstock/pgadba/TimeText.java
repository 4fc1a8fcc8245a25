package dev.penstock.pgadba;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.SignStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalQuery;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The dates and timestamps that bound a range, in the server's ISO text. */
public final class TimeText {
  private static final List<Object> EARLIEST =
      List.of(LocalDate.MIN, LocalDateTime.MIN, OffsetDateTime.MIN);
  private static final List<Object> LATEST =
      List.of(LocalDate.MAX, LocalDateTime.MAX, OffsetDateTime.MAX);

  private static final DateTimeFormatter FORMAT =
      new DateTimeFormatterBuilder()
          .appendValue(ChronoField.YEAR_OF_ERA, 4, 10, SignStyle.NOT_NEGATIVE)
          .appendPattern("-MM-dd[ HH:mm:ss")
          .appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true)
          .optionalStart()
          .appendOffset("+HH:MM:ss", "+00")
          .optionalEnd()
          .optionalEnd()
          .optionalStart()
          .appendText(ChronoField.ERA, Map.of(0L, " BC", 1L, " AD"))
          .toFormatter(Locale.ROOT);

  private TimeText() {}

  public static boolean isInfinite(Object bound) {
    return EARLIEST.contains(bound) || LATEST.contains(bound);
  }

  public static String format(Temporal bound) {
    if (isInfinite(bound)) {
      return LATEST.contains(bound) ? "infinity" : "-infinity";
    }
    return FORMAT.format(bound).replace(" AD", "");
  }

  static <T> T parse(String text, TemporalQuery<T> from, T earliest, T latest) {
    return switch (text) {
      case "-infinity" -> earliest;
      case "infinity" -> latest;
      default -> FORMAT.parse(text, from);
    };
  }
}
