package dev.penstock.benchmarks;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes results.csv, with a row for each turn or problem. */
final class Results {
  private static final String FORMAT = "1";
  private static final MathContext DIGITS = new MathContext(7);
  private static final List<String> COLUMNS =
      List.of(
          ("format suite case factors contender role setting ranked turn unit count per_second"
                  + " cpu_us_each bytes_each round_trips_each wire_bytes_each median_us slowest_us"
                  + " startup_ms problem version server machine failures p99_us")
              .split(" ", -1));

  private final Path file;
  private final String suite;
  private final Environment environment;

  Results(Path file, String suite, Environment environment) throws IOException {
    this.file = Files.write(file, List.of(String.join(",", COLUMNS)));
    this.suite = suite;
    this.environment = environment;
  }

  void add(List<Score> scores) throws IOException {
    for (Score score : scores) {
      Files.write(file, lines(score), APPEND);
    }
  }

  private List<String> lines(Score score) {
    Map<String, String> cells = identity(score);
    if (score.problem != null) {
      cells.put("problem", score.problem);
      return List.of(line(cells));
    }
    var lines = new ArrayList<String>();
    for (Sample sample : score.samples) {
      cells.put("turn", String.valueOf(lines.size() + 1));
      cells.put("count", String.valueOf(sample.units()));
      cells.put("per_second", number(sample.perSecond()));
      for (Figure figure : Figure.values()) {
        cells.put(figure.column, number(sample.shown(figure)));
      }
      lines.add(line(cells));
    }
    return lines;
  }

  private Map<String, String> identity(Score score) {
    Case row = score.row;
    var cells = new HashMap<String, String>();
    cells.put("format", FORMAT);
    cells.put("suite", suite);
    cells.put("case", row.name());
    cells.put(
        "factors",
        row.factors.entrySet().stream()
            .map(factor -> factor.getKey() + "=" + factor.getValue())
            .collect(joining(";")));
    cells.put("contender", score.entry.name());
    cells.put("role", score.entry.contender().role.toString());
    cells.put("setting", score.setting);
    cells.put("ranked", String.valueOf(row.ranked));
    cells.put("unit", row.unit);
    cells.put("version", environment.versions().getOrDefault(score.entry.name(), ""));
    cells.put("server", environment.server());
    cells.put("machine", environment.machine());
    return cells;
  }

  private static String line(Map<String, String> cells) {
    return COLUMNS.stream().map(name -> quoted(cells.getOrDefault(name, ""))).collect(joining(","));
  }

  private static String quoted(String cell) {
    return cell.matches("[^,\"\r\n]*") ? cell : '"' + cell.replace("\"", "\"\"") + '"';
  }

  private static String number(double figure) {
    return Double.isFinite(figure)
        ? BigDecimal.valueOf(figure).round(DIGITS).stripTrailingZeros().toPlainString()
        : "";
  }
}
