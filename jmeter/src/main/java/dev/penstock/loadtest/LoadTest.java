package dev.penstock.loadtest;

import dev.penstock.testkit.PostgresServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/** The entry point. All that it starts is stopped by shutdown hooks, however the test ends. */
final class LoadTest {
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private LoadTest() {}

  /**
   * Takes what {@code jmeter/run} has checked: the project's folder, the results' folder, the mode,
   * the delay in milliseconds, the URL of a running service or nothing, and engines or nothing.
   */
  public static void main(String[] args) throws InterruptedException {
    try {
      List<String> engines = args[5].isEmpty() ? List.of() : List.of(args[5].split(","));
      run(Path.of(args[0]), Path.of(args[1]), Schedule.named(args[2]), args[3], args[4], engines);
      System.exit(0);
    } catch (LoadTestException | UncheckedIOException | IllegalStateException e) {
      fail(String.valueOf(e.getMessage()));
    } catch (IOException | SQLException e) {
      fail(e.toString());
    }
  }

  private static void run(
      Path project,
      Path out,
      Schedule schedule,
      String delayMillis,
      String url,
      List<String> engineNames)
      throws IOException, SQLException, InterruptedException {
    Path module = project.resolve("jmeter");
    JMeterHome.load(module);
    Engines engines = engineNames.isEmpty() ? null : Engines.connect(engineNames, PATIENCE);
    if (engines != null) {
      engines.checkReaches(url);
    }
    Files.createDirectories(out);
    System.out.println("Saving results in " + out);
    var environment = new Environment(schedule, engineNames);
    if (url.isEmpty()) {
      System.out.println("Starting PostgreSQL and the service");
      Path jar = project.resolve("example-spring/target/example-spring.jar");
      PostgresServer server = PostgresServer.shared();
      Duration delay = Duration.ofNanos(Math.round(Double.parseDouble(delayMillis) * 1e6));
      InetAddress address =
          engines == null ? InetAddress.getLoopbackAddress() : engines.ourAddress();
      url = LocalService.start(jar, address, server, delay, out.resolve("service.log"));
      environment.addLocalService(jar, server, delayMillis);
    } else {
      environment.addRunningService(url);
    }
    environment.save(out);
    new Study(new Plan(module, url, engines), schedule, new Results(out), System.out).run();
  }

  private static void fail(String reason) {
    // After Ctrl-C, requests fail only because the service is being stopped.
    if (!isExiting()) {
      System.err.println("jmeter/run: failed. " + reason);
      System.exit(1);
    }
  }

  private static boolean isExiting() {
    try {
      Runtime.getRuntime().removeShutdownHook(new Thread());
      return false;
    } catch (IllegalStateException exiting) {
      return true;
    }
  }
}
