package dev.penstock.internal.database;

import dev.penstock.internal.mapping.Columns;
import dev.penstock.internal.protocol.Failures;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A statement whose rows are mapped as they arrive, and then make one result. */
abstract class RowsJob<R extends @Nullable Object, T extends @Nullable Object>
    extends StatementJob<T> {
  private final Mapping<R> mapping;

  private RowsJob(Engine engine, BoundSql sql, Mapping<R> mapping) {
    super(engine, sql);
    this.mapping = mapping;
  }

  /** Keeps a row. */
  abstract void add(@Nullable R row);

  @Override
  public final void onColumns(Columns columns) {
    try {
      mapping.mapperFor(columns);
    } catch (Throwable thrown) {
      spoil(thrown);
    }
  }

  @Override
  public void onRow(Columns columns, byte[] data, int at, int end) {
    try {
      if (wantsResults()) {
        add(mapping.map(columns, data, at));
      }
    } catch (Throwable thrown) {
      discard();
      spoil(thrown);
    }
  }

  /** Frees the rows so far, which may be what filled the heap. */
  void discard() {}

  /** Yields all the rows. */
  static class All<R extends @Nullable Object> extends RowsJob<R, List<R>> {
    private final List<R> rows = new ArrayList<>();

    All(Engine engine, BoundSql sql, Mapping<R> mapping) {
      super(engine, sql, mapping);
    }

    @Override
    final void add(@Nullable R row) {
      rows.add(row);
    }

    @Override
    final void discard() {
      rows.clear();
    }

    @Override
    final List<R> value() {
      return rows;
    }
  }

  /** Keeps one row, and fails at a second. */
  private abstract static class Single<R extends @Nullable Object, T extends @Nullable Object>
      extends RowsJob<R, T> {
    @Nullable R only;
    boolean found;

    Single(Engine engine, BoundSql sql, Mapping<R> mapping) {
      super(engine, sql, mapping);
    }

    @Override
    public final void onRow(Columns columns, byte[] data, int at, int end) {
      if (!found) {
        super.onRow(columns, data, at, end);
      } else if (wantsResults()) {
        String message = "The statement returned more than one row. Use list(), or add LIMIT 1: ";
        spoil(Failures.uncertain(Failures.TOO_MANY_ROWS, message + sql(), sql(), null));
      }
    }

    @Override
    final void add(@Nullable R row) {
      found = true;
      only = row;
    }
  }

  /** Yields the only row. */
  static <R extends @Nullable Object> Job<R> one(Engine engine, BoundSql sql, Mapping<R> mapping) {
    return new Single<R, R>(engine, sql, mapping) {
      @Override
      @Nullable R value() {
        if (!found) {
          String message = "The statement returned no row. Use optional() if that can happen: ";
          throw Failures.uncertain(Failures.NO_ROW, message + sql(), sql(), null);
        }
        return only;
      }
    };
  }

  /** Yields the only row, if there is one. */
  static <R> Job<Optional<R>> optional(Engine engine, BoundSql sql, Mapping<R> mapping) {
    return new Single<R, Optional<R>>(engine, sql, mapping) {
      @Override
      Optional<R> value() {
        return Optional.ofNullable(only);
      }
    };
  }
}
