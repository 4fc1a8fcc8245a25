package dev.penstock.benchmarks;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;

/** Measures work inside a contender's JVM. */
public final class Meter {
  private static final ThreadMXBean THREADS =
      ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

  private Meter() {}

  /** Takes the time, and the CPU time and allocation of all threads. */
  public static Sample measure(Work work) throws Exception {
    var cpu = new CpuClock();
    Map<Long, Long> allocatedBefore = allocatedByThread();
    long start = System.nanoTime();
    long units = work.run();
    long nanos = System.nanoTime() - start;
    Map<Long, Long> allocatedAfter = allocatedByThread();
    long cpuNanos = cpu.nanos();
    return Sample.of(units, nanos)
        .with(Figure.CPU, cpuNanos)
        .with(Figure.ALLOCATED, growth(allocatedBefore, allocatedAfter));
  }

  /**
   * Sums parts until they have been clocked for {@code length}. Checking a result can cost as much
   * as reading it, so a part does that after {@link #measure}.
   */
  public static Sample repeat(Duration length, int fewest, Callable<Sample> part) throws Exception {
    Sample sum = part.call();
    for (int parts = 1; parts < fewest || sum.nanos() < length.toNanos(); parts++) {
      sum = sum.plus(part.call());
    }
    return sum;
  }

  static <T> long growth(Map<T, Long> before, Map<T, Long> after) {
    return after.entrySet().stream()
        .mapToLong(now -> now.getValue() - before.getOrDefault(now.getKey(), 0L))
        .sum();
  }

  private static Map<Long, Long> allocatedByThread() {
    long[] threads = THREADS.getAllThreadIds();
    long[] bytes = THREADS.getThreadAllocatedBytes(threads);
    var allocated = new HashMap<Long, Long>();
    for (int i = 0; i < threads.length; i++) {
      if (bytes[i] >= 0) {
        allocated.put(threads[i], bytes[i]);
      }
    }
    return allocated;
  }

  /** What is clocked. */
  public interface Work {
    /** Returns how many units were done. */
    long run() throws Exception;
  }
}
