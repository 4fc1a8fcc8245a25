package dev.penstock.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.benchmarks.client.Address;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The harness's handle on a JVM that runs {@link ContenderMain}. */
final class ContenderJvm implements AutoCloseable {
  /** A heap that is touched in advance, so that no turn pays for its first use. */
  private static final List<String> JVM_OPTIONS =
      List.of("-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch");

  private final Contender contender;
  private final int patienceMinutes;
  private final Process process;
  private final PrintWriter commands;
  private final BufferedReader replies;

  ContenderJvm(Suite suite, Size size, Contender contender) throws IOException {
    this.contender = contender;
    patienceMinutes = size == Size.FULL ? 15 : 2;
    var options = new ArrayList<String>(JVM_OPTIONS);
    options.addAll(contender.jvmOptions);
    List<String> command =
        Programs.java(
            ContenderMain.class, options, String.join(File.pathSeparator, contender.classPath()));
    command.addAll(List.of(suite.getClass().getName(), size.name(), contender.name()));
    process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    commands = new PrintWriter(process.outputWriter(UTF_8), true);
    replies = process.inputReader(UTF_8);
  }

  /** Opens the contender's entry over there, and returns a runner that stands in for it. */
  Runner open(Case row, Address at, String setting) throws IOException, Problem {
    String number =
        ask("open", row.name(), at.host(), at.port(), at.database(), at.user(), setting);
    return new Runner() {
      @Override
      public Sample turn(Duration length) throws IOException, Problem {
        return Sample.ofLine(ask("turn", number, length));
      }

      @Override
      public void close() throws IOException, Problem {
        ask("close", number);
      }
    };
  }

  /** The time that the JIT compiler has spent so far. */
  Duration timeCompiling() throws IOException, Problem {
    return Duration.ofMillis(Long.parseLong(ask("compiling")));
  }

  boolean isAlive() {
    return process.isAlive();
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
            process.toHandle()::destroyForcibly,
            CompletableFuture.delayedExecutor(patienceMinutes, TimeUnit.MINUTES));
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
    close();
    throw new Problem("failed: its JVM ended, or hung and was stopped");
  }
}
