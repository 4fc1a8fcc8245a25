package dev.penstock.internal.database;

import dev.penstock.api.PoolStats;
import dev.penstock.error.PenstockException;
import dev.penstock.internal.net.Connection;
import dev.penstock.internal.net.Durations;
import dev.penstock.internal.pool.Pool;
import dev.penstock.internal.pool.Use;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Spreads standalone statements over a few pipelined connections. A statement goes to the least
 * loaded lane that is not overdue. With none, it waits here while the pool grows. Thread-safe, and
 * it calls nothing that could complete a future while it holds its lock.
 */
@SuppressWarnings("FutureReturnValueIgnored") // the callbacks here do not throw
final class SharedLanes {
  /** Up to this many, a statement gets a new lane rather than a place behind another. */
  private static final int FEW = 4;

  /** How long to make do with the lanes there are, after the server has refused another. */
  private static final Duration BACK_OFF = Duration.ofSeconds(1);

  private static final long SWEEP_GAP = TimeUnit.MILLISECONDS.toNanos(10);

  private final Engine engine;
  private final Pool pool;
  private final Duration patience;
  private final int depth;
  private final int keptBack;
  private final ArrayDeque<Job<?>> waiting = new ArrayDeque<>();

  /** Those that take no more, and go back to the pool when their work has ended. */
  private final Set<SharedLane> leaving = new HashSet<>();

  private volatile List<SharedLane> lanes = List.of();
  private volatile boolean anyWaiting;
  private volatile boolean backingOff;
  private volatile @Nullable PenstockException lastRefusal;
  private int connecting;
  private long timeouts;
  private boolean queuedAtPool;
  private boolean sweepDue;
  private boolean closed;

  SharedLanes(Engine engine) {
    this.engine = engine;
    pool = engine.pool;
    patience = engine.settings.acquireTimeout();
    depth = engine.settings.connection().takesTurns() ? 1 : engine.settings.pipelineDepth();
    keptBack = pool.keepBack(() -> balance(null));
  }

  void submit(Job<?> job) {
    SharedLane lane = anyWaiting ? null : reserve(lanes.size() >= FEW || !canGrow(), null);
    if (lane != null) {
      lane.add(job);
      return;
    }
    synchronized (this) {
      job.since = System.nanoTime();
      waiting.add(job);
      anyWaiting = true;
    }
    balance(null);
  }

  private boolean canGrow() {
    return !backingOff && pool.hasRoom();
  }

  /**
   * Reserves a place on an idle lane, or else on the least loaded of those that may take more.
   *
   * @param anyBusy whether every busy lane may, or only the one that has just shown that it moves
   */
  private @Nullable SharedLane reserve(boolean anyBusy, @Nullable SharedLane moving) {
    while (true) {
      SharedLane best = null;
      int least = depth;
      long now = 0;
      List<SharedLane> all = lanes;
      for (int i = 0; i < all.size() && least > 0; i++) {
        SharedLane lane = all.get(i);
        int load = lane.load();
        if (load < least && (load == 0 || anyBusy || lane == moving)) {
          now = load > 0 && now == 0 ? System.nanoTime() : now;
          if (load == 0 || !lane.isOverdue(now)) {
            best = lane;
            least = load;
          }
        }
      }
      if (best == null || best.reserve(least)) {
        return best;
      }
    }
  }

  void onProgress(SharedLane lane) {
    if (anyWaiting || (pool.isShort() && lanes.size() > keptBack)) {
      balance(lane);
    }
  }

  /** Hands out waiting work, and borrows or gives back connections. */
  private void balance(@Nullable SharedLane moving) {
    List<Runnable> actions = new ArrayList<>();
    synchronized (this) {
      lanes.stream()
          .filter(lane -> pool.isRetired(lane.connection))
          .forEach(lane -> giveBack(lane, actions));
      handOut(moving, actions);
      grow(actions);
      if (pool.isShort()) {
        giveOneBack(actions);
      }
      if (anyWaiting && !sweepDue) {
        sweepDue = true;
        long waited = System.nanoTime() - waiting.element().since;
        engine.workers.after(
            Duration.ofNanos(Math.max(Durations.toNanos(patience) - waited, SWEEP_GAP)),
            this::sweep);
      }
    }
    actions.forEach(Runnable::run);
  }

  private void handOut(@Nullable SharedLane moving, List<Runnable> actions) {
    boolean moreComing = lanes.size() < FEW && (connecting > 0 || canGrow());
    // The lanes that are on their way get their share, so that slow statements run side by side.
    int share = moreComing ? waiting.size() / (1 + connecting) : Integer.MAX_VALUE;
    for (int given = 0; !waiting.isEmpty(); ) {
      Job<?> job = waiting.element();
      if (!job.isWithdrawn()) {
        SharedLane lane = reserve(!moreComing, given++ < share ? moving : null);
        if (lane == null) {
          break;
        }
        actions.add(() -> lane.add(job));
      }
      waiting.remove();
    }
    anyWaiting = !waiting.isEmpty();
  }

  private void grow(List<Runnable> actions) {
    long now = System.nanoTime();
    long usable =
        lanes.stream().filter(lane -> lane.load() < depth && !lane.isOverdue(now)).count();
    long wanted = backingOff ? 0 : Math.min(waiting.size(), FEW - usable) - connecting;
    for (int i = 0; i < wanted && pool.hasRoom(); i++) {
      connecting++;
      actions.add(this::connect);
    }
    if (wanted > 0 && connecting == 0 && !queuedAtPool) {
      queuedAtPool = true;
      actions.add(() -> open(queueAtPool(), () -> queuedAtPool = false));
    }
  }

