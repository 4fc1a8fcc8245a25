package dev.penstock.loadtest;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE_NEW;

import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.jmeter.save.CSVSaveService;

/**
 * A sweep's samples, in JMeter's columns and three that tell its runs apart. It has no URL and no
 * message, which may hold values. Each run is saved at once, so a stopped test keeps its runs.
 */
final class SampleFile {
  private static final String HEADER =
      "timeStamp,elapsed,label,responseCode,responseMessage,success,allThreads,"
          + "sweepSeries,sweepRun,sweepRate\n";

  /** The words by which JMeter, and so the report, knows a transaction. */
  private static final String TRANSACTION = "Number of samples in transaction";

  private static final char[] SPECIAL = {',', '"', '\r', '\n'};

  private final Path file;
  private boolean begun;

  SampleFile(Path folder) {
    file = folder.resolve("samples.csv");
  }

  void add(String series, int run, Sweep.Load load, long originMillis, List<Sample> samples)
      throws IOException {
    String ending =
        ",%s,%s,%s,%s\n"
            .formatted(load.threads(), cell(series), run, load.hasRate() ? load.rate() : "");
    try (Writer out = Files.newBufferedWriter(file, begun ? APPEND : CREATE_NEW)) {
      out.write(begun ? "" : HEADER);
      begun = true;
      for (Sample sample : samples) {
        out.write(
            String.join(
                ",",
                Long.toString(originMillis + sample.start() / 1_000_000),
                BigDecimal.valueOf((sample.end() - sample.start()) / 1000, 3).toPlainString(),
                cell(sample.label()),
                cell(sample.code()),
                sample.isTransaction() ? TRANSACTION : "",
                Boolean.toString(sample.isSuccess())));
        out.write(ending);
      }
    }
  }

  private static String cell(String text) {
    return CSVSaveService.quoteDelimiters(text, SPECIAL);
  }
}
