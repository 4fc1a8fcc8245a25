package dev.penstock.loadtest;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE_NEW;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** The two tables of a load test. Each row is saved at once, so a stopped test keeps its runs. */
final class Results {
  static final List<String> ROUTES =
      List.of("async", "sync", "pooled", "none", "database", "r2dbc");

  private final Path folder;
  private boolean begun;

  Results(Path folder) {
    this.folder = folder;
  }

  void add(int threads, int run, Map<String, Measurement> byRoute) throws IOException {
    var throughput = new StringBuilder().append(threads);
    var latency = new StringBuilder();
    for (String route : ROUTES) {
      Measurement measured = Objects.requireNonNull(byRoute.get(route));
      throughput.append(String.format(Locale.ROOT, ",%.1f", measured.requestsPerSecond()));
      latency.append(threads + "," + route + "," + run);
      for (int percent : new int[] {50, 90, 99, 100}) {
        latency.append(String.format(Locale.ROOT, ",%.3f", measured.percentileMillis(percent)));
      }
      latency.append('\n');
    }
    append("throughput.csv", "threads," + String.join(",", ROUTES), throughput.append('\n'));
    append("latency.csv", "threads,series,run,p50_ms,p90_ms,p99_ms,max_ms", latency);
    begun = true;
  }

  private void append(String name, String header, CharSequence rows) throws IOException {
    Files.writeString(
        folder.resolve(name), begun ? rows : header + "\n" + rows, begun ? APPEND : CREATE_NEW);
  }
}
