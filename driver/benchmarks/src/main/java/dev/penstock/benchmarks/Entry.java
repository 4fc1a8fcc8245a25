package dev.penstock.benchmarks;

import java.util.List;

/**
 * A contender's part in one case.
 *
 * @param inJvm whether the opener runs in the contender's own JVM, or else in the harness's
 * @param settings those to measure, of which the fastest is reported
 */
public record Entry(Contender contender, boolean inJvm, Opener opener, List<String> settings) {
  public Entry {
    settings = settings.isEmpty() ? List.of("") : List.copyOf(settings);
  }

  public String name() {
    return contender.name();
  }
}
