package dev.penstock.benchmarks;

import java.util.EnumMap;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * What one turn did and cost.
 *
 * @param figures those that were measured; a cost is the whole turn's
 */
public record Sample(long units, long nanos, Map<Figure, Long> figures) {
  public static Sample of(long units, long nanos) {
    return new Sample(units, nanos, Map.of());
  }

  public Sample with(Figure figure, long total) {
    var all = new EnumMap<Figure, Long>(Figure.class);
    all.putAll(figures);
    all.put(figure, total);
    return new Sample(units, nanos, all);
  }

  /** Adds work, costs and counts. Latencies and start-up times do not add up, and are dropped. */
  public Sample plus(Sample more) {
    Sample sum = of(units + more.units, nanos + more.nanos);
    for (Map.Entry<Figure, Long> own : figures.entrySet()) {
      Figure figure = own.getKey();
      Long other = more.figures.get(figure);
      if (other != null && (figure.kind == Figure.Kind.COST || figure.kind == Figure.Kind.COUNT)) {
        sum = sum.with(figure, own.getValue() + other);
      }
    }
    return sum;
  }

  /** Reads what {@link #toLine} wrote. */
  static Sample ofLine(String line) {
    String[] words = line.split(" ", -1);
    Sample sample = of(Long.parseLong(words[0]), Long.parseLong(words[1]));
    for (int i = 2; i < words.length; i += 2) {
      sample = sample.with(Figure.valueOf(words[i]), Long.parseLong(words[i + 1]));
    }
    return sample;
  }

  String toLine() {
    return figures.entrySet().stream()
        .map(figure -> " " + figure.getKey() + " " + figure.getValue())
        .collect(Collectors.joining("", units + " " + nanos, ""));
  }

  double perSecond() {
    return units * 1e9 / nanos;
  }

  /** A figure as its column shows it, or NaN if it was not measured. */
  double shown(Figure figure) {
    Long total = figures.get(figure);
    if (total == null) {
      return Double.NaN;
    }
    return total / figure.scale / (figure.kind == Figure.Kind.COST ? units : 1);
  }
}
