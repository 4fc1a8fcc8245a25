package dev.penstock.changes.internal;

import dev.penstock.api.Row;
import dev.penstock.changes.ChangedRow;
import dev.penstock.error.PenstockException;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.engine.RowView;
import dev.penstock.internal.mapping.RowMapper;
import dev.penstock.internal.mapping.RowMappers;
import dev.penstock.internal.sql.Identifiers;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** A row's values as a DataRow lays them out, decoded on demand. */
final class RowImage implements ChangedRow {
  private static final String NO_SQL = "";

  private final Shape shape;
  private final byte[] values;

  /** The columns that have NULL in place of a value that was not sent, or null if none has. */
  private final @Nullable BitSet unsent;

  /** Threads may race for it, as a RowView is immutable. */
  private @Nullable RowView view;

  RowImage(Shape shape, byte[] values, @Nullable BitSet unsent) {
    this.shape = shape;
    this.values = values;
    this.unsent = unsent;
  }

  @Override
  public <T> T as(Class<T> type) {
    if (type == Row.class) {
      return type.cast(this);
    } else if (unsent != null && (Map.class.isAssignableFrom(type) || shape.columns.count() == 1)) {
      throw notResent("The row cannot be read whole");
    }
    RowMapper<T> mapper;
    try {
      mapper = RowMappers.of(type, unsent == null ? shape.columns : shape.hiding(unsent));
    } catch (ClassCastException e) {
      throw unsent == null ? unreadable(e) : notResent(String.valueOf(e.getMessage()));
    }
    T mapped;
    try {
      mapped = mapper.map(values, 0, 1);
    } catch (ClassCastException e) {
      throw unreadable(e);
    }
    if (mapped == null) {
      throw Errors.of(
          Failures.BAD_VALUE, "The only column of %s is NULL. Read it with get.", shape.table);
    }
    return mapped;
  }

  private PenstockException unreadable(ClassCastException unfit) {
    String message = "In a change to %s: %s".formatted(shape.table, unfit.getMessage());
    return Failures.of(Failures.BAD_VALUE, message, null, unfit.getCause());
  }

  private PenstockException notResent(String problem) {
    return Errors.of(
        Failures.BAD_VALUE,
        "An update of %s left the large values of %s as they were, so the server did not resend them."
            + " Check unchanged() first, or for later updates run: ALTER TABLE %s.%s REPLICA IDENTITY"
            + " FULL; (%s)",
        shape.table,
        unchanged(),
        Identifiers.quote(shape.table.schema()),
        Identifiers.quote(shape.table.name()),
        problem);
  }

  @Override
  public List<String> unchanged() {
    return unsent == null
        ? List.of()
        : unsent.stream().mapToObj(i -> shape.columns.get(i).name()).toList();
  }

  @Override
  public List<String> columns() {
    return shape.columns.names();
  }

  @Override
  public <T> @Nullable T get(String column, Class<T> type) {
    return get(indexOf(column), type);
  }

  @Override
  public <T> @Nullable T get(int index, Class<T> type) {
    return viewFor(index).get(index, type);
  }

  @Override
  public <T> @Nullable List<T> getList(String column, Class<T> elementType) {
    return getList(indexOf(column), elementType);
  }

  @Override
  public <T> @Nullable List<T> getList(int index, Class<T> elementType) {
    return viewFor(index).getList(index, elementType);
  }

  private int indexOf(String column) {
    try {
      return shape.columns.indexOf(column, 0, shape.columns.count());
    } catch (NoSuchElementException e) {
      throw Errors.of(
          Failures.BAD_VALUE, "In a change to %s: %s", shape.table, String.valueOf(e.getMessage()));
    }
  }

  private RowView viewFor(int index) {
    if (unsent != null && index >= 0 && unsent.get(index)) {
      throw notResent(shape.columns.get(index).name() + " was asked for");
    }
    RowView known = view;
    if (known == null) {
      known = new RowView(shape.columns, values, 0, 1, NO_SQL);
      view = known;
    }
    return known;
  }

  /** Never the values. */
  @Override
  public String toString() {
    return "row " + columns();
  }
}
