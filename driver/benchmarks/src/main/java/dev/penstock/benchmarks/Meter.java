package dev.penstock.benchmarks;

import com.sun.management.OperatingSystemMXBean;
import com.sun.management.ThreadMXBean;
import dev.penstock.benchmarks.client.Client;
import dev.penstock.benchmarks.client.Table;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Measures turns inside a contender's JVM. */
final class Meter {
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  /** With fewer, the median turn could be one that no garbage collection fell in. */
  private static final int FEWEST_READS = 3;

  private static final ThreadMXBean THREADS =
      ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
  private static final OperatingSystemMXBean SYSTEM =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

  private final Map<Load, Long> rightChecksums = new HashMap<>();

  Sample turn(Client client, Load load, Duration length) throws Problem, InterruptedException {
    client.beforeTurn();
    Sample sample =
        load.reads() ? reads(client, load, length) : measure(new Turn(client, load), load, length);
    client.afterTurn();
    return sample;
  }

  private Sample reads(Client client, Load load, Duration length)
      throws Problem, InterruptedException {
    Sample sum = checkedRead(client, load);
    for (int reads = 1; reads < FEWEST_READS || sum.nanos() < length.toNanos(); reads++) {
      sum = sum.plus(checkedRead(client, load));
    }
    return sum;
  }

  /** Checking every value can cost as much as reading it, so the clock stops first. */
  private Sample checkedRead(Client client, Load load) throws Problem, InterruptedException {
    var turn = new Turn(client, load);
    Sample sample = measure(turn, load, Duration.ZERO);
    List<?> records = turn.takeRecords();
    if (records != null
        && Table.checksum(records.stream())
            != rightChecksums.computeIfAbsent(load, Meter::rightChecksum)) {
      throw new Problem("wrong result: the records differ from the table's rows");
    }
    return sample;
  }

  private static long rightChecksum(Load load) {
    return Table.checksum(Objects.requireNonNull(load.workload().table).records(load.size()));
  }

  private static Sample measure(Turn turn, Load load, Duration length)
      throws Problem, InterruptedException {
    Map<Long, Long> allocatedBefore = allocatedByThread();
    long cpuBefore = SYSTEM.getProcessCpuTime();
    long start = System.nanoTime();
    long requests = turn.run(length, PATIENCE);
    long nanos = System.nanoTime() - start;
    long cpu = SYSTEM.getProcessCpuTime() - cpuBefore;
    long allocated =
        allocatedByThread().entrySet().stream()
            .mapToLong(now -> now.getValue() - allocatedBefore.getOrDefault(now.getKey(), 0L))
            .sum();
    long[] latencies = load.recordsLatency() ? turn.sortedLatencies() : new long[1];
    return new Sample(
        requests * load.size(),
        nanos,
        cpu,
        allocated,
        0,
        latencies[latencies.length / 2],
        latencies[latencies.length - 1]);
  }

  private static Map<Long, Long> allocatedByThread() {
    var allocated = new HashMap<Long, Long>();
    for (long thread : THREADS.getAllThreadIds()) {
      long bytes = THREADS.getThreadAllocatedBytes(thread);
      if (bytes >= 0) {
        allocated.put(thread, bytes);
      }
    }
    return allocated;
  }
}
