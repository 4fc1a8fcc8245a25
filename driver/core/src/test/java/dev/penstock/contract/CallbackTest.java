package dev.penstock.contract;

import static dev.penstock.contract.Queries.DIVIDE_BY_ZERO;
import static dev.penstock.contract.Queries.execute;
import static dev.penstock.contract.Queries.insert;
import static dev.penstock.contract.Queries.value;
import static dev.penstock.contract.Stages.assertEachThrows;
import static dev.penstock.contract.Stages.assertFails;
import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.failure;
import static dev.penstock.contract.Stages.submit;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.collectingAndThen;
import static java.util.stream.Collectors.counting;
import static jdk.incubator.sql2.AdbaSessionProperty.EXECUTOR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.logging.Level;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jdk.incubator.sql2.Operation;
import jdk.incubator.sql2.Session;
import org.junit.jupiter.api.Test;

/** Where user code runs, and what it can and cannot do to a session. */
class CallbackTest extends Fixture {
  @Test
  void callbacksAndStagesRunOnTheSessionsOwnThread() {
    Thread own = networkThread(session);
    holdAtGate(session);
    var completing = insert(session, 1).thenApply(count -> Thread.currentThread());
    var handling = new CompletableFuture<Thread>();
    submit(
        session.operation(DIVIDE_BY_ZERO).onError(e -> handling.complete(Thread.currentThread())));
    observer.openGate();

    assertThat(own.getName()).startsWith("penstock-");
    assertThat(List.of(await(completing), await(handling))).containsOnly(own);
    assertThat(networkThread(dataSource.getSession())).isNotSameAs(own);
  }

  @Test
  void executorCompletesStagesInOrderEvenWithManyThreads() {
    ExecutorService pool = Executors.newFixedThreadPool(4, task -> new Thread(task, "users-own"));
    closeAfterTest(pool::shutdown);
    Session elsewhere = sessionWith(EXECUTOR, pool);
    holdAtGate(elsewhere);
    var seen = new CopyOnWriteArrayList<String>();
    for (int i = 0; i < 500; i++) {
      value(elsewhere, "select $1", i)
          .thenAccept(n -> seen.add(Thread.currentThread().getName() + n));
    }
    observer.openGate();
    await(elsewhere.closeOperation());
    assertThat(seen).isEqualTo(IntStream.range(0, 500).mapToObj(n -> "users-own" + n).toList());
  }

  @Test
  void stagesCompleteEvenIfTheExecutorRefusesThem() {
    ExecutorService pool = Executors.newSingleThreadExecutor();
    Session elsewhere = sessionWith(EXECUTOR, pool);
    pool.shutdown();
    Stages.settle(insert(elsewhere, 1));
    Stages.settle(submit(elsewhere.closeOperation()));
    assertThat(observer.stored()).containsExactly(1);
  }

  @Test
  void waitingOnTheNetworkThreadThrowsInsteadOfDeadlocking() {
    var done = value(session, "select 1");
    await(
        onNetworkThread(
            session,
            () -> {
              var later = value(session, "select 2");
              assertEachThrows(
                  IllegalStateException.class,
                  later::join,
                  later::get,
                  () -> later.get(1, SECONDS),
                  () -> later.thenApply(n -> n).thenCompose(n -> done).join());
              return done.join();
            }));
    assertUsable(session);
  }

  @Test
  void networkThreadMayWaitForAnotherSession() {
    Session other = attached(dataSource);
    assertThat(await(onNetworkThread(session, () -> value(other, "select 1").join()))).isEqualTo(1);
  }

  @Test
  void throwingUserCodeFailsOnlyItsOwnOperationWhichStaysCommitted() {
    var bug = new StackOverflowError("not even an Exception");
    Supplier<Object> buggy =
        () -> {
          throw bug;
        };
    String insert = "insert into t values (null), (null) returning n";
    Stream.<Operation<Object>>of(
            session.rowOperation(insert).collect(buggy, (all, row) -> {}),
            session.rowOperation(insert).collect(Object::new, (all, row) -> buggy.get()),
            session.rowOperation(insert).collect(collectingAndThen(counting(), n -> buggy.get())),
            session.rowCountOperation(insert).apply(count -> buggy.get()),
            session.localOperation().onExecution(buggy::get))
        .forEach(operation -> assertThat(failure(submit(operation))).isSameAs(bug));
    assertUsable(session);
    // A collector whose supplier throws may do so before its statement is sent.
    assertThat(observer.stored().size()).isIn(6, 8);
  }

  @Test
  void throwingHandlerOrListenerIsLogged() {
    var log = new LogCapture();
    session.logger(log.logger);
    session.registerLifecycleListener(
        (source, previous, current) -> {
          throw new ArithmeticException("listener bug");
        });
    Consumer<Throwable> handler =
        error -> {
          throw new ArithmeticException("handler bug");
        };
    assertFails(submit(session.operation(DIVIDE_BY_ZERO).onError(handler)), "22012");
    await(session.closeOperation());
    assertThat(log.text(Level.WARNING)).contains("handler bug", "listener bug");
  }

  @Test
  void threadsSharingASessionEachGetTheirOwnAnswers() throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(16);
    closeAfterTest(pool::shutdownNow);
    List<Callable<Object>> calls =
        IntStream.range(0, 5000)
            .<Callable<Object>>mapToObj(n -> () -> await(value(session, "select $1", n)))
            .toList();
    List<Future<Object>> answers = pool.invokeAll(calls);
    for (int n = 0; n < calls.size(); n++) {
      assertThat(answers.get(n).get()).isEqualTo(n);
    }
  }

  @Test
  void everyOperationAcceptedWhileTheSessionEndsCompletes() {
    for (int round = 0; round < 30; round++) {
      Session racing = dataSource.getSession();
      var accepted = new ArrayList<CompletableFuture<?>>();
      value(racing, "select 1").thenRunAsync(round % 2 == 0 ? racing::close : racing::abort);
      assertThatIllegalStateException()
          .isThrownBy(
              () -> {
                while (!Thread.currentThread().isInterrupted()) {
                  accepted.add(execute(racing, ""));
                  LockSupport.parkNanos(1000);
                }
              });
      accepted.forEach(Stages::settle);
      awaitClosed(racing);
    }
  }

  private static Thread networkThread(Session session) {
    return await(onNetworkThread(session, Thread::currentThread));
  }

  private static <T> CompletableFuture<T> onNetworkThread(Session session, Supplier<T> code) {
    return submit(session.<T>rowCountOperation("select 1").apply(count -> code.get()));
  }
}
