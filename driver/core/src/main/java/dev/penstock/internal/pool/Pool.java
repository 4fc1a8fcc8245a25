package dev.penstock.internal.pool;

import dev.penstock.api.PoolStats;
import dev.penstock.error.PenstockException;
import dev.penstock.internal.net.Connection;
import dev.penstock.internal.net.ConnectionSettings;
import dev.penstock.internal.net.Durations;
import dev.penstock.internal.pool.Waiters.Waiter;
import dev.penstock.internal.protocol.Failures;
import dev.penstock.internal.protocol.SchemaVersion;
import dev.penstock.internal.protocol.ScramKeys;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Lends connections in the order in which they were asked for. It is thread-safe, never waits for
 * the network, and completes no future while it holds its lock.
 */
@SuppressWarnings("FutureReturnValueIgnored") // the callbacks here do not throw
public final class Pool implements Connection.Keeper {
  private static final AtomicInteger POOLS = new AtomicInteger();

  private final Workers workers = new Workers("penstock-pool-" + POOLS.incrementAndGet());
  private final Waiters waiters = new Waiters();
  private final Set<Connection> all = new HashSet<>();
  private final Loans loans = new Loans();
  private final ScramKeys scramKeys = new ScramKeys();
  private final SchemaVersion schemaVersion = new SchemaVersion();

  /** Most recently used first. */
  private final ArrayDeque<Connection> idle = new ArrayDeque<>();

  private final NetworkThreads threads;
  private final int maxSize;
  private final PoolLimits limits;
  private final Retirement retirement;
  private int keptBack;
  private volatile @Nullable Runnable onChange;

  private long timeouts;
  private volatile boolean hasRoom = true;
  private volatile boolean isShort;
  private volatile boolean closed;

  public Pool(PoolLimits limits) {
    this.limits = limits;
    maxSize = limits.maxSize();
    threads = new NetworkThreads(limits.networkThreads());
    retirement = new Retirement(limits, workers, this::retire, this::checkIdle);
  }

  public PoolLimits limits() {
    return limits;
  }

  public Workers workers() {
    return workers;
  }

  /**
   * Keeps a connection back for shared use, unless it is the only one, and returns how many that
   * is. The task runs when connections are retired, and whenever the pool changes and {@link
   * #isShort}.
   */
  public synchronized int keepBack(Runnable onChange) {
    this.onChange = onChange;
    keptBack = maxSize > 1 ? 1 : 0;
    return keptBack;
  }

  /** Whether a borrower is waiting who could have a connection that is now shared. */
  public boolean isShort() {
    return isShort;
  }

  /** Whether a connection to share could be had without waiting for a borrower. */
  public boolean hasRoom() {
    return hasRoom;
  }

  /** Borrows a connection to share, or returns null if there is no room. */
  public @Nullable CompletableFuture<Connection> tryShare(ConnectionSettings settings) {
    Waiter waiter;
    List<Runnable> actions;
    synchronized (this) {
      if (!hasRoom) {
        return null;
      }
      waiter = waiters.add(settings, Use.SHARED, false);
      actions = match();
    }
    actions.forEach(Runnable::run);
    return waiter.loan;
  }

  /**
   * Borrows a connection. To stop waiting, complete the future exceptionally. A connection that was
   * idle may have died by the time its own thread looks at it.
   *
   * @param fresh whether it must be newly opened
   */
  public CompletableFuture<Connection> acquire(
      ConnectionSettings settings, Use use, boolean fresh, Duration patience) {
    Waiter waiter;
    boolean waits;
    List<Runnable> actions;
    synchronized (this) {
      waiter = waiters.add(settings, use, fresh);
      actions = match();
      waits = waiters.isQueued(waiter);
    }
    actions.forEach(Runnable::run);
    if (waits) {
      Future<?> timer = workers.after(patience, () -> expire(waiter, patience));
      waiter.loan.whenComplete(
          (connection, failure) -> {
            timer.cancel(false);
            if (failure != null) {
              change(() -> waiters.remove(waiter));
            }
          });
    }
    return waiter.loan;
  }

  private void expire(Waiter waiter, Duration patience) {
    PenstockException failure;
    synchronized (this) {
      if (!waiters.remove(waiter)) {
        return;
      }
      timeouts++;
      failure = exhausted(patience, 1);
    }
    waiter.loan.completeExceptionally(failure);
  }

  /** It counts all shared connections as used, and knows nothing of what waits for them. */
  public synchronized PoolStats stats() {
    int waiting = waiters.borrowers() + waiters.diallingBorrowers();
    return new PoolStats(maxSize, all.size() - idle.size(), idle.size(), waiting, timeouts);
  }

  /** Why a wait ran out. The pool adds its own queue to the number that the caller knows of. */
  public synchronized PenstockException exhausted(Duration patience, int waitingElsewhere) {
    boolean passedOver = keptBack > 0 && hasRoom;
    return Failures.of(
        Failures.CANNOT_CONNECT,
        "No connection within %s: %s%s Free connections sooner, or raise %s or ACQUIRE_TIMEOUT."
            .formatted(
                Durations.describe(patience),
                loans.describe(maxSize, waiters.borrowers() + waitingElsewhere),
                passedOver ? " One is kept back for standalone statements." : "",
                onChange == null ? "MAX_RESOURCES" : "maxConnections"));
  }

  /**
   * Takes a connection back, on its own loop. The future completes there, once nothing of the
   * borrower is left on it.
   */
  public CompletableFuture<?> release(Connection connection) {
    if (closed && !connection.isBusy()) {
      connection.close();
    }
    if (!Reset.isNeedless(connection, useOf(connection))) {
      return Reset.run(connection).thenRun(() -> shelve(connection));
    }
    connection.setListener(Connection.Listener.NOBODY);
    shelve(connection);
    return CompletableFuture.completedFuture(connection);
  }

