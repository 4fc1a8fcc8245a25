package dev.penstock.loadtest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.rmi.RemoteException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Two of JMeter's remote engines, each in a JVM of its own, on loopback and over TLS. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class EnginesTest {
  private static final String KEY_PROPERTY = "server.rmi.ssl.keystore.file";
  private static final Path MODULE = Path.of("").toAbsolutePath();
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final List<Process> processes = new CopyOnWriteArrayList<>();
  private static final List<String> names = new ArrayList<>();
  @TempDir private static Path folder;
  private static CompletableFuture<String> stranger;

  private StandInService service;
  private Plan plan;

  @BeforeAll
  static void startEngines() throws IOException {
    Path key = folder.resolve("shared.jks");
    System.setProperty(KEY_PROPERTY, key.toString());
    JMeterHome.load(MODULE);
    // Both find no key, and must end up with the same one.
    var starting = List.of(startEngine(key, "127.0.0.1:0"), startEngine(key, "127.0.0.1:0"));
    starting.forEach(engine -> names.add(engine.join()));
    stranger = startEngine(folder.resolve("other.jks"), "127.0.0.1:0");
  }

  @AfterAll
  static void stopEngines() {
    processes.forEach(process -> process.destroyForcibly().onExit().join());
  }

  @BeforeEach
  void connect() throws Exception {
    service = new StandInService();
    plan = new Plan(MODULE, service.url(), Engines.connect(names, PATIENCE));
  }

  @AfterEach
  void stopService() {
    service.close();
  }

  @Test
  void enginesDivideTheThreadsAndTheirRequestsAddUp() throws Exception {
    assertThat(plan.run("sync", 5, Quota.requests(20)).requests()).isEqualTo(100);
    assertThat(service.connections).hasSize(5);
    assertThat(service.paths).hasSize(105).doesNotHaveDuplicates();
    assertThat(service.paths).filteredOn(path -> path.matches("/sync/\\d{10}")).hasSize(2 * 21);
    assertThat(service.paths.subList(0, 5))
        .as("every thread connects before any is measured")
        .containsExactlyInAnyOrder(
            "/sync/1", "/sync/2", "/sync/3", "/sync/1000000001", "/sync/1000000002");
  }

  @Test
  void aTimedRunCountsWhatWasAnsweredEvenWithAnEngineToSpare() throws Exception {
    Measurement measured = plan.run("none", 1, Quota.millis(100));
    assertThat(measured.requests()).isEqualTo(service.paths.size() - 1);
    assertThat(service.connections).hasSize(1);
  }

  @Test
  void aBadAnswerOnOneEngineFailsTheRunAndFreesBoth() throws Exception {
    // The first comes while the other engine waits for the start, the second in mid-run.
    for (int request : new int[] {1, 30}) {
      try (var faulty = new StandInService()) {
        faulty.misbehave(request, "body");
        var doomed = new Plan(MODULE, faulty.url(), Engines.connect(names, PATIENCE));
        assertThatThrownBy(() -> doomed.run("async", 2, Quota.millis(600_000)))
            .hasMessageMatching("On engine 127.0.0.1:\\d+: GET .* \"The body is the value\".");
        assertThat(plan.run("async", 2, Quota.requests(5)).requests()).isEqualTo(10);
      }
    }
  }

  @Test
  void anEngineWithAnotherKeyIsRefused() {
    assertThatThrownBy(() -> Engines.connect(List.of(stranger.join()), PATIENCE))
        .hasMessageContainingAll(
            "Engine " + stranger.join() + " failed", "a copy of", "shared.jks");
  }

  @Test
  void anAbsentOrMuteEngineIsAnError() throws IOException {
    InetAddress loopback = InetAddress.getByName("127.0.0.1");
    try (var reserved = new Socket();
        var mute = new ServerSocket(0, 10, loopback)) {
      reserved.bind(new InetSocketAddress(loopback, 0));
      String absent = "127.0.0.1:" + reserved.getLocalPort();
      assertThatThrownBy(() -> Engines.connect(List.of(names.get(0), absent), PATIENCE))
          .hasMessageContainingAll("Cannot reach engine " + absent, "jmeter/engine " + absent);
      String name = "127.0.0.1:" + mute.getLocalPort();
      assertThatThrownBy(() -> Engines.connect(List.of(name), Duration.ofSeconds(1)))
          .hasMessageContaining("Engine " + name + " was silent");
    }
    assertThatThrownBy(() -> Engines.connect(List.of(names.get(0), names.get(0)), PATIENCE))
        .hasMessageContaining("named twice");
  }

  @Test
  void anEngineThatFallsSilentEndsTheRunAndReleasesTheOthers() {
    var tally = new Tally(List.of("lost", "waiting"));
    assertThatThrownBy(() -> tally.total(Duration.ofMillis(1)))
        .hasMessageFindingMatch("Engine (lost|waiting) has been silent");
    tally.close();
    assertThatThrownBy(() -> tally.awaitStart("waiting")).isInstanceOf(RemoteException.class);
  }

  @Test
  void aPortThatIsTakenIsNotJoined() throws IOException {
    assertThatThrownBy(startEngine(Rmi.key(), names.get(0))::join)
        .hasMessageContaining("jmeter/engine: Cannot listen at " + names.get(0));
  }

  /** Gives the engine's name once it is ready, or fails with its output. */
  private static CompletableFuture<String> startEngine(Path key, String address)
      throws IOException {
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+DisableExplicitGC",
                "-Xmx256m",
                "-D" + KEY_PROPERTY + "=" + key,
                "-cp",
                System.getProperty("java.class.path"),
                EngineMain.class.getName(),
                MODULE.toString(),
                address)
            .redirectErrorStream(true)
            .start();
    processes.add(process);
    var name = new CompletableFuture<String>();
    new Thread(() -> watch(process, name)).start();
    return name;
  }

  private static void watch(Process engine, CompletableFuture<String> name) {
    String ready = "Ready: --engines ";
    var output = new StringBuilder();
    try (var lines = engine.inputReader()) {
      for (String line; (line = lines.readLine()) != null; ) {
        output.append(line).append('\n');
        if (line.startsWith(ready)) {
          name.complete(line.substring(ready.length()));
        }
      }
    } catch (IOException e) {
      output.append(e);
    }
    name.completeExceptionally(new IllegalStateException(output.toString()));
  }
}
