package dev.penstock.internal.engine;

import dev.penstock.api.PoolStats;
import dev.penstock.error.PenstockException;
import dev.penstock.internal.common.Durations;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The queue of standalone statements. Connections take from it, each on its own thread, so one that
 * user code blocks draws no work. Without a backlog each takes one statement, as in a plain pool.
 * With one, it takes as many quick statements as a {@link Flight} holds.
 *
 * <p>Submitting takes no lock while a connection is already on its way, as it is in any backlog.
 */
final class Dispatcher {

  /** Scanned under this object's lock, which only those who take calls need. */
  private final CallQueue queue = new CallQueue();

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
    queue.addLast(call);
    requestConnections(call.since);
  }

  /** A call that did not run, or was undone, goes back to its place in the queue. */
  void putBack(Call call) {
    queue.putBack(call);
  }

  /**
   * Keeps one flight waiting, which requests the next when it boards. While the pool can grow,
   * requests one for each queued call.
   */
  private void requestConnections(long since) {
    for (int asked = requested.get();
        asked < queue.size() && (asked == 0 || engine.pool.wouldGrow());
        asked = requested.get()) {
      if (requested.compareAndSet(asked, asked + 1)) {
        new Flight(this).request(since);
      }
    }
  }

  void requestForOldest() {
    Call oldest = queue.oldest();
    if (oldest != null) {
      if (oldest.request != null) {
        // A retried call is older than the waiting flights, and keeps its place with one of its
        // own.
        requested.incrementAndGet();
        new Flight(this).request(oldest.since);
      }
      requestConnections(oldest.since);
    }
  }

  private void onPoolAnswered() {
    requested.updateAndGet(count -> Math.max(0, count - 1));
  }

  /** A flight has its connection, and takes its calls. */
  void board(Flight flight) {
    onPoolAnswered();
    int backlog = queue.size() > 1 ? queue.size() - 1 - engine.pool.idleCount() : 0;
    synchronized (this) {
      hasMoved = true;
      sharing.fill(flight, queue.scan(), backlog);
    }
    requestForOldest();
  }

  /**
   * The pool has refused a flight. Fails all queued calls or, on a timeout, those that have waited
   * their time.
   */
  void onRefused(PenstockException reason, boolean timedOut) {
    onPoolAnswered();
    List<Call> refused = new ArrayList<>();
    synchronized (this) {
      long now = engine.clock.nanoTime();
      CallQueue.Scan scan = queue.scan();
      for (Call call = scan.next();
          call != null && !(timedOut && now - call.since < patience);
          call = scan.next()) {
        refused.add(call);
        scan.take();
      }
      timeouts += timedOut ? refused.size() : 0;
    }
    requestForOldest();
    refused.forEach(call -> call.refuse(reason));
  }

  /** Forgets withdrawn calls, and asks again if the connection that was on its way is held up. */
  void checkHealth() {
    boolean isStuck;
    synchronized (this) {
      isStuck = !hasMoved;
      hasMoved = false;
      if (isStuck) {
        queue.purge();
      }
    }
    if (isStuck
        && queue.size() > 0
        && (engine.pool.idleCount() > 0 || !engine.pool.hasStatementWaiter())) {
      requested.set(0);
      requestForOldest();
    }
  }

  synchronized PoolStats stats() {
    return engine.pool.stats(queue.purge(), timeouts);
  }
}
