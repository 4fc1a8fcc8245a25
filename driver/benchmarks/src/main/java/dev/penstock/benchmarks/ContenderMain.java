package dev.penstock.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.benchmarks.client.Address;
import dev.penstock.benchmarks.client.Client;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A contender's JVM. It obeys the commands that {@link ContenderProcess} writes, one to a line, and
 * ends when they do, so it cannot outlive the harness.
 */
final class ContenderMain {
  /** Marks a reply, because profilers and JVM logs write to standard output too. */
  static final String DONE = "@done ";

  static final String PROBLEM = "@problem ";

  private final Meter meter = new Meter();
  private final Contender contender;
  private final Map<String, Client> clientsBySetting = new HashMap<>();

  private ContenderMain(Contender contender) {
    this.contender = contender;
  }

  public static void main(String[] args) {
    var jvm = new ContenderMain(Contender.valueOf(args[0]));
    new BufferedReader(new InputStreamReader(System.in, UTF_8))
        .lines()
        .forEach(command -> System.out.println(jvm.reply(command.split("\t", -1))));
    System.exit(0);
  }

  private String reply(String[] command) {
    try {
      return DONE
          + switch (command[0]) {
            case "connect" ->
                connect(
                    new Address(command[1], Integer.parseInt(command[2]), command[3], command[4]),
                    command[5]);
            case "turn" ->
                turn(
                    new Load(
                        Workload.valueOf(command[1]),
                        Integer.parseInt(command[2]),
                        Boolean.parseBoolean(command[3]),
                        Integer.parseInt(command[4])),
                    Duration.parse(command[5]),
                    command[6]);
            case "compiling" ->
                String.valueOf(ManagementFactory.getCompilationMXBean().getTotalCompilationTime());
            case "disconnect" -> disconnect();
            default -> throw new IllegalArgumentException("Unknown command " + command[0]);
          };
    } catch (Exception e) {
      String problem = PROBLEM + (e instanceof Problem ? e.getMessage() : "failed: " + e);
      return problem.replaceAll("\\s+", " ");
    }
  }

  private String connect(Address address, String setting) throws IOException, SQLException {
    clientsBySetting.put(setting, contender.connect(address, setting));
    return "";
  }

  private String disconnect() throws Exception {
    List<Client> open = List.copyOf(clientsBySetting.values());
    clientsBySetting.clear();
    for (Client client : open) {
      client.close();
    }
    return "";
  }

  private String turn(Load load, Duration length, String setting)
      throws Problem, InterruptedException {
    return meter.turn(Objects.requireNonNull(clientsBySetting.get(setting)), load, length).toLine();
  }
}
