package dev.penstock.everyday;

import static dev.penstock.contract.Stages.await;
import static dev.penstock.contract.Stages.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.api.Database;
import dev.penstock.contract.Stages;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Thousands of threads wait in a blocking call at once. They are virtual where the JDK has those,
 * so a call that kept its carrier would leave most of them unable to start.
 */
class VirtualThreadTest extends Fixture {
  private static final int THREADS = 2000;
  private static final String ECHO = "select $1::int";

  @Test
  void join() throws Exception {
    assertAllWaitThenEcho(n -> single.sql(ECHO, n).one(int.class).join());
  }

  @Test
  void transactionBlocking() throws Exception {
    assertAllWaitThenEcho(
        n -> single.transactionBlocking(tx -> tx.sql(ECHO, n).one(int.class).join()));
  }

  @Test
  void stream() throws Exception {
    assertAllWaitThenEcho(
        n -> {
          try (Stream<Integer> rows = single.sql(ECHO, n).stream(int.class)) {
            return rows.toList().get(0);
          }
        });
  }

  @Test
  void close() throws Exception {
    Database closing = open(builder().maxConnections(1));
    assertAllWaitThenEcho(
        closing,
        n -> {
          closing.close();
          return n;
        });
  }

  private void assertAllWaitThenEcho(IntUnaryOperator call) throws Exception {
    assertAllWaitThenEcho(single, call);
  }

  private static void assertAllWaitThenEcho(Database database, IntUnaryOperator call)
      throws Exception {
    ThreadFactory factory = lightestThreads();
    List<Thread> threads = new ArrayList<>();
    Executor threadEach = task -> threads.add(factory.newThread(task));
    List<Integer> numbers = IntStream.range(0, THREADS).boxed().toList();
    var echoes =
        numbers.stream()
            .map(n -> CompletableFuture.supplyAsync(() -> call.applyAsInt(n), threadEach))
            .toList();
    CompletableFuture<Long> held = holdAtGate(database);

    threads.forEach(Thread::start);
    eventually(
        () ->
            assertThat(threads)
                .map(Thread::getState)
                .isSubsetOf(Thread.State.WAITING, Thread.State.TIMED_WAITING));
    observer.openGate();

    assertThat(await(held)).isOne();
    assertThat(echoes).map(Stages::await).isEqualTo(numbers);
  }

  private static ThreadFactory lightestThreads() throws ReflectiveOperationException {
    if (Runtime.version().feature() < 21) {
      return Executors.defaultThreadFactory();
    }
    Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
    return (ThreadFactory)
        Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
  }
}
