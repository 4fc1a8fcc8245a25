package dev.penstock.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.benchmarks.client.Address;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The harness's handle on a JVM that runs {@link ContenderMain}. */
final class ContenderProcess implements AutoCloseable {
  /** A heap that is touched in advance, so that no turn pays for its first use. */
  private static final List<String> JVM_OPTIONS =
      List.of("-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch");

  private final Contender contender;
  private final Process process;
  private final PrintWriter commands;
  private final BufferedReader replies;

  ContenderProcess(Contender contender, List<String> extraJvmOptions) throws IOException {
    this.contender = contender;
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(JVM_OPTIONS);
    command.addAll(contender.jvmOptions());
    command.addAll(extraJvmOptions);
    command.addAll(
        List.of(
            "-cp",
            String.join(File.pathSeparator, classPath(contender)),
            ContenderMain.class.getName(),
            contender.name()));
    process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    commands = new PrintWriter(process.outputWriter(UTF_8), true);
    replies = process.inputReader(UTF_8);
  }

  /** pgAdba's jar comes first in its own JVM, where its copy of the API hides ours. */
  static List<String> classPath(Contender contender) throws IOException {
    var entries = new ArrayList<String>();
    if (contender == Contender.PGADBA) {
      URI classes =
          URI.create(
              ContenderMain.class.getProtectionDomain().getCodeSource().getLocation().toString());
      try (Stream<Path> jars = Files.list(Path.of(classes).resolveSibling("pgadba"))) {
        jars.forEach(jar -> entries.add(jar.toString()));
      }
    }
    entries.addAll(List.of(System.getProperty("java.class.path").split(File.pathSeparator, -1)));
    return entries;
  }

  void connect(Address address, String setting) throws IOException, Problem {
    ask("connect", address.host(), address.port(), address.database(), address.user(), setting);
  }

  /** Closes the connections of all settings. */
  void disconnect() throws IOException, Problem {
    ask("disconnect");
  }

  Sample turn(Load load, Duration length, String setting) throws IOException, Problem {
    return Sample.ofLine(
        ask("turn", load.workload(), load.lanes(), load.threads(), load.size(), length, setting));
  }

  /** The time that the JIT compiler has spent so far. */
  Duration timeCompiling() throws IOException, Problem {
    return Duration.ofMillis(Long.parseLong(ask("compiling")));
  }

  /** Lets the JVM end by itself, so that a profiler can write its file. */
  @Override
  public void close() {
    commands.close();
    process.onExit().completeOnTimeout(process, 10, TimeUnit.SECONDS).join().destroyForcibly();
  }

  private String ask(Object... command) throws IOException, Problem {
    commands.println(Stream.of(command).map(String::valueOf).collect(Collectors.joining("\t")));
    // A driver that hangs in a call must not hang the run.
    var watchdog =
        CompletableFuture.runAsync(
            process::destroyForcibly, CompletableFuture.delayedExecutor(2, TimeUnit.MINUTES));
    try {
      return readReply();
    } finally {
      watchdog.cancel(false);
    }
  }

  private String readReply() throws IOException, Problem {
    for (String line; (line = replies.readLine()) != null; ) {
      if (line.startsWith(ContenderMain.DONE)) {
        return line.substring(ContenderMain.DONE.length());
      } else if (line.startsWith(ContenderMain.PROBLEM)) {
        throw new Problem(line.substring(ContenderMain.PROBLEM.length()));
      }
      System.err.println(contender + ": " + line);
    }
    throw new IOException("The JVM of " + contender + " ended, or hung and was stopped");
  }
}
