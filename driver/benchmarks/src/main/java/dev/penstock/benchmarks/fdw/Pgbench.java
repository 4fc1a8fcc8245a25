package dev.penstock.benchmarks.fdw;

import dev.penstock.benchmarks.Figure;
import dev.penstock.benchmarks.Problem;
import dev.penstock.benchmarks.Programs;
import dev.penstock.benchmarks.Runner;
import dev.penstock.benchmarks.Sample;
import dev.penstock.benchmarks.client.Address;
import dev.penstock.testkit.PostgresServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Runs pgbench once for each turn. Its timer takes only whole seconds, so it is given the number of
 * transactions that its last run's rate suggests.
 */
final class Pgbench implements Runner {
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final Duration INSTALL_PATIENCE = Duration.ofMinutes(10);
  private static final int FEWEST_A_CONNECTION = 10;

  private final Path program;
  private final Address address;
  private final Work work;
  private final boolean prepared;
  private final Path logs;
  private double triesANano;

  Pgbench(Path program, Address address, Work work, boolean prepared, Path scratch)
      throws IOException {
    this.program = program;
    this.address = address;
    this.work = work;
    this.prepared = prepared;
    logs = Files.createTempDirectory(scratch, "pgbench");
  }

  /** The server's own pgbench, else one that the project's script finds or installs. */
  static Optional<Path> find(Path project) throws IOException, InterruptedException {
    Optional<Path> own = PostgresServer.program("pgbench");
    if (own.isPresent()) {
      return own;
    }
    String script = project.resolve("scripts/with-tools").toString();
    var command = new ProcessBuilder(script, "pgbench", "--", "sh", "-c", "command -v pgbench");
    try {
      return Optional.of(Path.of(Programs.run(command, INSTALL_PATIENCE).output().strip()));
    } catch (Problem missing) {
      System.err.println(missing.getMessage());
      return Optional.empty();
    }
  }

  static String version(Path program) throws IOException, InterruptedException, Problem {
    var command = new ProcessBuilder(program.toString(), "--version");
    return Programs.run(command, PATIENCE).output().replace("pgbench (PostgreSQL)", "").strip();
  }

  @Override
  public Sample turn(Duration length) throws IOException, InterruptedException, Problem {
    long each =
        Math.max(
            FEWEST_A_CONNECTION, Math.round(triesANano * length.toNanos() / work.connections()));
    long tries = each * work.connections();
    Programs.Finished run = Programs.run(command(each), PATIENCE);
    List<String> log = takeLog();
    if (log.size() != tries) {
      throw Problem.wrong(log.size() + " transactions logged instead of " + tries);
    }
    Sample sample = PgbenchLog.sample(log);
    triesANano = (double) tries / sample.nanos();
    return run.cpuNanos().isPresent()
        ? sample.with(Figure.CPU, run.cpuNanos().getAsLong())
        : sample;
  }

  private ProcessBuilder command(long transactionsEach) {
    var command =
        new ProcessBuilder(
            program.toString(),
            "--host=" + address.host(),
            "--port=" + address.port(),
            "--username=" + address.user(),
            "--no-vacuum",
            "--builtin=" + (work.writes() ? "tpcb-like" : "select-only"),
            "--protocol=" + (prepared ? "prepared" : "simple"),
            "--client=" + work.connections(),
            "--jobs=" + Math.min(work.connections(), Runtime.getRuntime().availableProcessors()),
            "--transactions=" + transactionsEach,
            "--log",
            "--log-prefix=" + logs.resolve("log"),
            address.database());
    // The user's variables could send it to another server.
    command.environment().keySet().removeIf(name -> name.startsWith("PG"));
    return command;
  }

  private List<String> takeLog() throws IOException {
    var lines = new ArrayList<String>();
    try (Stream<Path> files = Files.list(logs)) {
      for (Path file : files.toList()) {
        lines.addAll(Files.readAllLines(file));
        Files.delete(file);
      }
    }
    return lines;
  }
}
