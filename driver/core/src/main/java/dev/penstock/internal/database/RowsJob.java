package dev.penstock.internal.database;

import dev.penstock.internal.codec.Columns;
import dev.penstock.internal.protocol.Failures;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A statement whose rows are mapped as they arrive, and then make one result. */
class RowsJob<R extends @Nullable Object, T extends @Nullable Object> extends StatementJob<T> {
  private final List<R> rows;
  private final Mapping<R> mapping;
  private final Function<List<R>, T> finisher;
  private final boolean atMostOne;

  RowsJob(
      Engine engine,
      Sql sql,
      Mapping<R> mapping,
      boolean atMostOne,
      Function<List<R>, T> finisher) {
    super(engine, sql);
    this.mapping = mapping;
    this.finisher = finisher;
    this.atMostOne = atMostOne;
    rows = atMostOne ? new ArrayList<>(1) : new ArrayList<>();
  }

  @Override
  public final void onColumns(Columns columns) {
    try {
      mapping.mapperFor(columns);
    } catch (Throwable thrown) {
      spoil(thrown);
    }
  }

  @Override
  public final void onRow(Columns columns, byte[] data, int at, int end) {
    if (!wantsResults()) {
      return;
    } else if (atMostOne && !rows.isEmpty()) {
      String message = "The statement returned more than one row. Use list(), or add LIMIT 1: ";
      spoil(Failures.uncertain(Failures.TOO_MANY_ROWS, message + sql(), sql(), null));
      return;
    }
    try {
      rows.add(mapping.map(columns, data, at));
    } catch (Throwable thrown) {
      rows.clear();
      spoil(thrown);
    }
  }

  @Override
  final T value() {
    return finisher.apply(rows);
  }
}
