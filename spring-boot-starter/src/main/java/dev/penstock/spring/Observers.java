package dev.penstock.spring;

import dev.penstock.api.StatementObserver;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.commons.logging.LogFactory;

/** Several observers as the one that a database takes. One that throws stops no other. */
record Observers(List<StatementObserver> all) implements StatementObserver {
  @Override
  public Consumer<End> onStart(Start start) {
    List<Consumer<End>> listeners = new ArrayList<>(all.size());
    forEach(
        all,
        observer -> {
          Consumer<End> listener = observer.onStart(start);
          if (listener != null) {
            listeners.add(listener);
          }
        });
    return end -> forEach(listeners, listener -> listener.accept(end));
  }

  private static <T> void forEach(List<T> targets, Consumer<T> call) {
    for (T target : targets) {
      try {
        call.accept(target);
      } catch (RuntimeException e) {
        LogFactory.getLog(Observers.class).warn("A StatementObserver failed", e);
      }
    }
  }
}
