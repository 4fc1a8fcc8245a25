package dev.penstock.internal.database;

import dev.penstock.api.Row;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.engine.RowView;
import dev.penstock.internal.mapping.Columns;
import dev.penstock.internal.mapping.RowMapper;
import dev.penstock.internal.mapping.RowMappers;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** How rows become values, for one run of a query. The mapper is chosen when the columns are. */
final class Mapping<T extends @Nullable Object> {
  private final Function<Columns, RowMapper<T>> chooser;
  private final String sql;
  private final boolean isDrivers;
  private @Nullable Columns columns;
  private @Nullable RowMapper<T> mapper;
  private long rows;

  private Mapping(Function<Columns, RowMapper<T>> chooser, String sql, boolean isDrivers) {
    this.chooser = chooser;
    this.sql = sql;
    this.isDrivers = isDrivers;
  }

  static <T> Mapping<T> of(Class<T> type, String sql) {
    Objects.requireNonNull(type, "type");
    return type == Row.class
        ? of(type::cast, sql)
        : new Mapping<>(columns -> RowMappers.of(type, columns), sql, true);
  }

  static <T extends @Nullable Object> Mapping<T> of(Function<Row, T> function, String sql) {
    Objects.requireNonNull(function, "mapper");
    return new Mapping<>(
        columns ->
            (data, at, number) -> function.apply(new RowView(columns, data, at, number, sql)),
        sql,
        false);
  }

  /** Checks that the class suits the columns, whether or not a row follows. */
  @SuppressWarnings("ReferenceEquality") // a result's rows share one description
  RowMapper<T> mapperFor(Columns described) {
    if (mapper == null || described != columns) {
      if (!described.hasRows()) {
        String message =
            "The statement ran, but has no rows to read. Use count(), or add RETURNING.";
        throw Failures.uncertain(Failures.NO_ROW, message, sql, null);
      }
      try {
        mapper = chooser.apply(described);
      } catch (ClassCastException e) {
        throw RowView.unreadable(e, sql);
      }
      columns = described;
    }
    return mapper;
  }

  @Nullable T map(Columns described, byte[] data, int at) {
    RowMapper<T> chosen = mapperFor(described);
    try {
      return chosen.map(data, at, ++rows);
    } catch (ClassCastException e) {
      throw isDrivers ? RowView.unreadable(e, sql) : e;
    }
  }
}
