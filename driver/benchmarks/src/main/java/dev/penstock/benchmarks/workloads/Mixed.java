package dev.penstock.benchmarks.workloads;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** A row of eight types and a NULL. */
public record Mixed(
    int id,
    long serial,
    BigDecimal price,
    String name,
    boolean active,
    OffsetDateTime seen,
    LocalDate due,
    LocalTime opens,
    @Nullable String note) {
  /** The same rows as {@link #numbered}, as the server computes them. */
  static final String SERIES =
      """
      select x as id, x * 10000000019 as serial, x * 1.37 as price, 'name ' || x as name,
        mod(x, 3) = 0 as active, timestamptz '2024-01-01Z' + x * interval '61.5 s' as seen,
        date '2024-01-01' + mod(x, 1000) as due, time '00:00' + x * interval '1 s' as opens,
        null::text as note
      from generate_series(1, %d) s(x)""";

  static final String SELECT = "select * from mixed";

  private static final LocalDate START = LocalDate.of(2024, 1, 1);

  static Mixed numbered(int id) {
    return new Mixed(
        id,
        id * 10_000_000_019L,
        BigDecimal.valueOf(id * 137L, 2),
        "name " + id,
        id % 3 == 0,
        START.atStartOfDay().atOffset(ZoneOffset.UTC).plusNanos(id * 61_500_000_000L),
        START.plusDays(id % 1000),
        LocalTime.MIDNIGHT.plusSeconds(id),
        null);
  }
}
