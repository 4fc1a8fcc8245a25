package dev.penstock.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MainTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "ecco | Unknown suite 'ecco'. Choose from [data, echo, tls]",
        "echo --case batch,big | Unknown case 'big'. Choose from [in-flight-1,",
        "echo --only mysql | 'mysql'",
        "echo --quick --full | not both",
        "echo --only vertx --case timeout-256 | None of [vertx] takes part in [timeout-256]"
      })
  void explainsBadArguments(String arguments, String message) {
    var errors = new StringWriter();

    int status = Main.commandLine().setErr(new PrintWriter(errors)).execute(arguments.split(" "));

    assertThat(status).isEqualTo(2);
    assertThat(errors.toString()).contains(message);
  }
}
