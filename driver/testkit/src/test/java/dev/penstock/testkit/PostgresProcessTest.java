package dev.penstock.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.Timeout.ThreadMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What only shows from outside the JVM that owns the server. */
@Timeout(value = 120, threadMode = ThreadMode.SEPARATE_THREAD)
class PostgresProcessTest {
  private Process owner;

  /** Starts a server, prints its folder and its version, and waits for the end of its input. */
  public static void main(String[] args) throws Exception {
    var server = PostgresServer.start();
    System.out.println(PostgresServerTest.query(server, "show data_directory"));
    System.out.println(PostgresServerTest.query(server, "show server_version"));
    System.in.read();
  }

  @AfterEach
  void stopOwner() {
    owner.destroy();
  }

  @ParameterizedTest
  @ValueSource(strings = {"TERM", "KILL"})
  void nothingOutlivesAKilledJvm(String signal) throws Exception {
    startOwner(System.getenv().getOrDefault("PENSTOCK_PG_BIN", ""));
    Path data = Path.of(owner.inputReader().readLine());
    String pid = Files.readAllLines(data.resolve("postmaster.pid")).get(0);
    ProcessHandle postmaster = ProcessHandle.of(Long.parseLong(pid)).orElseThrow();

    Command.run(data, List.of("sh", "-c", "kill -" + signal + " " + owner.pid()));

    // An ended process that nobody has reaped still counts as alive, but has no command.
    while (Files.exists(data.getParent()) || postmaster.info().command().isPresent()) {
      Thread.sleep(10);
    }
    assertThat(owner.waitFor()).isGreaterThan(128);
  }

  @Test
  void theEmbeddedBinariesRunAndAreRemovedAtExit() throws Exception {
    startOwner("embedded");
    Path data = Path.of(owner.inputReader().readLine());
    assertThat(owner.inputReader().readLine()).isEqualTo("18.1");
    owner.getOutputStream().close();
    assertThat(owner.waitFor()).isZero();
    assertThat(data.getParent()).doesNotExist();
  }

  @Test
  void aWrongFolderIsNamedNotPassedOver() throws Exception {
    startOwner("/no/such/folder");
    assertThat(owner.inputReader().readLine()).contains("PENSTOCK_PG_BIN is /no/such/folder");
    assertThat(owner.waitFor()).isEqualTo(1);
  }

  private void startOwner(String binaries) throws IOException {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    var builder =
        new ProcessBuilder(
            java, "-cp", System.getProperty("java.class.path"), getClass().getName());
    // These make the JVM print a notice before anything else.
    builder.environment().keySet().removeIf(name -> name.matches(".*JAVA.*_OPTIONS"));
    builder.environment().put("PENSTOCK_PG_BIN", binaries);
    owner = builder.redirectErrorStream(true).start();
  }
}
