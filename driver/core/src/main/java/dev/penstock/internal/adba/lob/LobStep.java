package dev.penstock.internal.adba.lob;

import dev.penstock.internal.mapping.Parameters;
import java.util.function.Function;
import jdk.incubator.sql2.Result;
import org.jspecify.annotations.Nullable;

/** What an operation on a LOB comes down to: a value at hand, or one query and its one row. */
public sealed interface LobStep<T extends @Nullable Object> {
  <R extends @Nullable Object> LobStep<R> map(Function<T, R> then);

  /** The value is known without asking the server. */
  record Done<T extends @Nullable Object>(@Nullable T value) implements LobStep<T> {
    @Override
    public <R extends @Nullable Object> LobStep<R> map(Function<T, R> then) {
      return new Done<>(then.apply(value));
    }
  }

  /** The value is read from the only column of this query. */
  record Query<T extends @Nullable Object>(
      String sql, Parameters parameters, Function<Result.Column, T> read) implements LobStep<T> {
    @Override
    public <R extends @Nullable Object> LobStep<R> map(Function<T, R> then) {
      return new Query<>(sql, parameters, read.andThen(then));
    }
  }
}
