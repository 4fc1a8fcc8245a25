package dev.penstock.internal.database;

/** A statement of which only the count matters. */
final class CountJob extends StatementJob<Long> {
  CountJob(Engine engine, BoundSql sql) {
    super(engine, sql);
  }

  @Override
  Long value() {
    return tag().getCount();
  }
}
