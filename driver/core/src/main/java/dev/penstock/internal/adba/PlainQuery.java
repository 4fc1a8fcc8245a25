package dev.penstock.internal.adba;

import jdk.incubator.sql2.Operation;
import org.jspecify.annotations.Nullable;

/** A statement with no parameters and no result. */
final class PlainQuery<T extends @Nullable Object> extends SqlMember<T, Operation<T>>
    implements Operation<T> {
  PlainQuery(Group<?, ?> group, String sql) {
    super(group, sql);
  }

  @Override
  @Nullable T result() {
    return null;
  }
}
