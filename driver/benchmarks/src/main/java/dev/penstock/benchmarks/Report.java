package dev.penstock.benchmarks;

import static java.nio.file.StandardOpenOption.APPEND;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Saves each case as it ends: every turn in results.csv, and a table in summary.md. */
final class Report {
  private static final String COLUMNS =
      "case,contender,turn,count,per_second,cpu_us_each,bytes_each,round_trips_each,problem,median_us,slowest_us\n";
  private static final String ROW = "| %-25s | %10s | %21s | %11s | %10s |";

  private final Path results;
  private final Path summary;

  Report(Path folder) throws IOException {
    results = Files.writeString(folder.resolve("results.csv"), COLUMNS);
    summary = Files.writeString(folder.resolve("summary.md"), "");
  }

  /** Saves a case, and returns its part of the summary. */
  String add(Case row, List<Score> scores) throws IOException {
    for (Score score : scores) {
      Files.write(results, csv(row, score), APPEND);
    }
    String text = heading(row) + "\n\n" + table(row, scores) + "\n" + Findings.of(row, scores);
    Files.writeString(summary, text, APPEND);
    return text;
  }

  private static List<String> csv(Case row, Score score) {
    if (score.problem != null) {
      return List.of(
          format(
              "%s,%s,,,,,,,\"%s\",,",
              row.name(), score.contender, score.problem.replace("\"", "\"\"")));
    }
    var lines = new ArrayList<String>();
    for (Sample sample : score.samples) {
      double units = (double) sample.units();
      String roundTrips = row.countsRoundTrips() ? format("%.2f", sample.roundTrips() / units) : "";
      String latencies =
          row.load().recordsLatency()
              ? format("%.1f,%.1f", sample.medianNanos() / 1e3, sample.slowestNanos() / 1e3)
              : ",";
      lines.add(
          format(
              "%s,%s,%d,%d,%.1f,%.3f,%.1f,%s,,%s",
              row.name(),
              score.contender,
              lines.size() + 1,
              sample.units(),
              sample.perSecond(),
              sample.cpuNanos() / units / 1000,
              sample.allocatedBytes() / units,
              roundTrips,
              latencies));
    }
    return lines;
  }

  private static String heading(Case row) {
    Load load = row.load();
    return format(
        "## %s: %s, %d %s%s",
        row.name(),
        load.workload().unit,
        load.lanes(),
        load.threads() ? "waiting threads" : "in flight",
        row.delay().isZero() ? "" : ", " + row.delay().toMillis() + " ms round trip");
  }

  private static String table(Case row, List<Score> scores) {
    String layout =
        ROW
            + (row.countsRoundTrips() ? " %6$11s |" : "")
            + (row.load().recordsLatency() ? " %7$9s | %8$10s |" : "")
            + "\n";
    var table =
        new StringBuilder(
            format(
                layout,
                "contender",
                "per second",
                "middle half of turns",
                "CPU us each",
                "bytes each",
                "round trips",
                "median us",
                "slowest us"));
    table.append(format(layout, ":-", "-:", "-:", "-:", "-:", "-:", "-:", "-:"));
    for (Score score : Score.ranking(scores)) {
      String name =
          score.contender
              + (score.setting.isEmpty()
                  ? ""
                  : " (" + score.setting.toLowerCase(Locale.ROOT) + ")");
      table.append(
          format(
              layout,
              name,
              format("%,.0f", score.medianRate()),
              format("%,.0f to %,.0f", score.rate(0.25), score.rate(0.75)),
              format("%,.2f", score.each(Sample::cpuNanos) / 1000),
              format("%,.0f", score.each(Sample::allocatedBytes)),
              format("%.2f", score.each(Sample::roundTrips)),
              format("%,.1f", score.medianNanos() / 1000),
              format("%,.0f", score.slowestNanos() / 1000)));
    }
    return table.toString();
  }

  @SuppressWarnings("AnnotateFormatMethod") // The table's layout is not a constant.
  static String format(String layout, Object... values) {
    return String.format(Locale.ROOT, layout, values);
  }
}
