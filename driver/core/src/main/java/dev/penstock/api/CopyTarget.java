package dev.penstock.api;

import java.util.List;
import java.util.regex.Pattern;

/** The table that COPY stores rows in, and how they travel. Immutable. */
public final class CopyTarget {
  private static final String NAME =
      "(?:[A-Za-z_\\P{ASCII}][\\w$\\P{ASCII}]*+|(?:\"[^\"\\x00]*+\")++)";
  private static final Pattern TABLE = Pattern.compile(NAME + "(?:\\." + NAME + ")?");

  private final String table;
  private final List<String> columns;
  private final boolean csv;

  private CopyTarget(String table, List<String> columns, boolean csv) {
    this.table = table;
    this.columns = columns;
    this.csv = csv;
  }

  /**
   * Rows travel in binary, or as CSV if a column's type has no binary form or a record's component
   * is text that only the server can read.
   *
   * @param table a name as SQL writes it: {@code items}, {@code shop.items} or {@code "Line Items"}
   *     with its quotes
   * @param columns the columns to fill, without quotes. By default they are those that a record's
   *     components name, or all for an {@code Object[]}
   * @throws IllegalArgumentException if the table is anything but a name
   */
  public static CopyTarget of(String table, String... columns) {
    if (!TABLE.matcher(table).matches()) {
      throw new IllegalArgumentException(
          "Not a table's name: %s. Write it as in SQL, such as items, shop.items or \"Line Items\"."
              .formatted(table));
    }
    return new CopyTarget(table, List.of(columns), false);
  }

  /** Sends the rows as CSV, so that the server reads each value from its text. */
  @CheckReturnValue
  public CopyTarget asCsv() {
    return new CopyTarget(table, columns, true);
  }

  /** The table's name, as SQL writes it. */
  public String table() {
    return table;
  }

  /** The columns that were named, if any. */
  public List<String> columns() {
    return columns;
  }

  /** Whether CSV was asked for. */
  public boolean isCsv() {
    return csv;
  }
}
