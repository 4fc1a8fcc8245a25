package org.postgresql.adba.util;

import jdk.incubator.sql2.Result;
import org.jspecify.annotations.Nullable;

/** A number of rows. It equals any other PgCount of the same number. */
public class PgCount implements Result.RowCount {
  private final long count;

  public PgCount(long count) {
    this.count = count;
  }

  @Override
  public long getCount() {
    return count;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PgCount that && that.count == count;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(count);
  }

  @Override
  public String toString() {
    return Long.toString(count);
  }
}
