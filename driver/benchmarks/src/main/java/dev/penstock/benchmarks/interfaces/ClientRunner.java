package dev.penstock.benchmarks.interfaces;

import dev.penstock.benchmarks.Figure;
import dev.penstock.benchmarks.Problem;
import dev.penstock.benchmarks.Programs;
import dev.penstock.benchmarks.Runner;
import dev.penstock.benchmarks.Sample;
import dev.penstock.benchmarks.interfaces.Trial.Output;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A turn is one run of a client. The client times itself from the start of its main until its last
 * row is written and its connection closed, so loading and compiling a driver's classes counts. The
 * rest of the process's life is its start-up.
 */
record ClientRunner(List<String> command, Output output, Path file, Expected expected)
    implements Runner {
  private static final Duration PATIENCE = Duration.ofMinutes(15);
  private static final Pattern TOTALS = Pattern.compile("rows=(\\d+) bytes=(\\d+) nanos=(\\d+)");

  @Override
  public Sample turn(Duration length) throws IOException, InterruptedException, Problem {
    Redirect to = output == Output.FILE ? Redirect.to(file.toFile()) : Redirect.DISCARD;
    try {
      Programs.Finished run = Programs.run(Clients.process(command).redirectOutput(to), PATIENCE);
      Matcher totals = TOTALS.matcher(run.errors());
      if (!totals.find()) {
        throw Problem.wrong("the client did not report its totals");
      }
      long rows = Long.parseLong(totals.group(1));
      long nanos = Long.parseLong(totals.group(3));
      expected.verifyCounts(rows, Long.parseLong(totals.group(2)), command.contains("-y"));
      if (output == Output.FILE) {
        expected.verifyPrinted(file);
      }
      return new Sample(rows, nanos, run.sample(rows).figures())
          .with(Figure.STARTUP, run.nanos() - nanos);
    } finally {
      Files.deleteIfExists(file);
    }
  }
}
