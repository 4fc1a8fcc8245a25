package dev.penstock.benchmarks.pool;

import dev.penstock.benchmarks.Runner;
import dev.penstock.benchmarks.Sample;
import dev.penstock.benchmarks.client.Client;
import dev.penstock.benchmarks.client.Turn;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** Puts a case's callers on one pool. */
final class PoolRunner implements Runner, Turn.Requests {
  /** Shares no factor with 100, so that the callers meet their slow keys at different times. */
  private static final int KEYS_BETWEEN_CALLERS = 37;

  /** A turn ends by waiting for its last slow reads, which must be a small part of it. */
  private static final int STRETCH_FOR_SLOW_READS = 4;

  private final PooledClient client;
  private final Work work;
  private final Callers callers;
  private final int count;

  PoolRunner(PooledClient client, Work work, Callers callers, int count) {
    this.client = client;
    this.work = work;
    this.callers = callers;
    this.count = count;
  }

  @Override
  public Sample turn(Duration length) throws Exception {
    Duration steady = length.multipliedBy(work == Work.MIXED_READ ? STRETCH_FOR_SLOW_READS : 1);
    return switch (callers) {
      case THREADS -> new Turn(this, count, true, true).measure(steady, 1);
      case VIRTUAL_THREADS -> new Turn(this, count, virtualThreads(), true).measure(steady, 1);
      case CALLBACKS -> new Turn(this, count, false, true).measure(steady, 1);
      case BURSTS -> new Turn(this, count, false, true).measureBursts(length);
    };
  }

  @Override
  public void send(int request, Client.Answer answer) {
    if (callers.waitForAnswers()) {
      client.answerAfterCall(key(request), answer);
    } else {
      client.start(key(request), answer);
    }
  }

  @Override
  public int rightAnswer(int request) {
    return work.rightAnswer(key(request));
  }

  /** With them, the 99th percentile would fall on their edge, and say nothing of the pool. */
  @Override
  public boolean isTimed(int request) {
    return !work.isSlowAmongFast(key(request));
  }

  @Override
  public void close() {
    client.close();
  }

  /** Each caller counts up, so all have the same share of slow keys, however fast they are. */
  private int key(int request) {
    return (request % count * KEYS_BETWEEN_CALLERS + request / count) % Schema.KEYS;
  }

  /** By reflection, since the module is compiled for Java 17. */
  private static Executor virtualThreads() throws ReflectiveOperationException {
    return (Executor) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
  }
}
