package dev.penstock.spring;

import static dev.penstock.spring.Applications.SERVER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.testkit.Jvm;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Holds docs/spring.md to what the starter does. */
@Timeout(120)
class GuideTest {
  /** The jars that the starter brings to a project that has no other dependency. */
  private static final String STARTER =
      "spring-boot-starter/target/classes|driver/(core|adba)/target/[^/]+|com/ongres/.+"
          + jars(
              "penstock-(driver|adba)|spring-(boot|core|context|beans|aop|expression|tx)"
                  + "|spring-boot-(autoconfigure|transaction|persistence)"
                  + "|commons-logging|jspecify|micrometer-(commons|observation)");

  private static final String DATA_R2DBC =
      "|driver/r2dbc/target/[^/]+"
          + jars(
              "penstock-r2dbc|r2dbc-(spi|pool)|reactive-streams|reactor-(core|pool)|slf4j-api"
                  + "|spring-(r2dbc|data-.*|boot-(r2dbc|sql|data-r2dbc|data-commons))");

  private static final String FLYWAY =
      jars(
          "flyway-.*|postgresql|HikariCP|slf4j-api|jackson-.*|spring-(jdbc|boot-(flyway|jdbc|sql))");

  @TempDir private Path folder;

  private static String jars(String names) {
    return "|(" + names + ")-\\d[^/]*";
  }

  /** The guide's example with this main class, compiled against only some jars. */
  private final class Example {
    private final String main;
    private final String code;
    private final String classPath;

    Example(String main, String jars, UnaryOperator<String> change) throws IOException {
      this.main = main;
      String name = main.substring(main.indexOf('.') + 1);
      code =
          matches("(?s)```java\\R(.*?)```", guide()).stream()
              .filter(each -> each.contains("public class " + name))
              .map(change)
              .findFirst()
              .orElseThrow();
      classPath =
          Stream.of(Jvm.classPath().split(File.pathSeparator))
              .filter(entry -> entry.replace('\\', '/').matches(".*/(" + jars + ")"))
              .collect(Collectors.joining(File.pathSeparator, folder + File.pathSeparator, ""));
      compile(Stream.of(Files.writeString(folder.resolve(name + ".java"), code)));
    }

    void compile(Stream<Path> sources) {
      Stream<String> options =
          Stream.of("-parameters", "-proc:none", "-cp", classPath, "-d", folder.toString());
      Jvm.compile(Stream.concat(options, sources.map(Path::toString)).toArray(String[]::new));
    }

    List<String> java(String... arguments) {
      return Jvm.run(Stream.concat(Stream.of("-cp", classPath), Stream.of(arguments)).toList());
    }

    void assertPrints(String... options) {
      assertThat(java(Stream.concat(Stream.of(options), Stream.of(main)).toArray(String[]::new)))
          .containsSequence(matches("// prints (.*)", code));
    }
  }

  private void configure(String properties) throws IOException {
    Files.writeString(folder.resolve("application.properties"), properties);
  }

  private static String urlOf(String database) {
    return SERVER.url().replaceFirst("/[^/]*$", "/" + Applications.createDatabase(database));
  }

  @Test
  void theFirstExampleRunsWithOnlyTheStarterAndOneProperty() throws IOException {
    configure("penstock.url=" + SERVER.url());

    new Example("shop.Shop", STARTER, code -> code).assertPrints();
  }

  @Test
  void theReactorExampleRunsWithSpringData() throws IOException {
    configure("penstock.url=" + urlOf("orders"));

    new Example("orders.Orders", STARTER + DATA_R2DBC, code -> code).assertPrints();
  }

  @Test
  void flywaysRecipeNeedsNoR2dbc() throws IOException {
    configure(
        Applications.flywayRecipe(
            Applications.createDatabase("migrated"), SERVER.user(), SERVER.password()));
    Path migrations = Files.createDirectories(folder.resolve("db/migration"));
    Files.writeString(
        migrations.resolve("V1__accounts.sql"),
        "create table account (id int, balance int check (balance >= 0))");

    new Example("bank.Bank", STARTER + FLYWAY, code -> code.replaceFirst(".*create table.*", ""))
        .assertPrints();
  }

  @Test
  void theTransactionsExampleRunsFromItsAotCode() throws IOException {
    configure("penstock.url=" + urlOf("bank") + "\npenstock.databases.other.url=" + SERVER.url());
    String rows =
        """
        record Owner(String name) {}
        class Named { java.util.List<Owner> owners; }
        class Statement extends Named {}
        @dev.penstock.spring.RowClasses(Statement.class)
        @SpringBootApplication
        """;
    Example bank =
        new Example("bank.Bank", STARTER, code -> code.replace("@SpringBootApplication", rows));
    Path sources = folder.resolve("sources");

    bank.java(
        "org.springframework.boot.SpringApplicationAotProcessor",
        "bank.Bank",
        sources.toString(),
        folder.resolve("hints").toString(),
        folder.resolve("proxies").toString(),
        "bank",
        "bank");
    FileSystemUtils.copyRecursively(folder.resolve("proxies"), folder);
    try (Stream<Path> files = Files.walk(sources)) {
      bank.compile(files.filter(Files::isRegularFile));
    }

    bank.assertPrints("-Dspring.aot.enabled=true");
    Path hints = folder.resolve("hints/META-INF/native-image/bank/bank/reachability-metadata.json");
    assertThat(
            new JsonMapper()
                .readTree(hints)
                .get("reflection")
                .valueStream()
                .filter(
                    hint -> hint.has("allDeclaredConstructors") && hint.has("allDeclaredFields"))
                .map(hint -> hint.get("type").toString()))
        .contains("\"bank.Statement\"", "\"bank.Named\"", "\"bank.Owner\"");
  }

  @Test
  void theTableOfPropertiesIsTheMetadata() throws IOException {
    Path metadata = Path.of("target/classes/META-INF/spring-configuration-metadata.json");
    JsonNode properties = new JsonMapper().readTree(metadata).get("properties");
    assertThat(matches("(?m)^(\\| `(?:penstock|management)\\..*)", guide()))
        .containsExactlyInAnyOrderElementsOf(properties.valueStream().map(GuideTest::row).toList());
  }

  private static String row(JsonNode property) {
    return "| `%s%s` | %s| %s |"
        .formatted(
            property.get("name").asString(),
            property.get("type").asString().startsWith("java.util.Map") ? ".*" : "",
            property.has("defaultValue")
                ? "`" + property.get("defaultValue").asString() + "` "
                : "",
            property.get("description").asString());
  }

  private static String guide() throws IOException {
    return Files.readString(Path.of("../docs/spring.md"));
  }

  private static List<String> matches(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(match -> match.group(1)).toList();
  }
}
