package dev.penstock.benchmarks;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One run of some of a suite's cases, from the set-up to saving the results. */
record Benchmark(
    Suite suite,
    Size size,
    Pace pace,
    List<Case> cases,
    List<String> jvmOptions,
    @Nullable String host) {
  /** Returns whether Penstock and the limit answered rightly. */
  boolean run(Path folder, PrintWriter out) throws Exception {
    Files.createDirectories(folder);
    Programs.extraJvmOptions = jvmOptions;
    boolean sound = true;
    try (var stage = new Stage(size, cases, host);
        var harness = new Harness(suite, stage, pace)) {
      System.err.println("Setting up " + suite.name());
      suite.setUp(stage);
      Environment environment = Environment.of(stage);
      Files.write(folder.resolve("environment.txt"), environment.describe(this));
      var results = new Results(folder.resolve("results.csv"), suite.name(), environment);
      harness.warmUp();
      for (List<Case> group : groups()) {
        List<Score> scores = harness.measure(group);
        for (Case row : group) {
          List<Score> own = scores.stream().filter(score -> score.row.equals(row)).toList();
          results.add(own);
          out.println(ScoreTable.of(row, own));
        }
        out.flush();
        sound &= scores.stream().noneMatch(Score::failsTheRun);
      }
    }
    return sound;
  }

  private Collection<List<Case>> groups() {
    return cases.stream()
        .collect(groupingBy(row -> row.group, LinkedHashMap::new, toList()))
        .values();
  }
}
