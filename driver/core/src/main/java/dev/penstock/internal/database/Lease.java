package dev.penstock.internal.database;

import dev.penstock.api.Database;
import dev.penstock.error.PenstockException;
import dev.penstock.internal.net.ConnectionSettings;
import dev.penstock.internal.pool.Use;
import dev.penstock.internal.protocol.Backend;
import dev.penstock.internal.protocol.Failures;
import dev.penstock.internal.settings.SessionSettings;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * One of a database's connections, lent to a front in another module. Any thread may call {@link
 * #execute} and {@link #settings}. The rest is for the tasks that it runs, and for its jobs.
 */
@SuppressWarnings("FutureReturnValueIgnored") // the callbacks here do not throw
public final class Lease implements Executor, Paced {
  final Pinned session;
  private final Engine engine;
  private final Lane lane;
  private volatile boolean waitsForUser = true;
  private volatile boolean stalled;
  private boolean ended;

  private Lease(Engine engine, Lane lane) {
    this.engine = engine;
    this.lane = lane;
    session = new Pinned(engine, lane, null, null);
    engine.streams.add(this);
  }

  /** Whether a connection can be borrowed from it. */
  public static boolean isLender(Database database) {
    return database instanceof PenstockDatabase;
  }

  /** Completes on the connection's thread. Cancelling the future stops the wait. */
  public static CompletableFuture<Lease> from(Database database) {
    return from(database, ((PenstockDatabase) database).engine.settings.connection());
  }

  /** Like {@link #from(Database)}, for a connection that has logged in with other settings. */
  public static CompletableFuture<Lease> from(Database database, ConnectionSettings settings) {
    Engine engine = ((PenstockDatabase) database).engine;
    PenstockException refusal = engine.admit(0, true);
    if (refusal != null) {
      return CompletableFuture.failedFuture(refusal);
    }
    CompletableFuture<Lease> result = new CompletableFuture<>();
    CompletableFuture<Lane> loan = engine.borrow(Use.SESSION, settings);
    result.whenComplete((lease, gaveUp) -> loan.cancel(false));
    loan.whenComplete(
        (lane, failure) -> {
          if (failure != null) {
            engine.finish(0, true);
            result.completeExceptionally(failure);
            return;
          }
          Lease lease = new Lease(engine, lane);
          lease.execute(
              () -> {
                if (!result.complete(lease)) {
                  lease.end(true, () -> {});
                }
              });
        });
    return result;
  }

  /** Runs tasks in order on the connection's thread, and one at a time even once that has ended. */
  @Override
  public void execute(Runnable task) {
    lane.mailbox.execute(task);
  }

  public SessionSettings settings() {
    return engine.settings;
  }

  public boolean isOpen() {
    return !ended && lane.connection.isOpen();
  }

  /** Whether it is past its lifetime, or its server is no longer of the kind that was asked for. */
  public boolean isRetired() {
    return engine.pool.isRetired(lane.connection);
  }

  /** It may be another borrower's unless the lease {@link #isOpen}. */
  public Backend backend() {
    return lane.connection.backend();
  }

  public void send(LeasedJob job) {
    if (ended) {
      job.withdraw(Failures.of(Failures.NO_CONNECTION, "The connection is closed."));
    } else {
      job.admit(null);
      lane.add(job);
    }
  }

  /** To be called when a job that was not ready for a row may have become so. */
  public void resumeReading() {
    if (waitsForUser && !ended && !lane.inFlight.isEmpty()) {
      setWaitsForUser(false);
    }
    lane.connection.resumeReading();
  }

  /** Once its jobs have ended, gives the connection back or else closes it, and runs the task. */
  public void end(boolean reuse, Runnable then) {
    if (!ended) {
      ended = true;
      if (reuse) {
        lane.release();
      } else {
        lane.whenIdle(lane.connection::close);
      }
      lane.whenIdle(
          () -> {
            engine.streams.remove(this);
            engine.finish(0, true);
          });
    }
    lane.whenIdle(then);
  }

  void setWaitsForUser(boolean waits) {
    waitsForUser = waits;
    stalled = false;
  }

  @Override
  public boolean checkStalled() {
    boolean was = stalled;
    stalled = waitsForUser;
    return was && stalled;
  }

  @Override
  public void abandon(RuntimeException reason) {
    lane.abort(Engine.closedFailure());
    execute(() -> end(true, () -> {}));
  }
}
