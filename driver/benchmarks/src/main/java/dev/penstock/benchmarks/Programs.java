package dev.penstock.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs and times whole processes. */
public final class Programs {
  static final String CLASS_PATH = System.getProperty("java.class.path");

  private static final Path LINUX_STAT = Path.of("/proc/self/stat");
  private static final long TICK_NANOS = 10_000_000;

  /** The user's, for every JVM that a run starts. */
  static volatile List<String> extraJvmOptions = List.of();

  private Programs() {}

  /**
   * Runs a program to its end, and keeps whatever output was not redirected.
   *
   * @throws Problem if it fails, or outlasts the patience
   */
  public static Finished run(ProcessBuilder program, Duration patience)
      throws IOException, InterruptedException, Problem {
    String name = String.valueOf(Path.of(program.command().get(0)).getFileName());
    Redirect givenOutput = program.redirectOutput();
    Redirect givenErrors = program.redirectError();
    // Files, since a thread that drained a pipe would compete with the program.
    Path output = Files.createTempFile("penstock-output", "");
    Path errors = Files.createTempFile("penstock-errors", "");
    try {
      program.redirectOutput(captured(givenOutput, output));
      program.redirectError(captured(givenErrors, errors));
      OptionalLong cpuBefore = childrenCpuNanos();
      long start = System.nanoTime();
      int status = await(program.start(), name, patience);
      long nanos = System.nanoTime() - start;
      OptionalLong cpu =
          childrenCpuNanos().stream().map(after -> after - cpuBefore.orElseThrow()).findFirst();
      if (status != 0) {
        throw new Problem("failed: " + name + " ended with status " + status + ": " + text(errors));
      }
      return new Finished(nanos, cpu, text(output), text(errors));
    } finally {
      program.redirectOutput(givenOutput).redirectError(givenErrors);
      Files.delete(output);
      Files.delete(errors);
    }
  }

  /**
   * The command that runs a class of this module, in a list that takes further arguments. It sees
   * only the jars whose names match, since opening the others would slow its class loading.
   */
  public static List<String> java(Class<?> main, String jars, String... jvmOptions) {
    String classPath =
        Stream.of(CLASS_PATH.split(File.pathSeparator, -1))
            .filter(entry -> !entry.endsWith(".jar") || new File(entry).getName().matches(jars))
            .collect(Collectors.joining(File.pathSeparator));
    return java(main, List.of(jvmOptions), classPath);
  }

  static List<String> java(Class<?> main, List<String> jvmOptions, String classPath) {
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(jvmOptions);
    command.addAll(extraJvmOptions);
    command.addAll(List.of("-cp", classPath, main.getName()));
    return command;
  }

  /** This module's build folder. */
  static Path target() {
    String classes = Programs.class.getProtectionDomain().getCodeSource().getLocation().toString();
    return Path.of(URI.create(classes)).resolve("..").normalize();
  }

  static Path project() {
    return target().resolve("../../..").normalize();
  }

  private static int await(Process process, String name, Duration patience)
      throws IOException, InterruptedException, Problem {
    try {
      process.getOutputStream().close();
      if (!process.waitFor(patience.toNanos(), TimeUnit.NANOSECONDS)) {
        throw new Problem(name + " did not end within " + patience.toSeconds() + " s");
      }
      return process.exitValue();
    } finally {
      if (process.isAlive()) {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
      }
    }
  }

  private static Redirect captured(Redirect given, Path file) {
    return given.equals(Redirect.PIPE) ? Redirect.to(file.toFile()) : given;
  }

  private static String text(Path file) throws IOException {
    return new String(Files.readAllBytes(file), UTF_8);
  }

  /** Linux adds a child's CPU time to its parent's cutime and cstime when the child ends. */
  private static OptionalLong childrenCpuNanos() throws IOException {
    if (!Files.isReadable(LINUX_STAT)) {
      return OptionalLong.empty();
    }
    String stat = Files.readString(LINUX_STAT);
    String[] afterName = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
    return OptionalLong.of(
        (Long.parseLong(afterName[13]) + Long.parseLong(afterName[14])) * TICK_NANOS);
  }

  /**
   * A program's whole run, start-up included.
   *
   * @param cpuNanos in ticks of 10 ms, and known only on Linux
   */
  public record Finished(long nanos, OptionalLong cpuNanos, String output, String errors) {
    public Sample sample(long units) {
      Sample sample = Sample.of(units, nanos);
      return cpuNanos.isPresent() ? sample.with(Figure.CPU, cpuNanos.getAsLong()) : sample;
    }
  }
}
