package dev.penstock.internal.engine;

import dev.penstock.api.Notification;
import dev.penstock.error.PenstockException;
import dev.penstock.internal.common.Use;
import dev.penstock.internal.net.Connection;
import dev.penstock.internal.net.ConnectionSettings;
import dev.penstock.internal.pool.Borrower;
import dev.penstock.internal.pool.Pool;
import dev.penstock.internal.pool.Waiter;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * A lease's dealings with the pool and with its connection, whose events it brings to the lease.
 */
final class Loan extends Resumable implements Borrower, Connection.Listener {
  final Pool pool;
  private final Lease lease;
  private final ConnectionSettings login;
  private final Use use;
  private final boolean fresh;
  private final Duration patience;
  private volatile @Nullable Waiter waiter;

  /** A connection that the lease has yet to hear of, since memory ran out. */
  private volatile @Nullable Connection unannounced;

  /** Completes when a thread that blocks for the connection may go on. */
  private volatile @Nullable CompletableFuture<Boolean> awaited;

  Loan(
      Lease lease, Pool pool, ConnectionSettings login, Use use, boolean fresh, Duration patience) {
    this.lease = lease;
    this.pool = pool;
    this.login = login;
    this.use = use;
    this.fresh = fresh;
    this.patience = patience;
  }

  void request(long since) {
    Waiter wish = new Waiter(this, login, use, fresh, patience, since);
    waiter = wish;
    pool.request(wish);
    lease.engine.monitor.start();
  }

  void requestAndWait() throws InterruptedException {
    CompletableFuture<Boolean> granted = new CompletableFuture<>();
    awaited = granted;
    PenstockException loss = lease.loss();
    if (loss != null) {
      throw loss;
    }
    request(lease.engine.clock.nanoTime());
    try {
      granted.get();
    } catch (ExecutionException e) {
      throw Stage.unchecked(Objects.requireNonNull(e.getCause()));
    }
  }

  /** The connection that it got goes to work that began to wait at this time. */
  void useFor(long since) {
    Objects.requireNonNull(waiter).workSince = since;
  }

  void withdraw(PenstockException cause) {
    Waiter wish = waiter;
    if (wish != null) {
      pool.withdraw(wish);
    }
    CompletableFuture<Boolean> granted = awaited;
    if (granted != null) {
      granted.completeExceptionally(cause);
    }
  }

  @Override
  public void onConnection(Connection connection) {
    try {
      lease.mailbox.moveTo(connection);
      lease.mailbox.add(() -> attach(connection));
    } catch (OutOfMemoryError | InternalError e) {
      unannounced = connection;
      throw postpone(e);
    }
    CompletableFuture<Boolean> granted = awaited;
    // A thread that waits for it is about to submit, and can wake the network thread then.
    if (granted == null || !granted.complete(true) || lease.loss() != null) {
      lease.wake();
    }
  }

  @Override
  void afterOutOfMemory() {
    Connection connection = unannounced;
    unannounced = null;
    if (connection != null) {
      onConnection(connection);
    }
  }

  private void attach(Connection connection) {
    Waiter wish = Objects.requireNonNull(waiter);
    if (!connection.isOpen()) {
      if (lease.loss() == null) {
        request(wish.since()); // it died while it was idle
      }
    } else if (lease.onConnection(connection)) {
      connection.setListener(this);
      lease.onProgress();
    } else {
      pool.release(connection);
    }
  }

  @Override
  public void onRefused(PenstockException reason) {
    refuse(reason, false);
  }

  @Override
  public void onTimeout(PenstockException reason) {
    refuse(reason, true);
  }

  private void refuse(PenstockException reason, boolean timedOut) {
    CompletableFuture<Boolean> granted = awaited;
    if (granted != null) {
      granted.completeExceptionally(reason);
    }
    lease.execute(
        () -> {
          lease.onLost(reason, timedOut);
          lease.onProgress();
        });
  }

  @Override
  public void checkHealth(Connection connection, long now) {
    BlockedThreadCheck.run(lease, connection, now);
  }

  @Override
  public void onProgress() {
    if (lease.loss() == null) {
      lease.onProgress();
    } else {
      // The loop may end now, and then only the mailbox keeps other threads apart.
      lease.execute(lease::onProgress);
    }
  }

  @Override
  public void onLost(PenstockException cause) {
    lease.onLost(cause, false);
  }

  @Override
  public void onNotification(Notification notification) {
    lease.listener.onNotification(notification);
  }
}
