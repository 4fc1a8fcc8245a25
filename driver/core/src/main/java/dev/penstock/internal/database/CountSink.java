package dev.penstock.internal.database;

import dev.penstock.internal.sql.CommandTag;
import dev.penstock.internal.sql.Sql;

/** For a statement of which only the count matters. */
class CountSink extends ResultSink<Long> {
  private long count;

  CountSink(Client client, Sql sql) {
    super(client, sql);
  }

  @Override
  public final void tag(CommandTag tag) {
    count = tag.getCount();
  }

  @Override
  final Long value() {
    return count;
  }
}
