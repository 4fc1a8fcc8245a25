package dev.penstock.loadtest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

final class Csv {
  private Csv() {}

  static List<CSVRecord> rows(Path file) throws IOException {
    CSVFormat format = CSVFormat.DEFAULT.builder().setHeader().build();
    return CSVParser.parse(Files.readString(file), format).getRecords();
  }

  /** The rows of statistics.csv, once the report has run on a file. */
  static List<CSVRecord> reported(Path results) throws IOException, InterruptedException {
    Path out = results.resolveSibling("report");
    String script = Path.of("../analysis/report").toAbsolutePath().toString();
    InstalledJMeter.succeed(
        results.getParent(), List.of(script, results.toString(), "--out", out.toString()));
    return rows(out.resolve("statistics.csv"));
  }
}
