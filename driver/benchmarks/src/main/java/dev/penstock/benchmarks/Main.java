package dev.penstock.benchmarks;

import dev.penstock.benchmarks.soak.Soak;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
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
        "Compares Penstock with other clients on a throwaway PostgreSQL. A suite takes about three minutes.")
final class Main implements Callable<Integer> {
  private final Map<String, Suite> suites = suites();
  private final CommandLine commandLine;

  @Parameters(paramLabel = "SUITE", description = "One of the suites below.")
  private String suiteName = "";

  @Option(names = "--quick", description = "Take under two minutes, for rough figures.")
  private boolean quick;

  @Option(names = "--full", description = "Use the studies' own sizes, and take many more turns.")
  private boolean full;

  @Option(
      names = "--turns",
      paramLabel = "N",
      description = "Measure so many turns of each contender.")
  private @Nullable Integer turns;

  @Option(
      names = "--turn-ms",
      paramLabel = "N",
      description = "Let a turn last so many milliseconds.")
  private @Nullable Integer turnMillis;

  @Option(
      names = "--warm-up-ms",
      paramLabel = "N",
      description = "Warm each contender's JVM up for so many milliseconds.")
  private @Nullable Integer warmUpMillis;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Where to save the results (default: results/SUITE-TIME).")
  private @Nullable Path out;

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "CONTENDER",
      description = "Run only these contenders. A * stands for any text.")
  private List<String> only = new ArrayList<>();

  @Option(
      names = "--case",
      split = ",",
      paramLabel = "NAME",
      description = "Run only these cases. A * stands for any text.")
  private List<String> caseNames = new ArrayList<>();

  @Option(names = "--list", description = "List the cases and their contenders, and run nothing.")
  private boolean list;

  @Option(
      names = "--host",
      paramLabel = "SERVER",
      description = "The remote server of the interfaces suite, in place of a relay.")
  private @Nullable String host;

  @Option(
      names = "--jvm-option",
      paramLabel = "OPTION",
      description =
          "Pass an option, such as a profiler's, to each contender's JVM. May be repeated.")
  private List<String> jvmOptions = new ArrayList<>();

  @Option(names = "--no-report", description = "Save results.csv, but make no report or plots.")
  private boolean noReport;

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
        .footer("%nSuites: " + String.join(", ", suites.keySet()) + ". See also soak --help.");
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

  static Map<String, Suite> suites() {
    var byName = new TreeMap<String, Suite>();
    ServiceLoader.load(Suite.class).forEach(suite -> byName.put(suite.name(), suite));
    return byName;
  }

  @Override
  public Integer call() throws InterruptedException {
    if (quick && full) {
      throw new ParameterException(commandLine, "Give --quick or --full, not both.");
    }
    Suite suite = suites.get(suiteName);
    if (suite == null) {
      throw unknown("suite", suiteName, suites.keySet());
    }
    if (host != null && !suite.takesHost()) {
      throw new ParameterException(
          commandLine, "The suite " + suiteName + " has only its own servers. Leave out --host.");
    }
    Size size = quick ? Size.QUICK : full ? Size.FULL : Size.DEFAULT;
    List<Case> cases = chosen(suite.cases(size));
    Pace pace = chosen(suite.pace(size));
    if (turns != null) {
      cases.forEach(row -> row.turns(pace.turns()));
    }
    if (list) {
      cases.forEach(
          row -> commandLine.getOut().println(row.name() + ": " + contenders(List.of(row))));
      return 0;
    }
    String time =
        LocalDateTime.now(ZoneId.systemDefault())
            .format(DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss"));
    Path folder = Objects.requireNonNullElse(out, Path.of("results", suiteName + "-" + time));
    boolean sound;
    try {
      sound =
          new Benchmark(suite, size, pace, cases, jvmOptions, host)
              .run(folder, commandLine.getOut());
    } catch (Exception e) {
      commandLine.getErr().println("The run stopped early: " + e);
      return 1;
    }
    commandLine.getOut().println("Saved in " + folder);
    if (!noReport) {
      report(folder);
    }
    return sound ? 0 : 1;
  }

  /** The measurements stand without their report, so a missing R does not fail the run. */
  private void report(Path folder) throws InterruptedException {
    String script = Programs.project().resolve("analysis/report").toString();
    var report = new ProcessBuilder(script, folder.toAbsolutePath().toString());
    String failure;
    try {
      int status = report.inheritIO().start().waitFor();
      if (status == 0) {
        return;
      }
      failure = "it ended with status " + status;
    } catch (IOException e) {
      failure = e.toString();
    }
    commandLine
        .getErr()
        .printf(
            "The report, which needs R, was not made: %s. To make it later, run:%n  %s%n",
            failure, String.join(" ", report.command()));
  }

  private Pace chosen(Pace usual) {
    return new Pace(
        Duration.ofMillis(positive("--warm-up-ms", warmUpMillis, usual.warmUp().toMillis())),
        Duration.ofMillis(positive("--turn-ms", turnMillis, usual.turn().toMillis())),
        positive("--turns", turns, usual.turns()));
  }

  private int positive(String option, @Nullable Integer given, long usual) {
    if (given != null && given < 1) {
      throw new ParameterException(commandLine, option + " must be 1 or more, not " + given + ".");
    }
    return given == null ? Math.toIntExact(usual) : given;
  }

  private List<Case> chosen(List<Case> all) {
    requireKnown("case", caseNames, all.stream().map(Case::name).toList());
    requireKnown("contender", only, contenders(all));
    all.forEach(row -> row.entries.removeIf(entry -> !isChosen(entry.name(), only)));
    List<Case> chosen =
        all.stream()
            .filter(row -> isChosen(row.name(), caseNames) && !row.entries.isEmpty())
            .toList();
    if (chosen.isEmpty()) {
      throw new ParameterException(
          commandLine, "None of " + only + " takes part in " + caseNames + ".");
    }
    return chosen;
  }

  private void requireKnown(String kind, List<String> patterns, List<String> known) {
    for (String pattern : patterns) {
      if (known.stream().noneMatch(name -> matches(name, pattern))) {
        throw unknown(kind, pattern, known);
      }
    }
  }

  private ParameterException unknown(String kind, String name, Collection<String> known) {
    return new ParameterException(
        commandLine, "Unknown " + kind + " '" + name + "'. Choose from " + known + ".");
  }

  private static boolean isChosen(String name, List<String> patterns) {
    return patterns.isEmpty() || patterns.stream().anyMatch(pattern -> matches(name, pattern));
  }

  private static boolean matches(String name, String pattern) {
    return name.matches(Pattern.quote(pattern).replace("*", "\\E.*\\Q"));
  }

  private static List<String> contenders(List<Case> cases) {
    return cases.stream().flatMap(row -> row.entries.stream()).map(Entry::name).distinct().toList();
  }
}
