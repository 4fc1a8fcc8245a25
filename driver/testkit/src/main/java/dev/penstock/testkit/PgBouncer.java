package dev.penstock.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A throwaway PgBouncer in transaction mode, on a free loopback port, that lets in its server's
 * superuser. Its process and files go when it is closed or the JVM ends.
 */
public final class PgBouncer implements AutoCloseable {
  /** Says when PgBouncer is up, and kills it when the input ends, as it does with the JVM. */
  private static final String KEEPER =
      """
      trap '' HUP INT TERM PIPE
      : >log
      "$1" pgbouncer.ini >>log 2>&1 &
      tries=0
      until grep -q 'process up' log; do
        if ! kill -0 $! 2>/dev/null || [ $((tries += 1)) -gt 3000 ]; then
          kill -KILL $! 2>/dev/null
          cat log
          exit 1
        fi
        sleep 0.01
      done
      echo up
      read -r _
      kill -KILL $!
      wait
      """;

  private final PostgresServer server;
  private final ServerFolder folder;
  private @Nullable Command keeper;
  private int port;

  private PgBouncer(PostgresServer server) throws IOException {
    this.server = server;
    folder = new ServerFolder();
  }

  /** Starts one that does not track prepared statements, like every PgBouncer before 1.21. */
  public static PgBouncer withoutPreparedStatements(
      PostgresServer server, Map<String, String> settings) {
    return start(server, 0, settings);
  }

  /** Starts one that tracks prepared statements. The settings go into {@code pgbouncer.ini}. */
  public static PgBouncer withPreparedStatements(
      PostgresServer server, Map<String, String> settings) {
    return start(server, 200, settings);
  }

  public int port() {
    return port;
  }

  /** The URL in libpq's form, with the user and the password. */
  public String url() {
    return server.url(port);
  }

  /** Stops it, and drops its connections. Closing again does nothing. */
  @Override
  public synchronized void close() {
    try {
      if (keeper != null) {
        keeper.await();
      }
      folder.delete();
    } catch (IOException e) {
      throw new UncheckedIOException("Could not remove PgBouncer: " + e.getMessage(), e);
    }
  }

  private static PgBouncer start(
      PostgresServer server, int preparedStatements, Map<String, String> settings) {
    var all = new LinkedHashMap<String, String>();
    all.put("listen_addr", server.host());
    all.put("unix_socket_dir", "");
    all.put("auth_type", "scram-sha-256");
    all.put("auth_file", "users");
    all.put("pool_mode", "transaction");
    all.put("max_prepared_statements", Integer.toString(preparedStatements));
    all.putAll(settings);
    try {
      var bouncer = new PgBouncer(server);
      bouncer.create(all);
      return bouncer;
    } catch (IOException e) {
      throw new UncheckedIOException("Could not start PgBouncer: " + e.getMessage(), e);
    }
  }

  private void create(Map<String, String> settings) throws IOException {
    try {
      if (folder.dropPrivileges()) {
        settings.put("user", ServerFolder.UNPRIVILEGED_USER);
      }
      ServerFolder.writePrivately(
          folder.resolve("users"), "\"%s\" \"%s\"\n".formatted(server.user(), server.password()));
      port = Ports.launchOnFree(candidate -> launch(candidate, settings));
    } finally {
      if (keeper == null) {
        close();
      }
    }
  }

  private void launch(int candidate, Map<String, String> settings) throws IOException {
    var file = new StringBuilder("[databases]\n");
    file.append("* = host=" + server.host() + " port=" + server.port() + "\n");
    file.append("[pgbouncer]\nlisten_port = " + candidate + "\n");
    settings.forEach((name, value) -> file.append(name + " = " + value + "\n"));
    Files.writeString(folder.resolve("pgbouncer.ini"), file);
    Command started =
        Command.start(
            folder.root(), List.of("sh", "-c", KEEPER, "keeper", Tools.locate("pgbouncer")));
    started.awaitLine("up");
    keeper = started;
  }
}
