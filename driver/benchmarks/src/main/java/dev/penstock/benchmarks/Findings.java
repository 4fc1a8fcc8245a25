package dev.penstock.benchmarks;

import static dev.penstock.benchmarks.Contender.LIMIT;
import static dev.penstock.benchmarks.Contender.PENSTOCK;
import static dev.penstock.benchmarks.Contender.PENSTOCK_COPY;
import static dev.penstock.benchmarks.Contender.PENSTOCK_DATABASE;
import static dev.penstock.benchmarks.Contender.PENSTOCK_POOL;
import static dev.penstock.benchmarks.Contender.PENSTOCK_POOL_SLOW;
import static dev.penstock.benchmarks.Contender.PENSTOCK_RECORDS;
import static dev.penstock.benchmarks.Contender.PENSTOCK_TIMEOUT;
import static dev.penstock.benchmarks.Contender.PENSTOCK_TLS;
import static dev.penstock.benchmarks.Contender.PGJDBC_REWRITE;
import static dev.penstock.benchmarks.Contender.VERTX;
import static dev.penstock.benchmarks.Contender.VERTX_TLS;
import static dev.penstock.benchmarks.Report.format;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The ratios under a case's table. One is left out unless both its contenders are ranked. */
final class Findings {
  private final List<Score> ranking;
  private final List<String> lines = new ArrayList<>();

  private Findings(List<Score> scores) {
    ranking = Score.ranking(scores);
  }

  static String of(Case row, List<Score> scores) {
    var findings = new Findings(scores);
    findings.compareAll(row.load());
    List<String> lines = findings.lines;
    scores.stream()
        .filter(score -> !score.isRanked())
        .forEach(score -> lines.add(score.contender + " is not ranked: " + score.problem));
    return lines.isEmpty() ? "" : lines.stream().collect(Collectors.joining("\n- ", "- ", "\n\n"));
  }

  private void compareAll(Load load) {
    for (Contender ours : List.of(PENSTOCK, PENSTOCK_DATABASE, PENSTOCK_RECORDS, PENSTOCK_COPY)) {
      String name = ours == PENSTOCK ? "Penstock" : ours.toString();
      peers()
          .findFirst()
          .ifPresent(
              peer -> compare(name + " / best peer (" + peer + ")", ours, peer, Findings::rates));
      compare(name + " / limit", ours, LIMIT, Findings::rates);
      if (load.reads()) {
        peers()
            .min(
                Comparator.comparingDouble(
                    peer -> score(peer).orElseThrow().each(Sample::cpuNanos)))
            .ifPresent(
                peer ->
                    compare(
                        name + " / leanest peer (" + peer + "), CPU", ours, peer, Findings::cpu));
      }
    }
    compare("With timeouts / without", PENSTOCK_TIMEOUT, PENSTOCK, Findings::rates);
    compare("Penstock with TLS / without", PENSTOCK_TLS, PENSTOCK, Findings::rates);
    compare("Vert.x with TLS / without", VERTX_TLS, VERTX, Findings::rates);
    compare("Mapped / by hand", PENSTOCK_RECORDS, PENSTOCK_DATABASE, Findings::rates);
    compare("Mapped / by hand, CPU", PENSTOCK_RECORDS, PENSTOCK_DATABASE, Findings::cpu);
    compare("Binary COPY / rewritten batch", PENSTOCK_COPY, PGJDBC_REWRITE, Findings::rates);
    compare(
        "Beside a slow query / usual, median latency",
        PENSTOCK_POOL_SLOW,
        PENSTOCK_POOL,
        Findings::latencies);
  }

  private void compare(
      String label, Contender above, Contender below, BiFunction<Score, Score, String> ratio) {
    score(above)
        .flatMap(first -> score(below).map(second -> ratio.apply(first, second)))
        .ifPresent(figure -> lines.add(label + ": " + figure));
  }

  private Stream<Contender> peers() {
    return ranking.stream().map(score -> score.contender).filter(Contender::isPeer);
  }

  private Optional<Score> score(Contender contender) {
    return ranking.stream().filter(score -> score.contender == contender).findFirst();
  }

  private static String rates(Score above, Score below) {
    boolean overlap = above.rate(0.25) <= below.rate(0.75) && below.rate(0.25) <= above.rate(0.75);
    return format(
        "%.2f%s",
        above.medianRate() / below.medianRate(), overlap ? " (their spreads overlap)" : "");
  }

  private static String cpu(Score above, Score below) {
    return format("%.2f", above.each(Sample::cpuNanos) / below.each(Sample::cpuNanos));
  }

  private static String latencies(Score above, Score below) {
    return format("%.2f", above.medianNanos() / below.medianNanos());
  }
}
