package dev.penstock.sampler;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * A file of SQL, checked against its database, with its arguments and the drivers' pools. All who
 * open the same settings share one, which ends when the last of them closes it.
 */
public final class SqlLoad implements AutoCloseable {
  /** The names of the drivers. */
  public static final List<String> DRIVERS = List.of("penstock", "pgjdbc");

  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final Map<Settings, SqlLoad> OPEN = new HashMap<>();

  /** pgjdbc would log a URL that it cannot read, password and all. */
  private static final Logger PGJDBC_LOG = Logger.getLogger(org.postgresql.Driver.class.getName());

  /**
   * What to run, and where.
   *
   * @param url the database, in libpq's form or JDBC's
   * @param sql the statements
   * @param arguments a CSV file, or null if the statements take none
   * @param connections the size of each driver's pool
   */
  public record Settings(String url, Path sql, @Nullable Path arguments, int connections) {
    @Override
    public String toString() {
      return "The SQL of " + sql; // The URL may hold a password.
    }
  }

  private final Settings settings;
  private final JdbcUrl jdbcUrl;
  private final ArgumentFile arguments;
  private final List<TypedStep> steps;
  private final String database;
  private final String serverVersion;
  private final Map<String, Driver> drivers = new ConcurrentHashMap<>();
  private final AtomicLong linesTaken = new AtomicLong();
  private int users;

  /**
   * Checks the files against the server, and changes nothing there.
   *
   * @throws SqlLoadException if a file is bad, or the database cannot be reached
   */
  public static SqlLoad open(Settings settings) {
    synchronized (OPEN) {
      SqlLoad load = OPEN.computeIfAbsent(settings, SqlLoad::new);
      load.users++;
      return load;
    }
  }

  private SqlLoad(Settings settings) {
    this.settings = settings;
    Path argumentFile = settings.arguments();
    arguments = argumentFile == null ? ArgumentFile.NONE : ArgumentFile.read(argumentFile);
    List<SqlFile.Step> parsed = SqlFile.read(settings.sql(), arguments.columns());
    PGJDBC_LOG.setLevel(Level.OFF);
    try {
      jdbcUrl = forPgjdbc(settings.url());
      try (Connection connection = connect(jdbcUrl)) {
        checkPenstockReaches(connection, settings.url());
        database = connection.getCatalog();
        serverVersion = connection.getMetaData().getDatabaseProductVersion();
        steps = new Inspection(connection, arguments).check(parsed);
      }
    } catch (IllegalArgumentException e) {
      throw new SqlLoadException(String.valueOf(e.getMessage()));
    } catch (SQLException e) {
      throw unusable(e);
    }
  }

  private static SqlLoadException unusable(SQLException e) {
    return new SqlLoadException(
        "Cannot use the database: %s. Check its URL, and that its server runs."
            .formatted(PgjdbcDriver.messageOf(e).replaceFirst("[.]$", "")));
  }

  private static JdbcUrl forPgjdbc(String url) {
    var jdbc = new JdbcUrl(url);
    if (org.postgresql.Driver.parseURL(jdbc.url(), null) == null) {
      throw new SqlLoadException("pgjdbc cannot read the database's URL. Check its host and port.");
    }
    // Penstock reads this variable by itself.
    String password = System.getenv("PGPASSWORD");
    if (password != null) {
      jdbc.properties().putIfAbsent("password", password);
    }
    jdbc.properties().setProperty("loginTimeout", Long.toString(PATIENCE.toSeconds()));
    return jdbc;
  }

  private static Connection connect(JdbcUrl url) throws SQLException {
    return Objects.requireNonNull(new org.postgresql.Driver().connect(url.url(), url.properties()));
  }

  /** Only Penstock fills the gaps of a URL from variables such as PGHOST. */
  private static void checkPenstockReaches(Connection connection, String url) throws SQLException {
    try (var penstock = new PenstockDriver(url, 1);
        Statement statement = connection.createStatement();
        ResultSet identity = statement.executeQuery(Driver.IDENTITY)) {
      if (!identity.next() || !identity.getString(1).equals(penstock.identity(PATIENCE))) {
        throw new SqlLoadException(
            "The drivers reach different databases. Give one host, its port, the database and the"
                + " user in the URL.");
      }
    }
  }

  /** The database's name. */
  public String database() {
    return database;
  }

  public String serverVersion() {
    return serverVersion;
  }

  /** Tries the steps in read-only transactions, with as many rows as the time allows. */
  public Writes findWrites(Duration limit) {
    try (Connection connection = connect(jdbcUrl)) {
      return Writes.find(connection, steps, arguments.lines(), limit);
    } catch (SQLException e) {
      throw unusable(e);
    }
  }

  public int stepCount() {
    return steps.size();
  }

  TypedStep step(int index) {
    return steps.get(index);
  }

  /** Threads, drivers and runs take rows in turn, so no row comes twice before the file ends. */
  ArgumentFile.Line nextLine() {
    return arguments.lines().get((int) (linesTaken.getAndIncrement() % arguments.lines().size()));
  }

  Driver driver(String name) {
    return drivers.computeIfAbsent(
        name,
        unused ->
            switch (name) {
              case "penstock" -> new PenstockDriver(settings.url(), settings.connections());
              case "pgjdbc" -> new PgjdbcDriver(jdbcUrl, settings.connections());
              default -> throw new SqlLoadException("The driver must be penstock or pgjdbc.");
            });
  }

  @Override
  public void close() {
    synchronized (OPEN) {
      if (--users == 0) {
        OPEN.remove(settings);
        drivers.values().forEach(Driver::close);
      }
    }
  }
}
