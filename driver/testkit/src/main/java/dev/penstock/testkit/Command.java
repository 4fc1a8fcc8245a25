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
    return new Command(words, isolated(folder, words).redirectErrorStream(true).start());
  }

  static ProcessBuilder isolated(Path folder, List<String> words) {
    var builder = new ProcessBuilder(words).directory(folder.toFile());
    // PGPORT, PGDATA and their like describe some other server.
    builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
    builder.environment().put("LC_ALL", "C");
    return builder;
  }

  static String run(Path folder, List<String> words) throws IOException {
    return start(folder, words).await();
  }

  OutputStream input() {
    return process.getOutputStream();
  }

  /** Returns once the program prints this line, and fails with its output if it ends before. */
  void awaitLine(String expected) throws IOException {
    var output = new StringBuilder();
    for (String line; (line = process.inputReader(UTF_8).readLine()) != null; ) {
      if (line.equals(expected)) {
        return;
      }
      output.append(line).append('\n');
    }
    throw new IOException(output.toString().strip());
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
