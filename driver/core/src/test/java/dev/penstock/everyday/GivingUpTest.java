package dev.penstock.everyday;

import static dev.penstock.contract.Observer.WAIT_AT_GATE;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.penstock.api.SqlClient;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Completing a driver's future early, or interrupting a blocking call, stops the work. */
class GivingUpTest extends SharingFixture {
  private static final String ENDLESS_INSERT = "insert into t select 1 from pg_sleep(600)";

  enum Way {
    CANCEL(future -> future.cancel(false)),
    OR_TIMEOUT(future -> future.orTimeout(1, MILLISECONDS)),
    COMPLETE_ON_TIMEOUT(future -> future.completeOnTimeout(null, 1, MILLISECONDS)),
    COMPLETE(future -> future.complete(null)),
    COMPLETE_EXCEPTIONALLY(future -> future.completeExceptionally(new IllegalStateException())),
    COMPLETE_ASYNC(future -> future.completeAsync(() -> null));

    private final Consumer<CompletableFuture<?>> action;

    Way(Consumer<CompletableFuture<?>> action) {
      this.action = action;
    }

    void giveUp(CompletableFuture<?> future) {
      action.accept(future);
      eventually(() -> assertThat(future).isDone());
    }
  }

  @ParameterizedTest
  @EnumSource
  void whatIsUnsentIsWithdrawn(Way way) {
    CompletableFuture<Void> holder = borrow(single);
    way.giveUp(insert(single, 1));
    way.giveUp(single.transaction(tx -> insert(tx, 2)));

    holder.complete(null);
    await(insert(single, 3));
    assertThat(observer.stored()).containsExactly(3);
  }

  @ParameterizedTest
  @EnumSource
  void aRunningStatementIsStopped(Way way) {
    int pid = pid(single);
    var running = single.sql(ENDLESS_INSERT).count();
    awaitWaiting("PgSleep", 1);

    way.giveUp(running);

    assertThat(pid(single)).isEqualTo(pid);
    assertThat(observer.stored()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void aTransactionRollsBackWhileItsBodyWaitsForSomethingElse(Way way) {
    var inserted = new CompletableFuture<Long>();
    var transaction =
        single.transaction(
            tx ->
                insert(tx, 1)
                    .thenAccept(inserted::complete)
                    .thenCompose(none -> new CompletableFuture<Long>()));
    await(inserted);

    way.giveUp(transaction);

    assertThat(await(insert(single, 1))).as("its connection and its lock are free").isOne();
  }

  @Test
  void everyKindOfRunningWorkIsStopped() {
    observer.run("create procedure endless() language sql as '" + ENDLESS_INSERT + "'");
    SqlClient tenant = single.with("app.tenant", "a");
    List<Supplier<CompletableFuture<?>>> kinds =
        List.of(
            () -> single.batch(ENDLESS_INSERT + " where $1", List.of(true, true)),
            () -> single.script("select 1; " + ENDLESS_INSERT),
            () -> single.atomically(single.sql(INSERT, 2), single.sql(ENDLESS_INSERT)),
            () -> single.atomically(tx -> tx.sql(ENDLESS_INSERT).count()),
            () -> single.transaction(tx -> tx.transaction(in -> in.sql(ENDLESS_INSERT).count())),
            () -> single.session(session -> session.sql(ENDLESS_INSERT).count()),
            () ->
                single.copyOut(
                    "copy (select pg_sleep(600)) to stdout", new ByteArrayOutputStream()),
            () -> single.sql("call endless()").count(),
            () -> tenant.sql(ENDLESS_INSERT).count(),
            () -> tenant.sql("call endless()").count());
    for (var kind : kinds) {
      CompletableFuture<?> running = kind.get();
      awaitWaiting("PgSleep", 1);
      running.cancel(true);
      pid(single);
      awaitWaiting("PgSleep", 0);
    }
    assertThat(observer.stored()).isEmpty();
  }

  /** In a backlog the driver sends a question of its own behind a text that is new to it. */
  @Test
  void aNewStatementInABacklogIsStopped() {
    var started =
        asBacklog(single, 1, () -> List.of(single.sql(ENDLESS_INSERT).count(), insert(single, 2)));
    awaitWaiting("PgSleep", 1);

    started.get(0).cancel(true);

    await(started.get(1));
    assertThat(observer.stored()).containsExactly(2);
  }

  @Test
  void aSessionsStatementsAreStoppedOnceNoWantedOneCanBeHit() {
    observer.closeGate();
    single.sessionBlocking(
        session -> {
          var wanted = session.sql(WAIT_AT_GATE).count();
          var unwanted = Stream.generate(session.sql(ENDLESS_INSERT)::count).limit(2).toList();
          observer.awaitWaitingAtGate(1);
          unwanted.forEach(each -> each.cancel(true));
          observer.openGate();
          await(wanted);
          return await(insert(session, 2));
        });
    assertThat(observer.stored()).containsExactly(2);
  }

  @Test
  void anInterruptStopsAJoinInsideABlockingBody() {
    Throwable thrown =
        interrupted(
            () -> awaitWaiting("PgSleep", 1),
            () ->
                single.transactionBlocking(
                    tx -> insert(tx, 2).join() + tx.sql(ENDLESS_INSERT).count().join()));

    failsCleanly(failedFuture(thrown), "57014");
    pid(single);
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void anInterruptRollsBackEvenIfTheBodyCarriesOn() {
    Throwable thrown =
        interrupted(
            () -> awaitWaiting("PgSleep", 1),
            () ->
                single.transactionBlocking(
                    tx -> {
                      insert(tx, 2);
                      catchThrowable(tx.sql(ENDLESS_INSERT).count()::join);
                      return "ignored";
                    }));

    failsCleanly(failedFuture(thrown), "57014");
    assertThat(observer.stored()).isEmpty();
  }

  @Test
  void anInterruptEndsTheWaitForAConnection() {
    CompletableFuture<Void> holder = borrow(single);

    Throwable thrown =
        interrupted(
            () -> eventually(() -> assertThat(single.stats().waiting()).isOne()),
            () -> single.transactionBlocking(tx -> insert(tx, 1).join()));

    failsCleanly(failedFuture(thrown), "57014");
    assertThat(single.stats().waiting()).isZero();
    holder.complete(null);
  }

  @Test
  void anInterruptStopsABlockingStream() {
    Throwable thrown =
        interrupted(
            () -> awaitWaiting("PgSleep", 1),
            () -> single.sql(ENDLESS_INSERT + " returning n").stream(int.class).toList());

    fails(failedFuture(thrown), "57014");
    pid(single);
    assertThat(observer.stored()).isEmpty();
  }

  /** Interrupts a call once it has come far enough, and returns what it threw. */
  private static Throwable interrupted(Runnable awaitMoment, Supplier<?> call) {
    var thrown = new CompletableFuture<Throwable>();
    var flagKept = new AtomicBoolean();
    var thread =
        new Thread(
            () -> {
              Throwable failure = catchThrowable(call::get);
              flagKept.set(Thread.interrupted());
              thrown.complete(failure);
            });
    thread.start();
    awaitMoment.run();
    thread.interrupt();
    Throwable failure = await(thrown);
    assertThat(flagKept).as("the thread's interrupt flag").isTrue();
    return failure;
  }
}
