package dev.penstock.benchmarks;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/** A case's table for the console, fastest first, with the figures that were measured. */
final class ScoreTable {
  private final List<Score> ranking;
  private final List<StringBuilder> lines = new ArrayList<>();

  private ScoreTable(List<Score> ranking) {
    this.ranking = ranking;
    for (int i = 0; i <= ranking.size(); i++) {
      lines.add(new StringBuilder());
    }
  }

  static String of(Case row, List<Score> scores) {
    List<Score> ranking =
        scores.stream()
            .filter(score -> !score.hasProblem())
            .sorted(Comparator.comparingDouble(Score::medianRate).reversed())
            .toList();
    var text = new StringBuilder(row.name() + (row.ranked ? "\n" : " (not ranked)\n"));
    if (!ranking.isEmpty()) {
      new ScoreTable(ranking).fill(row.unit).forEach(line -> text.append(line).append('\n'));
    }
    scores.stream()
        .filter(Score::hasProblem)
        .forEach(score -> text.append("  " + score.entry.name() + ": " + score.problem + "\n"));
    return text.toString();
  }

  private List<StringBuilder> fill(String unit) {
    column(
        "",
        true,
        score -> score.entry.name() + (score.setting.isEmpty() ? "" : " (" + score.setting + ")"));
    column(unit + "/s", false, score -> number(score.medianRate()));
    column("of best", false, score -> number(score.medianRate() / ranking.get(0).medianRate()));
    column(
        "middle half",
        false,
        score -> number(score.rate(0.25)) + " to " + number(score.rate(0.75)));
    for (Figure figure : Figure.values()) {
      if (ranking.stream().anyMatch(score -> Double.isFinite(score.shown(figure)))) {
        column(figure.column, false, score -> number(score.shown(figure)));
      }
    }
    return lines;
  }

  private void column(String heading, boolean leftAligned, Function<Score, String> cell) {
    var cells = new ArrayList<String>(List.of(heading));
    ranking.forEach(score -> cells.add(cell.apply(score)));
    int width = cells.stream().mapToInt(String::length).max().orElseThrow();
    for (int i = 0; i < cells.size(); i++) {
      String padding = " ".repeat(width - cells.get(i).length());
      lines
          .get(i)
          .append("  ")
          .append(leftAligned ? cells.get(i) + padding : padding + cells.get(i));
    }
  }

  private static String number(double figure) {
    if (!Double.isFinite(figure)) {
      return "";
    }
    return String.format(Locale.ROOT, figure > 0 && figure < 100 ? "%.2f" : "%,.0f", figure);
  }
}
