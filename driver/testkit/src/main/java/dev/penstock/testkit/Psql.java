package dev.penstock.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * What came of one run of {@code psql}, the reference for what a connection string means.
 *
 * @param output the rows, a line each, with {@code |} between columns
 * @param errors its warnings, and why it failed
 */
public record Psql(boolean succeeded, String output, String errors) {
  /**
   * Runs SQL and never asks for a password. psql sees no PG variables but those given, and an empty
   * home folder unless HOME is given.
   */
  public static Psql run(String connectionString, Map<String, String> environment, String sql) {
    try {
      Path home = ServerFolder.scratch("psql");
      Path errors = home.resolve("errors");
      List<String> words =
          List.of(Tools.locate("psql"), "-XwAtq", "--dbname=" + connectionString, "-c", sql);
      ProcessBuilder builder = Command.isolated(home, words).redirectError(errors.toFile());
      builder.environment().put("HOME", home.toString());
      builder.environment().putAll(environment);
      Process process = builder.start();
      process.getOutputStream().close();
      byte[] output = process.getInputStream().readAllBytes();
      boolean succeeded = process.onExit().join().exitValue() == 0;
      return new Psql(succeeded, text(output), text(Files.readAllBytes(errors)));
    } catch (IOException e) {
      throw new UncheckedIOException("Could not run psql: " + e.getMessage(), e);
    }
  }

  private static String text(byte[] bytes) {
    return new String(bytes, UTF_8).strip();
  }
}
