package dev.penstock.internal.database;

import dev.penstock.api.Database;
import dev.penstock.api.Listening;
import dev.penstock.api.Notice;
import dev.penstock.api.Notification;
import dev.penstock.api.PoolStats;
import dev.penstock.api.ServerAddress;
import dev.penstock.api.SqlClient;
import dev.penstock.api.Tx;
import dev.penstock.internal.adba.SharedDataSource;
import dev.penstock.internal.front.Keeper;
import dev.penstock.internal.front.Stage;
import dev.penstock.internal.pool.Use;
import dev.penstock.internal.protocol.Failures;
import dev.penstock.internal.protocol.Pooler;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import jdk.incubator.sql2.DataSource;
import org.jspecify.annotations.Nullable;

/** Sends each job to a shared connection or to one of its own. */
@SuppressWarnings("FutureReturnValueIgnored") // the callbacks here do not throw
final class PenstockDatabase extends Client implements Database {
  /** After a close, how long a stream may go unread before it is stopped. */
  private static final Duration READER_GRACE = Duration.ofSeconds(1);

  private final SharedDataSource adba;
  private final SharedLanes shared;
  private final Channels channels;
  private final AtomicBoolean closing = new AtomicBoolean();
  private final CompletableFuture<Boolean> closed = new CompletableFuture<>();

  PenstockDatabase(SharedDataSource adba, Consumer<Notice> noticeListener) {
    super(new Engine(adba.pool(), adba.settings(), noticeListener));
    this.adba = adba;
    shared = new SharedLanes(engine);
    channels = new Channels(engine);
  }

  @Override
  void route(Job<?> job) {
    if (job.isWithdrawn()) {
      return;
    } else if (job.use() == Use.SHARED) {
      shared.submit(job);
      return;
    }
    CompletableFuture<Lane> loan = engine.borrow(job.use());
    job.result.whenComplete((value, failure) -> loan.cancel(false));
    loan.whenComplete(
        (lane, failure) -> {
          if (failure == null) {
            lane.add(job);
            lane.release();
          } else {
            job.withdraw(Stage.unchecked(failure));
          }
        });
  }

  @Override
  Bracket bracket(Tx options) {
    return borrowing(
        Use.TRANSACTION,
        options.maxAttempts(),
        lane -> Span.transaction(engine, lane, null, options));
  }

  private Bracket sessionBracket() {
    if (engine.isPooled()) {
      return new Bracket(
          engine, 1, true, () -> CompletableFuture.failedFuture(Pooler.refused("session()", null)));
    }
    OuterTransaction outer = outerTransaction();
    return borrowing(
        Use.SESSION,
        1,
        lane -> {
          Span session = Span.session(engine, lane);
          session.client.openedIn = outer;
          return session;
        });
  }

  private Bracket borrowing(Use use, int attempts, Function<Lane, Span> begin) {
    return new Bracket(
        engine,
        attempts,
        true,
        () -> {
          CompletableFuture<Lane> loan = engine.borrow(use);
          CompletableFuture<Span> opening = new CompletableFuture<>();
          opening.whenComplete((span, gaveUp) -> loan.cancel(false));
          loan.whenComplete(
              (lane, failure) -> {
                if (failure != null) {
                  opening.completeExceptionally(failure);
                } else if (!opening.complete(begin.apply(lane))) {
                  lane.release();
                }
              });
          return opening;
        });
  }

  @Override
  public <T extends @Nullable Object> CompletableFuture<T> session(
      Function<SqlClient, ? extends CompletionStage<T>> body) {
    return sessionBracket().run(Objects.requireNonNull(body, "body"));
  }

  @Override
  public <T extends @Nullable Object> T sessionBlocking(Function<SqlClient, T> body) {
    return sessionBracket().runBlocking(Objects.requireNonNull(body, "body"));
  }

  @Override
  public CompletableFuture<Listening> listen(
      String channel, Consumer<Notification> onNotification, Runnable onMissed) {
    return channels.listen(channel, onNotification, onMissed);
  }

  @Override
  public DataSource dataSource() {
    return adba.dataSource();
  }

  @Override
  public PoolStats stats() {
    return shared.stats();
  }

  @Override
  public ServerAddress address() {
    return engine.settings.connection().address();
  }

  @Override
  public void close() {
    if (closing.compareAndSet(false, true)) {
      channels.close();
      engine.close();
      CompletableFuture<?> sessionsEnded = adba.drain().get();
      stopUnreadStreams();
      CompletableFuture.allOf(engine.drained, sessionsEnded)
          .thenRun(
              () -> {
                engine.pool.close();
                shared.close();
                closed.complete(true);
              });
    }
    if (engine.isInsideWork() || !await()) {
      Keeper.holdJvmUntil(closed);
    }
  }

  /** Returns false if the thread was interrupted. */
  private boolean await() {
    try {
      return closed.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    } catch (ExecutionException e) {
      throw new AssertionError(e);
    }
  }

  private void stopUnreadStreams() {
    for (Paced stream : engine.streams) {
      if (stream.checkStalled()) {
        String message = "The Database was closed while the stream was not being read.";
        stream.abandon(Failures.uncertain(Failures.NO_CONNECTION, message, null, null));
      }
    }
    if (!engine.drained.isDone()) {
      engine.workers.after(READER_GRACE, this::stopUnreadStreams);
    }
  }

  /** The server and the database, and never the password. */
  @Override
  public String toString() {
    return "Database " + engine.settings.connection();
  }
}
