package dev.penstock.loadtest;

import com.sun.management.OperatingSystemMXBean;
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

/** The circumstances of a load test, as the {@code key: value} lines that the report quotes. */
final class Environment {
  private final List<String> lines = new ArrayList<>();
  private final String jmeter;

  Environment(Schedule schedule, List<String> engines) {
    jmeter = engines.isEmpty() ? "JMeter" : "JMeter's controller";
    var system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    add("date", Instant.now().truncatedTo(ChronoUnit.SECONDS));
    add("schedule", schedule);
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
      addVersion("Spring Boot", "spring-boot", libraries);
    }
    add("layout", jmeter + ", the service and PostgreSQL share this machine");
    add("delay", delayMillis + " ms round trip added between service and database");
    add("connections", "async 1, sync 1, pooled 10 (HikariCP's default), none 0");
  }

  void addRunningService(String url) {
    add("service", url + ", already running; the machine above runs " + jmeter);
    add("connections", "async 1, sync 1, pooled 10, none 0, if it is the example service");
  }

  void save(Path folder) throws IOException {
    Files.write(folder.resolve("environment.txt"), lines);
  }

  private void add(String key, Object value) {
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
