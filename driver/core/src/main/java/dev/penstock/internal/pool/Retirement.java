package dev.penstock.internal.pool;

import dev.penstock.internal.common.Clock;
import dev.penstock.internal.common.Durations;
import dev.penstock.internal.net.Connection;
import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/** Which of a pool's connections are not to be used again. Guarded by the pool's lock. */
final class Retirement {
  private final Set<Connection> retired = ConcurrentHashMap.newKeySet();
  private final Map<Connection, Future<?>> lifetimes = new HashMap<>();
  private final Map<Connection, Long> idleSince = new HashMap<>();
  private final PoolLimits limits;
  private final Clock clock;
  private final Consumer<Connection> onOld;
  private final Runnable onIdleCheck;
  private boolean checkDue;

  Retirement(PoolLimits limits, Clock clock, Consumer<Connection> onOld, Runnable onIdleCheck) {
    this.limits = limits;
    this.clock = clock;
    this.onOld = onOld;
    this.onIdleCheck = onIdleCheck;
  }

  /** Each goes up to a tenth early, so that those opened together are not replaced together. */
  void onOpened(Connection connection) {
    if (!limits.maxLifetime().isZero()) {
      double share = ThreadLocalRandom.current().nextDouble(0.9, 1);
      Duration lifetime =
          Duration.ofNanos((long) (share * Durations.toNanos(limits.maxLifetime())));
      lifetimes.put(connection, clock.after(lifetime, () -> onOld.accept(connection)));
    }
  }

  void onIdle(Connection connection) {
    idleSince.put(connection, clock.nanoTime());
    checkAfter(limits.idleTimeout());
  }

  /** Retires the idle connections whose time is up, and sets the clock for the next. */
  void checkIdle(Iterator<Connection> oldestFirst) {
    checkDue = false;
    while (oldestFirst.hasNext()) {
      Connection connection = oldestFirst.next();
      long idleFor = clock.nanoTime() - Objects.requireNonNull(idleSince.get(connection));
      Duration left = limits.idleTimeout().minusNanos(idleFor);
      if (left.compareTo(Duration.ZERO) > 0) {
        checkAfter(left);
        return;
      }
      retire(connection);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private void checkAfter(Duration delay) {
    if (!checkDue && !limits.idleTimeout().isZero()) {
      checkDue = true;
      clock.after(delay, onIdleCheck);
    }
  }

  void retire(Connection connection) {
    retired.add(connection);
  }

  /** It needs no lock. */
  boolean isRetired(Connection connection) {
    return retired.contains(connection);
  }

  boolean any() {
    return !retired.isEmpty();
  }

  void forget(Connection connection) {
    retired.remove(connection);
    idleSince.remove(connection);
    Future<?> timer = lifetimes.remove(connection);
    if (timer != null) {
      timer.cancel(false);
    }
  }
}
