package dev.penstock.sampler;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/**
 * A CSV file whose first row names its columns. As in COPY, an empty cell without quotes is NULL.
 */
record ArgumentFile(String name, List<String> columns, List<Line> lines) {
  /** Stands in for a file where the SQL takes no arguments. */
  static final ArgumentFile NONE = new ArgumentFile("", List.of(), List.of(new Line(0, List.of())));

  record Line(long number, List<@Nullable String> cells) {}

  static ArgumentFile read(Path file) {
    String text = TextFile.read(file);
    String first = text.strip().lines().findFirst().orElse("");
    String separator = Stream.of(",", ";", "\t").filter(first::contains).findFirst().orElse(",");
    CSVFormat format =
        CSVFormat.POSTGRESQL_CSV
            .builder()
            .setDelimiter(separator)
            .setIgnoreEmptyLines(true)
            .build();
    var lines = new ArrayList<Line>();
    try (CSVParser parser = CSVParser.parse(text, format)) {
      for (CSVRecord cells : parser) {
        lines.add(new Line(parser.getCurrentLineNumber(), Arrays.asList(cells.values())));
      }
    } catch (IOException | UncheckedIOException e) {
      throw new SqlLoadException(
          "%s, after row %s: quotes do not pair up. Quote whole cells, and double a quote within one."
              .formatted(file, lines.size()));
    }
    if (lines.size() < 2) {
      throw new SqlLoadException(file + " needs a row of names, and a row of arguments below it.");
    }
    List<String> columns = columnsOf(lines.remove(0), file);
    for (Line line : lines) {
      if (line.cells().size() != columns.size()) {
        throw new SqlLoadException(
            "%s, line %s: there are %s cells, but the first row names %s. Give every row as many."
                .formatted(file, line.number(), line.cells().size(), columns.size()));
      }
    }
    return new ArgumentFile(file.toString(), columns, lines);
  }

  private static List<String> columnsOf(Line header, Path file) {
    List<String> names =
        header.cells().stream()
            .map(cell -> Objects.requireNonNullElse(cell, "").strip().toLowerCase(Locale.ROOT))
            .toList();
    if (Set.copyOf(names).size() < names.size()
        || names.stream().anyMatch(name -> name.matches("[-+.0-9]*"))) {
      throw new SqlLoadException(
          file + ": the first row must give each column a name of its own, as in aid,delta.");
    }
    return names;
  }
}
