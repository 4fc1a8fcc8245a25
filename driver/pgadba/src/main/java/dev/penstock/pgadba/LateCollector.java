package dev.penstock.pgadba;

import java.util.stream.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a session's collector. The driver takes none once the attach is submitted, while
 * pgAdba takes one until the session itself is. Results that come before it are not collected.
 */
final class LateCollector {
  private @Nullable Collector<Object, Object, Object> given;
  private @Nullable Object container;

  synchronized void set(Collector<Object, Object, Object> collector) {
    if (given != null) {
      throw new IllegalStateException("collect can be called once.");
    }
    container = collector.supplier().get();
    given = collector;
  }

  Collector<Object, ?, Object> forDriver() {
    return Collector.of(() -> this, LateCollector::add, (one, other) -> one, LateCollector::finish);
  }

  private synchronized void add(@Nullable Object result) {
    if (given != null && result != null) {
      given.accumulator().accept(container, result);
    }
  }

  private synchronized @Nullable Object finish() {
    return given == null ? null : given.finisher().apply(container);
  }
}
