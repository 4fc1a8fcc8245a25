package dev.penstock.internal.engine;

import dev.penstock.api.PoolStats;
import dev.penstock.error.PenstockException;
import dev.penstock.internal.common.Durations;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The queue of standalone statements. Connections take from it, each on its own thread, so one that
 * user code blocks draws no work. Without a backlog each takes one statement, as in a plain pool.
 * With one, it takes as many quick statements as a {@link Flight} holds.
 *
 * <p>Submitting takes no lock while a connection is already on its way, as it is in any backlog.
 */
final class Dispatcher {
  private final Queue<Call> arrivals = new ConcurrentLinkedQueue<>();

  /** Older than all arrivals. Guarded by this object's lock, which only the takers need. */
  private final ArrayDeque<Call> waiting = new ArrayDeque<>();

  /** How many are in the two queues, with those that have been withdrawn. */
  private final AtomicInteger queued = new AtomicInteger();

  /** How many flights wait for a connection. */
  private final AtomicInteger requested = new AtomicInteger();

  final Engine engine;
  final Sharing sharing;
  private final long patience;
  private long timeouts;
  private boolean hasMoved;

  Dispatcher(Engine engine) {
    this.engine = engine;
    sharing = new Sharing(engine);
    patience = Durations.toNanos(engine.settings().acquireTimeout());
  }

  void submit(Call call) {
    call.since = engine.clock.nanoTime();
    arrivals.add(call);
    queued.incrementAndGet();
    requestConnections(call.since);
  }

  /** Calls that did not run, or were undone, keep their places. */
  void resubmit(List<Call> oldestFirst) {
    synchronized (this) {
      for (int i = oldestFirst.size() - 1; i >= 0; i--) {
        waiting.addFirst(oldestFirst.get(i));
        queued.incrementAndGet();
      }
    }
    requestForOldest();
  }

  /** One connection is asked for at a time, and asks for the next. New ones open side by side. */
  private void requestConnections(long since) {
    for (int asked = requested.get();
        asked < queued.get() && (asked == 0 || engine.pool.wouldGrow());
        asked = requested.get()) {
      if (requested.compareAndSet(asked, asked + 1)) {
        new Flight(this).request(since);
      }
    }
  }

  private void requestForOldest() {
    if (queued.get() > 0) {
      Call oldest;
      synchronized (this) {
        oldest = waiting.isEmpty() ? arrivals.peek() : waiting.peek();
      }
      if (oldest != null) {
        requestConnections(oldest.since);
      }
    }
  }

  private void onFlightAnswered() {
    requested.updateAndGet(count -> Math.max(0, count - 1));
  }

  /** A flight has its connection, and takes its calls. */
  void board(Flight flight) {
    onFlightAnswered();
    boolean hasBacklog = queued.get() > 1 && queued.get() - 1 > engine.pool.idleCount();
    synchronized (this) {
      hasMoved = true;
      sharing.fill(flight, this, hasBacklog);
    }
    requestForOldest();
  }

  /** The oldest call that has not been withdrawn. Under the lock. */
  @Nullable Call poll() {
    while (true) {
      Call call = waiting.isEmpty() ? arrivals.poll() : waiting.poll();
      if (call != null) {
        queued.decrementAndGet();
      }
      if (call == null || !call.isDone()) {
        return call;
      }
    }
  }

  /** Returns a call that was polled to the head of the queue. Under the lock. */
  void putBack(Call call) {
    waiting.addFirst(call);
    queued.incrementAndGet();
  }

  /** A flight will get no connection. After a timeout, those that came later wait on. */
  void onRefused(PenstockException reason, boolean timedOut) {
    onFlightAnswered();
    List<Call> refused = new ArrayList<>();
    synchronized (this) {
      long now = engine.clock.nanoTime();
      for (Call call = poll(); call != null; call = poll()) {
        if (timedOut && now - call.since < patience) {
          putBack(call);
          break;
        }
        refused.add(call);
      }
      timeouts += timedOut ? refused.size() : 0;
    }
    requestForOldest();
    refused.forEach(call -> call.withdraw(reason));
  }

  /** Forgets withdrawn calls, and asks again if the connection that was on its way is held up. */
  void checkHealth() {
    boolean isStuck;
    synchronized (this) {
      isStuck = !hasMoved;
      hasMoved = false;
      if (isStuck) {
        for (Call call = arrivals.peek();
            call != null && waiting.size() <= queued.get();
            call = arrivals.peek()) {
          waiting.add(call);
          arrivals.remove();
        }
        int before = waiting.size();
        waiting.removeIf(Call::isDone);
        queued.addAndGet(waiting.size() - before);
      }
    }
    if (isStuck
        && queued.get() > 0
        && (engine.pool.idleCount() > 0 || !engine.pool.hasStatementWaiter())) {
      requested.set(0);
      requestForOldest();
    }
  }

  synchronized PoolStats stats() {
    long count =
        Stream.concat(waiting.stream(), arrivals.stream()).filter(call -> !call.isDone()).count();
    return engine.pool.stats((int) count, timeouts);
  }
}
