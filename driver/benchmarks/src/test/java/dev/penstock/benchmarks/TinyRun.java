package dev.penstock.benchmarks;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A suite's run at the tiny size, with the rows of its results.csv by column. */
record TinyRun(boolean sound, String printed, List<Map<String, String>> rows) {
  private static final List<String> QUICK_START =
      List.of("-Xms32m", "-XX:-AlwaysPreTouch", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
  private static final String COMMA_OUTSIDE_QUOTES = ",(?=(?:[^\"]*+\"[^\"]*+\")*+[^\"]*+$)";

  static TinyRun of(Suite suite, Path folder) throws Exception {
    var printed = new StringWriter();
    boolean sound =
        new Benchmark(
                suite, Size.TINY, suite.pace(Size.TINY), suite.cases(Size.TINY), QUICK_START, null)
            .run(folder, new PrintWriter(printed));
    List<String> lines = Files.readAllLines(folder.resolve("results.csv"));
    List<String> header = cells(lines.get(0));
    return new TinyRun(
        sound,
        printed.toString(),
        lines.stream().skip(1).map(line -> byName(header, cells(line))).toList());
  }

  /** A column of one entry's rows. */
  List<String> column(String caseName, String contender, String column) {
    return rows.stream()
        .filter(row -> caseName.equals(row.get("case")) && contender.equals(row.get("contender")))
        .map(row -> row.get(column))
        .toList();
  }

  private static List<String> cells(String line) {
    return Stream.of(line.split(COMMA_OUTSIDE_QUOTES, -1))
        .map(cell -> cell.replaceAll("^\"(.*)\"$", "$1").replace("\"\"", "\""))
        .toList();
  }

  private static Map<String, String> byName(List<String> header, List<String> cells) {
    var row = new HashMap<String, String>();
    for (int i = 0; i < header.size(); i++) {
      row.put(header.get(i), cells.get(i));
    }
    return row;
  }
}
