package dev.penstock.benchmarks.client;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table that is read whole, and the record that every contender makes of each row. */
public enum Table {
  TEXTS(
      Texts.class,
      "a text, b text, c text, d text, e text, f text, g text, h text, i text, j text"),
  MIXED(
      Mixed.class,
      "id int4, serial int8, weight float8, active bool, name text, price numeric(12, 2),"
          + " token uuid, due date, seen timestamp"),
  INT_ARRAYS(IntArray.class, "elements int4[]");

  private static final int TEXT_LENGTH = 99;
  private static final int ARRAY_LENGTH = 100;
  private static final LocalDateTime EARLIEST = LocalDateTime.of(2020, 1, 1, 0, 0);
  private static final Map<Integer, List<Mixed>> TO_STORE = new ConcurrentHashMap<>();

  /** The columns, as {@code create table} lists them. */
  final String columns;

  final Class<? extends Record> type;
  final String select = "select * from " + this;

  Table(Class<? extends Record> type, String columns) {
    this.type = type;
    this.columns = columns;
  }

  /** The first records of {@link #MIXED}, made once so that no turn pays for them. */
  static List<Mixed> toStore(int rows) {
    return TO_STORE.computeIfAbsent(
        rows, count -> MIXED.records(count).map(Mixed.class::cast).toList());
  }

  /** Covers every value, in any order of the records. */
  static long checksum(Stream<?> records) {
    return records.mapToLong(Object::hashCode).sum();
  }

  /** The table's content, which is the same in every JVM. */
  Stream<Record> records(int rows) {
    return IntStream.range(0, rows).mapToObj(this::make);
  }

  <R, E extends Exception> Record read(Cells<R, E> cells, R row) throws E {
    return switch (this) {
      case TEXTS ->
          new Texts(
              cells.text(row, 0),
              cells.text(row, 1),
              cells.text(row, 2),
              cells.text(row, 3),
              cells.text(row, 4),
              cells.text(row, 5),
              cells.text(row, 6),
              cells.text(row, 7),
              cells.text(row, 8),
              cells.text(row, 9));
      case MIXED ->
          new Mixed(
              cells.int4(row, 0),
              cells.int8(row, 1),
              cells.float8(row, 2),
              cells.bool(row, 3),
              cells.text(row, 4),
              cells.numeric(row, 5),
              cells.get(row, 6, UUID.class),
              cells.get(row, 7, LocalDate.class),
              cells.get(row, 8, LocalDateTime.class));
      case INT_ARRAYS -> new IntArray(cells.int4Array(row, 0));
    };
  }

  /** The name in SQL. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }

  private Record make(int id) {
    var random = new SplittableRandom(id);
    return switch (this) {
      case TEXTS ->
          new Texts(
              text(random),
              text(random),
              text(random),
              text(random),
              text(random),
              text(random),
              text(random),
              text(random),
              text(random),
              text(random));
      case MIXED ->
          new Mixed(
              id,
              random.nextLong(),
              random.nextDouble(),
              random.nextBoolean(),
              "item number " + id,
              BigDecimal.valueOf(random.nextInt(10_000_000), 2),
              new UUID(random.nextLong(), random.nextLong()),
              EARLIEST.toLocalDate().plusDays(random.nextInt(3650)),
              EARLIEST.plusNanos(1000 * random.nextLong(300_000_000_000_000L)));
      case INT_ARRAYS -> new IntArray(random.ints(ARRAY_LENGTH, 0, 1_000_000).toArray());
    };
  }

  private static String text(SplittableRandom random) {
    char[] letters = new char[TEXT_LENGTH];
    for (int i = 0; i < letters.length; i++) {
      letters[i] = (char) random.nextInt('a', 'z' + 1);
    }
    return new String(letters);
  }

  /** A row of {@link #TEXTS}. */
  public record Texts(
      String a,
      String b,
      String c,
      String d,
      String e,
      String f,
      String g,
      String h,
      String i,
      String j) {}

  /** A row of {@link #MIXED}. */
  public record Mixed(
      int id,
      long serial,
      double weight,
      boolean active,
      String name,
      BigDecimal price,
      UUID token,
      LocalDate due,
      LocalDateTime seen) {}

  /** A row of {@link #INT_ARRAYS}. */
  @SuppressWarnings("ArrayRecordComponent") // Reading an int[] is what is measured.
  public record IntArray(int[] elements) {
    @Override
    public boolean equals(Object other) {
      return other instanceof IntArray that && Arrays.equals(elements, that.elements);
    }

    @Override
    public int hashCode() {
      return Arrays.hashCode(elements);
    }
  }
}