  private void connect() {
    CompletableFuture<Connection> loan = pool.tryShare(engine.settings.connection());
    open(
        loan == null ? CompletableFuture.failedFuture(new CancellationException()) : loan,
        () -> connecting--);
  }

  /** Each job has its own patience, which the sweep keeps. */
  private CompletableFuture<Connection> queueAtPool() {
    return pool.acquire(engine.settings.connection(), Use.SHARED, false, Durations.FOREVER);
  }

  private void open(CompletableFuture<Connection> loan, Runnable countDown) {
    // If the connection proves dead, balancing asks for another.
    Iterator<CompletableFuture<Connection>> tries =
        List.of(loan, CompletableFuture.<Connection>failedFuture(new CancellationException()))
            .iterator();
    Lane.over(tries::next, connection -> new SharedLane(engine, this, connection))
        .whenComplete(
            (lane, failure) -> {
              List<Runnable> actions = new ArrayList<>();
              synchronized (this) {
                countDown.run();
                if (lanes.isEmpty() && (failure == null || connecting == 0)) {
                  backingOff = false;
                }
                if (failure instanceof PenstockException refused) {
                  onRefused(refused, actions);
                } else if (failure == null && closed) {
                  actions.add(lane::release);
                } else if (failure == null) {
                  lastRefusal = null;
                  lanes = Stream.concat(lanes.stream(), Stream.of(lane)).toList();
                  // Even if it is already retired, or a short lifetime would starve the work.
                  handOut(lane, actions);
                }
              }
              actions.forEach(Runnable::run);
              balance(lane);
            });
  }

  private void onRefused(PenstockException refused, List<Runnable> actions) {
    lastRefusal = refused;
    if (lanes.isEmpty() && connecting == 0) {
      waiting.forEach(job -> actions.add(() -> job.withdraw(refused)));
      waiting.clear();
    } else if (lanes.isEmpty()) {
      backingOff = true; // until those under way have said whether the server is there
    } else if (!backingOff) {
      backingOff = true;
      engine.workers.after(
          BACK_OFF,
          () -> {
            backingOff = false;
            balance(null);
          });
    }
  }

  /** An idle lane goes at once. Of the busy ones, one at a time is left to run dry. */
  private void giveOneBack(List<Runnable> actions) {
    long now = System.nanoTime();
    SharedLane lightest =
        lanes.stream()
            .min(
                Comparator.<SharedLane, Boolean>comparing(lane -> lane.isOverdue(now))
                    .thenComparing(SharedLane::load))
            .orElse(null);
    if (lightest != null
        && lanes.size() > keptBack
        && (leaving.isEmpty() || lightest.load() == 0)) {
      giveBack(lightest, actions);
      grow(actions);
    }
  }

  private void giveBack(SharedLane lane, List<Runnable> actions) {
    remove(lane);
    leaving.add(lane);
    actions.add(lane::release);
  }

  private void remove(SharedLane gone) {
    lanes = lanes.stream().filter(lane -> lane != gone).toList();
    backingOff &= !lanes.isEmpty();
  }

  void onGone(SharedLane lane) {
    synchronized (this) {
      remove(lane);
      leaving.remove(lane);
    }
    if (anyWaiting) {
      balance(null);
    }
  }

  /** Fails the jobs that have waited too long for a place in the pool. */
  private void sweep() {
    List<Job<?>> late = new ArrayList<>();
    int count;
    synchronized (this) {
      sweepDue = false;
      count = waiting.size();
      // The first connection is waited for, as its failure says more. A later one has a moment.
      long grace = connecting == 0 ? 0 : BACK_OFF.toNanos();
      long cutOff = System.nanoTime() - Durations.toNanos(patience) - grace;
      while ((connecting == 0 || !lanes.isEmpty())
          && !waiting.isEmpty()
          && waiting.element().since - cutOff <= 0) {
        timeouts += waiting.element().isWithdrawn() ? 0 : 1;
        late.add(waiting.remove());
      }
    }
    balance(null);
    if (!late.isEmpty()) {
      // With room in the pool, it is the server that will not have more.
      PenstockException refused = lastRefusal;
      PenstockException exhausted =
          refused != null && pool.hasRoom() ? refused : pool.exhausted(patience, count);
      late.forEach(job -> job.withdraw(exhausted));
    }
  }

  /** The pool's gauges, put right for the connections that are shared. */
  synchronized PoolStats stats() {
    PoolStats lent = pool.stats();
    int unused = 0;
    for (SharedLane lane : lanes) {
      // One that has just been lost may have left the pool already.
      unused += lane.load() == 0 && unused < lent.used() ? 1 : 0;
    }
    int wanted = lent.waiting();
    for (Job<?> job : waiting) {
      wanted += job.isWithdrawn() ? 0 : 1;
    }
    return new PoolStats(
        lent.max(), lent.used() - unused, lent.idle() + unused, wanted, lent.timeouts() + timeouts);
  }

  /** To be called when no work is left. */
  void close() {
    List<SharedLane> open;
    synchronized (this) {
      closed = true;
      open = lanes;
      lanes = List.of();
    }
    open.forEach(Lane::release);
  }
}
