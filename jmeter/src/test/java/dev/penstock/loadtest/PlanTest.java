package dev.penstock.loadtest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The real plan in the real JMeter, against a stand-in for the service that can misbehave. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PlanTest {
  private final List<String> paths = new CopyOnWriteArrayList<>();
  private final Set<InetSocketAddress> connections = ConcurrentHashMap.newKeySet();
  private final ByteArrayOutputStream progress = new ByteArrayOutputStream();
  private volatile int faultyRequest;
  private volatile String fault;
  private HttpServer service;
  private Plan plan;
  @TempDir private Path out;

  @BeforeEach
  void startService() throws IOException {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    service = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    service.createContext("/", this::answer);
    service.start();
    plan =
        new Plan(
            Path.of("").toAbsolutePath(), "http://127.0.0.1:" + service.getAddress().getPort());
  }

  @AfterEach
  void stopService() {
    service.stop(0);
  }

  @Test
  void eachThreadKeepsOneConnectionAndItsFirstRequestIsNotCounted() throws IOException {
    assertThat(plan.run("sync", 3, Quota.requests(20)).requests()).isEqualTo(60);
    assertThat(paths).hasSize(63).doesNotHaveDuplicates().allMatch(p -> p.startsWith("/sync/"));
    assertThat(connections).hasSize(3);
  }

  @Test
  void aTimedRunLastsItsTimeAndCountsWhatWasAnswered() throws IOException {
    Measurement measured = plan.run("none", 2, Quota.millis(200));
    assertThat(measured.requests()).isEqualTo(paths.size() - 2);
    assertThat(measured.requests() / measured.requestsPerSecond()).isGreaterThanOrEqualTo(0.2);
  }

  @ParameterizedTest
  @CsvSource({
    "1,  body,    'answered 200 .* failing the check \"The body is the value\"'",
    "30, body,    'answered 200 .* failing the check \"The body is the value\"'",
    "30, status,  answered 503",
    "30, moved,   answered 302",
    "30, hang-up, got no answer",
  })
  void oneBadAnswerFailsTheRun(int request, String kind, String message) {
    faultyRequest = request;
    fault = kind;
    assertThatThrownBy(() -> plan.run("async", 3, Quota.requests(20)))
        .isInstanceOf(LoadTestException.class)
        .hasMessageFindingMatch("GET http://.*/async/\\d+ " + message);
  }

  @Test
  void aStudySavesARowPerRunAndThreadCount() throws IOException {
    study().run();
    List<String> throughput = Files.readAllLines(out.resolve("throughput.csv"));
    assertThat(throughput).hasSize(5).startsWith("threads,async,sync,pooled,none");
    assertThat(throughput.subList(1, 5)).allMatch(row -> row.matches("[12](,\\d+\\.\\d){4}"));
    List<String> latency = Files.readAllLines(out.resolve("latency.csv"));
    assertThat(latency).hasSize(17).startsWith("threads,series,run,p50_ms,p90_ms,p99_ms,max_ms");
    assertThat(latency).anyMatch(row -> row.matches("2,pooled,2(,\\d+\\.\\d{3}){4}"));
    assertThat(progress.toString(UTF_8)).contains("Run 2/2", "0:00 left");

    assertThatThrownBy(study()::run).isInstanceOf(IOException.class);
    assertThat(Files.readAllLines(out.resolve("throughput.csv"))).isEqualTo(throughput);
  }

  @Test
  void aFailedStudyKeepsItsFinishedRunsOnly() throws IOException {
    faultyRequest = 4 * (1 + 2) * (5 + 1) + 10; // Early in the second run.
    fault = "body";
    assertThatThrownBy(study()::run).isInstanceOf(LoadTestException.class);
    assertThat(Files.readAllLines(out.resolve("throughput.csv"))).hasSize(3);
  }

  private Study study() {
    var schedule = new Schedule(Duration.ZERO, 2, List.of(1, 2), Quota.requests(5));
    return new Study(plan, schedule, new Results(out), new PrintStream(progress, true, UTF_8));
  }

  private void answer(HttpExchange exchange) throws IOException {
    try (exchange) {
      String path = exchange.getRequestURI().getPath();
      paths.add(path);
      connections.add(exchange.getRemoteAddress());
      String val = path.substring(path.lastIndexOf('/') + 1);
      switch (paths.size() == faultyRequest ? fault : "none") {
        case "none" -> send(exchange, 200, val);
        case "body" -> send(exchange, 200, val + "0");
        case "status" -> send(exchange, 503, val);
        case "moved" -> send(exchange, 302, val);
        default -> throw new IOException("hanging up");
      }
    }
  }

  private static void send(HttpExchange exchange, int status, String body) throws IOException {
    exchange.getResponseHeaders().set("Location", "/elsewhere/" + body);
    exchange.sendResponseHeaders(status, body.length());
    exchange.getResponseBody().write(body.getBytes(UTF_8));
  }
}
