package dev.penstock.benchmarks.workloads;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.IntStream;

/** The row that is inserted and copied. */
public record Item(int id, String name, LocalDateTime created) {
  /** The same rows as {@link #first}, as the server computes them. */
  static final String SERIES =
      """
      select x as id, 'item number ' || x as name,
        timestamp '2024-01-01' + x * interval '1.000001 s' as created
      from generate_series(1, %d) s(x)""";

  static final String TABLE = "items";
  static final String INSERT = "insert into " + TABLE + " values ($1, $2, $3)";
  static final String COPY_OUT = "copy originals to stdout (format csv)";

  private static final LocalDateTime START = LocalDateTime.of(2024, 1, 1, 0, 0);

  static List<Item> first(int count) {
    return IntStream.rangeClosed(1, count).mapToObj(Item::numbered).toList();
  }

  /** Writes the first items byte for byte as the server's CSV has them. */
  static void writeFirst(int count, OutputStream csv) throws IOException {
    for (int id = 1; id <= count; id++) {
      Item item = numbered(id);
      String created = DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(item.created).replace('T', ' ');
      csv.write((id + "," + item.name + "," + created + "\n").getBytes(UTF_8));
    }
  }

  private static Item numbered(int id) {
    return new Item(id, "item number " + id, START.plus(id * 1_000_001L, ChronoUnit.MICROS));
  }
}
