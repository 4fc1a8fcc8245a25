package dev.penstock.benchmarks;

import com.sun.management.OperatingSystemMXBean;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The machine and versions behind a run, as "key: value" lines. */
final class Environment {
  private static final Pattern CONTENDER_JAR =
      Pattern.compile(
          "(penstock-driver|postgresql|vertx-pg-client|r2dbc-postgresql|pgadba)-(\\d.*)\\.jar");

  private Environment() {}

  static List<String> describe(Database database, Pace pace, List<String> jvmOptions)
      throws IOException, SQLException {
    OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    var lines = new ArrayList<String>();
    lines.add("date: " + Instant.now().truncatedTo(ChronoUnit.SECONDS));
    lines.add("system: " + system.getName() + " " + system.getVersion() + " " + system.getArch());
    lines.add("processor: " + processor());
    lines.add("cores: " + system.getAvailableProcessors());
    lines.add("memory: " + (system.getTotalMemorySize() >> 20) + " MB");
    lines.add("java: " + System.getProperty("java.vm.name") + " " + Runtime.version());
    lines.add("server: PostgreSQL " + database.version());
    for (String entry : ContenderProcess.classPath(Contender.PGADBA)) {
      Matcher jar = CONTENDER_JAR.matcher(new File(entry).getName());
      if (jar.matches()) {
        lines.add(
            (jar.group(1).equals("postgresql") ? "pgjdbc" : jar.group(1)) + ": " + jar.group(2));
      }
    }
    lines.add("warm-up: " + pace.warmUp().toMillis() + " ms a contender");
    lines.add("turns: " + pace.turns() + " of " + pace.turn().toMillis() + " ms");
    if (!jvmOptions.isEmpty()) {
      lines.add("extra JVM options: " + String.join(" ", jvmOptions));
    }
    return lines;
  }

  private static String processor() throws IOException {
    Path linux = Path.of("/proc/cpuinfo");
    List<String> facts = Files.isReadable(linux) ? Files.readAllLines(linux) : List.of();
    return facts.stream()
        .filter(line -> line.startsWith("model name"))
        .map(line -> line.replaceFirst(".*?: *", ""))
        .findFirst()
        .orElse("unknown");
  }
}
