package dev.penstock.loadtest;

import com.sun.management.OperatingSystemMXBean;
import dev.penstock.sampler.SqlLoad;
import dev.penstock.sampler.Writes;
import dev.penstock.testkit.PostgresServer;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipFile;
import org.apache.jmeter.util.JMeterUtils;
import org.postgresql.util.DriverInfo;

/** The circumstances of a load test, as the {@code key: value} lines that the report quotes. */
final class Environment {
  private static final String CONNECTIONS =
      "async 1, sync 1, none 0, and each pool's default of 10 for pooled, database and r2dbc";

  private final List<String> lines = new ArrayList<>();
  private final String jmeter;

  Environment(List<String> engines) {
    jmeter = engines.isEmpty() ? "JMeter" : "JMeter's controller";
    var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    add("date", Instant.now().truncatedTo(ChronoUnit.SECONDS));
    add(
        "machine",
        "%s, %s cores, %s GiB"
            .formatted(
                processor(),
                system.getAvailableProcessors(),
                Math.round(system.getTotalMemorySize() / (double) (1 << 30))));
    add("system", system.getName() + " " + system.getVersion());
    add("Java", Runtime.version());
    add("JMeter", JMeterUtils.getJMeterVersion());
    if (!engines.isEmpty()) {
      add("engines", String.join(", ", engines));
    }
  }

  void addLocalService(Path jar, PostgresServer server, String delayMillis)
      throws IOException, SQLException {
    try (Connection connection =
        DriverManager.getConnection(server.jdbcUrl(), server.user(), server.password())) {
      add("PostgreSQL", connection.getMetaData().getDatabaseProductVersion());
    }
    try (var libraries = new ZipFile(jar.toFile())) {
      addVersion("Penstock", "penstock-driver", libraries);
      addVersion("pgjdbc", "postgresql", libraries);
      addVersion("HikariCP", "HikariCP", libraries);
      addVersion("r2dbc-postgresql", "r2dbc-postgresql", libraries);
      addVersion("r2dbc-pool", "r2dbc-pool", libraries);
      addVersion("Spring Boot", "spring-boot", libraries);
    }
    add("layout", jmeter + ", the service and PostgreSQL share this machine");
    add("delay", delayMillis + " ms round trip added between service and database");
    add("connections", CONNECTIONS);
  }

  void addRunningService(String url) {
    add("service", url + ", already running; the machine above runs " + jmeter);
    add("connections", CONNECTIONS + ", if it is the example service");
  }

  void addSql(SqlLoad.Settings settings, SqlLoad load, Writes writes) {
    add("PostgreSQL", load.serverVersion());
    add("pgjdbc", DriverInfo.DRIVER_VERSION);
    add("SQL", settings.sql().getFileName() + ", on the database " + load.database());
    add("writes", writes.steps().isEmpty() ? "none found" : String.join(", ", writes.steps()));
    add("connections", settings.connections() + " for Penstock, and for pgjdbc with HikariCP");
  }

  void save(Path folder, Object schedule) throws IOException {
    add("schedule", schedule);
    Files.write(folder.resolve("environment.txt"), lines);
  }

  void add(String key, Object value) {
    lines.add(key + ": " + value);
  }

  private void addVersion(String name, String artifact, ZipFile libraries) {
    Pattern jar = Pattern.compile("BOOT-INF/lib/" + artifact + "-(\\d.*)\\.jar");
    libraries.stream()
        .map(entry -> jar.matcher(entry.getName()))
        .filter(Matcher::matches)
        .forEach(match -> add(name, match.group(1)));
  }

  private static String processor() {
    String architecture = System.getProperty("os.arch");
    try {
      String cpuInfo = Files.readString(Path.of("/proc/cpuinfo"));
      Matcher model = Pattern.compile("model name\\s*: (.+)").matcher(cpuInfo);
      return model.find() ? model.group(1) : architecture;
    } catch (IOException notLinux) {
      return architecture;
    }
  }
}
