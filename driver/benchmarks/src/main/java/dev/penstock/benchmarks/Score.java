package dev.penstock.benchmarks;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** One contender's turns at one setting in one case, or the problem that took it out. */
final class Score {
  final Contender contender;
  final List<Sample> samples = new ArrayList<>();
  final String setting;
  @Nullable String problem;

  Score(Contender contender, String setting) {
    this.contender = contender;
    this.setting = setting;
  }

  /** Those without a problem, fastest first. */
  static List<Score> ranking(List<Score> scores) {
    return scores.stream()
        .filter(Score::isRanked)
        .sorted(Comparator.comparingDouble(Score::medianRate).reversed())
        .toList();
  }

  boolean isRanked() {
    return problem == null;
  }

  double medianRate() {
    return rate(0.5);
  }

  /** The rate at a quantile of the turns, interpolated. */
  double rate(double quantile) {
    return quantile(Sample::perSecond, quantile);
  }

  /** The median of the turns' median latencies. */
  double medianNanos() {
    return quantile(Sample::medianNanos, 0.5);
  }

  double slowestNanos() {
    return quantile(Sample::slowestNanos, 1);
  }

  /** A cost for each unit of work, over all turns: the CPU clock is too coarse for just one. */
  double each(ToLongFunction<Sample> cost) {
    return (double) samples.stream().mapToLong(cost).sum()
        / samples.stream().mapToLong(Sample::units).sum();
  }

  private double quantile(ToDoubleFunction<Sample> figure, double quantile) {
    double[] figures = samples.stream().mapToDouble(figure).sorted().toArray();
    double place = quantile * (figures.length - 1);
    double below = figures[(int) Math.floor(place)];
    return below + (place % 1) * (figures[(int) Math.ceil(place)] - below);
  }
}
