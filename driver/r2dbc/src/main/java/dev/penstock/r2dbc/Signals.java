package dev.penstock.r2dbc;

import dev.penstock.internal.common.Log;
import dev.penstock.internal.engine.RowStream;
import java.util.concurrent.Executor;
import java.util.logging.Level;
import org.reactivestreams.FlowAdapters;
import org.reactivestreams.Subscriber;

/**
 * Reactive Streams on a {@link RowStream}. By its rules, a subscriber that throws has cancelled.
 */
final class Signals {
  private Signals() {}

  static <T> RowStream<T> to(Subscriber<? super T> subscriber, Executor executor, Runnable onWake) {
    return new RowStream<>(FlowAdapters.toFlowSubscriber(subscriber), executor, onWake);
  }

  static void open(RowStream<?> out) {
    try {
      out.open();
    } catch (RuntimeException | Error thrown) {
      dismiss(out, thrown);
    }
  }

  /** Returns false if the subscriber did not take it. */
  static <T> boolean emit(RowStream<T> out, T item) {
    try {
      return out.emit(item);
    } catch (RuntimeException | Error thrown) {
      dismiss(out, thrown);
      return false;
    }
  }

  private static void dismiss(RowStream<?> out, Throwable thrown) {
    Log.DEFAULT.log(Level.WARNING, "A subscriber threw", thrown);
    out.cancel();
  }
}
