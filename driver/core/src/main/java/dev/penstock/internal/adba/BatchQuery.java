package dev.penstock.internal.adba;

import dev.penstock.internal.adba.lob.Lob;
import dev.penstock.internal.common.Failures;
import dev.penstock.internal.engine.Call;
import dev.penstock.internal.mapping.Parameters;
import dev.penstock.internal.sql.CommandTag;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import java.util.stream.Collector;
import java.util.stream.Collectors;
import jdk.incubator.sql2.ArrayRowCountOperation;
import jdk.incubator.sql2.Result.RowCount;
import jdk.incubator.sql2.SqlType;
import org.jspecify.annotations.Nullable;

/** One statement, run for each position of its lists, all or nothing. */
final class BatchQuery<T extends @Nullable Object> extends SqlMember<T, ArrayRowCountOperation<T>>
    implements ArrayRowCountOperation<T> {

  /** One parameter's values. They are copied when set, but encoded only as they are sent. */
  private static final class Series {
    final int index;
    final @Nullable SqlType type;
    @Nullable CompletionStage<?> promise;
    @Nullable Object[] values = {};

    Series(int index, @Nullable SqlType type) {
      this.index = index;
      this.type = type;
    }
  }

  private final Map<Integer, Series> series = new TreeMap<>();
  private @Nullable Fold<RowCount, ?> fold;
  private boolean hasCollector;
  private boolean defers;
  private int size = -1;
  private long bytes;

  BatchQuery(Group<?, ?> group, String sql) {
    super(group, sql);
  }

  @Override
  public ArrayRowCountOperation<T> set(String id, List<?> values, SqlType type) {
    return put(id, values, type);
  }

  @Override
  public ArrayRowCountOperation<T> set(String id, List<?> values) {
    return put(id, values, null);
  }

  @Override
  public <V extends @Nullable Object> ArrayRowCountOperation<T> set(
      String id, V[] values, SqlType type) {
    return put(id, values, type);
  }

  @Override
  public <V extends @Nullable Object> ArrayRowCountOperation<T> set(String id, V[] values) {
    return put(id, values, null);
  }

  @Override
  public ArrayRowCountOperation<T> set(String id, CompletionStage<?> source, SqlType type) {
    return put(id, source, type);
  }

  @Override
  public ArrayRowCountOperation<T> set(String id, CompletionStage<?> source) {
    return put(id, source, null);
  }

  private ArrayRowCountOperation<T> put(
      String id, @Nullable Object values, @Nullable SqlType type) {
    requireUnsubmitted();
    Series added = new Series(Placeholders.indexOf(id), type);
    if (added.index >= Parameters.MAX_COUNT) {
      addDefect(Placeholders.tooMany(sql()));
      return this;
    } else if (series.containsKey(added.index)) {
      throw Placeholders.repeated(added.index);
    } else if (values instanceof CompletionStage<?> stage) {
      added.promise = stage;
    } else {
      fill(added, values);
    }
    defers |= Parameters.defersFor(type);
    series.put(added.index, added);
    return this;
  }

  private void fill(Series target, @Nullable Object given) {
    @Nullable Object[] values;
    if (given instanceof List<?> list) {
      values = list.toArray();
    } else if (given != null && given.getClass().isArray()) {
      values = new Object[Array.getLength(given)];
      Arrays.setAll(values, i -> Array.get(given, i));
    } else {
      throw new IllegalArgumentException(
          "Parameter $" + (target.index + 1) + " of a batch needs a List or an array.");
    }
    if (size >= 0 && values.length != size) {
      throw new IllegalArgumentException(
          "Parameter $%s has %s values, but the batch's other parameters have %s."
              .formatted(target.index + 1, values.length, size));
    }
    for (int i = 0; i < values.length; i++) {
      if (values[i] instanceof byte[] mutable) {
        values[i] = mutable.clone();
        bytes += mutable.length;
      } else if (values[i] instanceof CharSequence text) {
        values[i] = text.toString();
        bytes += text.length();
      } else {
        values[i] = values[i] instanceof Lob ? values[i] : frozen(values[i]);
        bytes += Long.BYTES;
      }
    }
    size = values.length;
    target.values = values;
  }

  private @Nullable Object frozen(@Nullable Object value) {
    Object copy = Parameters.snapshot(value, session.settings.types());
    defers |= Parameters.defers(copy);
    return copy;
  }

  @Override
  public <A extends @Nullable Object, R extends T> ArrayRowCountOperation<T> collect(
      Collector<? super RowCount, A, R> collector) {
    fold = Fold.<RowCount, R>of(once("collect", fold, collector));
    hasCollector = true;
    return this;
  }

  @Override
  void seal() {
    super.seal();
    if (series.isEmpty()) {
      addDefect(
          Failures.of(
              Failures.UNSET_PARAMETER,
              "The batch has no parameters. Set a list for each placeholder.",
              sql(),
              null));
    }
    Parameters ids = new Parameters();
    series.keySet().forEach(ids::reserve);
    Throwable gap = Placeholders.gapIn(ids, sql());
    if (gap != null) {
      addDefect(gap);
    }
    if (fold == null) {
      fold = Fold.<RowCount, List<RowCount>>of(Collectors.<RowCount>toList());
    }
  }

  /** An empty batch sends nothing, so the server cannot skip it. */
  @Override
  Role role() {
    return size == 0 ? Role.BARRIER : Role.STATEMENT;
  }

  @Override
  long queuedSize() {
    return bytes;
  }

  @Override
  boolean hasUserCode() {
    return hasCollector;
  }

  @Override
  public void run() {
    for (Series each : series.values()) {
      if (each.promise != null) {
        await(each.promise, (values, thrown) -> onPromised(each, values, thrown));
      }
    }
    super.run();
  }

  private void onPromised(Series target, @Nullable Object values, @Nullable Throwable thrown) {
    try {
      if (thrown != null) {
        throw Placeholders.failedStage(target.index, thrown);
      }
      fill(target, values);
    } catch (RuntimeException e) {
      addDefect(e);
    }
  }

  @Override
  void start() {
    if (size > 0) {
      super.start();
    } else {
      onSuccess();
    }
  }

  @Override
  Call toCall() {
    return Call.batch(scanned(), size, this::parameters, bytes, this).describeFirst(defers);
  }

  @Override
  int batchSize() {
    return size;
  }

  private Parameters parameters(int element) {
    Parameters parameters = new Parameters(session.settings.types());
    for (Series each : series.values()) {
      if (each.values[element] instanceof Lob lob) {
        lob.bindTo(parameters, each.index, each.type);
      } else {
        parameters.set(each.index, each.values[element], each.type);
      }
    }

    return parameters;
  }

  @Override
  public void tag(CommandTag tag) {
    super.tag(tag);
    if (fold != null && wantsResults()) {
      try {
        fold.add(tag);
      } catch (Throwable thrown) {
        spoil(thrownByUser(thrown));
      }
    }
  }

  @Override
  @SuppressWarnings("unchecked") // with no collector, ADBA makes the list of counts the result
  @Nullable T result() {
    return fold == null ? null : (T) fold.finish();
  }
}
