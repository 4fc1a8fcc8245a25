package dev.penstock.internal.adba;

import dev.penstock.internal.adba.lob.LobStep;
import dev.penstock.internal.engine.Call;
import dev.penstock.internal.mapping.Columns;
import dev.penstock.internal.sql.Sql;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Supplier;
import jdk.incubator.sql2.Operation;
import org.jspecify.annotations.Nullable;

/** An operation on a LOB. It is planned in its turn, when the LOB's position is known. */
class LobMember<T extends @Nullable Object> extends SqlMember<T, Operation<T>>
    implements Operation<T> {
  private final Supplier<LobStep<T>> plan;
  private LobStep.@Nullable Query<T> query;
  private @Nullable RowCursor row;

  LobMember(Group<?, ?> group, Supplier<LobStep<T>> plan) {
    super(group, "");
    this.plan = plan;
  }

  @Override
  final Role role() {
    return Role.BARRIER;
  }

  @Override
  final void start() {
    LobStep<T> step;
    try {
      step = plan.get();
    } catch (RuntimeException e) {
      failOnClient(e);
      return;
    }
    if (step instanceof LobStep.Done<T> done) {
      succeed(done.value());
    } else {
      query = (LobStep.Query<T>) step;
      super.start();
    }
  }

  @Override
  final String sql() {
    return query == null ? "" : query.sql();
  }

  @Override
  final Call toCall() {
    return Call.statement(Sql.of(sql()), Objects.requireNonNull(query).parameters(), this);
  }

  @Override
  public final void row(Columns columns, byte[] data, int at, int end) {
    row = new RowCursor(columns, Arrays.copyOfRange(data, at, end), this, 0);
  }

  @Override
  final @Nullable T result() {
    return Objects.requireNonNull(query).read().apply(Objects.requireNonNull(row));
  }

  @Override
  public final String toString() {
    return "LOB operation";
  }
}
