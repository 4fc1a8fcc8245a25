package dev.penstock.benchmarks.soak;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * What this JVM holds at one moment.
 *
 * @param descriptors open sockets and files
 */
record Footprint(long heapKilobytes, long threads, long descriptors) {
  /** The books, at two bits a transfer, and late-loaded classes account for some growth. */
  private static final long HEAP_SLACK_KILOBYTES = 4096;

  private static final long COUNT_SLACK = 10;

  static Footprint measure() {
    ManagementFactory.getMemoryMXBean().gc();
    var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    return new Footprint(
        ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / 1024,
        ManagementFactory.getThreadMXBean().getThreadCount(),
        system.getOpenFileDescriptorCount());
  }

  /**
   * Names what has grown. The pool swells and shrinks with each fault, so growth is the least of
   * the last third of the samples standing above the most of the first third.
   */
  static List<String> growth(List<Footprint> samples) {
    var problems = new ArrayList<String>();
    check(problems, samples, "The heap (kB)", Footprint::heapKilobytes, HEAP_SLACK_KILOBYTES);
    check(problems, samples, "Threads", Footprint::threads, COUNT_SLACK);
    check(problems, samples, "Sockets and files", Footprint::descriptors, COUNT_SLACK);
    return problems;
  }

  @Override
  public String toString() {
    return "heap %s kB, %s threads, %s sockets and files"
        .formatted(heapKilobytes, threads, descriptors);
  }

  private static void check(
      List<String> problems,
      List<Footprint> samples,
      String name,
      ToLongFunction<Footprint> figure,
      long slack) {
    int third = Math.max(1, samples.size() / 3);
    long early = samples.stream().limit(third).mapToLong(figure).max().orElseThrow();
    long late = samples.stream().skip(samples.size() - third).mapToLong(figure).min().orElseThrow();
    if (late > early + slack) {
      problems.add("%s grew from %s to %s.".formatted(name, early, late));
    }
  }
}
