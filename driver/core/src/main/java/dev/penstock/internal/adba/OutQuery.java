package dev.penstock.internal.adba;

import dev.penstock.internal.common.Failures;
import dev.penstock.internal.mapping.Columns;
import java.util.Arrays;
import jdk.incubator.sql2.OutOperation;
import org.jspecify.annotations.Nullable;

/** A CALL or a function, whose out values PostgreSQL returns as one row. */
final class OutQuery<T extends @Nullable Object> extends OutMember<T, OutOperation<T>>
    implements OutOperation<T> {
  private boolean hasRow;

  OutQuery(Group<?, ?> group, String sql) {
    super(group, sql);
  }

  @Override
  public void row(Columns columns, byte[] data, int at, int end) {
    if (!hasRow) {
      hasRow = true;
      values = new RowCursor(columns, Arrays.copyOfRange(data, at, end), this, 0);
    } else if (wantsResults()) {
      String message = "The statement returned more than one row. Use a row operation.";
      spoil(Failures.uncertain(Failures.TOO_MANY_ROWS, message, sql(), null));
    }
  }
}
