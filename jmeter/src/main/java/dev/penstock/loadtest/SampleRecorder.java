package dev.penstock.loadtest;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.apache.jmeter.assertions.AssertionResult;
import org.apache.jmeter.control.TransactionController;
import org.apache.jmeter.engine.util.NoThreadClone;
import org.apache.jmeter.samplers.SampleEvent;
import org.apache.jmeter.samplers.SampleListener;
import org.apache.jmeter.samplers.SampleMonitor;
import org.apache.jmeter.samplers.SampleResult;
import org.apache.jmeter.samplers.Sampler;
import org.apache.jmeter.testelement.AbstractTestElement;
import org.apache.jmeter.testelement.ThreadListener;
import org.apache.jmeter.threads.JMeterContextService;
import org.jspecify.annotations.Nullable;

/**
 * Paces one run of a sweep and keeps its samples, failed ones too. It times requests itself,
 * because JMeter rounds to milliseconds. The run begins with its first thread.
 */
final class SampleRecorder extends AbstractTestElement
    implements SampleListener, SampleMonitor, ThreadListener, NoThreadClone {
  private static final int SHOWN_CHARACTERS = 200;

  private final Pacing pacing;
  private final Queue<Client> clients = new ConcurrentLinkedQueue<>();
  private volatile long originNanos;
  private volatile long originMillis;
  private volatile @Nullable String firstFailure;

  @SuppressWarnings("ThreadLocalUsage") // The threads end with the run.
  private final ThreadLocal<Client> current = ThreadLocal.withInitial(Client::new);

  SampleRecorder(Pacing pacing) {
    this.pacing = pacing;
  }

  /** When the run began, in milliseconds since 1970. */
  long originMillis() {
    return originMillis;
  }

  @Nullable String firstFailure() {
    return firstFailure;
  }

  long silentThreads() {
    return clients.stream().filter(client -> client.samples.isEmpty()).count();
  }

  /** Call it once the run is over. */
  List<Sample> samples() {
    var samples = new ArrayList<Sample>();
    clients.forEach(client -> samples.addAll(client.samples));
    samples.addAll(pacing.unsent(clients.stream().mapToLong(client -> client.end).max().orElse(0)));
    return samples;
  }

  @Override
  public void threadStarted() {
    synchronized (clients) {
      if (clients.isEmpty()) {
        originMillis = System.currentTimeMillis();
        originNanos = System.nanoTime();
      }
      clients.add(current.get());
    }
    takeTurn(current.get());
  }

  @Override
  public void sampleStarting(Sampler sampler) {
    Client client = current.get();
    client.start = pacing.awaitStart(client.turn, this::now);
  }

  @Override
  public void sampleEnded(Sampler sampler) {
    current.get().end = now();
  }

  /** Comes after the plan's assertions, and not at all for an action such as a pause. */
  @Override
  public void sampleOccurred(SampleEvent event) {
    Client client = current.get();
    SampleResult result = event.getResult();
    if (TransactionController.isFromTransactionController(result)) {
      long start = client.end - TimeUnit.MILLISECONDS.toNanos(result.getTime());
      if (pacing.countsTransaction(Math.max(start, 0), client.end)) {
        client.keep(start, result, true);
      }
      return;
    }
    if (!result.isSuccessful() && firstFailure == null) {
      firstFailure = describe(result);
    }
    if (pacing.counts(client.turn, client.start)) {
      client.keep(client.start, result, false);
    }
    takeTurn(client);
  }

  private void takeTurn(Client client) {
    client.turn = pacing.nextTurn(now());
    if (client.turn == Pacing.NO_TURN) {
      JMeterContextService.getContext().getThread().stop();
    }
  }

  private long now() {
    return System.nanoTime() - originNanos;
  }

  private static String describe(SampleResult result) {
    String message =
        String.valueOf(result.getResponseMessage()).replaceAll("[\\s\\p{Cntrl}]+", " ");
    String code =
        result.getResponseCode().matches("[0-9]{3}") ? result.getResponseCode() + " " : "";
    String reason =
        Arrays.stream(result.getAssertionResults())
            .filter(check -> check.isFailure() || check.isError())
            .map(AssertionResult::getName)
            .map(name -> ", failing the check \"" + name + "\"")
            .findFirst()
            .orElse("");
    return "\"%s\" got %s%s%s"
        .formatted(
            result.getSampleLabel(),
            code,
            message.substring(0, Math.min(message.length(), SHOWN_CHARACTERS)),
            code.isEmpty() ? "" : reason);
  }

  @Override
  public void threadFinished() {}

  @Override
  public void sampleStarted(SampleEvent event) {}

  @Override
  public void sampleStopped(SampleEvent event) {}

  /** What one thread knows. */
  private static final class Client {
    final List<Sample> samples = new ArrayList<>();
    long turn;
    long start;
    long end;

    void keep(long from, SampleResult result, boolean isTransaction) {
      boolean isSuccess = result.isSuccessful();
      String code = isSuccess ? "" : result.getResponseCode();
      samples.add(new Sample(from, end, result.getSampleLabel(), code, isSuccess, isTransaction));
    }
  }
}
