package dev.penstock.benchmarks.fdw;

import dev.penstock.benchmarks.Figure;
import dev.penstock.benchmarks.Sample;
import java.util.Comparator;
import java.util.List;

/** Reads pgbench's log, which has a line for each transaction. */
final class PgbenchLog {
  private PgbenchLog() {}

  /**
   * Counts every commit, but takes the rate and the latencies from after the first tenth of the
   * transactions. Until then the new backends fill their caches and open their foreign connections,
   * which a long-lived client has behind it.
   */
  static Sample sample(List<String> lines) {
    List<Line> all =
        lines.stream().map(Line::parse).sorted(Comparator.comparingLong(Line::endMicros)).toList();
    int skipped = Math.max(1, all.size() / 10);
    long steadyMicros = all.get(all.size() - 1).endMicros - all.get(skipped - 1).endMicros;
    long[] steadyLatencies =
        all.stream()
            .skip(skipped)
            .filter(Line::committed)
            .mapToLong(Line::micros)
            .sorted()
            .toArray();
    long commits = all.stream().filter(Line::committed).count();
    return Sample.of(commits, 1000 * steadyMicros * commits / steadyLatencies.length)
        .with(Figure.FAILURES, all.size() - commits)
        .with(Figure.MEDIAN, 1000 * steadyLatencies[steadyLatencies.length / 2])
        .with(Figure.SLOWEST, 1000 * steadyLatencies[steadyLatencies.length - 1]);
  }

  private record Line(boolean committed, long micros, long endMicros) {
    /** The fields: client, transaction, latency or "failed", script, and the end in s and µs. */
    static Line parse(String text) {
      String[] fields = text.split(" ", -1);
      boolean committed = !fields[2].equals("failed");
      return new Line(
          committed,
          committed ? Long.parseLong(fields[2]) : 0,
          Long.parseLong(fields[4]) * 1_000_000 + Long.parseLong(fields[5]));
    }
  }
}
