package dev.penstock.sampler;

import org.jspecify.annotations.Nullable;

/** A driver with its pool. Each waits for every statement, and reads every column of every row. */
interface Driver extends AutoCloseable {
  /** Tells servers, databases and users apart. */
  String IDENTITY =
      "select concat_ws(' ', extract(epoch from pg_postmaster_start_time()), current_database(),"
          + " current_user)";

  /** Returns null if the step succeeded. */
  @Nullable Failure run(TypedStep step, ArgumentFile.Line line);

  @Override
  void close();
}
