package dev.penstock.loadtest;

import dev.penstock.testkit.PostgresServer;
import dev.penstock.testkit.Relay;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Starts the echo service in a JVM of its own. It is stopped when this JVM exits. */
final class LocalService {
  private static final Pattern STARTED = Pattern.compile("started on port (\\d+)");
  private static final Duration START_LIMIT = Duration.ofMinutes(2);

  private LocalService() {}

  /** Returns the service's URL once it listens at the address. */
  static String start(
      Path jar, InetAddress address, PostgresServer server, Duration delay, Path log)
      throws IOException, InterruptedException {
    var builder =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-jar",
            jar.toString(),
            "--server.address=" + address.getHostAddress(),
            "--server.port=0");
    builder.environment().put("DATABASE_URL", databaseUrl(server, delay));
    Process service = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    // The service keeps no state, so there is nothing to shut down gently.
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> service.destroyForcibly().onExit().join()));

    long deadline = System.nanoTime() + START_LIMIT.toNanos();
    while (!service.waitFor(100, TimeUnit.MILLISECONDS) && System.nanoTime() - deadline < 0) {
      Matcher started = STARTED.matcher(Files.readString(log, StandardCharsets.ISO_8859_1));
      if (started.find()) {
        String host = address.getHostAddress();
        return "http://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + started.group(1);
      }
    }
    throw new LoadTestException("The service did not start. See " + log + ".");
  }

  /** Even an idle relay costs CPU, so there is none unless it has a delay to add. */
  private static String databaseUrl(PostgresServer server, Duration delay) {
    int port =
        delay.isZero() ? server.port() : Relay.to(server.host(), server.port(), delay).port();
    return server.url().replace(":" + server.port() + "/", ":" + port + "/");
  }
}
