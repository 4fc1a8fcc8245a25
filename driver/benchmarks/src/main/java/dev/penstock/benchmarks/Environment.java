package dev.penstock.benchmarks;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * The machine and versions behind a run.
 *
 * @param versions by contender; empty where there is none
 */
record Environment(String machine, String server, Map<String, String> versions) {
  private static final OperatingSystemMXBean SYSTEM =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

  static Environment of(Stage stage) throws IOException, SQLException {
    var versions = new LinkedHashMap<String, String>();
    for (Case row : stage.cases()) {
      for (Entry entry : row.entries) {
        versions.put(entry.name(), stage.versionOf(entry.contender()));
      }
    }
    String machine =
        String.join(
            ", ",
            processor(),
            SYSTEM.getAvailableProcessors() + " cores",
            SYSTEM.getName() + " " + SYSTEM.getVersion() + " " + SYSTEM.getArch(),
            System.getProperty("java.vm.name") + " " + Runtime.version());
    return new Environment(machine, stage.serverVersion(), versions);
  }

  /** As "key: value" lines. */
  List<String> describe(Benchmark run) {
    Pace pace = run.pace();
    var lines = new ArrayList<String>();
    lines.add("date: " + Instant.now().truncatedTo(ChronoUnit.SECONDS));
    lines.add("suite: " + run.suite().name());
    lines.add("size: " + run.size().name().toLowerCase(Locale.ROOT));
    lines.add("machine: " + machine);
    lines.add("memory: " + (SYSTEM.getTotalMemorySize() >> 20) + " MB");
    lines.add("server: PostgreSQL " + server);
    versions.forEach(
        (contender, version) -> {
          if (!version.isEmpty()) {
            lines.add(contender + ": " + version);
          }
        });
    lines.add("warm-up: " + pace.warmUp().toMillis() + " ms a JVM");
    lines.add("turns: " + pace.turns() + " of " + pace.turn().toMillis() + " ms");
    if (!run.jvmOptions().isEmpty()) {
      lines.add("extra JVM options: " + String.join(" ", run.jvmOptions()));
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
        .orElse("unknown processor");
  }
}
