package dev.penstock.contract;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Runs a test program in a JVM of its own. */
public final class ChildJvm {
  private ChildJvm() {}

  /** Asserts that the program succeeds in so small a heap, and returns what it printed. */
  public static String runIn64Megabytes(Class<?> main, String... arguments)
      throws IOException, InterruptedException {
    Path output = Files.createTempFile("penstock-child", ".txt");
    var builder =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xmx64m",
            "-XX:+ExitOnOutOfMemoryError",
            "-cp",
            System.getProperty("java.class.path"),
            main.getName());
    builder.command().addAll(List.of(arguments));
    Process child = builder.redirectErrorStream(true).redirectOutput(output.toFile()).start();
    try {
      int status = child.waitFor();
      String printed = Files.readString(output);
      assertThat(status).as(printed).isZero();
      return printed;
    } finally {
      child.destroyForcibly();
      Files.delete(output);
    }
  }
}
