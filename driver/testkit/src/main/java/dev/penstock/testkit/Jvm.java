package dev.penstock.testkit;

import static java.util.concurrent.TimeUnit.MINUTES;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;

/** Compiles and runs small programs with the JDK that runs the tests. */
public final class Jvm {
  private static final int PATIENCE_MINUTES = 2;

  private Jvm() {}

  /** The class path of this JVM. */
  public static String classPath() {
    return System.getProperty("java.class.path");
  }

  /** Runs javac, and fails with its messages unless it succeeds. */
  public static void compile(String... arguments) {
    var messages = new StringWriter();
    var out = new PrintWriter(messages, true);
    if (ToolProvider.findFirst("javac").orElseThrow().run(out, out, arguments) != 0) {
      throw new AssertionError("The program does not compile:\n" + messages);
    }
  }

  /**
   * Runs java and returns the lines of its standard output. Unless it ends with status 0, this
   * fails with all that it printed.
   */
  public static List<String> run(List<String> arguments) {
    var words = new ArrayList<String>();
    words.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // These programs end before the optimizing compiler would pay for itself.
    words.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8"));
    words.add("-Dstdout.encoding=UTF-8");
    words.addAll(arguments);
    try {
      return await(words, ServerFolder.scratch("java"));
    } catch (IOException e) {
      throw new UncheckedIOException("Could not run java: " + e.getMessage(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AssertionError("Interrupted while the program ran", e);
    }
  }

  private static List<String> await(List<String> words, Path folder)
      throws IOException, InterruptedException {
    Path output = folder.resolve("output");
    Path errors = folder.resolve("errors");
    Process process =
        new ProcessBuilder(words)
            .redirectOutput(output.toFile())
            .redirectError(errors.toFile())
            .start();
    try {
      boolean ended = process.waitFor(PATIENCE_MINUTES, MINUTES);
      if (!ended || process.exitValue() != 0) {
        throw new AssertionError(
            "The program %s:%n%s%s"
                .formatted(
                    ended ? "failed" : "did not end",
                    Files.readString(output),
                    Files.readString(errors)));
      }
      return Files.readAllLines(output);
    } finally {
      process.destroyForcibly();
    }
  }
}
