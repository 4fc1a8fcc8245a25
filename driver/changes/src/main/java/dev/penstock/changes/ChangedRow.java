package dev.penstock.changes;

import dev.penstock.api.Row;
import java.util.List;

/**
 * A row of a {@link Change}, with the columns that its table had at the time.
 *
 * <p>An update does not resend a large value that it left as it was, unless the table has {@code
 * REPLICA IDENTITY FULL}. Reading such a value is an error (22000), and never gives null.
 */
public interface ChangedRow extends Row {
  /**
   * The row as a query for its columns would give it: a record, a bean, a Map, or the value of its
   * only column. If that value is NULL, this fails with 22000.
   */
  <T> T as(Class<T> type);

  /** The columns whose large values were left as they were, and not resent. Mostly none. */
  List<String> unchanged();
}
