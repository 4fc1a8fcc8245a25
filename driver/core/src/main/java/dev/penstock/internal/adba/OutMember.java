package dev.penstock.internal.adba;

import dev.penstock.internal.mapping.Columns;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import jdk.incubator.sql2.Result.OutColumn;
import jdk.incubator.sql2.SqlType;
import org.jspecify.annotations.Nullable;

/** What out and multi operations share: out parameters, and a processor for their values. */
abstract class OutMember<T extends @Nullable Object, S> extends ParameterizedMember<T, S> {
  private final Map<Integer, SqlType> outParameters = new HashMap<>();
  private final BitSet outOnly = new BitSet();
  private @Nullable Function<OutColumn, ? extends T> processor;

  /** The values for the processor. */
  OutColumn values = new RowCursor(Columns.NONE, new byte[0], this, 0);

  OutMember(Group<?, ?> group, String sql) {
    super(group, sql);
  }

  public S outParameter(String id, SqlType type) {
    requireUnsubmitted();
    int index = Placeholders.indexOf(id);
    outParameters.put(index, once("outParameter for " + id, outParameters.get(index), type));
    return self();
  }

  public S apply(Function<OutColumn, ? extends T> given) {
    processor = once("apply", processor, given);
    return self();
  }

  @Override
  final void completeParameters() {
    outParameters.forEach((index, type) -> outOnly.set(index, putDefault(index, type)));
  }

  /** An out parameter may stand for a function's result, which has no placeholder. */
  @Override
  public boolean isArgument(int index) {
    return !outOnly.get(index);
  }

  @Override
  boolean hasUserCode() {
    return true; // even with no processor, the client may yet fail it
  }

  @Override
  final @Nullable T result() {
    return processor == null ? null : processor.apply(values);
  }
}
