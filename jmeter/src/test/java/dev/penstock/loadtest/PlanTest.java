package dev.penstock.loadtest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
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
  private final ByteArrayOutputStream progress = new ByteArrayOutputStream();
  private StandInService service;
  private Plan plan;
  @TempDir private Path out;

  @BeforeEach
  void startService() throws IOException {
    Path module = Path.of("").toAbsolutePath();
    JMeterHome.load(module);
    service = new StandInService();
    plan = new Plan(module, service.url(), null);
  }

  @AfterEach
  void stopService() {
    service.close();
  }

  @Test
  void eachThreadKeepsOneConnectionAndItsFirstRequestIsNotCounted() throws Exception {
    assertThat(plan.run("sync", 3, Quota.requests(20)).requests()).isEqualTo(60);
    assertThat(service.paths)
        .hasSize(63)
        .doesNotHaveDuplicates()
        .allMatch(p -> p.startsWith("/sync/"));
    assertThat(service.connections).hasSize(3);
  }

  @Test
  void aTimedRunLastsItsTimeAndCountsWhatWasAnswered() throws Exception {
    Measurement measured = plan.run("none", 2, Quota.millis(200));
    assertThat(measured.requests()).isEqualTo(service.paths.size() - 2);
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
    service.misbehave(request, kind);
    assertThatThrownBy(() -> plan.run("async", 3, Quota.requests(20)))
        .isInstanceOf(LoadTestException.class)
        .hasMessageFindingMatch("GET http://.*/async/\\d+ " + message);
  }

  @Test
  void aStudySavesARowPerRunAndThreadCount() throws Exception {
    study().run();
    List<String> throughput = Files.readAllLines(out.resolve("throughput.csv"));
    assertThat(throughput).hasSize(5).startsWith("threads,async,sync,pooled,none,database,r2dbc");
    assertThat(throughput.subList(1, 5)).allMatch(row -> row.matches("[12](,\\d+\\.\\d){6}"));
    List<String> latency = Files.readAllLines(out.resolve("latency.csv"));
    assertThat(latency).hasSize(25).startsWith("threads,series,run,p50_ms,p90_ms,p99_ms,max_ms");
    assertThat(latency).anyMatch(row -> row.matches("2,pooled,2(,\\d+\\.\\d{3}){4}"));
    assertThat(progress.toString(UTF_8)).contains("Run 2/2", "0:00 left");

    assertThatThrownBy(study()::run).isInstanceOf(IOException.class);
    assertThat(Files.readAllLines(out.resolve("throughput.csv"))).isEqualTo(throughput);
  }

  @Test
  void aFailedStudyKeepsItsFinishedRunsOnly() throws IOException {
    service.misbehave(6 * (1 + 2) * (5 + 1) + 10, "body"); // Early in the second run.
    assertThatThrownBy(study()::run).isInstanceOf(LoadTestException.class);
    assertThat(Files.readAllLines(out.resolve("throughput.csv"))).hasSize(3);
  }

  private Study study() {
    var schedule = new Schedule(Duration.ZERO, 2, List.of(1, 2), Quota.requests(5));
    return new Study(plan, schedule, new Results(out), new PrintStream(progress, true, UTF_8));
  }
}
