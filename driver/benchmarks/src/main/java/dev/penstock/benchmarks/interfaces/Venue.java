package dev.penstock.benchmarks.interfaces;

import dev.penstock.benchmarks.Problem;
import dev.penstock.benchmarks.Programs;
import dev.penstock.benchmarks.Runner;
import dev.penstock.benchmarks.Server;
import dev.penstock.benchmarks.Stage;
import dev.penstock.benchmarks.client.Address;
import dev.penstock.benchmarks.interfaces.Method.Program;
import dev.penstock.benchmarks.interfaces.Trial.Connection;
import dev.penstock.benchmarks.interfaces.Trial.Output;
import dev.penstock.benchmarks.interfaces.Trial.Transport;
import dev.penstock.benchmarks.interfaces.Trial.Work;
import dev.penstock.testkit.Identity;
import dev.penstock.testkit.Relay;
import dev.penstock.testkit.ServerOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** The servers, tables and clients of one run. */
final class Venue {
  /** What the relay adds: about a round trip within one building. */
  private static final Duration ROUND_TRIP = Duration.ofNanos(200_000);

  private final Stage stage;
  private final Server server;
  private final Address remote;
  private final Clients clients;
  private final Tables tables = new Tables();
  private final Map<String, Expected> answers = new HashMap<>();

  Venue(Stage stage, List<Trial> trials) throws IOException, InterruptedException, SQLException {
    this.stage = stage;
    clients = new Clients(stage.project(), stage.folder());
    Optional<Address> host = stage.host().map(RemoteHost::parse);
    server =
        stage.server(
            new ServerOptions()
                .unixSocket()
                .hba("local all all trust")
                .tls(Identity.named("bench").selfSigned()));
    noteVersion(Program.LIBPQ);
    noteVersion(Program.ODBC);
    remote = host.isPresent() ? furnish(host.get(), trials) : relay();
    stage.own(tables.create(server.connection(), trials));
    for (Trial trial : trials) {
      if (trial.output() == Output.FILE) {
        findAnswer(trial, stage.folder().resolve("expected-" + trial.name()));
      }
    }
    for (Trial trial : trials) {
      findAnswer(trial, null);
    }
  }

  Address address(Transport transport) {
    Address local = server.address();
    String folder = server.postgres().socketFolder().toString();
    return switch (transport) {
      case SOCKET -> new Address(folder, local.port(), local.database(), local.user());
      case LOCAL -> local;
      case REMOTE -> remote;
    };
  }

  Runner open(Method method, Trial trial, Address address)
      throws IOException, InterruptedException, Problem {
    boolean smallHeap = method.program == Program.PENSTOCK && trial.work() == Work.LARGE;
    List<String> command = clients.command(method.program, address, trial.tls(), smallHeap);
    command.addAll(List.of("-s", tables.query(trial)));
    command.addAll(List.of("-p", trial.output() == Output.NONE ? "0" : "1"));
    command.addAll(List.of("-k", trial.connection() == Connection.KEPT ? "1" : "0"));
    command.addAll(List.of("-n", String.valueOf(trial.work() == Work.LOOKUPS ? trial.count() : 1)));
    command.addAll(method.flags(trial.work()));
    Expected answer = Objects.requireNonNull(answers.get(tables.allRows(trial)));
    return new ClientRunner(command, trial.output(), stage.folder().resolve("printed"), answer);
  }

  private Address relay() {
    Address local = server.address();
    return local.withPort(stage.own(Relay.to(local.host(), local.port(), ROUND_TRIP)).port());
  }

  private Address furnish(Address host, List<Trial> trials) throws SQLException {
    List<Trial> there =
        trials.stream().filter(trial -> trial.transport() == Transport.REMOTE).toList();
    if (!there.isEmpty()) {
      var login = new Properties();
      login.setProperty("user", host.user());
      var connection = stage.own(DriverManager.getConnection(host.jdbcUrl(), login));
      stage.own(tables.create(connection, there));
    }
    return host;
  }

  private void findAnswer(Trial trial, @Nullable Path file) throws IOException, SQLException {
    String select = tables.allRows(trial);
    if (!answers.containsKey(select)) {
      answers.put(select, new Expected(server.connection(), select, file));
    }
  }

  /** The harness reads the Java drivers' versions from their jars. */
  private void noteVersion(Program program) throws IOException, InterruptedException {
    try {
      List<String> command = clients.command(program, server.address(), false, false);
      command.add("-v");
      String version = Programs.run(Clients.process(command), Duration.ofMinutes(1)).output();
      for (Method method : Method.values()) {
        if (method.program == program) {
          stage.version(Trial.word(method), version.strip());
        }
      }
    } catch (Problem withThisClient) {
      // Each of its entries meets the same problem, and reports it.
    }
  }
}
