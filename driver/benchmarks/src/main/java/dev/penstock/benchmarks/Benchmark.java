package dev.penstock.benchmarks;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;

/** One run of some cases, from starting the server to saving the results. */
record Benchmark(List<Case> cases, Pace pace, List<String> jvmOptions) {
  /** Returns whether Penstock and the limit answered rightly. A peer's problem is only reported. */
  boolean run(Path folder, PrintWriter out) throws IOException, SQLException {
    Files.createDirectories(folder);
    var report = new Report(folder);
    var progress =
        new Progress(cases.stream().mapToInt(row -> row.contenders().size() + pace.turns()).sum());
    boolean sound = true;
    boolean tls =
        cases.stream().flatMap(row -> row.contenders().stream()).anyMatch(Contender::usesTls);
    try (var database = new Database(tls);
        var harness = new Harness(database, pace, jvmOptions)) {
      Files.write(
          folder.resolve("environment.txt"), Environment.describe(database, pace, jvmOptions));
      harness.warmUp(cases, progress);
      for (Case row : cases) {
        List<Score> scores = harness.measure(row, progress);
        out.print(report.add(row, scores));
        out.flush();
        sound &= scores.stream().allMatch(score -> score.isRanked() || score.contender.isPeer());
      }
    }
    out.println("Saved in " + folder);
    return sound;
  }
}
