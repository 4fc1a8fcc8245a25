package dev.penstock.r2dbc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.r2dbc.Survey.Trial;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.ConnectionFactories;
import io.r2dbc.spi.Parameters;
import io.r2dbc.spi.R2dbcType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import reactor.core.publisher.Flux;

/** What works on r2dbc-postgresql does the same on Penstock, but for what the docs list. */
class CompatibilityTest extends Fixture {
  /** A row of the docs' table. A cell with no name in code type stands for any. */
  private record Listed(
      List<String> javaTypes, List<String> columns, List<String> values, String row) {
    static Listed parse(String row) {
      List<List<String>> cells =
          Stream.of(row.split("\\|"))
              .map(cell -> Pattern.compile("`(.*?)`").matcher(cell).results())
              .map(names -> names.map(name -> name.group(1)).toList())
              .toList();
      return new Listed(cells.get(1), cells.get(2), cells.get(3), row);
    }

    boolean covers(Trial trial) {
      return (javaTypes.isEmpty() || javaTypes.contains(trial.javaType()))
          && (columns.isEmpty() || columns.contains(trial.column()))
          && (!row.contains("when it is bound") || trial.way().equals("bind"))
          && (!row.contains("as a property") || trial.way().equals("load"))
          && (!row.contains("no array")
              || (trial.way().equals("get") && !trial.column().endsWith("]")))
          && (values.isEmpty() || values.contains(trial.value()));
    }
  }

  private final TimeZone usual = TimeZone.getDefault();

  @AfterEach
  void restoreTheJvmsZone() {
    TimeZone.setDefault(usual);
  }

  private static Map<Trial, String> survey(String driver) throws IOException {
    try (Survey survey = new Survey(ConnectionFactories.get(url(driver, SERVER.port())))) {
      return survey.run(Samples.values());
    }
  }

  private static List<Listed> listed() throws IOException {
    return Files.readAllLines(Path.of("../../docs/migrating.md")).stream()
        .dropWhile(line -> !line.startsWith("| Java class | Column |"))
        .skip(2)
        .takeWhile(line -> line.startsWith("|"))
        .map(Listed::parse)
        .toList();
  }

  @Test
  @Timeout(180)
  void theDriversDifferOnlyWhereTheMigrationPageSaysSo() throws IOException {
    TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));
    run(
        "create extension if not exists hstore; create extension if not exists citext;"
            + " create type mood as enum ('GLAD')");
    Map<Trial, String> theirs = survey("postgresql");
    Map<Trial, String> ours = survey("penstock");
    theirs.values().removeIf(Survey.FAILS::equals);
    List<Trial> differences =
        theirs.keySet().stream()
            .filter(trial -> !theirs.get(trial).equals(ours.get(trial)))
            .toList();
    List<Listed> listed = listed();

    for (String way : List.of("bind", "get", "save", "load")) {
      assertThat(theirs.keySet().stream().filter(trial -> trial.way().equals(way)).count())
          .as("trials that work, of %s", way)
          .isGreaterThan(400);
    }
    assertThat(
            differences.stream()
                .filter(trial -> listed.stream().noneMatch(row -> row.covers(trial)))
                .map(
                    trial -> "%s: %s, but %s".formatted(trial, theirs.get(trial), ours.get(trial))))
        .as("differences that are not listed")
        .isEmpty();
    assertThat(listed)
        .allMatch(row -> differences.stream().anyMatch(row::covers), "is a difference");
  }

  private static List<Object> observe(Connection on) {
    List<Object> seen = new ArrayList<>();
    Instant moment = Instant.parse("2024-07-01T01:02:03Z");
    for (Object value :
        List.of(
            moment,
            LocalDate.EPOCH,
            LocalDate.EPOCH.atTime(1, 2),
            moment.atOffset(ZoneOffset.ofHours(2)))) {
      for (R2dbcType type :
          List.of(R2dbcType.DATE, R2dbcType.TIMESTAMP, R2dbcType.TIMESTAMP_WITH_TIME_ZONE)) {
        seen.add(
            await(
                column(
                    on.createStatement("select concat($1)").bind(0, Parameters.in(type, value)),
                    String.class)));
      }
    }
    seen.add(await(column(on.createStatement("select array[1]"), Object[].class)).getClass());
    seen.addAll(
        Flux.from(on.createStatement("select 1, array['a'], now()").execute())
            .concatMap(result -> result.map((row, metadata) -> metadata.getColumnMetadatas()))
            .blockLast()
            .stream()
            .map(column -> column.getType().getName() + " " + column.getNativeTypeMetadata())
            .toList());
    await(on.createSavepoint("Before"));
    seen.add(all(counts(on.createStatement("rollback to Before"))));
    await(on.close());
    return seen;
  }

  @Test
  void namedTypesMetadataAndSavepointsAreAlike() {
    TimeZone.setDefault(TimeZone.getTimeZone("America/New_York"));

    assertThat(observe(await(ConnectionFactories.get(url("penstock", SERVER.port())).create())))
        .isEqualTo(
            observe(await(ConnectionFactories.get(url("postgresql", SERVER.port())).create())));
  }
}
