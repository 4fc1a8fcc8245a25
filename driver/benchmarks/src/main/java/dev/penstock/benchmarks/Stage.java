package dev.penstock.benchmarks;

import dev.penstock.benchmarks.client.Address;
import dev.penstock.testkit.PostgresServer;
import dev.penstock.testkit.ServerOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a suite sets itself up with. All that is made here goes when the run ends. */
public final class Stage implements AutoCloseable {
  /**
   * Background work would land in one contender's turn. A scan bypasses the shared buffers if its
   * table is larger than a quarter of them.
   */
  private static final Map<String, String> QUIET =
      Map.of(
          "autovacuum", "off",
          "checkpoint_timeout", "1d",
          "max_wal_size", "4GB",
          "shared_buffers", "256MB");

  private final Size size;
  private final List<Case> cases;
  private final @Nullable String host;
  private final Path folder = Files.createTempDirectory("penstock-benchmark");
  private final List<Server> servers = new ArrayList<>();
  private final Map<String, String> versions = new HashMap<>();
  private final Deque<AutoCloseable> resources = new ArrayDeque<>();

  Stage(Size size, List<Case> cases, @Nullable String host) throws IOException {
    this.size = size;
    this.cases = cases;
    this.host = host;
    resources.push(this::deleteFolder);
  }

  public Size size() {
    return size;
  }

  /** The cases that will run. */
  public List<Case> cases() {
    return cases;
  }

  /**
   * Starts a server that trusts its user. Cases connect to the first, unless they say otherwise.
   */
  public Server server(ServerOptions options) throws SQLException {
    var server = new Server(own(PostgresServer.start(options.settings(QUIET))));
    resources.push(server.connection());
    servers.add(server);
    return server;
  }

  /** A scratch folder. */
  public Path folder() {
    return folder;
  }

  /** The root of the repository. */
  public Path project() {
    return Programs.project();
  }

  /** What the user gave as {@code --host}. */
  public Optional<String> host() {
    return Optional.ofNullable(host);
  }

  /** Records the version of a contender that has no jar to tell it. */
  public void version(String contender, String version) {
    versions.put(contender, version);
  }

  /** Closes a resource when the run ends. */
  public <T extends AutoCloseable> T own(T resource) {
    resources.push(resource);
    return resource;
  }

  @Override
  public void close() {
    for (AutoCloseable resource : resources) {
      try {
        resource.close();
      } catch (Exception e) {
        System.err.println("Could not clean up: " + e);
      }
    }
  }

  Address address(Case row) {
    return row.address.map(Supplier::get).orElseGet(() -> servers.get(0).address());
  }

  String serverVersion() throws SQLException {
    return servers.isEmpty() ? "" : servers.get(0).version();
  }

  String versionOf(Contender contender) throws IOException {
    return versions.getOrDefault(contender.name(), contender.jarVersion().orElse(""));
  }

  void endOpenTransactions() throws SQLException {
    for (Server server : servers) {
      server.endOpenTransactions();
    }
  }

  private void deleteFolder() throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}