  private synchronized Use useOf(Connection connection) {
    return loans.useOf(connection);
  }

  private void shelve(Connection connection) {
    change(
        () -> {
          loans.remove(connection);
          if (all.contains(connection)) {
            idle.addFirst(connection);
            retirement.onIdle(connection);
          }
        });
  }

  /** Sees to it that a connection is closed as soon as its borrower, if any, has finished. */
  public void retire(Connection connection) {
    retireAll(connection::equals);
  }

  @Override
  public ScramKeys scramKeys() {
    return scramKeys;
  }

  @Override
  public SchemaVersion schemaVersion() {
    return schemaVersion;
  }

  @Override
  public void onWrongKind(Connection connection) {
    retireAll(
        other ->
            other.sharesServerWith(connection)
                && other.settings().route().equals(connection.settings().route()));
  }

  private void retireAll(Predicate<Connection> doomed) {
    change(() -> all.stream().filter(doomed).forEach(retirement::retire));
    Runnable tell = onChange;
    if (tell != null) {
      tell.run();
    }
  }

  public boolean isRetired(Connection connection) {
    return retirement.isRetired(connection);
  }

  private void checkIdle() {
    change(() -> retirement.checkIdle(idle.descendingIterator()));
  }

  @Override
  public void onClosed(Connection connection) {
    change(
        () -> {
          retirement.forget(connection);
          all.remove(connection);
          idle.remove(connection);
          loans.remove(connection);
          threads.giveBack(connection.loop());
        });
  }

  /** Closes the idle connections, and any other as it comes back. */
  public void close() {
    change(() -> closed = true);
    workers.close();
  }

  private void change(Runnable update) {
    List<Runnable> actions;
    synchronized (this) {
      update.run();
      actions = match();
    }
    actions.forEach(Runnable::run);
  }

  /** Serves the waiters that can be served, and returns what to do once the lock is released. */
  private List<Runnable> match() {
    List<Runnable> actions = new ArrayList<>();
    if (retirement.any()) {
      idle.stream()
          .filter(retirement::isRetired)
          .toList()
          .forEach(old -> actions.add(dismiss(old)));
    }
    for (Iterator<Waiter> each = waiters.dialling.iterator(); !idle.isEmpty() && each.hasNext(); ) {
      Waiter waiter = each.next();
      if (lendIdle(waiter, actions)) {
        each.remove();
      }
    }
    for (Waiter next = nextToServe(); next != null; next = nextToServe()) {
      Waiter waiter = next;
      if (waiter.loan.isDone()) {
        continue;
      }
      if (!lendIdle(waiter, actions)) {
        if (all.size() >= maxSize) {
          actions.add(dismiss(idle.getLast()));
        }
        actions.add(connect(waiter));
      }
    }
    while (idle.size() > (closed ? 0 : limits.maxIdle())) {
      actions.add(dismiss(idle.getLast()));
    }
    hasRoom = canServe();
    isShort = hasEligibleWaiter();
    Runnable tell = onChange;
    if (isShort && tell != null) {
      actions.add(tell);
    }
    return actions;
  }

  private boolean lendIdle(Waiter waiter, List<Runnable> actions) {
    Connection reused = waiter.fresh || waiter.loan.isDone() ? null : takeIdle(waiter.settings);
    if (reused != null) {
      loans.add(reused, waiter.use);
      actions.add(() -> lend(reused, waiter));
    }
    return reused != null;
  }

  private boolean canServe() {
    return all.size() < maxSize || !idle.isEmpty();
  }

  private boolean hasEligibleWaiter() {
    return waiters.borrowers() > 0 && loans.exclusive() < maxSize - keptBack;
  }

  private @Nullable Waiter nextToServe() {
    return canServe() ? waiters.next(!hasEligibleWaiter()) : null;
  }

  private @Nullable Connection takeIdle(ConnectionSettings settings) {
    for (Iterator<Connection> candidates = idle.iterator(); candidates.hasNext(); ) {
      Connection candidate = candidates.next();
      if (Objects.equals(candidate.settings(), settings)) {
        candidates.remove();
        return candidate;
      }
    }
    return null;
  }

  private Runnable dismiss(Connection connection) {
    idle.removeLastOccurrence(connection);
    all.remove(connection);
    return () -> connection.loop().execute(connection::close);
  }

  private Runnable connect(Waiter waiter) {
    Connection connection;
    try {
      connection = new Connection(threads.take(), waiter.settings, this);
    } catch (IOException | OutOfMemoryError e) {
      String message = "Cannot start a network thread. Set NETWORK_THREADS to share a few.";
      return () ->
          waiter.loan.completeExceptionally(Failures.of(Failures.CANNOT_CONNECT, message, null, e));
    }
    all.add(connection);
    retirement.onOpened(connection);
    waiters.dialling.add(waiter);
    loans.add(connection, waiter.use);
    return () -> {
      connection.open(() -> lend(connection, waiter), waiter.loan::completeExceptionally);
      waiter.loan.whenComplete(
          (lent, gaveUp) -> {
            synchronized (this) {
              waiters.dialling.remove(waiter);
            }
            if (gaveUp != null) {
              connection.loop().execute(connection::close);
            }
          });
    };
  }

  private void lend(Connection connection, Waiter waiter) {
    if (!waiter.loan.complete(connection)) {
      shelve(connection);
    }
  }
}
