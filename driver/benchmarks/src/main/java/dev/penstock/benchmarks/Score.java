package dev.penstock.benchmarks;

import java.util.ArrayList;
import java.util.List;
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

  boolean isRanked() {
    return problem == null;
  }

  double medianRate() {
    return rate(0.5);
  }

  /** The rate at a quantile of the turns, interpolated. */
  double rate(double quantile) {
    double[] rates = samples.stream().mapToDouble(Sample::perSecond).sorted().toArray();
    double place = quantile * (rates.length - 1);
    double below = rates[(int) Math.floor(place)];
    return below + (place % 1) * (rates[(int) Math.ceil(place)] - below);
  }

  /** A cost for each unit of work, over all turns: the CPU clock is too coarse for just one. */
  double each(ToLongFunction<Sample> cost) {
    return (double) samples.stream().mapToLong(cost).sum()
        / samples.stream().mapToLong(Sample::units).sum();
  }
}
