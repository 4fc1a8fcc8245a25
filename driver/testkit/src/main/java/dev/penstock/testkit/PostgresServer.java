package dev.penstock.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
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
  private static final String HOST = "127.0.0.1";
  private static final String USER = "penstock";
  private static final String DATABASE = "postgres";
  private static final int PORT_ATTEMPTS = 5;
  private static final List<String> LOGIN_METHODS =
      List.of("scram-sha-256", "md5", "password", "trust", "reject");
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "listen_addresses", HOST,
          "unix_socket_directories", "",
          "fsync", "off",
          "full_page_writes", "off");

  private static @Nullable PostgresServer shared;

  private final ServerFolder folder;
  private final String password = UUID.randomUUID().toString();
  private final Thread closeAtExit = new Thread(this::close, "penstock-postgres-exit");
  private volatile int port;
  private boolean running;
  private boolean closed;

  private PostgresServer(ServerFolder folder) {
    this.folder = folder;
  }

  /** Starts a server, and returns once it accepts connections. */
  public static PostgresServer start() {
    return start(Map.of());
  }

  /** Starts a server with these {@code postgresql.conf} settings on top of the defaults. */
  public static PostgresServer start(Map<String, String> settings) {
    try {
      var server = new PostgresServer(new ServerFolder());
      server.create(settings);
      return server;
    } catch (IOException e) {
      throw failure("start", e);
    }
  }

  /** The one server that all of this JVM's tests may share. Do not stop or close it. */
  public static synchronized PostgresServer shared() {
    if (shared == null) {
      shared = start();
    }
    return shared;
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
    return USER;
  }

  public String password() {
    return password;
  }

  /** The URL in libpq's form, with the user and the password. */
  public String url() {
    return "postgresql://%s:%s@%s:%s/%s".formatted(USER, password, HOST, port, DATABASE);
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
    requireOpen();
    try {
      Path rules = folder.resolve("data/pg_hba.conf");
      String rule = "host all \"%s\" all %s\n".formatted(user.replace("\"", "\"\""), method);
      Files.writeString(rules, rule + Files.readString(rules));
      if (running) {
        // The postmaster handles a pending signal before it accepts another connection.
        folder.run("pg_ctl", "reload");
      }
    } catch (IOException e) {
      throw failure("reconfigure", e);
    }
  }

  /** Shuts down as an administrator would, ending every connection. The data stays. */
  public synchronized void stop() {
    if (running) {
      try {
        folder.run("pg_ctl", "stop", "--wait", "--mode=fast");
        running = false;
      } catch (IOException e) {
        throw failure("stop", e);
      }
    }
  }

  /** Starts a stopped server again, on the same port and data. */
  public synchronized void resume() {
    requireOpen();
    if (!running) {
      try {
        launch();
      } catch (IOException e) {
        throw failure("resume", e);
      }
    }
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

  private synchronized void create(Map<String, String> settings) throws IOException {
    try {
      Runtime.getRuntime().addShutdownHook(closeAtExit);
      Path passwordFile = Files.writeString(folder.resolve("password"), password);
      folder.prepare();
      folder.run(
          "initdb",
          "--no-sync",
          "--encoding=UTF8",
          "--locale=C",
          "--auth=scram-sha-256",
          "--username=" + USER,
          "--pwfile=" + passwordFile);
      configure(settings);
      launchOnFreePort();
    } finally {
      if (!running) {
        close();
      }
    }
  }

  private void configure(Map<String, String> settings) throws IOException {
    var all = new LinkedHashMap<>(DEFAULTS);
    all.putAll(settings);
    var lines = new StringBuilder();
    all.forEach((name, value) -> lines.append(name + " = " + quote(value) + "\n"));
    Files.writeString(folder.resolve("data/postgresql.conf"), lines, APPEND);
  }

  private static String quote(String value) {
    return "'" + value.replace("\\", "\\\\").replace("'", "''").replace("\n", "\\n") + "'";
  }

  private void launchOnFreePort() throws IOException {
    for (int attempt = 1; !running; attempt++) {
      try (var probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        port = probe.getLocalPort();
      }
      try {
        launch();
      } catch (IOException e) {
        // Another program may take the port between the probe and the launch.
        if (attempt == PORT_ATTEMPTS || !String.valueOf(e.getMessage()).contains("not bind")) {
          throw e;
        }
      }
    }
  }

  private void launch() throws IOException {
    Path log = folder.resolve("server.log");
    Files.deleteIfExists(log);
    try {
      folder.run("pg_ctl", "start", "--wait", "--log=" + log, "--options=-p " + port);
      running = true;
    } catch (IOException e) {
      throw Files.exists(log)
          ? new IOException(new String(Files.readAllBytes(log), UTF_8).strip(), e)
          : e;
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
}
