package dev.penstock.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.testkit.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A page's Java examples, in order, are one program, which must print what its comments say. */
@Timeout(60)
class DocsTest {
  private static final Path ROOT = Path.of("../..");
  private static final Pattern EXAMPLE = Pattern.compile("(?s)```java\\R(.*?)```");
  private static final Pattern PRINTS = Pattern.compile("// prints (.*)");
  private static final String PROGRAM =
      """
      import dev.penstock.*;
      import dev.penstock.api.*;
      import dev.penstock.config.*;
      import dev.penstock.error.*;
      import dev.penstock.type.*;
      import java.io.*;
      import java.math.*;
      import java.nio.file.*;
      import java.time.*;
      import java.util.*;
      import java.util.concurrent.*;
      import java.util.stream.*;
      import jdk.incubator.sql2.*;

      class Example {
        public static void main(String[] args) throws Exception {
          String url = args[0];
          %s
        }
      }
      """;

  static Stream<Path> pagesWithExamples() throws IOException {
    try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
      return Stream.concat(Stream.of(ROOT.resolve("README.md")), docs)
          .filter(
              page -> page.toString().endsWith(".md") && !matches(EXAMPLE, read(page)).isEmpty())
          .toList()
          .stream();
    }
  }

  @ParameterizedTest
  @MethodSource("pagesWithExamples")
  void examplesPrintWhatTheySay(Path page, @TempDir Path folder) throws Exception {
    String code = String.join("\n", matches(EXAMPLE, read(page)));
    Path source = Files.writeString(folder.resolve("Example.java"), PROGRAM.formatted(code));
    Path output = folder.resolve("output");
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();

    try (PostgresServer server = PostgresServer.start()) {
      String classPath = System.getProperty("java.class.path");
      Process example =
          new ProcessBuilder(java, "-cp", classPath, source.toString(), server.url())
              .redirectErrorStream(true)
              .redirectOutput(output.toFile())
              .start();
      try {
        assertThat(example.waitFor()).as(() -> read(output)).isZero();
      } finally {
        example.destroyForcibly();
      }
    }

    assertThat(Files.readAllLines(output)).isNotEmpty().isEqualTo(matches(PRINTS, code));
  }

  private static List<String> matches(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(match -> match.group(1)).toList();
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }
}
