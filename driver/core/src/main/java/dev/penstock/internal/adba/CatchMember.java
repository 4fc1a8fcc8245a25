package dev.penstock.internal.adba;

import jdk.incubator.sql2.PrimitiveOperation;
import org.jspecify.annotations.Nullable;

/** Ends the skipping that a failure began. */
final class CatchMember<T extends @Nullable Object> extends Member<T, PrimitiveOperation<T>>
    implements PrimitiveOperation<T> {
  CatchMember(Group<?, ?> group) {
    super(group);
  }

  @Override
  Role role() {
    return Role.CATCH;
  }

  @Override
  boolean spendsCredit() {
    return false;
  }

  @Override
  void start() {
    succeed(null);
  }

  @Override
  void conclude() {
    if (chain != null) {
      chain.failure = null;
    }
  }

  @Override
  public String toString() {
    return "catch operation";
  }
}
