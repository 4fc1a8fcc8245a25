package dev.penstock.internal.adba;

import dev.penstock.internal.common.Log;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.logging.Logger;
import jdk.incubator.sql2.Session;
import jdk.incubator.sql2.Session.Lifecycle;
import jdk.incubator.sql2.Session.SessionLifecycleListener;
import org.jspecify.annotations.Nullable;

/** A session's state. Any thread may change it; listeners hear of it later, in order. */
final class LifecycleTracker {
  private record Event(SessionLifecycleListener listener, Lifecycle previous, Lifecycle current) {}

  private final Set<SessionLifecycleListener> listeners = new LinkedHashSet<>();
  private final Queue<Event> events = new ArrayDeque<>(0);
  private volatile Lifecycle state = Lifecycle.NEW;

  Lifecycle state() {
    return state;
  }

  synchronized void register(SessionLifecycleListener listener) {
    listeners.add(listener);
  }

  synchronized void deregister(SessionLifecycleListener listener) {
    listeners.remove(listener);
  }

  /** Returns whether the state changed. */
  synchronized boolean change(UnaryOperator<Lifecycle> transition) {
    Lifecycle previous = state;
    state = transition.apply(previous);
    if (state != previous) {
      listeners.forEach(listener -> events.add(new Event(listener, previous, state)));
    }
    return state != previous;
  }

  /** Calls the listeners. Only the session's mailbox may, which keeps their events in order. */
  void notifyListeners(Session session, Logger log) {
    for (Event next = poll(); next != null; next = poll()) {
      Event event = next;
      Log.guard(
          log,
          "A lifecycle listener",
          () -> event.listener.lifecycleEvent(session, event.previous, event.current));
    }
  }

  private synchronized @Nullable Event poll() {
    return events.poll();
  }
}
