package dev.penstock.internal.adba;

import dev.penstock.internal.adba.lob.Lob;
import dev.penstock.internal.engine.Call;
import dev.penstock.internal.engine.Sendable;
import dev.penstock.internal.mapping.Parameters;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import jdk.incubator.sql2.SqlType;
import org.jspecify.annotations.Nullable;

/** A statement with one set of parameters. A value that cannot be sent fails it, unsent. */
abstract class ParameterizedMember<T extends @Nullable Object, S> extends SqlMember<T, S> {

  private record Promised(int index, CompletionStage<?> stage, @Nullable SqlType type) {}

  private final Parameters parameters;
  private @Nullable List<Promised> promised;

  /** Binds each LOB again in this statement's turn, when earlier operations have changed it. */
  private @Nullable List<Runnable> lobs;

  ParameterizedMember(Group<?, ?> group, String sql) {
    super(group, sql);
    parameters = new Parameters(session.settings.types());
  }

  public S set(String id, @Nullable Object value) {
    return set(id, value, null);
  }

  public S set(String id, @Nullable CompletionStage<?> source) {
    return set(id, (Object) source, null);
  }

  public S set(String id, @Nullable CompletionStage<?> source, @Nullable SqlType type) {
    return set(id, (Object) source, type);
  }

  public S set(String id, @Nullable Object value, @Nullable SqlType type) {
    requireUnsubmitted();
    if (value != null && AnnotatedParameters.isPresentOn(value)) {
      setAll(id, AnnotatedParameters.of(value));
    } else {
      put(freeIndex(id), value, type);
    }
    return self();
  }

  private void setAll(String prefix, List<AnnotatedParameters.Value> values) {
    Set<Integer> indexes = new HashSet<>();
    for (AnnotatedParameters.Value value : values) {
      int index = freeIndex(prefix + value.marker());
      if (!indexes.add(index)) {
        throw Placeholders.repeated(index);
      }
    }
    values.forEach(value -> put(freeIndex(prefix + value.marker()), value.value(), value.type()));
  }

  private int freeIndex(String id) {
    int index = Placeholders.indexOf(id);
    if (parameters.isSet(index)) {
      throw Placeholders.repeated(index);
    }
    return index;
  }

  /** Sets a parameter to a NULL of this type, unless the application set it. Says which it was. */
  final boolean putDefault(int index, SqlType type) {
    boolean isUnset = !parameters.isSet(index);
    if (isUnset) {
      put(index, null, type);
    }
    return isUnset;
  }

  private void put(int index, @Nullable Object value, @Nullable SqlType type) {
    if (index >= Parameters.MAX_COUNT) {
      addDefect(Placeholders.tooMany(sql()));
    } else if (value instanceof CompletionStage<?> stage) {
      parameters.reserve(index);
      promised = promised == null ? new ArrayList<>() : promised;
      promised.add(new Promised(index, stage, type));
    } else {
      bind(index, value, type);
    }
  }

  private void bind(int index, @Nullable Object value, @Nullable SqlType type) {
    try {
      if (value instanceof Lob lob) {
        lob.requireOpen();
        lob.bindTo(parameters, index, type);
        lobs = lobs == null ? new ArrayList<>() : lobs;
        lobs.add(() -> lob.bindTo(parameters, index, type));
      } else {
        parameters.set(index, value, type);
      }
    } catch (RuntimeException e) {
      parameters.reserve(index);
      addDefect(e);
    }
    Throwable tooLarge = Sendable.defectOf(parameters, sql());
    if (tooLarge != null) {
      addDefect(tooLarge);
    }
  }

  @Override
  void seal() {
    super.seal();
    completeParameters();
    Throwable gap = Placeholders.gapIn(parameters, sql());
    if (gap != null) {
      addDefect(gap);
    }
  }

  /** The last chance to {@link #putDefault}. */
  void completeParameters() {}

  @Override
  final long queuedSize() {
    return parameters.size();
  }

  @Override
  public void run() {
    if (promised != null) {
      promised.forEach(this::awaitValue);
    }
    super.run();
  }

  private void awaitValue(Promised parameter) {
    await(
        parameter.stage,
        (value, thrown) -> {
          if (thrown == null) {
            bind(parameter.index, value, parameter.type);
          } else {
            addDefect(Placeholders.failedStage(parameter.index, thrown));
          }
        });
  }

  @Override
  void start() {
    try {
      if (lobs != null) {
        lobs.forEach(Runnable::run);
      }
    } catch (ClassCastException e) {
      failOnClient(e);
      return;
    }
    super.start();
  }

  @Override
  Call toCall() {
    return Call.statement(scanned(), parameters, this);
  }

  final boolean hasParameters() {
    return parameters.count() > 0;
  }
}
