package dev.penstock.loadtest;

import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;
import org.apache.jmeter.assertions.AssertionResult;
import org.apache.jmeter.engine.util.NoThreadClone;
import org.apache.jmeter.samplers.SampleEvent;
import org.apache.jmeter.samplers.SampleListener;
import org.apache.jmeter.samplers.SampleMonitor;
import org.apache.jmeter.samplers.SampleResult;
import org.apache.jmeter.samplers.Sampler;
import org.apache.jmeter.testelement.AbstractTestElement;
import org.apache.jmeter.threads.JMeterContextService;
import org.jspecify.annotations.Nullable;

/**
 * Listens to one run, and stops each thread at its quota. It times requests itself, because JMeter
 * rounds to milliseconds.
 *
 * <p>A thread's first request opens its connection and is not counted. The clock starts when all
 * threads have made theirs.
 */
class Recorder extends AbstractTestElement implements SampleListener, SampleMonitor, NoThreadClone {
  private static final int SHOWN_CHARACTERS = 200;

  private final Quota quota;
  private final Phaser startingLine;
  private final Queue<Client> clients = new ConcurrentLinkedQueue<>();
  private final AtomicReference<@Nullable String> firstFailure = new AtomicReference<>();
  private volatile long start;

  @SuppressWarnings("ThreadLocalUsage") // The threads end with the run.
  private final ThreadLocal<Client> current = ThreadLocal.withInitial(Client::new);

  Recorder(int threads, Quota quota) {
    this.quota = quota;
    startingLine =
        new Phaser(threads) {
          @Override
          protected boolean onAdvance(int phase, int parties) {
            beforeStart();
            start = System.nanoTime();
            return true;
          }
        };
  }

  /** Runs once all threads are connected, and holds them back until it returns. */
  void beforeStart() {}

  /** Stops each thread after its current request. */
  void fail(String reason) {
    firstFailure.compareAndSet(null, reason);
    startingLine.forceTermination();
  }

  /** The result of a finished run, or the first failure: a failed run has no throughput. */
  Measurement measurement() {
    String failure = firstFailure.get();
    if (failure != null) {
      throw new LoadTestException(failure);
    }
    if (clients.isEmpty() || !clients.stream().allMatch(client -> client.done)) {
      throw new LoadTestException("JMeter stopped before the end of a run. Check the plan.");
    }
    return new Measurement(
        clients.stream().flatMapToLong(client -> client.latencies.build()),
        clients.stream().mapToLong(client -> client.answered - start).max().orElseThrow());
  }

  @Override
  public void sampleStarting(Sampler sampler) {
    current.get().sent = System.nanoTime();
  }

  @Override
  public void sampleEnded(Sampler sampler) {
    current.get().answered = System.nanoTime();
  }

  /** Comes after the plan's assertions. */
  @Override
  public void sampleOccurred(SampleEvent event) {
    Client client = current.get();
    if (!event.getResult().isSuccessful()) {
      fail(describe(event.getResult()));
    } else if (!client.connected) {
      client.connected = true;
      clients.add(client);
      startingLine.arriveAndAwaitAdvance();
    } else {
      client.latencies.add(client.answered - client.sent);
      client.requests++;
      client.done = quota.isMet(client.requests, client.answered - start);
    }
    if (client.done || firstFailure.get() != null) {
      JMeterContextService.getContext().getThread().stop();
    }
  }

  @Override
  public void sampleStarted(SampleEvent event) {}

  @Override
  public void sampleStopped(SampleEvent event) {}

  private static String describe(SampleResult result) {
    String request = "GET " + result.getUrlAsString();
    if (!result.getResponseCode().matches("[0-9]+")) {
      return request + " got no answer. " + result.getResponseMessage();
    }
    String body = result.getResponseDataAsString().replaceAll("\\p{Cntrl}+", " ");
    String failedCheck =
        Arrays.stream(result.getAssertionResults())
            .filter(AssertionResult::isFailure)
            .map(check -> ", failing the check \"" + check.getName() + "\"")
            .findFirst()
            .orElse("");
    return "%s answered %s with \"%s\"%s."
        .formatted(
            request,
            result.getResponseCode(),
            body.substring(0, Math.min(body.length(), SHOWN_CHARACTERS)),
            failedCheck);
  }

  /** What one thread knows, so that the threads share nothing while they are measured. */
  private static final class Client {
    final LongStream.Builder latencies = LongStream.builder();
    long sent;
    long answered;
    long requests;
    boolean connected;
    boolean done;
  }
}
