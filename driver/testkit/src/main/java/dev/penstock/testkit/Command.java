package dev.penstock.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;

/** A running program whose failure is reported with what it printed. */
final class Command {
  private final List<String> words;
  private final Process process;

  private Command(List<String> words, Process process) {
    this.words = words;
    this.process = process;
  }

  static Command start(Path folder, List<String> words) throws IOException {
    var builder = new ProcessBuilder(words).directory(folder.toFile()).redirectErrorStream(true);
    // PGPORT, PGDATA and their like describe some other server.
    builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
    builder.environment().put("LC_ALL", "C");
    return new Command(words, builder.start());
  }

  static String run(Path folder, List<String> words) throws IOException {
    return start(folder, words).await();
  }

  OutputStream input() {
    return process.getOutputStream();
  }

  /** Ends the program's input, and returns its output once it has succeeded. */
  String await() throws IOException {
    input().close();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
    int status = process.onExit().join().exitValue();
    if (status != 0) {
      throw new IOException(
          "%s ended with status %d: %s".formatted(String.join(" ", words), status, output));
    }
    return output;
  }
}
