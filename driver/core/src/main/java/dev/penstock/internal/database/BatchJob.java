package dev.penstock.internal.database;

import dev.penstock.error.PenstockException;
import dev.penstock.internal.mapping.Columns;
import dev.penstock.internal.mapping.Parameters;
import dev.penstock.internal.mapping.Records;
import dev.penstock.internal.pool.Use;
import dev.penstock.internal.protocol.CommandTag;
import dev.penstock.internal.protocol.Failures;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One statement for each element, all or nothing. It yields their counts, or else their rows. */
final class BatchJob<T> extends Job<List<T>> {
  private final List<Parameters> elements = new ArrayList<>();
  private final List<T> results = new ArrayList<>();
  private final @Nullable Mapping<T> mapping;
  private final @Nullable Function<Long, T> counted;
  private boolean defers;
  private long size;

  private BatchJob(
      Engine engine,
      String sql,
      @Nullable Mapping<T> mapping,
      @Nullable Function<Long, T> counted) {
    super(engine, sql);
    this.mapping = mapping;
    this.counted = counted;
  }

  static BatchJob<Long> counts(Engine engine, String sql) {
    return new BatchJob<>(engine, sql, null, count -> count);
  }

  static <T> BatchJob<T> rows(Engine engine, String sql, Class<T> type) {
    return new BatchJob<>(engine, sql, Mapping.of(type, sql), null);
  }

  /** Freezes the elements, and returns why they cannot be sent, if they cannot. */
  @Nullable RuntimeException fill(Iterable<?> source) {
    try {
      BoundSql.requireSendable(sql());
      for (Object element : source) {
        Parameters parameters = bind(element);
        elements.add(parameters);
        defers |= parameters.isDeferred();
        size += parameters.size();
      }
      return null;
    } catch (RuntimeException e) {
      return e;
    }
  }

  private Parameters bind(@Nullable Object element) {
    try {
      return BoundSql.bind(
          scanned(),
          element instanceof Object[] all ? all : Records.spread(element, engine.types),
          engine.types);
    } catch (ClassCastException | PenstockException e) {
      String state =
          e instanceof PenstockException own
              ? String.valueOf(own.getSqlState())
              : Failures.BAD_VALUE;
      String message = e.getMessage() + " (batch element " + elements.size() + ")";
      throw Failures.of(state, message, sql(), e.getCause());
    }
  }

  @Override
  Use use() {
    return Use.BATCH;
  }

  @Override
  long size() {
    return size;
  }

  @Override
  public Form form() {
    return Form.BATCH;
  }

  @Override
  public int batchSize() {
    return elements.size();
  }

  @Override
  public boolean describesFirst() {
    return defers || mapping != null;
  }

  @Override
  public Parameters parameters(int element) {
    return elements.get(element);
  }

  @Override
  public void onColumns(Columns columns) {
    try {
      if (mapping != null) {
        mapping.mapperFor(columns);
      }
    } catch (PenstockException unfit) {
      // Nothing has run yet, so nothing need.
      throw Failures.asCertain(unfit, sql());
    }
  }

  @Override
  public void onRow(Columns columns, byte[] data, int at, int end) {
    if (mapping != null && wantsResults()) {
      try {
        results.add(mapping.map(columns, data, at));
      } catch (Throwable thrown) {
        spoil(thrown);
      }
    }
  }

  @Override
  public void onCommandComplete(CommandTag tag) {
    super.onCommandComplete(tag);
    if (counted != null) {
      results.add(counted.apply(tag.getCount()));
    }
  }

  /** The server takes too few arguments for a breach of the protocol. */
  @Override
  public void onFailure(RuntimeException failure) {
    boolean tooFew =
        Failures.hasState(failure, Failures.PROTOCOL_VIOLATION)
            && failure instanceof PenstockException reported
            && !reported.mayHaveRun();
    super.onFailure(
        tooFew
            ? Failures.of(
                Failures.UNSET_PARAMETER, String.valueOf(failure.getMessage()), sql(), failure)
            : failure);
  }

  @Override
  List<T> value() {
    return results;
  }
}
