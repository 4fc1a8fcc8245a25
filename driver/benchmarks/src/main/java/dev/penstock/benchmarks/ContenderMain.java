package dev.penstock.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.benchmarks.client.Address;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * A contender's JVM. It obeys the commands that {@link ContenderJvm} writes, one to a line, and
 * ends when they do, so it cannot outlive the harness.
 */
final class ContenderMain {
  /** Marks a reply, because profilers and JVM logs write to standard output too. */
  static final String DONE = "@done ";

  static final String PROBLEM = "@problem ";

  private final List<Case> cases;
  private final String contender;
  private final List<Runner> runners = new ArrayList<>();

  private ContenderMain(List<Case> cases, String contender) {
    this.cases = cases;
    this.contender = contender;
  }

  /** Takes the suite's class, the size and the contender's name. */
  public static void main(String[] args) throws ReflectiveOperationException {
    Suite suite = Class.forName(args[0]).asSubclass(Suite.class).getConstructor().newInstance();
    var jvm = new ContenderMain(suite.cases(Size.valueOf(args[1])), args[2]);
    var replies = new PrintStream(System.out, true, UTF_8);
    try {
      new BufferedReader(new InputStreamReader(System.in, UTF_8))
          .lines()
          .forEach(command -> replies.println(jvm.reply(command.split("\t", -1))));
    } finally {
      // A driver's threads would keep the JVM alive.
      System.exit(0);
    }
  }

  private String reply(String[] command) {
    try {
      return DONE
          + switch (command[0]) {
            case "open" ->
                open(
                    command[1],
                    new Address(command[2], Integer.parseInt(command[3]), command[4], command[5]),
                    command[6]);
            case "turn" ->
                runners.get(Integer.parseInt(command[1])).turn(Duration.parse(command[2])).toLine();
            case "close" -> close(Integer.parseInt(command[1]));
            case "compiling" -> ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
            default -> throw new IllegalArgumentException("Unknown command " + command[0]);
          };
    } catch (Exception | LinkageError | VirtualMachineError e) {
      return PROBLEM + Problem.describe(e);
    }
  }

  /** Returns the runner's number. */
  private int open(String caseName, Address address, String setting) throws Exception {
    Entry own =
        cases.stream()
            .filter(row -> row.name().equals(caseName))
            .flatMap(row -> row.entries.stream())
            .filter(entry -> entry.name().equals(contender))
            .findFirst()
            .orElseThrow();
    runners.add(own.opener().open(address, setting));
    return runners.size() - 1;
  }

  /** Also lets go of the runner, whose data would burden the heap in later cases. */
  private String close(int number) throws Exception {
    runners
        .set(
            number,
            length -> {
              throw new IllegalStateException("This runner is closed");
            })
        .close();
    return "";
  }
}
