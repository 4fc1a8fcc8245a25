package dev.penstock.types;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.Penstock;
import dev.penstock.api.Database;
import dev.penstock.testkit.PostgresServer;
import dev.penstock.type.JacksonJson;
import dev.penstock.type.JsonCodec;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs a program with each version of Jackson, or with none, and on the module path. */
@Timeout(60)
class DefaultMapperTest {
  private static final String STRICT =
      """
      refused by %s
      refused by %1$s
      refused by %1$s
      Count[n=1]
      0.1000000000000000000001
      ["2020-01-02T03:04:05+05:45","2020-01-02","PT1S"]
      2020-01-02T03:04:05+05:45
      {"a": 1}
      Count[n=7]
      """;

  @TempDir Path folder;

  @Test
  void jackson3IsPreferredAlsoOnTheModulePath() throws Exception {
    String modules =
        classPath("(?!.*(test-classes|testkit)).*(classes|penstock-|ongres|jackson).*");
    assertThat(
            run("-p", modules, "--add-modules=ALL-MODULE-PATH", "-cp", classPath(".*test-classes")))
        .isEqualTo(STRICT.formatted("tools"));
  }

  @Test
  void jackson2IsAsStrict() throws Exception {
    assertThat(run("-cp", classPath("(?!.*tools.jackson).*"))).isEqualTo(STRICT.formatted("com"));
  }

  @Test
  void withoutJacksonTextWorksAndAnObjectSaysWhatIsMissing() throws Exception {
    assertThat(run("-cp", classPath("(?!.*jackson).*")))
        .startsWith("{\"a\": 1}\n")
        .contains("$1", "Jackson");
  }

  private static String classPath(String regex) {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
        .filter(entry -> entry.matches(regex))
        .collect(joining(File.pathSeparator));
  }

  private String run(String... options) throws Exception {
    List<String> command = new ArrayList<>(List.of(options));
    command.add(0, Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of("-XX:TieredStopAtLevel=1", Program.class.getName(), PostgresServer.shared().url()));
    Path output = folder.resolve("output");
    Process program =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      program.waitFor();
      return Files.readString(output).replace("\r", "");
    } finally {
      program.destroyForcibly();
    }
  }

  static final class Program {
    record Count(int n) {}

    public static void main(String[] args) {
      JacksonJson.find().ifPresent(Program::tryOut);
      try (Database db = Penstock.connect(args[0])) {
        System.out.println(db.sql("select $1::jsonb", "{\"a\":1}").one(String.class).join());
        System.out.println(db.sql("select $1::jsonb", new Count(7)).one(Count.class).join());
      } catch (RuntimeException e) {
        System.out.println(e.getMessage());
      }
    }

    private static void tryOut(JsonCodec codec) {
      for (String json :
          List.of("{\"n\":1.5}", "{\"n\":null}", "{\"n\":1} 2", "{\"n\":1,\"m\":2}")) {
        try {
          System.out.println(codec.fromJson(json, Count.class));
        } catch (IllegalArgumentException e) {
          System.out.println("refused by " + e.getCause().getClass().getName().split("\\.")[0]);
        }
      }
      System.out.println(codec.fromJson("0.1000000000000000000001", Object.class));
      OffsetDateTime time = OffsetDateTime.parse("2020-01-02T03:04:05+05:45");
      System.out.println(codec.toJson(List.of(time, time.toLocalDate(), Duration.ofSeconds(1))));
      System.out.println(codec.fromJson(codec.toJson(time), OffsetDateTime.class));
    }
  }
}
