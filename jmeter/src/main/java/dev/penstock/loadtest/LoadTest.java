package dev.penstock.loadtest;

import dev.penstock.sampler.SqlLoadException;
import dev.penstock.testkit.PostgresServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The entry point. All that it starts is stopped by shutdown hooks, however the test ends. */
final class LoadTest {
  private static final Duration PATIENCE = Duration.ofSeconds(20);
  private static final Duration TIME_TO_STOP = Duration.ofSeconds(5);

  private LoadTest() {}

  /** Takes the {@link Options}, with {@code project} as the project's folder. */
  public static void main(String[] args) throws InterruptedException {
    try {
      run(Options.parse(args));
      System.exit(0);
    } catch (LoadTestException
        | SqlLoadException
        | UncheckedIOException
        | IllegalStateException e) {
      fail(String.valueOf(e.getMessage()));
    } catch (IOException | SQLException e) {
      fail(e.toString());
    }
  }

  private static void run(Options options) throws IOException, SQLException, InterruptedException {
    Path module = options.path("project").resolve("jmeter");
    JMeterHome.load(module);
    List<String> engineNames = options.list("engines");
    var environment = new Environment(engineNames);
    if (options.has("plan")) {
      sweeps(module, options).ofPlan(environment);
    } else if (options.has("sql")) {
      sweeps(module, options).ofSql(environment);
    } else if (options.has("rate")) {
      sweeps(module, options).ofEcho(service(options, null, environment), environment);
    } else {
      Engines engines = engineNames.isEmpty() ? null : Engines.connect(engineNames, PATIENCE);
      if (engines != null) {
        engines.checkReaches(options.text("url"));
      }
      Path out = Files.createDirectories(options.path("out"));
      System.out.println("Saving results in " + out);
      var plan = new Plan(module, service(options, engines, environment), engines);
      Schedule schedule = Schedule.named(options.text("mode"), options.numbers("threads"));
      environment.save(out, schedule);
      new Study(plan, schedule, new Results(out), System.out).run();
    }
  }

  private static Sweeps sweeps(Path module, Options options) {
    return new Sweeps(module, options, System.out, TIME_TO_STOP);
  }

  /** The URL of the echo service, which is started unless it already runs. */
  private static String service(Options options, @Nullable Engines engines, Environment environment)
      throws IOException, SQLException, InterruptedException {
    if (options.has("url")) {
      environment.addRunningService(options.text("url"));
      return options.text("url");
    }
    System.out.println("Starting PostgreSQL and the service");
    Path jar = options.path("project").resolve("example-spring/target/example-spring.jar");
    Path log = Files.createDirectories(options.path("out")).resolve("service.log");
    PostgresServer server = PostgresServer.shared();
    String delayMillis = options.text("delay");
    Duration delay = Duration.ofNanos(Math.round(Double.parseDouble(delayMillis) * 1e6));
    InetAddress address = engines == null ? InetAddress.getLoopbackAddress() : engines.ourAddress();
    environment.addLocalService(jar, server, delayMillis);
    return LocalService.start(jar, address, server, delay, log);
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
