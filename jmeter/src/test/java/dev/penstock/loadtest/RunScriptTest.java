package dev.penstock.loadtest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the script settles before it builds or starts anything. */
class RunScriptTest {
  @TempDir private Path folder;

  @Test
  void helpNamesEveryFlag() throws Exception {
    assertThat(run(0, "--help"))
        .contains("--quick", "--full", "--out", "--delay", "--url", "--engines");
  }

  @ParameterizedTest
  @CsvSource({
    "--fast,                                 unknown argument '--fast'",
    "--quick --full,                         only one of",
    "--out,                                  --out needs a value",
    "--out --quick,                          --out needs a value",
    "--delay 2,                              such as 2ms",
    "--delay=-1ms,                           not '-1ms'",
    "--url 127.0.0.1:1,                      http://host:port",
    "--url http://ann:secret@127.0.0.1:1,    no credentials",
    "--url http://127.0.0.1:1 --delay 2ms,   --delay cannot",
    "--engines,                              --engines needs a value",
    "'--engines a,,b',                       HOST or HOST:PORT",
    "--plan absent.jmx,                      absent.jmx is no file",
    "--plan a --sql b,                       only one of --plan and --sql",
    "--plan a --delay 2ms,                   --delay is for the echo service",
    "--sql a,                                --sql needs --database",
    "--sql a postgres://ann:secret@db,       no flag before it",
    "--database=postgres://ann:secret@db,    --database needs --sql",
    "-Jhost=a,                               -J needs --plan",
    "'--threads 0,1',                        numbers from 1 to 9999",
    "'--rate 1,000',                         whole requests a second",
    "'--rate 5 --threads 1,2',               --threads is one number",
    "--seconds 5,                            --seconds needs",
  })
  void badArgumentsGetOneLine(String arguments, String reason) throws Exception {
    assertThat(run(2, arguments.split(" ")))
        .contains(reason)
        .doesNotContain("secret")
        .hasLineCount(1);
  }

  @Test
  void earlierResultsAreKept() throws Exception {
    Path earlier = Files.createDirectory(folder.resolve("my results")).resolve("throughput.csv");
    Files.writeString(earlier, "kept");
    assertThat(run(2, "--out", "my results")).contains("already holds throughput.csv");
    assertThat(earlier).hasContent("kept");
  }

  private String run(int expectedStatus, String... arguments) throws Exception {
    var command = new ArrayList<>(List.of(Path.of("run").toAbsolutePath().toString()));
    command.addAll(List.of(arguments));
    var script =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
    String output = new String(script.getInputStream().readAllBytes(), UTF_8);
    assertThat(script.waitFor()).as(output).isEqualTo(expectedStatus);
    return output;
  }
}
