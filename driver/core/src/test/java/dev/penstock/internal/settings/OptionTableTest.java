package dev.penstock.internal.settings;

import static dev.penstock.config.PenstockSessionProperty.ENVIRONMENT;
import static jdk.incubator.sql2.AdbaSessionProperty.URL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.config.PenstockDataSourceProperty;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import jdk.incubator.sql2.AdbaDataSourceProperty;
import jdk.incubator.sql2.DataSourceProperty;
import jdk.incubator.sql2.SessionProperty;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Checks docs/connecting.md against the code. */
class OptionTableTest {
  private static final Keys KEYS = new Keys(List.of());
  private static String page;

  private record Row(
      List<String> key,
      List<String> property,
      List<String> variables,
      List<String> aliases,
      List<String> byDefault) {
    Object meaning() {
      return meaningOf(key.get(0));
    }
  }

  @BeforeAll
  static void read() throws IOException {
    page = Files.readString(Path.of("../../docs/connecting.md"));
  }

  @Test
  void everyPropertyHasOneRowWithItsKey() {
    List<String> properties =
        Stream.of(
                Keys.SESSION_PROPERTIES,
                List.of(AdbaDataSourceProperty.values()),
                List.of(PenstockDataSourceProperty.values()))
            .flatMap(List::stream)
            .map(Object::toString)
            .toList();
    assertThat(rows().flatMap(row -> row.property().stream()))
        .containsExactlyInAnyOrderElementsOf(properties);
    assertThat(rows().filter(row -> !row.key().isEmpty() && !(row.meaning() instanceof Option)))
        .allSatisfy(row -> assertThat(row.property()).containsExactly(row.meaning().toString()));
  }

  @Test
  void everyKeyAndVariableIsListedOnce() {
    var listed = new ArrayList<String>();
    rows()
        .forEach(
            row -> Stream.of(row.key(), row.aliases(), row.variables()).forEach(listed::addAll));
    listed.addAll(code(section("What is ignored")));
    table("What is refused").forEach(line -> listed.addAll(code(line)));

    var known = new ArrayList<>(Environment.VARIABLES.keySet());
    Keys.spellings().stream().filter(key -> isText(meaningOf(key))).forEach(known::add);
    assertThat(listed).containsExactlyInAnyOrderElementsOf(known);
    assertThat(code(section("What is ignored"))).isEqualTo(Unsupported.IGNORED);
  }

  private static boolean isText(Object meaning) {
    return !(meaning instanceof SessionProperty property)
        || property.range().isEnum()
        || List.of("java.lang", "java.time").contains(property.range().getPackageName());
  }

  @Test
  void aliasesAndVariablesAreInTheirKeysRow() {
    for (Row row : rows().toList()) {
      Stream.concat(
              row.aliases().stream(), row.variables().stream().map(Environment.VARIABLES::get))
          .map(OptionTableTest::meaningOf)
          .map(meaning -> meaning instanceof Alias alias ? alias.target() : meaning)
          .forEach(meaning -> assertThat(meaning).isEqualTo(row.meaning()));
    }
  }

  @Test
  void givingADefaultChangesNothing() {
    for (Row row : rows().filter(row -> !row.byDefault().isEmpty()).toList()) {
      var given = new Given(row.key().get(0), row.byDefault().get(0), "the table");
      if (row.meaning() instanceof SessionProperty property) {
        assertThat(PropertyValues.parse(property, given)).isEqualTo(property.defaultValue());
      } else if (row.meaning() instanceof DataSourceProperty property) {
        assertThat(PropertyValues.parse(property, given)).isEqualTo(property.defaultValue());
      } else {
        assertThat(connection(given.key() + "=" + given.value()))
            .as(given.key())
            .isEqualTo(connection(""));
      }
    }
  }

  private static Object connection(String pair) {
    return new SessionSettings(Map.of(), Map.of(URL, "host=h " + pair, ENVIRONMENT, Map.of()), true)
        .connection();
  }

  private static Object meaningOf(String key) {
    return KEYS.meaningOf(new Given(key, "", "the table"));
  }

  private static Stream<Row> rows() {
    return table("Options")
        .filter(line -> !line.startsWith("| **"))
        .map(line -> Stream.of(line.split("\\|")).map(OptionTableTest::code).toList())
        .map(
            cells -> new Row(cells.get(1), cells.get(2), cells.get(3), cells.get(4), cells.get(5)));
  }

  private static Stream<String> table(String heading) {
    return section(heading).lines().filter(line -> line.startsWith("|")).skip(2);
  }

  private static String section(String heading) {
    return page.split("\n## " + heading + "\n")[1].split("\n## ")[0];
  }

  private static List<String> code(String text) {
    return Pattern.compile("`([^`]+)`").matcher(text).results().map(span -> span.group(1)).toList();
  }
}
