package dev.penstock.benchmarks;

import dev.penstock.benchmarks.soak.Soak;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** The command line of {@code driver/benchmarks/run}. */
@Command(
    name = "driver/benchmarks/run",
    sortOptions = false,
    sortSynopsis = false,
    description =
        "Compares Penstock with other drivers, and with the limit that a bare socket reaches, on a throwaway PostgreSQL. A run of echo takes about four minutes, and one of data about ten.")
final class Main implements Callable<Integer> {
  private final CommandLine commandLine;

  @Parameters(
      paramLabel = "SUITE",
      description = "The suite to run: echo, data or tls. See also soak --help.")
  private String suite = "";

  @Option(names = "--quick", description = "Take a few short turns, for rough figures.")
  private boolean quick;

  @Option(names = "--full", description = "Take 20 to 30 minutes, for steadier figures.")
  private boolean full;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Where to save the results (default: results/SUITE-TIME).")
  private @Nullable Path out;

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "CONTENDER",
      description = "Run only these of: ${COMPLETION-CANDIDATES}.")
  private List<Contender> only = new ArrayList<>();

  @Option(
      names = "--case",
      split = ",",
      paramLabel = "NAME",
      description = "Run only these of the cases below.")
  private List<String> caseNames = new ArrayList<>();

  @Option(
      names = "--jvm-option",
      paramLabel = "OPTION",
      description =
          "Pass an option, such as a profiler's, to each contender's JVM. May be repeated.")
  private List<String> jvmOptions = new ArrayList<>();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private Main() {
    commandLine = new CommandLine(this);
    commandLine
        .getCommandSpec()
        .usageMessage()
        .footer(
            Suites.BY_NAME.entrySet().stream()
                .map(
                    entry ->
                        "%nCases of "
                            + entry.getKey()
                            + ": "
                            + String.join(", ", names(entry.getValue())))
                .toArray(String[]::new));
  }

  public static void main(String[] args) {
    boolean soak = args.length > 0 && args[0].equals("soak");
    System.exit(
        soak
            ? new CommandLine(new Soak()).execute(Arrays.copyOfRange(args, 1, args.length))
            : commandLine().execute(args));
  }

  static CommandLine commandLine() {
    return new Main().commandLine;
  }

  @Override
  public Integer call() {
    if (quick && full) {
      throw new ParameterException(commandLine, "Give --quick or --full, not both.");
    }
    var benchmark =
        new Benchmark(
            chosenCases(), quick ? Pace.QUICK : full ? Pace.FULL : Pace.DEFAULT, jvmOptions);
    String time =
        LocalDateTime.now(ZoneId.systemDefault())
            .format(DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss"));
    Path folder = out == null ? Path.of("results", suite + "-" + time) : out;
    try {
      return benchmark.run(folder, commandLine.getOut()) ? 0 : 1;
    } catch (IOException | SQLException | UncheckedIOException e) {
      commandLine.getErr().println("The run stopped early: " + e);
      return 1;
    }
  }

  private List<Case> chosenCases() {
    requireKnown("suite", suite, Suites.BY_NAME.keySet());
    List<Case> all = Objects.requireNonNull(Suites.BY_NAME.get(suite));
    caseNames.forEach(name -> requireKnown("case", name, names(all)));
    List<Case> chosen =
        all.stream()
            .filter(row -> caseNames.isEmpty() || caseNames.contains(row.name()))
            .map(row -> row.without(contender -> !only.isEmpty() && !only.contains(contender)))
            .filter(row -> !row.contenders().isEmpty())
            .toList();
    if (chosen.isEmpty()) {
      throw new ParameterException(
          commandLine, "None of " + only + " takes part in " + caseNames + ".");
    }
    return chosen;
  }

  private void requireKnown(String kind, String name, Collection<String> known) {
    if (!known.contains(name)) {
      throw new ParameterException(
          commandLine, "Unknown " + kind + " '" + name + "'. Choose from " + known + ".");
    }
  }

  private static List<String> names(List<Case> cases) {
    return cases.stream().map(Case::name).toList();
  }
}
