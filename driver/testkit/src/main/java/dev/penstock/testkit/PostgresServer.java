package dev.penstock.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A throwaway PostgreSQL on a free loopback port: UTF8, no fsync, one superuser who logs in by
 * SCRAM-SHA-256. Its processes and files go when it is closed or the JVM ends.
 *
 * <p>It is the PostgreSQL in the folder that the environment variable {@code PENSTOCK_PG_BIN}
 * names, else one installed on the machine, else the embedded binaries, which {@code
 * PENSTOCK_PG_BIN=embedded} also selects. Under root it runs as the user {@code nobody}, who must
 * be able to read that folder.
 */
public final class PostgresServer implements AutoCloseable {
  static final String HOST = "127.0.0.1";
  private static final String DATABASE = "postgres";
  private static final List<String> LOGIN_METHODS =
      List.of("scram-sha-256", "md5", "password", "trust", "reject");

  private static @Nullable PostgresServer shared;

  private final ServerFolder folder;
  private final Cluster cluster;
  private final Thread closeAtExit = new Thread(this::close, "penstock-postgres-exit");
  private volatile int port;
  private boolean running;
  private boolean closed;

  private PostgresServer(ServerFolder folder) {
    this.folder = folder;
    cluster = new Cluster(folder);
  }

  /** Starts a server, and returns once it accepts connections. */
  public static PostgresServer start() {
    return start(Map.of());
  }

  /** Starts a server with these {@code postgresql.conf} settings on top of the defaults. */
  public static PostgresServer start(Map<String, String> settings) {
    return start(new ServerOptions().settings(settings));
  }

  /** Starts a server with these options. */
  public static PostgresServer start(ServerOptions options) {
    return create(cluster -> cluster.initialize(options));
  }

  /** The one server that all of this JVM's tests may share. Do not stop or close it. */
  public static synchronized PostgresServer shared() {
    if (shared == null) {
      shared = start();
    }
    return shared;
  }

  /** A program that lies beside the server's own, such as pgbench. The embedded ones have few. */
  public static Optional<Path> program(String name) {
    try {
      // A folder on the PATH may hold links to only some of the programs.
      Path server = PostgresBinaries.locate().resolve("postgres").toRealPath();
      return Optional.of(server.resolveSibling(name)).filter(Files::isExecutable);
    } catch (IOException e) {
      throw failure("find", e);
    }
  }

  public String host() {
    return HOST;
  }

  public int port() {
    return port;
  }

  public String database() {
    return DATABASE;
  }

  public String user() {
    return Template.USER;
  }

  public String password() {
    return Template.PASSWORD;
  }

  /** The folder of the Unix socket, if {@link ServerOptions#unixSocket} asked for one. */
  public Path socketFolder() {
    return folder.root();
  }

  /** What the server has logged since it last started. */
  public String log() {
    try {
      return cluster.log();
    } catch (IOException e) {
      throw failure("read the log of", e);
    }
  }

  /** The URL in libpq's form, with the user and the password. */
  public String url() {
    return url(port);
  }

  /** The same URL for another port, such as a relay's. */
  public String url(int port) {
    return "postgresql://%s:%s@%s:%s/%s".formatted(user(), password(), HOST, port, DATABASE);
  }

  /** The URL in JDBC's form, without credentials. */
  public String jdbcUrl() {
    return "jdbc:postgresql://%s:%s/%s".formatted(HOST, port, DATABASE);
  }

  /**
   * Makes every later login of a role use a method: scram-sha-256, md5, password, trust or reject.
   */
  public synchronized void authenticate(String user, String method) {
    // The server would only log a bad line, and keep its old rules.
    if (!LOGIN_METHODS.contains(method)) {
      throw new IllegalArgumentException(
          "Unknown login method \"%s\". Use one of %s.".formatted(method, LOGIN_METHODS));
    }
    if (user.isEmpty() || user.chars().anyMatch(Character::isISOControl)) {
      throw new IllegalArgumentException("A role's name must be one line and not empty.");
    }
    String rule = "host all \"%s\" all %s".formatted(user.replace("\"", "\"\""), method);
    reconfigure(files -> files.prependRules(List.of(rule)));
  }

  /**
   * Changes {@code postgresql.conf} and reloads it. A later connection sees the change; an open one
   * does a moment later.
   */
  public synchronized void configure(Map<String, String> settings) {
    reconfigure(files -> files.configure(settings));
  }

  /** Shuts down as an administrator would, ending every connection. The data stays. */
  public synchronized void stop() {
    if (running) {
      perform("stop", Cluster::stop);
      running = false;
    }
  }

  /** Kills the server's processes, so that clients get no last word. The data stays. */
  public synchronized void crash() {
    if (running) {
      perform("crash", Cluster::crash);
      running = false;
    }
  }

  /** Starts a stopped or crashed server again, on the same port and data. */
  public synchronized void resume() {
    if (!running) {
      perform("resume", files -> files.launch(port));
      running = true;
    }
  }

  /**
   * Starts a streaming standby with this server's data, password and options. This server restarts
   * on the way, since the embedded binaries can only copy one that is stopped.
   */
  public synchronized PostgresServer standby() {
    return copyAsStandby(Map.of());
  }

  /** As {@link #standby}, but from now on each commit here waits until a standby has it. */
  public synchronized PostgresServer synchronousStandby() {
    // Every standby goes by this name. A * would match logical consumers too.
    return copyAsStandby(Map.of("synchronous_standby_names", "walreceiver"));
  }

  /** Makes this standby a primary, and returns once it accepts writes. */
  public synchronized void promote() {
    perform("promote", Cluster::promote);
  }

  /** Stops the server and deletes its data. Closing again does nothing. */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    running = false;
    try {
      folder.delete();
      Runtime.getRuntime().removeShutdownHook(closeAtExit);
    } catch (IOException e) {
      throw failure("remove", e);
    } catch (IllegalStateException alreadyExiting) {
      // The hook can no longer be removed, and has nothing left to do.
    }
  }

  /** Makes a server of a new folder, which is removed again if that fails. */
  private static PostgresServer create(Step preparation) {
    try {
      var server = new PostgresServer(new ServerFolder());
      server.prepareAndLaunch(preparation);
      return server;
    } catch (IOException e) {
      throw failure("start", e);
    }
  }

  private synchronized void prepareAndLaunch(Step preparation) throws IOException {
    try {
      Runtime.getRuntime().addShutdownHook(closeAtExit);
      folder.dropPrivileges();
      preparation.apply(cluster);
      port = Ports.launchOnFree(cluster::launch);
      running = true;
    } finally {
      if (!running) {
        close();
      }
    }
  }

  private PostgresServer copyAsStandby(Map<String, String> primarySettings) {
    var settings = new LinkedHashMap<>(primarySettings);
    settings.put("wal_keep_size", "128MB");
    stop();
    configure(settings);
    return create(
        standby -> {
          standby.copyAsStandbyOf(cluster, url());
          resume();
        });
  }

  private void perform(String action, Step step) {
    requireOpen();
    try {
      step.apply(cluster);
    } catch (IOException e) {
      throw failure(action, e);
    }
  }

  private void reconfigure(Step change) {
    perform("reconfigure", change);
    if (running) {
      perform("reconfigure", Cluster::reload);
    }
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException("This server is closed. Start a new one.");
    }
  }

  private static UncheckedIOException failure(String action, IOException cause) {
    return new UncheckedIOException(
        "Could not %s the throwaway PostgreSQL: %s".formatted(action, cause.getMessage()), cause);
  }

  private interface Step {
    void apply(Cluster cluster) throws IOException;
  }
}
