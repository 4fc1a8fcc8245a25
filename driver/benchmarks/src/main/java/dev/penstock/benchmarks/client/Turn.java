package dev.penstock.benchmarks.client;

import dev.penstock.benchmarks.Figure;
import dev.penstock.benchmarks.Meter;
import dev.penstock.benchmarks.Problem;
import dev.penstock.benchmarks.Sample;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Keeps a client busy for a short time, and checks every answer. */
public final class Turn {
  /** Reused, because a thread that ends takes its count of allocated bytes with it. */
  private static final ExecutorService THREADS = Executors.newCachedThreadPool();

  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private final Requests requests;
  private final @Nullable Executor threads;
  private final boolean timed;
  private final List<Lane> lanes;
  private final AtomicReference<@Nullable String> problem = new AtomicReference<>();
  private final AtomicReference<@Nullable List<?>> records = new AtomicReference<>();
  private volatile CountDownLatch busyLanes = new CountDownLatch(0);
  private volatile boolean over;

  /**
   * Lane {@code i} sends the requests {@code i}, {@code i + lanes} and so on, one at a time.
   *
   * @param threads whether each lane is a thread that waits; otherwise each answer sends the next
   * @param timed whether latencies are recorded
   */
  public Turn(Requests requests, int lanes, boolean threads, boolean timed) {
    this(requests, lanes, threads ? THREADS : null, timed);
  }

  /** Takes the lanes' threads from an executor, if there is one. */
  public Turn(Requests requests, int lanes, @Nullable Executor threads, boolean timed) {
    this.requests = requests;
    this.threads = threads;
    this.timed = timed;
    this.lanes = IntStream.range(0, lanes).mapToObj(Lane::new).toList();
  }

  /** Runs the turn once. The sample counts {@code unitsEach} for each request. */
  public Sample measure(Duration length, int unitsEach) throws Exception {
    return withLatencies(Meter.measure(() -> run(length, PATIENCE) * unitsEach));
  }

  /** Runs the turn once, as bursts of one request from each lane, and at least one burst. */
  public Sample measureBursts(Duration length) throws Exception {
    return withLatencies(
        Meter.measure(
            () -> {
              long deadline = System.nanoTime() + length.toNanos();
              long answers;
              do {
                answers = run(Duration.ZERO, PATIENCE);
              } while (System.nanoTime() - deadline < 0);
              return answers;
            }));
  }

  private Sample withLatencies(Sample sample) {
    if (!timed) {
      return sample;
    }
    long[] latencies =
        lanes.stream().flatMapToLong(lane -> lane.latencies.build()).sorted().toArray();
    return sample
        .with(Figure.MEDIAN, latencies[latencies.length / 2])
        .with(Figure.P99, latencies[(int) Math.ceil(latencies.length * 0.99) - 1])
        .with(Figure.SLOWEST, latencies[latencies.length - 1]);
  }

  /**
   * Starts requests for {@code length}, waits for the last answers, and returns their number so
   * far. With no length, each lane sends just one.
   */
  long run(Duration length, Duration patience) throws Problem, InterruptedException {
    over = length.isZero();
    busyLanes = new CountDownLatch(lanes.size());
    for (Lane lane : lanes) {
      if (threads != null) {
        threads.execute(lane::sendAndWaitUntilOver);
      } else {
        lane.send();
      }
    }
    boolean ended = busyLanes.await(length.toNanos(), TimeUnit.NANOSECONDS);
    over = true;
    if (!ended && !busyLanes.await(patience.toNanos(), TimeUnit.NANOSECONDS)) {
      problem.compareAndSet(null, "no answer within " + patience.toSeconds() + " s");
    }
    String found = problem.get();
    if (found != null) {
      throw new Problem(found);
    }
    return lanes.stream().mapToLong(lane -> lane.answers).sum();
  }

  /**
   * The last read's records, if the client makes any. A driver that keeps its callback cannot keep
   * them alive afterwards.
   */
  @Nullable List<?> takeRecords() {
    return records.getAndSet(null);
  }

  /** The work of a turn, whose requests are numbered from 0. */
  public interface Requests {
    void send(int request, Client.Answer answer);

    int rightAnswer(int request);

    /** Whether a timed turn records this request's latency. */
    default boolean isTimed(int request) {
      return true;
    }
  }

  /** Sends one request after another. Lanes share no counter, so they never contend. */
  private final class Lane implements Client.Answer {
    private final int firstRequest;
    private final LongStream.Builder latencies = LongStream.builder();
    private long sentAt;
    private volatile int answers;
    private @Nullable Thread waiter;

    Lane(int firstRequest) {
      this.firstRequest = firstRequest;
    }

    void sendAndWaitUntilOver() {
      waiter = Thread.currentThread();
      do {
        int before = answers;
        send();
        while (answers == before) {
          LockSupport.park();
        }
      } while (!over);
      busyLanes.countDown();
    }

    void send() {
      if (timed) {
        sentAt = System.nanoTime();
      }
      try {
        requests.send(request(), this);
      } catch (RuntimeException refused) {
        accept(null, refused);
      }
    }

    @Override
    @SuppressWarnings("NonAtomicVolatileUpdate") // A lane gets one answer at a time.
    public void accept(@Nullable Integer answer, @Nullable Throwable error) {
      if (timed && requests.isTimed(request())) {
        latencies.add(System.nanoTime() - sentAt);
      }
      int right = requests.rightAnswer(request());
      if (error != null) {
        fail("failed: " + error);
      } else if (answer == null || answer != right) {
        fail("wrong result: " + answer + " instead of " + right);
      }
      answers++;
      if (threads != null) {
        wakeWaiter();
      } else if (over) {
        busyLanes.countDown();
      } else {
        send();
      }
    }

    @Override
    public void acceptRecords(@Nullable List<?> read, @Nullable Throwable error) {
      records.set(read);
      Client.Answer.super.acceptRecords(read, error);
    }

    private void wakeWaiter() {
      if (!Thread.currentThread().equals(waiter)) {
        LockSupport.unpark(waiter);
      }
    }

    private int request() {
      return firstRequest + answers * lanes.size();
    }

    private void fail(String what) {
      problem.compareAndSet(null, what);
      over = true;
    }
  }
}
