package dev.penstock.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** One entry's turns at one setting in one case, or the problem that took it out. */
final class Score {
  final Case row;
  final Entry entry;
  final String setting;
  final List<Sample> samples = new ArrayList<>();
  @Nullable String problem;

  Score(Case row, Entry entry, String setting) {
    this.row = row;
    this.entry = entry;
    this.setting = setting;
  }

  boolean hasProblem() {
    return problem != null;
  }

  /** Another client's problem is only reported. */
  boolean failsTheRun() {
    return problem != null && entry.contender().role.isOurs() && !Problem.isAbsence(problem);
  }

  double medianRate() {
    return rate(0.5);
  }

  /** The rate at a quantile of the turns, interpolated. */
  double rate(double quantile) {
    return quantile(Sample::perSecond, quantile);
  }

  /** A figure over all turns, or NaN if it was not measured. */
  double shown(Figure figure) {
    return switch (figure.kind) {
      case COST, COUNT -> samples.stream().reduce(Sample::plus).orElseThrow().shown(figure);
      case TIME -> quantile(sample -> sample.shown(figure), 0.5);
      case PEAK -> quantile(sample -> sample.shown(figure), 1);
    };
  }

  private double quantile(ToDoubleFunction<Sample> figure, double quantile) {
    double[] figures = samples.stream().mapToDouble(figure).sorted().toArray();
    double place = quantile * (figures.length - 1);
    double below = figures[(int) Math.floor(place)];
    return below + (place % 1) * (figures[(int) Math.ceil(place)] - below);
  }
}
