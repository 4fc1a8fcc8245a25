package dev.penstock.benchmarks;

import com.sun.management.OperatingSystemMXBean;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * The CPU time of this whole JVM, collector and compiler included. The process's own clock ticks
 * every 10 ms, which is more than many a read takes, so on Linux the threads' clocks are summed.
 */
final class CpuClock {
  /** A tick of user time and one of system time. */
  private static final long PROCESS_CLOCK_ERROR_NANOS = 20_000_000;

  private static final Path THIS_THREAD = Path.of("/proc/thread-self");
  private static final boolean EXACT = Files.isReadable(THIS_THREAD.resolve("schedstat"));
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  private static final OperatingSystemMXBean SYSTEM =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

  // In this order, so that reading the other clocks is not counted.
  private final Map<String, Long> othersAtStart = otherThreads();
  private final long processAtStart = SYSTEM.getProcessCpuTime();
  private final long ownAtStart = THREADS.getCurrentThreadCpuTime();

  /** The time since the clock was made. Only the thread that made it may ask. */
  long nanos() {
    long own = THREADS.getCurrentThreadCpuTime() - ownAtStart;
    long process = SYSTEM.getProcessCpuTime() - processAtStart;
    if (!EXACT) {
      return process;
    }
    // A thread that has ended shows only on the process's clock.
    return Math.max(
        own + Meter.growth(othersAtStart, otherThreads()), process - PROCESS_CLOCK_ERROR_NANOS);
  }

  private static Map<String, Long> otherThreads() {
    var nanos = new HashMap<String, Long>();
    File[] threads = EXACT ? new File("/proc/self/task").listFiles() : null;
    for (File thread : threads == null ? new File[0] : threads) {
      try {
        if (!Files.isSameFile(thread.toPath(), THIS_THREAD)) {
          String figures = Files.readString(thread.toPath().resolve("schedstat"));
          nanos.put(thread.getName(), Long.valueOf(figures.substring(0, figures.indexOf(' '))));
        }
      } catch (IOException ended) {
        // The thread has ended since it was listed.
      }
    }
    return nanos;
  }
}
