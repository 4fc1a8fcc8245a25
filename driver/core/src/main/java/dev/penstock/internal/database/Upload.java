package dev.penstock.internal.database;

import dev.penstock.internal.mapping.Columns;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What a COPY from the client stores. */
interface Upload {
  /** The statement. It may change in {@link #onShape}. */
  String sql();

  /** A query whose columns it needs to know first. */
  default @Nullable String shapeSql() {
    return null;
  }

  default void onShape(Columns columns) {}

  /** Writes all the data, on a thread that may block. */
  void writeTo(CopyInSink sink) throws IOException;

  /** How far it has come, such as "row 7". */
  String position();
}
