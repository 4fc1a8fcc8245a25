package dev.penstock.example;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;

/** The packaged service in a JVM of its own, with a small heap. */
final class RunningService implements AutoCloseable {
  private static final Pattern STARTED = Pattern.compile("started on port (\\d+)");

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final Process process;
  private final Path log;
  private final int port;

  RunningService(Map<String, String> environment) {
    try {
      log = Files.createTempFile(Path.of("target"), "service-", ".log");
      var builder =
          new ProcessBuilder(
              Path.of(System.getProperty("java.home"), "bin", "java").toString(),
              "-Xmx64m",
              "-XX:+ExitOnOutOfMemoryError",
              "-XX:TieredStopAtLevel=1",
              "-XX:+UseSerialGC",
              "-jar",
              "target/example-spring.jar",
              "--server.address=127.0.0.1",
              "--server.port=0");
      builder.environment().putAll(environment);
      process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
      Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
      await().atMost(120, SECONDS).until(() -> !process.isAlive() || STARTED.matcher(log()).find());
      var started = STARTED.matcher(log());
      assertThat(started.find()).as(log()).isTrue();
      port = Integer.parseInt(started.group(1));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static RunningService on(String databaseUrl) {
    return new RunningService(Map.of("DATABASE_URL", databaseUrl));
  }

  <T> CompletableFuture<HttpResponse<T>> send(String path, HttpResponse.BodyHandler<T> body) {
    var request =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
            .timeout(Duration.ofSeconds(15));
    return client.sendAsync(request.build(), body);
  }

  HttpResponse<String> get(String path) {
    return send(path, BodyHandlers.ofString()).join();
  }

  int port() {
    return port;
  }

  String log() throws IOException {
    return Files.readString(log);
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().orTimeout(30, SECONDS).join();
  }
}
